"""An elementwise op on frames whose columns differ in dtype, or have none of NumPy's. As in pandas'
operators, each column of a result has the dtype that its own inputs give."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop import nullable
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.libraries import has, types_of
from opsmith.runtime.interop.pandas_dtypes import dtypes_of, is_plain


def are_needed(call: Call, arrays: Sequence[Any]) -> bool:
    """Whether pandas' way with a ufunc would lose a dtype or a missing value. With several inputs
    or results, it makes one NumPy array of each frame."""
    frames = [dtypes_of(x) for x in arrays if isinstance(x, pd.DataFrame)]
    is_joined = len(arrays) > 1 or len(call.entry["results"]) > 1
    is_mixed = is_joined and any(len(dtypes) > 1 for dtypes in frames)
    are_plain = all(is_plain(dtype) for dtypes in frames for dtype in dtypes)
    others = [x for x in arrays if not isinstance(x, pd.DataFrame)]
    return all(frames) and (is_mixed or not are_plain or _may_be_missing(others))


def _may_be_missing(arrays: Sequence[Any]) -> bool:
    return has(arrays, "numpy.ma") or any(map(nullable.is_nullable, arrays))


def apply_unmasked(call: Call, *arrays: Any) -> Any:
    """A masked result becomes what a Series makes of it, since an Index would drop the mask."""
    results = [
        pd.Series(x).to_numpy() if isinstance(x, np.ma.MaskedArray) else x
        for x in as_tuple(call(*arrays))
    ]
    return call.op._results(results)


def apply(call: Call, arrays: Sequence[Any], frame: Any) -> tuple[Any, ...]:
    """The arrays are aligned, and `frame` is one of them."""
    for x in arrays:
        if x.ndim > 2 or any(n not in (1, m) for n, m in zip(x.shape[::-1], frame.shape[::-1])):
            raise ValueError(f"{call.name}: shapes {frame.shape} and {x.shape} don't broadcast")
    arrays = list(map(beside_frame, arrays))
    parts: list[list[Any]] = [[] for _ in call.entry["results"]]
    for group in _groups(arrays):
        if len(group) == 1:
            found = apply_unmasked(call, *(_column(x, group[0]) for x in arrays))
        else:
            found = call(*(_block(x, group) for x in arrays))
        for part, values in zip(parts, as_tuple(found)):
            part.append(pd.DataFrame(values, columns=group, copy=False))
    return tuple(_labelled(pd.concat(part, axis=1).sort_index(axis=1), frame) for part in parts)


def beside_frame(x: Any) -> Any:
    """An aligned input, without its labels unless it is a frame itself."""
    if isinstance(x, pd.DataFrame) or not isinstance(x, types_of("pandas")):
        return x
    return getattr(x, "array", x) if nullable.is_nullable(x) else nullable.to_numpy(x)


def _groups(arrays: Sequence[Any]) -> list[list[int]]:
    """The positions of the columns that one call can take: those with the same NumPy dtypes."""
    frames = [x for x in arrays if isinstance(x, pd.DataFrame)]
    can_join = not _may_be_missing([x for x in arrays if not isinstance(x, pd.DataFrame)])
    groups = defaultdict(list)
    for position, dtypes in enumerate(zip(*(x.dtypes.to_numpy() for x in frames))):
        groups[dtypes if can_join and all(map(is_plain, dtypes)) else position].append(position)
    return list(groups.values())


def _column(x: Any, position: int) -> Any:
    """What meets one column of a frame."""
    if isinstance(x, pd.DataFrame):
        column = x.iloc[:, position]
        return column.to_numpy() if is_plain(column.dtype) else column.array
    if x.ndim == 0:
        return x
    position = position if x.shape[-1] > 1 else 0
    return x[:, position] if x.ndim == 2 else x[position : position + 1]


def _block(x: Any, positions: list[int]) -> Any:
    if isinstance(x, pd.DataFrame):
        return x.iloc[:, positions].to_numpy()
    return x[..., positions] if x.ndim and x.shape[-1] > 1 else x


def _labelled(result: Any, frame: Any) -> Any:
    result = result.set_axis(frame.index).set_axis(frame.columns, axis=1)
    return frame._constructor(result).__finalize__(frame)
