"""Moves a call's rows to where a gradient op takes them: last, and as one dimension each."""

import math
from collections.abc import Mapping
from typing import Any

from opsmith.runtime._core import Tensor, permute_dims, reshape
from opsmith.runtime.gradient.facts import Facts, Shape


class Axes:
    """The `axis` and `keepdims` of a call that the op has accepted."""

    def __init__(self, facts: Facts, parameters: Mapping[str, Any]) -> None:
        axis = parameters.get("axis", facts.entry["default_axis"]) if "axis" in facts.gained else -1
        self._axes = axis if axis is None or isinstance(axis, tuple | list) else (axis,)
        self._are_last = self._axes == (-1,)
        self._keeps = "keepdims" in facts.gained and bool(parameters.get("keepdims"))

    def _split(self, ndim: int) -> tuple[list[int], list[int]]:
        """The dimensions that broadcast, and those of the row."""
        if self._axes is None or (ndim == 1 and self._axes):
            return [], list(range(ndim))
        row = sorted(int(axis) % ndim for axis in self._axes)
        return [axis for axis in range(ndim) if axis not in row], row

    def rows_last(self, x: Tensor, rank: int) -> Tensor:
        if not rank or self._are_last:
            return x
        outer, row = self._split(x.ndim)
        shape = [*(x.shape[axis] for axis in outer), math.prod(x.shape[axis] for axis in row)]
        return reshape(permute_dims(x, outer + row), shape)

    def rows_back(self, x: Tensor, rank: int, shape: Shape) -> Tensor:
        if not rank or self._are_last:
            return x
        outer, row = self._split(len(shape))
        order = outer + row
        moved = reshape(x, [shape[axis] for axis in order])
        return permute_dims(moved, [order.index(axis) for axis in range(len(shape))])

    def cotangent(self, x: Tensor, rank: int, row_ndim: int) -> Tensor:
        """With its rows last, or without the dimensions that `keepdims` left."""
        if not self._keeps:
            return self.rows_last(x, rank)
        if self._axes is None:
            return reshape(x, x.shape[: x.ndim - row_ndim])
        return reshape(x, [x.shape[axis] for axis in self._split(x.ndim)[0]])
