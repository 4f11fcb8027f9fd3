"""Takes tests on the counter out of innermost loops."""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, Rewriter, both, counter, select, within
from ..ir.nodes import MAX_LENGTH, Expr, symbol, walk
from ..ir.ranges import slope
from ..ir.statements import (
    Block,
    Check,
    Loop,
    Statement,
    descend,
    expressions,
    rewrite_loop,
    writes,
)

_MAX_SLOPE = 2**10  # times MAX_LENGTH iterations, an index still cannot wrap between its ends
_TESTS = ("less", "less_equal", "equal", "not_equal", "wrap", "within")


def in_turn(first: Loop, second: Loop) -> tuple[Loop, Loop]:
    """Two versions of a loop, the second going on from where the first ends."""
    between = [symbol(c.final.label, c.final.dtype, c.final.span) for c in first.carried]
    early = (replace(c, final=value) for c, value in zip(first.carried, between, strict=True))
    late = (replace(c, initial=value) for c, value in zip(second.carried, between, strict=True))
    return replace(first, carried=tuple(early)), replace(second, carried=tuple(late))


def _count_tests(loop: Loop) -> int:
    varying = walk(expressions([loop]), lambda expr: loop.counter in expr.free)
    return sum(expr.op in _TESTS for expr in varying)


def _peel(loop: Loop) -> tuple[Loop, ...]:
    """Runs the first iteration apart, if that settles a test such as `i == 0`."""
    if loop.leave is not FALSE or loop.start.span[1] > MAX_LENGTH or not loop.counter.detail:
        return (loop,)
    second = algebra.add(loop.start, ONE)
    later = counter(loop.counter.label, second, algebra.add(loop.counter.detail[1], ONE))
    rest = replace(rewrite_loop(loop, Rewriter({loop.counter: later})), counter=later, start=second)
    if _count_tests(rest) >= _count_tests(loop):
        return (loop,)
    # Still a symbol, or its loads could be moved out of a loop that never runs.
    only = counter(loop.counter.label, loop.start, second)
    first = rewrite_loop(loop, Rewriter({loop.counter: only}))
    return in_turn(replace(first, counter=only, stop=algebra.minimum(second, loop.stop)), rest)


def _version(loop: Loop) -> tuple[Loop, ...]:
    """Adds a copy without checks, for when the first and last index are both in range."""
    changing = writes([loop]) - {loop.counter}
    last = algebra.subtract(loop.stop, ONE)
    ends = [Rewriter({loop.counter: end}) for end in (loop.start, last)]
    settled: dict[Expr, Expr] = {}
    tests = []
    for expr in walk(expressions([loop])):
        if expr.op not in ("wrap", "within") or not changing.isdisjoint(expr.free):
            continue
        place, length = expr.args
        place = settled.get(place, place)
        growth = slope(place, loop.counter)
        if loop.counter in length.free or not growth or abs(growth) > _MAX_SLOPE:
            continue
        test = both(*(within(at(place), length) for at in ends))
        if test is not FALSE:
            tests.append(test)
            settled[expr] = place if expr.op == "wrap" else TRUE
    for check in (s for s in loop.body if isinstance(s, Check) and s.test.free):
        if changing.isdisjoint(check.test.free) and loop.counter not in check.test.free:
            tests.append(check.test)
            settled[check.test] = TRUE
    if not settled:
        return (loop,)
    count = algebra.subtract(loop.stop, loop.start)
    may_wrap = max(map(abs, count.span)) > MAX_LENGTH
    safe = both(within(count, algebra.integer(MAX_LENGTH)) if may_wrap else TRUE, *tests)
    fast = rewrite_loop(loop, Rewriter(settled))
    return in_turn(
        replace(fast, start=loop.start, stop=select(safe, loop.stop, loop.start)),
        replace(loop, stop=select(safe, loop.start, loop.stop)),
    )


def hoist_bounds(block: Block) -> Block:
    hoisted: list[Statement] = []
    for statement in block:
        if not isinstance(statement, Loop):
            hoisted.append(statement)
        elif any(isinstance(inner, Loop) for inner in descend(statement.body)):
            hoisted.append(replace(statement, body=hoist_bounds(statement.body)))
        else:
            *first, rest = _peel(statement)
            hoisted += [*first, *_version(rest)]
    return tuple(hoisted)
