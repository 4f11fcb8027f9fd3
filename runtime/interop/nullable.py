"""Reads pandas objects, and applies ops to nullable and Arrow-backed columns. All the objects here
have been through `pandas_dtypes.numeric`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop import masked, missing, sparse
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.libraries import types_of
from opsmith.runtime.interop.pandas_dtypes import dtypes_of, from_masked, is_plain


def is_nullable(x: Any) -> bool:
    return any(getattr(dtype, "na_value", None) is pd.NA for dtype in dtypes_of(x))


def has_missing(x: Any) -> bool:
    return isinstance(x, types_of("pandas")) and is_nullable(x) and bool(_missing(x).any())


def _missing(x: Any) -> Any:
    if isinstance(x, pd.DataFrame):
        return np.column_stack([_missing(column) for _, column in x.items()])
    return np.asarray(x.isna()) if is_nullable(x) else np.zeros(len(x), bool)


def _values(x: Any) -> Any:
    """In their own dtype, where `np.asarray` would make floats or objects of integers."""
    dtypes = dtypes_of(x)
    if all(map(is_plain, dtypes)):
        return x.to_numpy(np.result_type(*dtypes)) if len(dtypes) > 1 else np.asarray(x)
    if isinstance(x, pd.DataFrame):
        return np.column_stack([_values(column) for _, column in x.items()])
    if sparse.is_sparse(x):
        return sparse.dense(getattr(x, "array", x))
    dtype = x.dtype.numpy_dtype
    return x.to_numpy(dtype, na_value=dtype.type(0)) if is_nullable(x) else np.asarray(x)


def to_numpy(x: Any) -> Any:
    """A pandas object as a NumPy array, which is masked if it has missing values."""
    return np.ma.MaskedArray(_values(x), _missing(x)) if has_missing(x) else _values(x)


def with_nan(x: Any) -> Any:
    """A pandas object as a NumPy array with NaN for each missing value."""
    return missing.with_nan(to_numpy(x))


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An elementwise op on unlabelled arrays, of which some are nullable."""
    if any(x.ndim > 1 for x in arrays):
        shapes = " and ".join(str(x.shape) for x in arrays)
        raise ValueError(f"{call.name}: a nullable column has one dimension, but got {shapes}")
    is_arrow = any(isinstance(x.dtype, pd.ArrowDtype) for x in arrays)
    plain = [
        np.ma.MaskedArray(_values(x), _missing(x)) if isinstance(x, types_of("pandas")) else x
        for x in arrays
    ]
    return tuple(from_masked(result, is_arrow) for result in masked.apply(call, plain))
