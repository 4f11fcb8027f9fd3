"""pandas' sparse columns. An elementwise op gives another, with the op of the fill values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop.calls import Call, as_tuple


def is_sparse(x: Any) -> bool:
    return isinstance(x.dtype, pd.SparseDtype)


def dense(x: Any) -> Any:
    """`np.asarray` would promote the values with the fill value, and make floats of uint64."""
    values = np.full(len(x), x.fill_value, x.dtype.subtype)
    values[x.sp_index.indices] = x.sp_values
    return values


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An elementwise op on unlabelled arrays, of which some are sparse and none is nullable."""
    results = as_tuple(call(*(dense(x) if is_sparse(x) else np.asanyarray(x) for x in arrays)))
    if results[0].ndim > 1:
        return results
    return tuple(map(_sparse, results, _fill_values(call, arrays, len(results[0]))))


def _fill_values(call: Call, arrays: Sequence[Any], length: int) -> Sequence[Any]:
    """For each result, its value where every input has a gap, or None for pandas' default."""
    columns = [x for x in arrays if x.shape == (length,) and (is_sparse(x) or length != 1)]
    defaults = [None] * len(call.entry["results"])
    if not all(map(is_sparse, columns)) or sum(map(is_sparse, arrays)) > len(columns):
        return defaults
    if "may_fail" in call.entry["flags"]:  # fill values that meet in no element must fail nothing
        stored = np.concatenate([x.sp_index.indices for x in columns])
        if len(np.unique(stored)) == length:
            return defaults
    fills = (np.full(1, x.fill_value, x.dtype.subtype) if is_sparse(x) else x for x in arrays)
    return [x.item() for x in as_tuple(call(*map(np.asanyarray, fills)))]


def _sparse(values: Any, fill: Any) -> Any:
    values = values.astype(np.float32) if values.dtype.name == "bfloat16" else values
    return pd.arrays.SparseArray(values, dtype=pd.SparseDtype(values.dtype, fill))
