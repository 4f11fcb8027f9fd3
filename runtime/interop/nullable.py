"""pandas' nullable and Arrow-backed columns, whose missing values travel as a NumPy mask."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime._core import DType
from opsmith.runtime.interop import masked
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.libraries import types_of


def is_nullable(x: Any) -> bool:
    dtypes = set(x.dtypes) if isinstance(x, pd.DataFrame) else [getattr(x, "dtype", None)]
    return any(getattr(dtype, "na_value", None) is pd.NA for dtype in dtypes)


def has_missing(x: Any) -> bool:
    return isinstance(x, types_of("pandas")) and is_nullable(x) and bool(_missing(x).any())


def _missing(x: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        return np.column_stack([_missing(column) for _, column in x.items()])
    return np.asarray(x.isna()) if is_nullable(x) else np.zeros(len(x), bool)


def _values(x: Any) -> Any:
    """In their own dtype, where `np.asarray` would make floats or objects of integers with NA."""
    if not is_nullable(x):
        return np.asarray(x)
    if isinstance(x, pd.DataFrame):
        return np.column_stack([_values(column) for _, column in x.items()])
    if x.dtype.kind not in "biuf":
        return np.asarray(x)
    dtype = x.dtype.numpy_dtype
    return x.to_numpy(dtype, na_value=dtype.type(0))


def to_numpy(x: Any) -> Any:
    """A pandas object as a NumPy array, which is masked if it has missing values."""
    return np.ma.MaskedArray(_values(x), _missing(x)) if has_missing(x) else _values(x)


def with_nan(x: Any) -> Any:
    """A pandas object as a NumPy array with NaN for each missing value."""
    return np.where(_missing(x), np.nan, _values(x)) if has_missing(x) else _values(x)


def require_nan_to_show(name: str, dtypes: Iterable[Any]) -> None:
    """For the results of a call that read missing values as NaN."""
    if any(DType(dtype).kind not in ("floating", "complex") for dtype in dtypes):
        raise TypeError(
            f"{name}: there are missing values, which integers and bools can't show;"
            " call .fillna() or .dropna() first"
        )


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An elementwise op on unlabelled arrays, of which some are nullable."""
    is_arrow = any(isinstance(x.dtype, pd.ArrowDtype) for x in arrays)
    plain = [
        np.ma.MaskedArray(_values(x), _missing(x)) if isinstance(x, types_of("pandas")) else x
        for x in arrays
    ]
    return tuple(_as_nullable(result, is_arrow) for result in masked.apply(call, plain))


def _as_nullable(result: Any, is_arrow: bool) -> Any:
    if result.dtype.kind == "c":  # pandas has no nullable complex numbers
        return result.filled(np.nan)
    values = result.data
    if values.dtype.name == "bfloat16" or (values.dtype == np.float16 and not is_arrow):
        values = values.astype(np.float32)
    array = pd.array(values, f"{values.dtype}[pyarrow]" if is_arrow else None, copy=False)
    array[result.mask] = pd.NA
    return array
