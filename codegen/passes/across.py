"""Derives the kernel for rows that lie side by side, as when a matrix is summed along axis 0.

It runs the row's program on many rows in step, so that memory is read in order and the vector
loops go across the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..dtypes import FLOAT64, INT64
from ..ir import algebra
from ..ir.accumulators import Accumulator
from ..ir.algebra import ZERO, Rewriter, counter
from ..ir.cost import has_expensive_part
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol, walk
from ..ir.ranges import slope
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Carried,
    Let,
    Loop,
    Pass,
    Program,
    Reduction,
    Statement,
    Store,
    descend,
    expressions,
    rewrite_pass,
)
from .bounds import in_turn
from .lanes import in_blocks
from .relocate import relocate

_WIDTHS = (4096, 1024)  # as wide as the stack allows, since the prefetcher needs long runs
_SUM_BLOCK = 512
_GROUP = 4


def _carry(reduction: Reduction, values: Sequence[Expr], place: Expr = ZERO) -> list[Carried]:
    """The variables of a loop whose iteration adds these values to the reduction."""
    accumulator = Accumulator(reduction.kind, reduction.value.dtype)
    start = accumulator.start()
    taken = state = tuple(symbol(reduction.symbol.label, part.dtype) for part in start)
    for value in values:
        taken = accumulator.take(taken, value, place)
    finals = (*(symbol("best", part.dtype) for part in start[:-1]), reduction.symbol)
    return list(map(Carried, state, start, taken, finals))


def _as_loop(each: Pass, start: Expr, stop: Expr) -> Loop:
    index = counter("index", start, stop)
    each = rewrite_pass(each, Rewriter({POSITION: index}))
    values = [*(store.value for store in each.stores), *(r.value for r in each.reductions)]
    # A pass does its loads before its stores.
    lets = [Let(symbol(value.label, value.dtype), value) for value in values]
    names = iter(let.symbol for let in lets)
    stores = [replace(store, value=next(names)) for store in each.stores]
    carried = [c for r in each.reductions for c in _carry(r, [next(names)], index)]
    return Loop(index, start, stop, (*each.body, *lets, *stores), tuple(carried))


def _as_loops(each: Pass, start: Expr, stop: Expr) -> tuple[Loop, ...]:
    """Float sums take several elements at a time, to load and store their totals less often."""
    sums = all(r.kind == "sum" and r.value.dtype is FLOAT64 for r in each.reductions)
    if each.stores or each.body or not sums:
        return (_as_loop(each, start, stop),)
    size = algebra.integer(_GROUP)
    groups = algebra.binary(
        "floor_divide", algebra.maximum(algebra.subtract(stop, start), ZERO), size
    )
    group = counter("group", ZERO, groups)
    first = algebra.add(start, algebra.multiply(group, size))
    members = [Rewriter({POSITION: algebra.add(first, algebra.integer(k))}) for k in range(_GROUP)]
    carried = [c for r in each.reductions for c in _carry(r, [at(r.value) for at in members])]
    rest = _as_loop(each, algebra.add(start, algebra.multiply(groups, size)), stop)
    return in_turn(Loop(group, ZERO, groups, (), tuple(carried)), rest)


def _in_two_levels(each: Pass) -> Loop:
    """Sums blocks, and then their sums: float64 has no wider type to keep a long sum accurate."""
    size = algebra.integer(_SUM_BLOCK)
    padded = algebra.add(each.length, algebra.integer(_SUM_BLOCK - 1))
    blocks = algebra.binary("floor_divide", padded, size)
    block = counter("part", ZERO, blocks)
    start = algebra.multiply(block, size)
    parts = [replace(r, symbol=symbol("partial", r.symbol.dtype)) for r in each.reductions]
    stop = algebra.minimum(algebra.add(start, size), each.length)
    inner = _as_loops(replace(each, reductions=tuple(parts)), start, stop)
    pairs = zip(each.reductions, parts, strict=True)
    carried = [c for whole, part in pairs for c in _carry(whole, [part.symbol])]
    return Loop(block, ZERO, blocks, inner, tuple(carried))


def _is_unwidened_sum(reduction: Reduction) -> bool:
    value = reduction.value
    return reduction.kind == "sum" and value.dtype.real is FLOAT64 and value.op != "cast"


def _without_passes(block: Block) -> Iterator[Statement]:
    for statement in block:
        if isinstance(statement, Loop):
            yield replace(statement, body=tuple(_without_passes(statement.body)))
        elif not isinstance(statement, Pass):
            yield statement
        elif any(map(_is_unwidened_sum, statement.reductions)) and not any(
            r.kind.startswith("arg") for r in statement.reductions
        ):
            yield _in_two_levels(statement)
        else:
            yield from _as_loops(statement, ZERO, statement.length)


def _moves_in_vectors(loop: Loop) -> bool:
    """Whether all rows touch the same element at once, in loops that they leave together."""
    uses = [expr.args for expr in walk(expressions([loop])) if expr.op == "load"]
    uses += ((s.place, s.guard) for s in descend([loop]) if isinstance(s, Store))
    in_step = all(s.leave.is_constant for s in descend([loop]) if isinstance(s, Loop))
    return in_step and all(slope(at, POSITION) == 1 and POSITION not in on.free for at, on in uses)


def across(program: Program, is_row: Sequence[bool]) -> Program | None:
    """None where it would not be faster than copying rows out, or cannot be done."""
    if any(isinstance(statement, Allocate | CallC) for statement in descend(program.body)):
        return None
    if has_expensive_part(expressions(program.body)):
        return None
    pairs = zip(program.operands, is_row, strict=True)
    steps = {array: symbol(f"{array.name}_step", INT64) for array, row in pairs if row}
    count = symbol("count", INT64, (0, MAX_SIZE))

    def side_by_side(array: Array, within_row: Expr) -> Expr:
        return algebra.add(algebra.multiply(within_row, steps.get(array, ZERO)), POSITION)

    body = relocate(tuple(_without_passes(program.body)), side_by_side)
    loop = next(filter(None, (in_blocks(body, count, width) for width in _WIDTHS)), None)
    if loop is None or not _moves_in_vectors(loop):
        return None
    places = {step: program.operands.index(array) for array, step in steps.items()}
    return replace(program, body=(loop,), count=count, steps=places)
