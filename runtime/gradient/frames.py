"""Arranges a call's arrays as a derivative op takes them: the batch, maybe rows, then the core.

The batch is the shape to which the op's operands broadcast, without their rows and matrices."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from opsmith.runtime.gradient.facts import Layout, Shape, computed
from opsmith.runtime.gradient.steps import Broadcast, Cast, Permute, Reshape, Step, Sum

Dims = frozenset[int]  # of the batch


class Frame(NamedTuple):
    """Where one of the op's operands has the batch and its core."""

    shape: Shape
    batch_axes: tuple[int | None, ...]  # for each dimension of the batch; None if it lacks that
    core_axes: tuple[int, ...]  # with those that `keepdims` left
    core: Shape  # a row has one length, however many axes it spans

    @classmethod
    def of(cls, shape: Shape, core_axes: tuple[int, ...], rank: int, batch_ndim: int) -> Self:
        outer = [axis for axis in range(len(shape)) if axis not in core_axes]
        lengths = tuple(shape[axis] for axis in core_axes)
        core = lengths if rank > 1 else (math.prod(lengths),) * rank
        return cls(shape, (*[None] * (batch_ndim - len(outer)), *outer), core_axes, core)

    @property
    def batch(self) -> Shape:
        return tuple(1 if axis is None else self.shape[axis] for axis in self.batch_axes)

    @property
    def core_size(self) -> int:
        return math.prod(self.core)

    def repeated_in(self, batch: Shape) -> Dims:
        return frozenset(d for d, own in enumerate(self.batch) if own == 1 < batch[d])

    def stacked(self, count: int | None) -> "Frame":
        """In a batch that has one more dimension in front. With None, the array lacks it."""
        if count is None:
            return self._replace(batch_axes=(None, *self.batch_axes))
        batch_axes = (None if axis is None else axis + 1 for axis in self.batch_axes)
        core_axes = tuple(axis + 1 for axis in self.core_axes)
        return Frame((count, *self.shape), (0, *batch_axes), core_axes, self.core)


class Arrangement:
    """One operand of a derivative op, whose rows are the `merged` dimensions of the batch."""

    def __init__(self, frame: Frame, batch: Shape, merged: Dims, has_rows: bool) -> None:
        kept = [d for d in range(len(batch)) if d not in merged]
        while kept and frame.batch_axes[kept[0]] is None:
            del kept[0]
        order = (frame.batch_axes[d] for d in (*kept, *sorted(merged)))
        self._axes = (*(axis for axis in order if axis is not None), *frame.core_axes)
        self._permuted = tuple(frame.shape[axis] for axis in self._axes)
        outer, own = ([frame.batch[d] for d in dims] for dims in (kept, sorted(merged)))
        # Rows broadcast as a whole, so an array with only some of their dimensions is stretched.
        rows = [batch[d] for d in sorted(merged)] if math.prod(own) > 1 else own
        self._own, self._stretched = (*outer, *own, *frame.core), (*outer, *rows, *frame.core)
        self._shape = (*outer, *[math.prod(rows)] * has_rows, *frame.core)

    def steps_in(self) -> tuple[Step, ...]:
        steps, shape = _permute(self._axes), self._permuted
        if self._own != self._stretched:
            steps += [*_reshape(shape, self._own), Broadcast(self._stretched)]
            shape = self._stretched
        return (*steps, *_reshape(shape, self._shape))

    def way_out(self, layout: Layout) -> tuple[Layout, tuple[Step, ...]]:
        """The target of a result, and the steps from there to `layout`."""
        back = _permute([self._axes.index(axis) for axis in range(len(self._axes))])
        if self._own == self._stretched:
            return Layout(self._shape, layout.dtype), (
                *_reshape(self._shape, self._permuted),
                *back,
            )
        axes = tuple(axis for axis, own in enumerate(self._own) if own != self._stretched[axis])
        summed: list[Step] = [Reshape(self._stretched), Sum(axes), Cast(layout.dtype)]
        steps = (*summed, *_reshape(self._own, self._permuted), *back)
        return Layout(self._shape, computed(layout.dtype)), steps


def _permute(axes: Sequence[int]) -> list[Step]:
    return [] if list(axes) == sorted(axes) else [Permute(tuple(axes))]


def _reshape(old: Shape, new: Shape) -> list[Step]:
    return [] if old == new else [Reshape(new)]
