"""Ops and gradients on pandas' Series, DataFrame, Index and extension arrays."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop import missing, nullable, pandas_columns, sparse
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.labels import (
    Differentiate,
    Paired,
    align,
    apply_as_ufunc,
    on_labels,
    unalign,
)
from opsmith.runtime.interop.libraries import has, types_of
from opsmith.runtime.interop.pandas_dtypes import dtypes_of, numeric
from opsmith.runtime.interop.pandas_labels import LABELLED, Alignment


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An elementwise op, whose results are pandas objects."""
    arrays = _numeric(call, arrays)
    if not any(isinstance(x, (*LABELLED, pd.Index)) for x in arrays):
        return _apply_to_arrays(call, arrays)
    arrays = _aligned(call, arrays)
    frame = next((x for x in arrays if isinstance(x, pd.DataFrame)), None)
    if frame is not None:
        if pandas_columns.are_needed(call, arrays):
            return pandas_columns.apply(call, arrays, frame)
        arrays = [pandas_columns.beside_frame(x) for x in arrays]
    function = partial(pandas_columns.apply_unmasked, call)
    return apply_as_ufunc(call, function, arrays, types_of("pandas"))


def _apply_to_arrays(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """Some are extension arrays, and none has labels."""
    is_sparse = any(map(sparse.is_sparse, arrays))
    if any(map(nullable.is_nullable, arrays)) or (is_sparse and has(arrays, "numpy.ma")):
        return nullable.apply(call, arrays)
    if is_sparse:
        return sparse.apply(call, arrays)
    return apply_as_ufunc(call, call, arrays, types_of("pandas"))


def _numeric(call: Call, arrays: Sequence[Any]) -> list[Any]:
    return _converted(arrays, partial(numeric, call.name))


def _aligned(call: Call, arrays: Sequence[Any]) -> Sequence[Any]:
    indexes = [index for x in arrays if isinstance(x, LABELLED) for index in x.axes]
    is_lone = call.is_elementwise and sum(isinstance(x, LABELLED) for x in arrays) < 2
    if is_lone or all(index.equals(indexes[0]) for index in indexes[1:]):
        return arrays
    return Alignment(call, arrays).arrays


def _converted(arrays: Sequence[Any], convert: Callable[[Any], Any]) -> list[Any]:
    types = types_of("pandas")
    return [convert(x) if isinstance(x, types) else x for x in arrays]


def without_labels(call: Call, arrays: Sequence[Any]) -> list[Any]:
    """The arrays, with the pandas objects aligned and made NumPy's. Missing values are masked."""
    return _converted(_aligned(call, _numeric(call, arrays)), nullable.to_numpy)


def apply_without_labels(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """For an op on rows, and for a call whose results are another library's."""
    bare = without_labels(call, arrays)
    return as_tuple(call(*bare)) if call.is_elementwise else missing.apply_to_rows(call, bare)


def vjp(
    call: Call, cotangents: Sequence[Any], arrays: Sequence[Any], differentiate: Differentiate
) -> list[Any]:
    """Each gradient is in the order of its own input's labels. Missing values count as NaN."""
    arrays, cotangents = _numeric(call, arrays), _numeric(call, cotangents)
    alignment = Alignment(call, arrays)
    aligned = _converted(cotangents, nullable.with_nan)
    for k, (x, result) in enumerate(zip(cotangents, alignment.plan.results)):
        if isinstance(x, LABELLED) and x.ndim == len(result.shape):
            for axis, role in result.roles.items():
                wanted = alignment.labels_of(role, x.axes[axis])
                aligned[k] = on_labels(call.name, aligned[k], axis, x.axes[axis], wanted)
    for weights in _missing_weights(call, alignment):
        aligned = [_weighted(each, weights) for each in aligned]
    gradients = differentiate(call, aligned, _converted(alignment.arrays, nullable.with_nan))
    return [
        None if d is None or _holds_integers(x) else unalign(d, indexers, x.shape)
        for x, d, indexers in zip(arrays, gradients, alignment.indexers)
    ]


def paired(call: Call, arrays: Sequence[Any]) -> Paired:
    arrays = _numeric(call, arrays)
    alignment = Alignment(call, arrays)

    def move(k: int, tangent: Any) -> Any:
        x, (moved,) = arrays[k], _converted(_numeric(call, [tangent]), nullable.with_nan)
        moved = np.asarray(moved)
        if isinstance(tangent, LABELLED) and isinstance(x, LABELLED) and tangent.ndim == x.ndim:
            for axis, (own, wanted) in enumerate(zip(tangent.axes, x.axes)):
                moved = on_labels(call.name, moved, axis, own, wanted, is_tangent=True)
        return align(call, k, moved, alignment.indexers[k], x.shape) if moved.ndim else moved

    def as_result(_: int, tangent: Any) -> Any:
        for weights in _missing_weights(call, alignment):
            tangent = (tangent * weights).astype(tangent.dtype)
        return tangent

    integers = [name for name, x in zip(call.names, arrays) if _holds_integers(x)]
    return Paired(call, _converted(alignment.arrays, nullable.with_nan), integers, move, as_result)


def _missing_weights(call: Call, alignment: Alignment) -> Iterator[Any]:
    """NaN where the result is missing, even if a derivative doesn't depend on that input."""
    for x in filter(nullable.has_missing, alignment.arrays if call.is_elementwise else ()):
        shape = np.broadcast_shapes(*(each.shape for each in alignment.arrays))
        yield np.broadcast_to(np.where(nullable.to_numpy(x).mask, np.nan, 1), shape)


def _weighted(cotangent: Any, weights: Any) -> Any:
    """One that doesn't fit is left for the gradient to refuse."""
    fits = cotangent is not None and np.shape(cotangent) in ((), weights.shape)
    return np.asarray(cotangent) * weights if fits else cotangent


def _holds_integers(x: Any) -> bool:
    """Such an input has no gradient, though NaN may have made floats of it."""
    return all(dtype.kind in ("b", "i", "u") for dtype in dtypes_of(x))
