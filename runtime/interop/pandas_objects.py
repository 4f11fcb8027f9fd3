"""Ops and gradients on pandas' Series, DataFrame, Index and extension arrays."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop import nullable
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.labels import Differentiate, apply_as_ufunc, on_labels, unalign
from opsmith.runtime.interop.libraries import has, types_of
from opsmith.runtime.interop.pandas_labels import LABELLED, Alignment


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An elementwise op, whose results are pandas objects."""
    if not any(isinstance(x, (*LABELLED, pd.Index)) for x in arrays):
        if any(map(nullable.is_nullable, arrays)):
            return nullable.apply(call, arrays)
        return apply_as_ufunc(call, call, arrays, types_of("pandas"))
    arrays = _aligned(call, arrays)
    frame = next((x for x in arrays if isinstance(x, pd.DataFrame)), None)
    if frame is not None:
        # With several inputs or results, pandas would make one NumPy array of each frame.
        is_joined = len(arrays) > 1 or len(call.entry["results"]) > 1
        if is_joined and (has(arrays, "numpy.ma") or any(map(nullable.is_nullable, arrays))):
            return _apply_to_columns(call, arrays, frame)
        arrays = [np.asarray(x) if isinstance(x, pd.Series | pd.Index) else x for x in arrays]
    return apply_as_ufunc(call, partial(_apply_unmasked, call), arrays, types_of("pandas"))


def _aligned(call: Call, arrays: Sequence[Any]) -> Sequence[Any]:
    indexes = [index for x in arrays if isinstance(x, LABELLED) for index in x.axes]
    is_lone = call.is_elementwise and sum(isinstance(x, LABELLED) for x in arrays) < 2
    if is_lone or all(index.equals(indexes[0]) for index in indexes[1:]):
        return arrays
    return Alignment(call, arrays).arrays


def _apply_unmasked(call: Call, *arrays: Any) -> Any:
    """A masked result becomes what a Series makes of it, since an Index would drop the mask."""
    results = [
        pd.Series(x).to_numpy() if isinstance(x, np.ma.MaskedArray) else x
        for x in as_tuple(call(*arrays))
    ]
    return call.op._results(results)


def _apply_to_columns(call: Call, arrays: Sequence[Any], frame: Any) -> tuple[Any, ...]:
    for x in arrays:
        if x.ndim > 2 or any(n not in (1, m) for n, m in zip(x.shape[::-1], frame.shape[::-1])):
            raise ValueError(f"{call.name}: shapes {frame.shape} and {x.shape} don't broadcast")
    columns = [
        as_tuple(_apply_unmasked(call, *(_column(x, position) for x in arrays)))
        for position in range(frame.shape[1])
    ]
    results = (
        pd.DataFrame({position: column[k] for position, column in enumerate(columns)}, frame.index)
        for k in range(len(call.entry["results"]))
    )
    return tuple(result.set_axis(frame.columns, axis=1) for result in results)


def _column(x: Any, position: int) -> Any:
    """What meets one column of a frame, without labels."""
    if x.ndim == 0:
        return x
    position = position if x.shape[-1] > 1 else 0
    positional = x.iloc if isinstance(x, LABELLED) else x
    part = positional[:, position] if x.ndim == 2 else positional[position : position + 1]
    return pd.array(part, copy=False) if nullable.is_nullable(part) else np.asanyarray(part)


def _converted(arrays: Sequence[Any], convert: Callable[[Any], Any]) -> list[Any]:
    types = types_of("pandas")
    return [convert(x) if isinstance(x, types) else x for x in arrays]


def without_labels(call: Call, arrays: Sequence[Any]) -> list[Any]:
    """The arrays, with the pandas objects aligned and made NumPy's. Missing values are masked."""
    return _converted(_aligned(call, arrays), nullable.to_numpy)


def apply_without_labels(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """For an op on rows, and for a call whose results are another library's."""
    if call.is_elementwise:
        return as_tuple(call(*without_labels(call, arrays)))
    arrays = _aligned(call, arrays)
    results = as_tuple(call(*_converted(arrays, nullable.with_nan)))
    if any(map(nullable.has_missing, arrays)):
        nullable.require_nan_to_show(call.name, [x.dtype for x in results])
    return results


def vjp(
    call: Call, cotangents: Sequence[Any], arrays: Sequence[Any], differentiate: Differentiate
) -> list[Any]:
    """Each gradient is in the order of its own input's labels. Missing values count as NaN."""
    alignment = Alignment(call, arrays)
    aligned = _converted(cotangents, nullable.with_nan)
    for k, (x, result) in enumerate(zip(cotangents, alignment.plan.results)):
        if isinstance(x, LABELLED) and x.ndim == len(result.shape):
            for axis, role in result.roles.items():
                wanted = alignment.labels_of(role, x.axes[axis])
                aligned[k] = on_labels(call.name, aligned[k], axis, x.axes[axis], wanted)
    for x in filter(nullable.has_missing, alignment.arrays if call.is_elementwise else ()):
        # The result is missing there, even where a gradient doesn't depend on that input.
        shape = np.broadcast_shapes(*(each.shape for each in alignment.arrays))
        weights = np.broadcast_to(np.where(nullable.to_numpy(x).mask, np.nan, 1), shape)
        aligned = [_weighted(each, weights) for each in aligned]
    gradients = differentiate(call, aligned, _converted(alignment.arrays, nullable.with_nan))
    return [
        None if d is None or _holds_integers(x) else unalign(d, indexers, x.shape)
        for x, d, indexers in zip(arrays, gradients, alignment.indexers)
    ]


def _weighted(cotangent: Any, weights: Any) -> Any:
    """One that doesn't fit is left for the gradient to refuse."""
    fits = cotangent is not None and np.shape(cotangent) in ((), weights.shape)
    return np.asarray(cotangent) * weights if fits else cotangent


def _holds_integers(x: Any) -> bool:
    """Such an input has no gradient, though NaN may have made floats of it."""
    dtypes = x.dtypes if isinstance(x, pd.DataFrame) else [x.dtype]
    return all(dtype.kind in ("b", "i", "u") for dtype in dtypes)
