"""The complementary error function."""

from .exp import FITTED as EXP
from .exp import exp_power
from .language import Fitted, Value, at_most, copysign, function, mul_add, residual

FITTED = Fitted("erfc")


def tail_excess(fitted: Fitted, name: str, a: Value) -> Value:
    """What a factor near 1 exceeds 1 by, as a polynomial in a / (a + pivot)."""
    u = a / (a + fitted.constant(f"{name}_pivot", a))
    return u * fitted.estrin(name, mul_add(u, 2, -1), 1)


def gaussian(a: Value, b: Value, excess: Value) -> Value:
    """(1 + excess) e^(-a b) 2^64. The last factor keeps it normal until the caller's product."""
    ln2_hi, ln2_lo = EXP.parts("ln2", a)
    rounder = a.format.rounder + (a.format.bias + 64)
    shifted = mul_add(a * b, -EXP.constant("log2e", a), rounder)
    k = shifted - rounder
    r_hi, r_lo = residual(k * -ln2_hi, a, b), k * -ln2_lo
    r = r_hi + r_lo
    growth = r_hi + mul_add(r * r, EXP.estrin("exp", r, 1), r_lo)
    power = exp_power(shifted.bits)
    return mul_add(growth + mul_add(growth, excess, excess), power, power)


@function()
def erfc(x: Value) -> Value:
    """erfc(x).

    Method:  e^(-x^2) / (1 + 2x) times a polynomial in x / (x + 2), or in float64 x / (x + 4).
             Below 0, 2 - erfc(-x).
    Domain:  every float. Subnormal above 9.20 (float64: 26.55), and 0 above 10.06 (27.23).
    Error:   4 ULP.
    """
    a = at_most(abs(x), FITTED.constant("erfc_limit", x))
    tail = gaussian(a, a, tail_excess(FITTED, "erfc", a)) / mul_add(a, 2, 1)
    side = copysign(1, x)
    return mul_add(tail, side * 2.0**-64, 1 - side)
