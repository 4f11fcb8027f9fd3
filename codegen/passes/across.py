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
    rewrite,
    rewrite_pass,
)
from .lanes import in_blocks

_WIDTHS = (4096, 1024)  # as wide as the stack allows, since the prefetcher needs long runs
_SUM_BLOCK = 512


def _carry(reduction: Reduction, place: Expr) -> list[Carried]:
    accumulator = Accumulator(reduction.kind, reduction.value.dtype)
    start = accumulator.start()
    state = tuple(symbol(reduction.symbol.label, part.dtype) for part in start)
    finals = (*(symbol("best", part.dtype) for part in start[:-1]), reduction.symbol)
    return list(map(Carried, state, start, accumulator.take(state, reduction.value, place), finals))


def _as_loop(each: Pass, start: Expr, stop: Expr) -> Loop:
    index = counter("index", start, stop)
    each = rewrite_pass(each, Rewriter({POSITION: index}))
    values = [*(store.value for store in each.stores), *(r.value for r in each.reductions)]
    # A pass does its loads before its stores.
    lets = [Let(symbol(value.label, value.dtype), value) for value in values]
    names = iter(let.symbol for let in lets)
    stores = [replace(store, value=next(names)) for store in each.stores]
    carried = [c for r in each.reductions for c in _carry(replace(r, value=next(names)), index)]
    return Loop(index, start, stop, (*each.body, *lets, *stores), tuple(carried))


def _in_two_levels(each: Pass) -> Loop:
    """Sums blocks, and then their sums: float64 has no wider type to keep a long sum accurate."""
    size = algebra.integer(_SUM_BLOCK)
    padded = algebra.add(each.length, algebra.integer(_SUM_BLOCK - 1))
    blocks = algebra.binary("floor_divide", padded, size)
    block = counter("part", ZERO, blocks)
    start = algebra.multiply(block, size)
    parts = [replace(r, symbol=symbol("partial", r.symbol.dtype)) for r in each.reductions]
    stop = algebra.minimum(algebra.add(start, size), each.length)
    inner = _as_loop(replace(each, reductions=tuple(parts)), start, stop)
    pairs = zip(each.reductions, parts, strict=True)
    carried = [c for whole, part in pairs for c in _carry(replace(whole, value=part.symbol), ZERO)]
    return Loop(block, ZERO, blocks, (inner,), tuple(carried))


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
            yield _as_loop(statement, ZERO, statement.length)


def _side_by_side(block: Block, steps: dict[Array, Expr]) -> Block:
    """Moves every load and store to the row at POSITION."""

    def place(array: Array, within_row: Expr) -> Expr:
        return algebra.add(algebra.multiply(within_row, steps.get(array, ZERO)), POSITION)

    def move_load(expr: Expr) -> Expr:
        if expr.op != "load":
            return expr
        return algebra.load(expr.detail, place(expr.detail, expr.args[0]), expr.args[1])

    def move_stores(block: Block) -> Iterator[Statement]:
        for statement in block:
            if isinstance(statement, Loop):
                yield replace(statement, body=tuple(move_stores(statement.body)))
            elif isinstance(statement, Store):
                yield replace(statement, place=place(statement.array, statement.place))
            else:
                yield statement

    return tuple(move_stores(rewrite(block, Rewriter({}, move_load))))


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
    body = _side_by_side(tuple(_without_passes(program.body)), steps)
    loop = next(filter(None, (in_blocks(body, count, width) for width in _WIDTHS)), None)
    if loop is None or not _moves_in_vectors(loop):
        return None
    places = {step: program.operands.index(array) for array, step in steps.items()}
    return replace(program, body=(loop,), count=count, steps=places)
