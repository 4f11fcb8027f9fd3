"""Brings pandas' many dtypes down to four kinds: NumPy's numbers, nullable, Arrow and sparse."""

from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime._core import asarray, dtypes

# Asking a dtype for its name takes microseconds.
_NUMPY_DTYPES = frozenset(np.dtype(name) for name in dtypes if name != "bfloat16")
_NULLABLE_ARRAYS = (
    pd.arrays.BooleanArray,
    pd.arrays.IntegerArray,
    pd.arrays.FloatingArray,
    pd.arrays.ArrowExtensionArray,
)


def dtypes_of(x: Any) -> set[Any]:
    return set(x.dtypes.to_numpy()) if isinstance(x, pd.DataFrame) else {x.dtype}


def is_plain(dtype: Any) -> bool:
    """Whether it is a dtype of NumPy's that ops take."""
    return isinstance(dtype, np.dtype) and (dtype in _NUMPY_DTYPES or dtype.name in dtypes)


def _is_ready(dtype: Any) -> bool:
    if isinstance(dtype, np.dtype):
        return is_plain(dtype)
    if isinstance(dtype, pd.SparseDtype):
        return is_plain(dtype.subtype) and not _has_missing_gaps(dtype)
    kind = dtype.construct_array_type()
    if kind is pd.arrays.NumpyExtensionArray:
        return is_plain(dtype.numpy_dtype)
    return issubclass(kind, _NULLABLE_ARRAYS) and dtype.kind in ("b", "i", "u", "f")


def _has_missing_gaps(dtype: Any) -> bool:
    """Whether a sparse dtype's fill value is a missing one that its numbers can't hold."""
    fill = dtype.fill_value
    return bool(pd.isna(fill)) and (fill is pd.NA or dtype.subtype.kind not in "fc")


def numeric(name: str, x: Any) -> Any:
    """The same kind of object, with only those dtypes. Raises for a column that has no numbers."""
    if all(map(_is_ready, dtypes_of(x))):
        return x
    if isinstance(x, pd.DataFrame):
        x = x.copy(deep=False)
        for position, (_, column) in enumerate(list(x.items())):
            if not _is_ready(column.dtype):
                x.isetitem(position, numeric(name, column))
        return x
    array = x.to_flat_index().array if isinstance(x, pd.Index) else getattr(x, "array", x)
    numbers = _numbers(array)
    if numbers is None:
        label = getattr(x, "name", None)
        what = f"the {type(x).__name__}" if label is None else f"the column {label!r}"
        raise TypeError(f"{name}: {what} has the dtype {x.dtype}, and holds no plain numbers")
    if isinstance(x, pd.Series):
        return x._constructor(numbers, index=x.index, name=x.name).__finalize__(x)
    return pd.Index(numbers, name=x.name) if isinstance(x, pd.Index) else numbers


def _numbers(array: Any) -> Any:
    """An extension array of one of those dtypes, or None."""
    dtype = array.dtype
    if _is_ready(dtype):
        return array
    if isinstance(dtype, pd.CategoricalDtype):
        categories = _numbers(array.categories.array)
        if categories is not None and array.isna().any():
            return _with_gaps(np.asarray(categories)[array.codes[~array.isna()]], array.isna())
        return None if categories is None else categories.take(array.codes)
    if isinstance(dtype, pd.SparseDtype) and is_plain(dtype.subtype):
        is_gap = np.ones(len(array), bool)
        is_gap[array.sp_index.indices] = False
        return _with_gaps(array.sp_values, is_gap)
    if isinstance(dtype, pd.ArrowDtype):
        return _decoded(array)
    if isinstance(dtype, pd.SparseDtype) or not _has_own_rules(array):
        return _unboxed(np.asarray(array))
    return None


def _has_own_rules(array: Any) -> bool:
    """Whether its values mean more than NumPy sees in them, as dates and units do."""
    plain = (pd.api.extensions.ExtensionArray, pd.arrays.NumpyExtensionArray)
    return all(type(array).__array_ufunc__ is not kind.__array_ufunc__ for kind in plain)


def _decoded(array: Any) -> Any:
    import pyarrow as pa

    stored = array.dtype.pyarrow_dtype
    if pa.types.is_null(stored):
        return array.astype(pd.ArrowDtype(pa.float64()))
    if pa.types.is_dictionary(stored):
        return _numbers(pd.arrays.ArrowExtensionArray(pa.array(array).cast(stored.value_type)))
    return None


def _unboxed(values: Any) -> Any:
    """Objects that are all numbers or missing get the dtype that a list of them would."""
    if is_plain(values.dtype):
        return pd.arrays.NumpyExtensionArray(values)
    is_gap = pd.isna(values)
    items = values[~is_gap].tolist()
    kinds = (int, float, complex, np.number, np.bool_)
    is_boxed = values.dtype == object and all(isinstance(item, kinds) for item in items)
    if not is_boxed:
        return None
    numbers = np.asarray(asarray(items))
    return _with_gaps(numbers, is_gap) if is_gap.any() else pd.arrays.NumpyExtensionArray(numbers)


def _with_gaps(present: Any, is_gap: Any) -> Any:
    values = np.ma.masked_array(np.zeros(len(is_gap), present.dtype), is_gap.copy())
    values[~is_gap] = present
    return from_masked(values, is_arrow=False)


def from_masked(x: Any, is_arrow: bool) -> Any:
    """A masked row as an extension array with missing values."""
    if x.dtype.kind == "c":  # pandas has no nullable complex numbers
        return pd.arrays.NumpyExtensionArray(x.filled(np.nan))
    values = x.data
    if values.dtype.name == "bfloat16" or (values.dtype == np.float16 and not is_arrow):
        values = values.astype(np.float32)
    array = pd.array(values, f"{values.dtype}[pyarrow]" if is_arrow else None, copy=False)
    array[np.ma.getmaskarray(x)] = pd.NA
    return array
