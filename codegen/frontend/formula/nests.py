"""Chooses the loops that visit every element of a shape."""

from dataclasses import replace
from itertools import product
from math import prod

from ...ir import algebra
from ...ir.algebra import ZERO, Rewriter, counter
from ...ir.cost import is_slow
from ...ir.nodes import POSITION, Expr, walk
from ...ir.statements import Block, Loop, Map, Store
from ...ir.traversal import expressions, rewrite_map, rewrite_store
from .shapes import Shape, along_one_row, axes, size, varies

MAX_LISTED = 16  # elements that an array may choose among, in place of memory
_MAX_COPIES = 64
_SHORT_AXIS = 4


def _flattened(shape: Shape, each: Map) -> Map | None:
    parts = [part for store in each.stores for part in (store.index, store.value, store.guard)]
    flat = along_one_row(parts, shape)
    if flat is None:
        return None
    stores = (Store(s.array, *flat[3 * k : 3 * k + 3]) for k, s in enumerate(each.stores))
    return replace(each, length=size(shape), stores=tuple(stores))


def _axes_to_unroll(lengths: dict[Expr, Expr], each: Map) -> list[Expr]:
    """Those that pick among listed values, and a last one that would leave vectors empty."""
    fixed = {
        axis: n.detail for axis, n in lengths.items() if n.span[1] <= MAX_LISTED and n.is_constant
    }
    if not fixed:
        return []
    parts = list(walk(expressions(each.stores), varies))
    wanted = {e.args[0] for e in parts if e.op == "equal" and e.args[1].is_constant}
    is_short = fixed.get(POSITION, MAX_LISTED) <= _SHORT_AXIS and len(fixed) < len(lengths)
    if is_short and any(map(is_slow, parts)):
        wanted.add(POSITION)
    chosen = [axis for axis in fixed if axis in wanted]
    return chosen if 0 < prod(fixed[axis] for axis in chosen) <= _MAX_COPIES else []


def nest(shape: Shape, each: Map, *, is_inner: bool) -> Block:
    """Loops around a map, whose length is yet to be set. `is_inner` says that a loop holds them."""
    # A nest is better than one long map where threads may share it, or a later loop overwrites it.
    has_short_rows = is_inner or all(length.span[1] <= MAX_LISTED for length in shape[-1:])
    is_fill = all(store.value.is_constant for store in each.stores)
    may_flatten = len(shape) > 1 and has_short_rows and not is_fill and not each.body
    if may_flatten and (flat := _flattened(shape, each)):
        return (flat,)
    lengths = dict(zip(axes(len(shape)), shape, strict=True))
    if unrolled := [] if each.body else _axes_to_unroll(lengths, each):
        places = product(*(map(algebra.integer, range(lengths.pop(a).detail)) for a in unrolled))
        copies = [Rewriter(dict(zip(unrolled, place, strict=True))) for place in places]
        each = replace(
            each, stores=tuple(rewrite_store(s, at) for at in copies for s in each.stores)
        )
    if not lengths:
        return each.stores
    last, length = lengths.popitem()
    counters = {axis: counter("row", ZERO, outer) for axis, outer in lengths.items()}
    if counters or last is not POSITION:
        each = rewrite_map(each, Rewriter({**counters, last: POSITION}))
    block: Block = (replace(each, length=length),)
    disjoint = tuple(dict.fromkeys(store.array for store in each.stores))
    for axis in reversed(lengths):
        block = (Loop(counters[axis], ZERO, lengths[axis], block, disjoint=disjoint),)
    return block
