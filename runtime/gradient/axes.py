"""Moves a call's rows to where a gradient op takes them: last, and as one dimension each."""

import math

from opsmith.runtime._core import Tensor, permute_dims, reshape
from opsmith.runtime.gradient.facts import Shape

Core = tuple[int, ...]  # an operand's core dimensions, as the op's plan gives them


def _is_in_place(core: Core, rank: int, ndim: int) -> bool:
    return core == tuple(range(ndim - rank, ndim))


def _outer(core: Core, ndim: int) -> list[int]:
    return [axis for axis in range(ndim) if axis not in core]


def rows_last(x: Tensor, core: Core, rank: int) -> Tensor:
    """The cotangent of an element loses the dimensions that `keepdims` left."""
    if _is_in_place(core, rank, x.ndim):
        return x
    outer = _outer(core, x.ndim)
    row = [math.prod(x.shape[axis] for axis in core)] if rank else []
    return reshape(permute_dims(x, [*outer, *core]), [*(x.shape[axis] for axis in outer), *row])


def rows_back(x: Tensor, core: Core, rank: int, shape: Shape) -> Tensor:
    if _is_in_place(core, rank, len(shape)):
        return x
    order = [*_outer(core, len(shape)), *core]
    moved = reshape(x, [shape[axis] for axis in order])
    return permute_dims(moved, [order.index(axis) for axis in range(len(shape))])
