"""Derives the program for rows that lie side by side, as when a matrix is summed along axis 0.

    total = sum x[i] over 0..n          map j in 0..count:
    y[0] = total                            for i in 0..n:
                                                total += x[i * x_step + j]
                                            y[j] = total

The map is then interchanged with the loops, so that memory is read in order.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..dtypes import FLOAT64, INT64
from ..ir import algebra
from ..ir.algebra import ONE, ZERO, Rewriter, counter
from ..ir.cost import has_expensive_part
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol, walk
from ..ir.renaming import relocate
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    If,
    Loop,
    Map,
    Program,
    Reduction,
    Statement,
    Store,
)
from ..ir.traversal import arguments, descend, expressions, with_blocks
from ..transforms.versions import in_turn
from .divergence import Varying
from .interchange import interchanged
from .sequential import as_loop, carry

_WIDTHS = (4096, 1024)  # as wide as the cache allows, since the prefetcher needs long runs
_SUM_BLOCK = 512
_GROUP = 4


def _as_loops(each: Map, start: Expr, stop: Expr) -> tuple[Loop, ...]:
    """Float sums take several elements at a time, to load and store their totals less often."""
    sums = all(r.kind == "sum" and r.value.dtype is FLOAT64 for r in each.reductions)
    if each.stores or each.body or not sums:
        return (as_loop(each, start, stop),)
    size = algebra.integer(_GROUP)
    groups = algebra.binary(
        "floor_divide", algebra.maximum(algebra.subtract(stop, start), ZERO), size
    )
    group = counter("group", ZERO, groups)
    first = algebra.add(start, algebra.multiply(group, size))
    members = [Rewriter({POSITION: algebra.add(first, algebra.integer(k))}) for k in range(_GROUP)]
    carried = [c for r in each.reductions for c in carry(r, [at(r.value) for at in members])]
    rest = as_loop(each, algebra.add(start, algebra.multiply(groups, size)), stop)
    return in_turn(Loop(group, ZERO, groups, (), tuple(carried)), rest)


def _in_two_levels(each: Map) -> Loop:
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
    carried = [c for whole, part in pairs for c in carry(whole, [part.symbol])]
    return Loop(block, ZERO, blocks, inner, tuple(carried))


def _is_unwidened_sum(reduction: Reduction) -> bool:
    value = reduction.value
    return reduction.kind == "sum" and value.dtype.real is FLOAT64 and value.op != "cast"


def _without_maps(block: Block) -> Iterator[Statement]:
    for statement in block:
        if not isinstance(statement, Map):
            yield with_blocks(statement, lambda inner: tuple(_without_maps(inner)))
        elif any(map(_is_unwidened_sum, statement.reductions)) and not any(
            r.kind.startswith("arg") for r in statement.reductions
        ):
            yield _in_two_levels(statement)
        else:
            yield from _as_loops(statement, ZERO, statement.length)


def _moves_in_step(body: Block, varying: Varying) -> bool:
    """Whether all rows take the same path, and touch the same element at once."""
    statements = list(descend(body))
    uses = [expr.args for expr in walk(expressions(body)) if expr.op == "load"]
    uses += ((s.index, s.guard) for s in statements if isinstance(s, Store))
    tests = [guard for _, guard in uses]
    tests += (e for s in statements if isinstance(s, If | Check) for e in arguments(s))
    tests += (e for s in statements if isinstance(s, Loop) for e in (s.start, s.stop, s.leave))
    is_contiguous = all(varying.stride(index) is ONE for index, _ in uses)
    return is_contiguous and not any(test in varying for test in tests)


def across(program: Program, is_row: Sequence[bool]) -> Program | None:
    """None where it would not be faster than copying rows out, or cannot be done."""
    kinds = {type(statement) for statement in descend(program.body)}
    if kinds & {Allocate, CallC}:
        return None
    if Loop not in kinds and has_expensive_part(expressions(program.body)):
        return None
    pairs = zip(program.operands, is_row, strict=True)
    steps = {array: symbol(f"{array.name}_step", INT64) for array, row in pairs if row}
    count = symbol("count", INT64, (0, MAX_SIZE))

    def side_by_side(array: Array, within_row: Expr) -> tuple[Array, Expr]:
        return array, algebra.add(algebra.multiply(within_row, steps.get(array, ZERO)), POSITION)

    body = relocate(tuple(_without_maps(program.body)), side_by_side)
    varying = Varying(body, [POSITION])
    if not _moves_in_step(body, varying):
        return None
    loop = next(filter(None, (interchanged(body, varying, count, w) for w in _WIDTHS)), None)
    places = {step: program.operands.index(array) for array, step in steps.items()}
    return replace(program, body=(loop,), count=count, steps=places) if loop else None
