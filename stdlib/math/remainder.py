"""Python's x % y and x // y: the quotient is rounded down, so the remainder has the sign of y."""

from math import inf

from .fma import unfused_product
from .language import HAS_FMA, Rare, ScalarC, Value, copysign, function, intrinsic, mul_add, select


def _exact_rest(a: Value, q: Value, b: Value) -> Value:
    """a - q b, for an integer q >= 1 that leaves less than b."""
    scale = select(a > a.format.largest / 4, 0.25, a.constant(1))  # so that q b can't overflow
    product = unfused_product(q, b * scale)
    return select(HAS_FMA, mul_add(-q, b, a), (a * scale - product.hi - product.lo) / scale)


def _divmod(x: Value, y: Value) -> tuple[Value, Value]:
    a, b = abs(x), abs(y)
    q = intrinsic("floor", a / b)
    r = select(q == 0, a, _exact_rest(a, q, b))
    q, r = select(r < 0, q - 1, q), select(r < 0, r + b, r)
    sign = copysign(1, x) * y
    steps_down = (sign < 0) & (r > 0)
    quotient = copysign(select(steps_down & (b < inf), q + 1, q), sign)
    return quotient, copysign(select(steps_down, b - r, r), y)


def _unless_huge(usual: Value, x: Value, y: Value, name: str) -> Rare:
    a, b = abs(x), abs(y)
    is_hard = (a / b >= 2 / x.format.epsilon) & (a < inf) & (b > 0)
    exact = ScalarC(f"opsmith_huge_{name}{x.format.bits}", '"opsmith/math/huge_quotient.h"')
    return Rare(usual, is_hard, exact)


@function()
def remainder(x: Value, y: Value) -> Rare:
    """x % y.

    Method:  the whole part of |x| / |y| is right or one too many, and the exact remainder of that
             tells which.
    Domain:  every pair of floats.
    Hard:    a quotient too large for every integer near it to be a float.
    Error:   correctly rounded.
    """
    return _unless_huge(_divmod(x, y)[1], x, y, "remainder")


@function()
def floor_divide(x: Value, y: Value) -> Rare:
    """x // y.

    Method:  that of the remainder.
    Domain:  every pair of floats. With an infinity it is floor(x / y), as the Array API prefers.
    """
    return _unless_huge(_divmod(x, y)[0], x, y, "quotient")
