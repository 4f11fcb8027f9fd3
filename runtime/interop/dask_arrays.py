"""Dask's arrays: the op becomes a task for each block, and each row is gathered into one block."""

import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import dask.config
import numpy as np
from dask.utils import parse_bytes

from opsmith.runtime.interop import masked
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.libraries import is_masked
from opsmith.runtime.interop.planner import Operand, Shape, plan


def apply(call: Call, given: Sequence[Any]) -> tuple[Any, ...]:
    plain = [x if isinstance(x, da.Array) else np.asanyarray(x) for x in given]
    arrays = [da.asanyarray(array) for array in plain]
    has_mask = any(map(is_masked, arrays))
    if has_mask:
        masked.refuse_rows(call)
    planned = plan(call, arrays)
    outer = [f"outer{axis}" for axis in range(len(planned.results[0].outer))]
    cores = [tuple(x.shape[axis] for axis in x.core if x.sizes) for x in planned.results]
    empty = np.ma.empty if has_mask else np.empty
    metas = [
        empty((0,) * (len(outer) + len(core)), x.dtype.dtype)
        for core, x in zip(cores, planned.results)
    ]
    function, operands = planned.on_last_axes(), _indexed(arrays, planned.inputs, outer)
    if len(cores) == 1:
        results = [_map(call, function, operands, outer, cores[0], metas[0])]
    else:
        tuples = _map(call, function, operands, outer, (), np.empty((0,) * len(outer), object))
        results = [
            _map(call, operator.getitem, [tuples, outer, index, None], outer, core, meta)
            for index, (core, meta) in enumerate(zip(cores, metas))
        ]
    return tuple(map(_in_order, results, planned.results))


def _indexed(arrays: Sequence[Any], inputs: Sequence[Operand], outer: list[str]) -> list[Any]:
    """Each array, with its core last and whole, and then its indices, as `blockwise` takes them."""
    operands = []
    for number, (array, core) in enumerate(zip(arrays, (x.core for x in inputs))):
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


def _in_order(result: Any, planned: Operand) -> Any:
    ndim, outer_ndim = len(planned.shape), len(planned.outer)
    if result.ndim < ndim:  # keepdims
        result = result[(..., *[None] * len(planned.core))]
    return result.transpose(planned.arrange(range(outer_ndim), range(outer_ndim, ndim)))
