"""Lets a call with too few rows to fill a tile go a row at a time, and still get the same bits.

    map i in 0..n:                if rows of these sizes could run in step:
        total = sum exp(x[i])         map i in 0..n: terms[i] = exp(x[i])
                                      for i in 0..n: total += terms[i]
                                  else:
                                      map i in 0..n: total = sum exp(x[i])

Rows in step reduce in order, while a vector along the row reduces in lanes. Threads change the
number of rows in a call, so that number may choose between kernels only if they round alike.
"""

from dataclasses import replace

from ..dtypes import BOOL
from ..ir.algebra import load
from ..ir.cost import is_slow
from ..ir.nodes import POSITION, Expr, new_scratch, symbol, symbol_like, walk
from ..ir.statements import Allocate, Block, If, Let, Map, Merged, Program, Statement, Store
from ..ir.traversal import with_blocks
from .in_step import bounded_lengths, depends_on_order
from .sequential import as_loop
from .vectorise import is_unrolled


def _with_new_totals(each: Map) -> Map:
    totals = (replace(r, symbol=symbol_like(r.symbol)) for r in each.reductions)
    return replace(each, reductions=tuple(totals))


def _in_order(each: Map, *, is_short: bool) -> Block:
    """Only the reductions need to be scalar. What they take in is still worth a vector."""
    values = [reduction.value for reduction in each.reductions]
    is_costly = any(map(is_slow, walk(values, lambda expr: POSITION in expr.free)))
    if not is_short or not (each.stores or is_costly):
        return (as_loop(each),)
    terms = [new_scratch("terms", value.dtype, each.length.span[1]) for value in values]
    stores = (Store(array, POSITION, value) for array, value in zip(terms, values))
    totals = (replace(r, value=load(array, POSITION)) for r, array in zip(each.reductions, terms))
    return (
        *(Allocate(array, each.length) for array in terms),
        replace(each, stores=(*each.stores, *stores), reductions=()),
        as_loop(Map(each.length, reductions=tuple(totals))),
    )


def reduce_in_order(program: Program, could_run_in_step: Expr) -> Program:
    test = Let(symbol("in_order", BOOL), could_run_in_step)
    bounded = bounded_lengths(program)

    def changed(statement: Statement) -> Statement:
        if not isinstance(statement, Map):
            return with_blocks(statement, block)
        if not depends_on_order(statement) or is_unrolled(statement):
            return statement
        in_order, in_lanes = _with_new_totals(statement), _with_new_totals(statement)
        totals = ([r.symbol for r in each.reductions] for each in (statement, in_order, in_lanes))
        chosen = _in_order(in_order, is_short=statement.length in bounded)
        return If(test.symbol, chosen, (in_lanes,), tuple(map(Merged, *totals)))

    def block(statements: Block) -> Block:
        return tuple(map(changed, statements))

    return replace(program, body=(test, *block(program.body)))
