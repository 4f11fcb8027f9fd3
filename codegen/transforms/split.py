"""Splits an innermost loop where a test on its counter changes its answer.

    for i in 0..n:                     for i in 0..min(w, n):
        total += x[i]                      total += x[i]
        if i >= w:                     for i in w..n:
            total -= x[i - w]              total += x[i]
                                           total -= x[i - w]

For a test such as `i == 0`, that peels the first iteration.
"""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, ZERO, counter
from ..ir.nodes import MAX_LENGTH, POSITION, Expr, walk
from ..ir.statements import Loop, Program
from ..ir.traversal import expressions, writes
from .versions import in_turn, with_counter, with_innermost_loops

_TESTS = ("less", "less_equal", "equal", "not_equal", "wrap", "within")


def _count_tests(loop: Loop) -> int:
    varying = walk(expressions([loop]), lambda expr: loop.counter in expr.free)
    return sum(expr.op in _TESTS for expr in varying)


def _turning_point(loop: Loop) -> Expr:
    """The counter at which a comparison with it changes its answer, or else its second value."""
    changing = {POSITION, *writes([loop])}
    for expr in walk(expressions([loop]), lambda expr: loop.counter in expr.free):
        if expr.op in ("less", "less_equal") and loop.counter in expr.args:
            is_left = expr.args[0] is loop.counter
            bound = expr.args[is_left]
            is_fixed = changing.isdisjoint(bound.free) and not bound.arrays
            if is_fixed and max(map(abs, bound.span)) <= MAX_LENGTH:
                point = algebra.add(bound, ONE if is_left == (expr.op == "less_equal") else ZERO)
                return algebra.maximum(point, loop.start)
    return algebra.add(loop.start, ONE)


def _split(loop: Loop) -> tuple[Loop, ...]:
    if loop.leave is not FALSE or loop.start.span[1] > MAX_LENGTH or not loop.counter.detail:
        return (loop,)
    point, stop = _turning_point(loop), algebra.add(loop.counter.detail[1], ONE)

    def part(start: Expr, end: Expr) -> Loop:
        # Even for one iteration it is a symbol, or a load could leave a loop that never runs.
        index = counter(loop.counter.label, start, end)
        return replace(with_counter(loop, index), counter=index)

    rest = replace(part(point, stop), start=point)
    if _count_tests(rest) >= _count_tests(loop):
        return (loop,)
    first = part(loop.start, algebra.minimum(point, stop))
    return in_turn(replace(first, stop=algebra.minimum(point, loop.stop)), rest)


def split_loops(program: Program) -> Program:
    return replace(program, body=with_innermost_loops(program.body, _split))
