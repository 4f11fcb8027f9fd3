"""Inverse sine and cosine."""

from .language import Fitted, Value, at_most, copysign, function, mul_add, select, sqrt

FITTED = Fitted("asin")


def _reduce(a: Value) -> tuple[Value, Value]:
    """s^2 for the s <= 1/2 with asin(a) = asin(s) or pi / 2 - 2 asin(s), and the latter s."""
    outer = mul_add(a, -0.5, 0.5)
    return at_most(outer, a * a), sqrt(outer)


def _sum(quarters: Value, m: Value, square: Value) -> Value:
    """quarters pi / 2 + m asin(s) / s. Where the two leading terms cancel, their sum is exact."""
    hi, lo = FITTED.parts("asin_one", m)
    tail = mul_add(m * square, FITTED.estrin("asin", square), quarters * lo)
    return mul_add(quarters, hi, m) + tail


@function()
def asin(x: Value) -> Value:
    """asin(x).

    Method:  a polynomial up to 1/2; above, pi / 2 - 2 asin(sqrt((1 - x) / 2)).
    Domain:  every float. NaN outside [-1, 1].
    Error:   2 ULP.
    """
    a = abs(x)
    square, root = _reduce(a)
    is_outer = a > 0.5
    quarters = select(is_outer, x.constant(1), 0)
    return copysign(_sum(quarters, select(is_outer, root * -2, a), square), x)


@function()
def acos(x: Value) -> Value:
    """acos(x).

    Method:  pi / 2 - asin(x) for |x| <= 1/2; else 2 asin(sqrt((1 - |x|) / 2)), or pi less that.
    Domain:  every float. NaN outside [-1, 1].
    Error:   2 ULP.
    """
    a, side = abs(x), copysign(1, x)
    square, root = _reduce(a)
    is_outer = a > 0.5
    quarters = 1 - select(is_outer, side, 0)
    return _sum(quarters, select(is_outer, (side + side) * root, -x), square)
