"""Where along a row a test on the position may hold, as `i <= r` does from 0 to r + 1."""

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import ONE, ZERO, add, compare, integer, maximum, minimum, select, subtract
from ..ir.lengths import clamped
from ..ir.nodes import POSITION, Expr
from ..ir.ranges import slope

Interval = tuple[Expr, Expr]  # from the first to before the second; both may lie outside the row

_FAR = 2**60
EVERYWHERE = integer(-_FAR), integer(_FAR)
_MAX_DEPTH = 12


def intersection(first: Interval, second: Interval) -> Interval:
    return maximum(first[0], second[0]), minimum(first[1], second[1])


def _hull(first: Interval, second: Interval) -> Interval:
    return minimum(first[0], second[0]), maximum(first[1], second[1])


def _chosen(test: Expr, first: Interval, second: Interval) -> Interval:
    return select(test, first[0], second[0]), select(test, first[1], second[1])


def _where_less(left: Expr, right: Expr, *, or_equal: bool) -> Interval:
    if left.op == "abs" and POSITION not in right.free:
        sides = left.args[0], algebra.unary("negate", left.args[0])
        return intersection(*(_where_less(side, right, or_equal=or_equal) for side in sides))
    slopes = slope(left, POSITION), slope(right, POSITION)
    if slopes not in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        return EVERYWHERE
    starts = [algebra.substitute(side, {POSITION: ZERO}) for side in (left, right)]
    # The side that moves must not wrap around. The other can be cut off beyond its reach.
    near = [clamped(start, *EVERYWHERE) for start in starts]
    moving = starts[not slopes[0]]
    is_near = algebra.both(
        compare("less", integer(-_FAR // 2), moving), compare("less", moving, integer(_FAR // 2))
    )
    room = add(subtract(near[1], near[0]), integer(or_equal))
    closes = slopes in ((1, 0), (0, -1))
    found = (EVERYWHERE[0], room) if closes else (subtract(ONE, room), EVERYWHERE[1])
    return _chosen(is_near, found, EVERYWHERE)


def where_possible(test: Expr, holds: bool = True, depth: int = _MAX_DEPTH) -> Interval:
    """Outside the interval, the test never has this outcome."""
    if POSITION not in test.free:
        return _chosen(test if holds else algebra.negation(test), EVERYWHERE, EVERYWHERE[::-1])
    if not depth:
        return EVERYWHERE
    match test.op, test.args:
        case "not", [inner]:
            return where_possible(inner, not holds, depth - 1)
        case "and" | "or", [left, right]:
            parts = (where_possible(part, holds, depth - 1) for part in (left, right))
            return (intersection if holds == (test.op == "and") else _hull)(*parts)
        case "less" | "less_equal", [left, right] if left.dtype is INT64:
            or_equal = holds == (test.op == "less_equal")
            return _where_less(*((left, right) if holds else (right, left)), or_equal=or_equal)
        case "equal" | "not_equal", [Expr(op="select", args=[inner, *arms]), other]:
            # As in `tril(ones(...)) == 0`.
            outcomes = (compare(test.op, arm, other) for arm in arms)
            if all(part.is_constant for part in (*arms, other)):
                return where_possible(select(inner, *outcomes), holds, depth - 1)
    return EVERYWHERE
