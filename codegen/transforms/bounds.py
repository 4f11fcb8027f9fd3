"""Takes tests on the counter out of innermost loops, where the index is linear in it.

for i in 0..n:                     if within(k, m) and within(k + n - 1, m):
    check within(i + k, m)             for i in 0..n: y[i] = x[i + k]
    y[i] = x[i + k]                else:
                                       the loop as it was
"""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, Rewriter, both, within
from ..ir.nodes import MAX_LENGTH, POSITION, Expr, walk
from ..ir.ranges import slope
from ..ir.statements import Check, Loop, Program, Statement
from ..ir.traversal import (
    expressions,
    rewrite_iteration,
    writes,
)
from .versions import either_version, with_innermost_loops

_MAX_SLOPE = 2**10  # times MAX_LENGTH iterations, an index still cannot wrap between its ends


def _version(loop: Loop) -> Statement:
    """Adds a copy without checks, for when the first and last index are both in range."""
    changing = {POSITION, *writes([loop])} - {loop.counter}
    last = algebra.subtract(loop.stop, ONE)
    ends = [Rewriter({loop.counter: end}) for end in (loop.start, last)]
    settled: dict[Expr, Expr] = {}
    tests = []

    def is_known(expr: Expr) -> bool:
        """Before the loop, where a load may be unsafe."""
        return changing.isdisjoint(expr.free) and not expr.arrays

    for expr in walk(expressions([loop])):
        if expr.op not in ("wrap", "within") or not is_known(expr):
            continue
        index, length = expr.args
        index = settled.get(index, index)
        growth = slope(index, loop.counter)
        if loop.counter in length.free or not growth or abs(growth) > _MAX_SLOPE:
            continue
        test = both(*(within(at(index), length) for at in ends))
        if test is not FALSE:
            tests.append(test)
            settled[expr] = index if expr.op == "wrap" else TRUE
    for check in (s for s in loop.body if isinstance(s, Check) and s.test.free):
        if is_known(check.test) and loop.counter not in check.test.free:
            tests.append(check.test)
            settled[check.test] = TRUE
    if not settled:
        return loop
    count = algebra.subtract(loop.stop, loop.start)
    may_wrap = max(map(abs, count.span)) > MAX_LENGTH
    safe = both(within(count, algebra.integer(MAX_LENGTH)) if may_wrap else TRUE, *tests)
    fast = rewrite_iteration(loop, Rewriter(settled))
    return either_version(safe, fast, loop)


def hoist_bounds(program: Program) -> Program:
    return replace(program, body=with_innermost_loops(program.body, lambda loop: (_version(loop),)))
