"""Writes a map as a loop, with its reductions in order.

map i in 0..n:                total = 0.0
    total = sum x[i]          for index in 0..n:
                                  total = x[index] + total
"""

from collections.abc import Sequence
from dataclasses import replace

from ..ir.accumulators import Accumulator
from ..ir.algebra import ZERO, Rewriter, counter
from ..ir.nodes import POSITION, Expr, symbol, symbol_like
from ..ir.statements import Block, Carried, Let, Loop, Map, Program, Reduction, Store
from ..ir.traversal import rewrite_map, with_blocks


def iteration(each: Map, values: Sequence[Expr] = ()) -> tuple[Block, list[Expr]]:
    """One iteration as plain statements, and the values as they were before its stores."""
    lets: dict[Expr, Let] = {}
    must_wait = bool(each.stores) and len(each.stores) + len(values) > 1

    def early(value: Expr) -> Expr:
        if not must_wait or not value.arrays:
            return value
        return lets.setdefault(value, Let(symbol_like(value), value)).symbol

    stores = [Store(s.array, early(s.index), early(s.value), early(s.guard)) for s in each.stores]
    values = list(map(early, values))
    return (*each.body, *lets.values(), *stores), values


def carry(reduction: Reduction, values: Sequence[Expr], index: Expr = ZERO) -> list[Carried]:
    """The variables of a loop whose iteration adds these values to the reduction."""
    accumulator = Accumulator(reduction.kind, reduction.value.dtype)
    start = accumulator.start()
    taken = state = accumulator.symbols(reduction.symbol.label)
    for value in values:
        taken = accumulator.take(taken, value, index)
    finals = (*(symbol("best", part.dtype) for part in start[:-1]), reduction.symbol)
    return list(map(Carried, state, start, taken, finals))


def as_loop(each: Map, start: Expr = ZERO, stop: Expr | None = None) -> Loop:
    stop = stop or each.length
    index = counter("i", start, stop)
    each = rewrite_map(replace(each, length=ZERO), Rewriter({POSITION: index}))
    body, values = iteration(each, [reduction.value for reduction in each.reductions])
    pairs = zip(each.reductions, values, strict=True)
    carried = tuple(c for reduction, value in pairs for c in carry(reduction, [value], index))
    return Loop(index, start, stop, body, carried)


def without_maps(block: Block) -> Block:
    return tuple(with_blocks(as_loop(s) if isinstance(s, Map) else s, without_maps) for s in block)


def as_scalar_loops(program: Program) -> Program:
    return replace(program, body=without_maps(program.body))
