"""Dask's arrays: the op becomes a task for each block, and each row is gathered into one block."""

import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import dask.config
import numpy as np
from dask.utils import parse_bytes

from opsmith.runtime.ecosystem import masked
from opsmith.runtime.ecosystem.calls import Call
from opsmith.runtime.ecosystem.layout import Layout, Shape


def apply(call: Call, given: Sequence[Any]) -> tuple[Any, ...]:
    plain = [x if isinstance(x, da.Array) else np.asanyarray(x) for x in given]
    arrays = [da.asanyarray(array) for array in plain]
    is_masked = any(isinstance(array._meta, np.ma.MaskedArray) for array in arrays)
    if is_masked:
        masked.refuse_rows(call)
    layout = Layout.of(call, [array.ndim for array in arrays])
    shapes = [array.shape for array in arrays]
    outer = [f"outer{axis}" for axis in range(len(layout.outer_shape(shapes)))]
    cores = layout.core_shapes(shapes)
    empty = np.ma.empty if is_masked else np.empty
    metas = [
        empty((0,) * (len(outer) + len(core)), dtype.dtype)
        for core, dtype in zip(cores, call.result_dtypes([array.dtype for array in arrays]))
    ]
    function, operands = layout.on_last_axes(), _indexed(arrays, layout, outer)
    if len(cores) == 1:
        results = [_map(call, function, operands, outer, cores[0], metas[0])]
    else:
        tuples = _map(call, function, operands, outer, (), np.empty((0,) * len(outer), object))
        results = [
            _map(call, operator.getitem, [tuples, outer, index, None], outer, core, meta)
            for index, (core, meta) in enumerate(zip(cores, metas))
        ]
    return tuple(_in_order(layout, result, len(outer)) for result in results)


def _indexed(arrays: Sequence[Any], layout: Layout, outer: list[str]) -> list[Any]:
    """Each array, with its core last and whole, and then its indices, as `blockwise` takes them."""
    operands = []
    for number, (array, core) in enumerate(zip(arrays, layout.cores)):
        if any(array.numblocks[axis] > 1 for axis in core):
            array = _gather(array, core)
        others = [axis for axis in range(array.ndim) if axis not in core]
        indices = outer[len(outer) - len(others) :] + [f"core{number}.{axis}" for axis in core]
        operands += [array.transpose([*others, *core]), indices]
    return operands


def _gather(array: Any, core: tuple[int, ...]) -> Any:
    """The outer chunks shrink if whole rows would take a block past Dask's `array.chunk-size`."""
    if np.isnan(array.size) or not array.size:
        return array  # `blockwise` joins the blocks
    lengths = [array.shape[a] if a in core else n for a, n in enumerate(array.chunksize)]
    limit = parse_bytes(dask.config.get("array.chunk-size"))
    if np.prod(lengths, dtype=float) * array.itemsize <= limit:
        return array.rechunk(dict.fromkeys(core, -1))
    return array.rechunk({axis: -1 if axis in core else "auto" for axis in range(array.ndim)})


def _map(
    call: Call, function: Any, operands: list[Any], outer: list[str], core: Shape, meta: Any
) -> Any:
    new_axes = {f"result{axis}": length for axis, length in enumerate(core)}
    return da.blockwise(
        function,
        [*outer, *new_axes],
        *operands,
        new_axes=new_axes,
        concatenate=True,
        meta=meta,
        token=call.name,
    )


def _in_order(layout: Layout, result: Any, outer_ndim: int) -> Any:
    if layout.keeps_dims:
        result = result[(..., *[None] * layout.row_ndim)]
    return result.transpose(layout.arrange(range(outer_ndim), range(outer_ndim, result.ndim)))
