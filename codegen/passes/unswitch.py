"""Splits a pass on a test that is the same for every element, to skip an expensive arm."""

from collections.abc import Iterator
from dataclasses import replace

from ..ir.algebra import FALSE, TRUE, ZERO, Rewriter, select
from ..ir.cost import is_expensive
from ..ir.nodes import POSITION, Expr, walk
from ..ir.statements import Block, Loop, Pass, expressions, rewrite_pass, writes

_MAX_SPLITS = 2  # in a row, as each doubles the code


def _test_worth_splitting(each: Pass) -> Expr | None:
    changing = {POSITION, *writes([each])}
    for expr in walk(expressions([each]), lambda expr: POSITION in expr.free):
        if expr.op == "select" and changing.isdisjoint(expr.args[0].free):
            chosen, otherwise = (set(walk([arm])) for arm in expr.args[1:])
            if any(is_expensive(e) and POSITION in e.free for e in chosen ^ otherwise):
                return expr.args[0]
    return None


def _split(each: Pass, splits: int) -> Iterator[Pass]:
    test = _test_worth_splitting(each) if splits and not each.reductions else None
    if test is None:
        yield each
        return
    for value, lengths in ((TRUE, (each.length, ZERO)), (FALSE, (ZERO, each.length))):
        version = rewrite_pass(each, Rewriter({test: value}))
        yield from _split(replace(version, length=select(test, *lengths)), splits - 1)


def unswitch(block: Block) -> Block:
    nested = (replace(s, body=unswitch(s.body)) if isinstance(s, Loop) else s for s in block)
    return tuple(
        p for s in nested for p in (_split(s, _MAX_SPLITS) if isinstance(s, Pass) else [s])
    )
