"""Applies a function of rows or matrices to arrays that have more dimensions than it takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...ir import algebra
from ...ir.algebra import ZERO, both
from ...ir.lengths import element_count
from ...ir.nodes import Expr, new_scratch
from ...ir.statements import Loop
from ...ir.traversal import writes
from .builder import Builder
from .regions import Region
from .shapes import Shape, axes, rearranged, view
from .shaping import part_at
from .values import NONE, Mistake, Value


def _leading_indices(builder: Builder, shapes: Sequence[Shape]) -> tuple[Shape, list[Value]]:
    """The shape to which these broadcast, and for each of their axes an array of its indices."""
    indices = [
        replace(NONE, expr=axis, shape=shape, absent=None)
        for shape in shapes
        for axis in axes(len(shape))
    ]
    shape, _, aligned = builder.broadcast(indices)
    return shape, aligned


def over_leading_axes(
    builder: Builder,
    arguments: Sequence[Value],
    cores: Sequence[int],
    compute: Callable[[list[Value]], list[Value]],
) -> list[Value]:
    """As a generalized ufunc does. `cores` has the rank in which `compute` takes each argument."""
    shapes = [
        v.shape[: max(len(v.shape) - core, 0)] for v, core in zip(arguments, cores, strict=True)
    ]
    if not any(shapes):
        return compute(list(arguments))
    shape, indices = _leading_indices(builder, shapes)
    counters = [algebra.counter("row", ZERO, length) for length in shape]
    places: list[Expr] = [
        rearranged(index, counters[len(shape) - len(index.shape) :]).expr for index in indices
    ]
    valid, parts = both(*(index.valid for index in indices)), []
    for argument, own in zip(arguments, shapes, strict=True):
        part = part_at(replace(argument, valid=both(argument.valid, valid)), places[: len(own)])
        parts.append(part if own else argument)
        del places[: len(own)]
    builder.loop_depth += 1
    with builder.inside(body := Region()):
        found = compute(
            [part if part.shape else part.holding(builder.pin(part.expr)) for part in parts]
        )
        inner = {*counters, *writes(body.block())}
        if any(not inner.isdisjoint(length.free) for part in found for length in part.shape):
            raise Mistake(
                "the length of its result depends on the data, so it takes one row at a time"
            )
        results = []
        for part in found:
            whole = (*shape, *part.shape)
            array = new_scratch("rows", part.dtype, element_count(whole).span[1])
            results.append(view(array, whole, part.type))
            builder.fill(part_at(results[-1], counters), part.expr)
    builder.loop_depth -= 1
    arrays, block = tuple(result.expr.detail for result in results), body.block()
    for result in results:
        builder.allocate(result.expr.detail, result.shape)
    for each, length in zip(reversed(counters), reversed(shape), strict=True):
        block = (Loop(each, ZERO, length, block, disjoint=arrays),)
    builder.emit(*block)
    return results
