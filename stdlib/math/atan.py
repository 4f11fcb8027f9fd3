"""Inverse tangent, of a ratio or of a point."""

from math import inf

from .angle import flip
from .language import Fitted, Rare, Value, at_least, at_most, copysign, function, mul_add, select

FITTED = Fitted("atan")


def _sum(eighths: Value, t: Value) -> Value:
    """eighths pi / 4 + atan(t) for |t| <= 1/2. Where the leading terms cancel, that is exact."""
    hi, lo = FITTED.parts("atan_one", t)
    square = t * t
    tail = mul_add(t * square, FITTED.estrin("atan", square, 1), eighths * lo)
    return mul_add(eighths, hi, t) + tail


@function()
def atan(x: Value) -> Value:
    """atan(x).

    Method:  a polynomial in x up to 1/2, in (x - 1) / (x + 1) up to 2, and then in -1 / x.
    Domain:  every float.
    Error:   2 ULP.
    """
    a = abs(x)
    # Turning the point (1, a) back by 0, 1 or 2 eighths: these are its cosine and sine, scaled.
    cosine, sine = select(a <= 2, x.constant(1), 0), select(a > 0.5, x.constant(1), 0)
    limited = at_most(a, 128 / x.format.epsilon)  # 0 * inf would be NaN
    t = mul_add(limited, cosine, -sine) / mul_add(limited, sine, cosine)
    return copysign(_sum(1 + sine - cosine, t), x)


def _angle_of_point(y: Value, x: Value) -> Value:
    """Needs |x| + |y| not to be infinite."""
    across, up = abs(x), abs(y)
    small, large = at_most(up, across), at_least(across, up)  # a NaN ends up in one of them
    is_diagonal = small + small > large
    nonzero = at_least(large, x.format.smallest_normal * x.format.epsilon)
    rise = select(is_diagonal, small - large, small)
    run = select(is_diagonal, small + large, nonzero)
    # The angle is mirrored in the diagonal if it is steep, and in the y axis if x is negative.
    side, turn = copysign(1, x), copysign(1, across - up)
    eighths = mul_add(-side, select(is_diagonal, 0, turn), 2 - side)
    return copysign(_sum(eighths, flip(rise, side.bits ^ turn.bits) / run), y)


def _angle_of_far_point(y: Value, x: Value) -> Value:
    shrink = select((abs(x) == inf) | (abs(y) == inf), 0, x.constant(0.25))
    near_y, near_x = (select(abs(v) == inf, copysign(1, v), v * shrink) for v in (y, x))
    return _angle_of_point(near_y, near_x)


@function()
def atan2(y: Value, x: Value) -> Rare:
    """atan2(y, x).

    Method:  the nearest axis or diagonal, plus the arctangent of the slope against it.
    Domain:  every pair of floats, with the zeros and infinities of C's Annex F. It is hard if
             |x| + |y| overflows.
    Error:   2 ULP.
    """
    return Rare(_angle_of_point(y, x), abs(x) + abs(y) == inf, _angle_of_far_point)
