"""Splits a map on a test that is the same for every element, to skip an expensive arm.

map i in 0..n:                               if exact:
    y[i] = erf(x[i]) if exact else x[i]          map i in 0..n: y[i] = erf(x[i])
                                             else:
                                                 map i in 0..n: y[i] = x[i]
"""

from dataclasses import replace

from ..ir.algebra import FALSE, TRUE, Rewriter
from ..ir.cost import is_expensive
from ..ir.nodes import POSITION, Expr, walk
from ..ir.statements import Block, If, Map, Program, Statement
from ..ir.traversal import expressions, rewrite_map, with_blocks, writes

_MAX_SPLITS = 2  # in a row, as each doubles the code


def _test_worth_splitting(each: Map) -> Expr | None:
    changing = {POSITION, *writes([each])}
    for expr in walk(expressions([each]), lambda expr: POSITION in expr.free):
        test = expr.args[0] if expr.op == "select" else None
        # A load in the test may be safe only inside the map.
        if test and changing.isdisjoint(test.free) and not test.arrays:
            chosen, otherwise = (set(walk([arm])) for arm in expr.args[1:])
            if any(is_expensive(e) and POSITION in e.free for e in chosen ^ otherwise):
                return test
    return None


def _split(statement: Statement, splits: int = _MAX_SPLITS) -> Statement:
    if not isinstance(statement, Map):
        return with_blocks(statement, _unswitched)
    test = _test_worth_splitting(statement) if splits and not statement.reductions else None
    if test is None:
        return statement
    chosen, otherwise = (rewrite_map(statement, Rewriter({test: it})) for it in (TRUE, FALSE))
    return If(test, (_split(chosen, splits - 1),), (_split(otherwise, splits - 1),))


def _unswitched(block: Block) -> Block:
    return tuple(map(_split, block))


def unswitch(program: Program) -> Program:
    return replace(program, body=_unswitched(program.body))
