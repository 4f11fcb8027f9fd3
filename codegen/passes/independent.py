"""Turns a loop of independent iterations into a pass.

The C compiler vectorises most such loops itself. It cannot where they call a function with hard
inputs, such as `sin`, since only a pass is redone block by block.
"""

import itertools
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter
from ..ir.cost import has_hard_inputs
from ..ir.nodes import MAX_LENGTH, POSITION, Expr
from ..ir.ranges import offset_between, slope
from ..ir.statements import (
    Block,
    Check,
    Let,
    Loop,
    Pass,
    Statement,
    Store,
    reads,
    rewrite_statement,
)

_MAX_SLOPE = 2**10  # so that places cannot wrap around and meet
_MAX_STATEMENTS = 64


def _never_collide(stores: list[Store]) -> bool:
    """Whether no two iterations store to one element."""
    for one, other in itertools.combinations_with_replacement(stores, 2):
        if one.array is other.array:
            growth, gap = slope(one.place, POSITION), offset_between(one.place, other.place)
            if not growth or abs(growth) > _MAX_SLOPE or gap is None or abs(gap) >= abs(growth):
                return False
    return True


def _as_pass(loop: Loop) -> Pass | None:
    count = algebra.subtract(loop.stop, loop.start)
    is_plain = all(isinstance(statement, Let | Store | Check) for statement in loop.body)
    is_small = len(loop.body) <= _MAX_STATEMENTS and max(map(abs, count.span)) <= MAX_LENGTH
    if loop.carried or loop.leave is not FALSE or not is_plain or not is_small:
        return None
    values: dict[Expr, Expr] = {loop.counter: algebra.add(loop.start, POSITION)}
    body: list[Statement] = []
    for statement in loop.body:
        if isinstance(statement, Let):
            values[statement.symbol] = Rewriter(values)(statement.value)
        else:
            body.append(rewrite_statement(statement, Rewriter(values)))
    stores = [statement for statement in body if isinstance(statement, Store)]
    if any(store.array in reads(loop.body) for store in stores) or not _never_collide(stores):
        return None
    checks = tuple(statement for statement in body if isinstance(statement, Check))
    each = Pass(algebra.maximum(count, ZERO), checks, tuple(stores))
    return each if has_hard_inputs([each]) else None


def find_independent(block: Block) -> Block:
    return tuple(
        _as_pass(s) or replace(s, body=find_independent(s.body)) if isinstance(s, Loop) else s
        for s in block
    )
