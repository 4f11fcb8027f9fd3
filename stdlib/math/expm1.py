"""e^x - 1."""

from .exp import exp, exp_power, exp_reduce, exp_tabled
from .language import (
    HAS_AVX512,
    Fitted,
    Rare,
    Value,
    at_least,
    copysign,
    function,
    intrinsic,
    mul_add,
    select,
)

FITTED = Fitted("expm1")


def _by_table(x: Value) -> Value:
    t = exp_tabled(x)
    scale = intrinsic("scale", t.power, t.k)
    return mul_add(scale, t.excess, scale - 1)


def _by_polynomial(x: Value) -> Value:
    t = exp_reduce(x, x.format.bias)
    scale = exp_power(t.biased)
    head = mul_add(scale, t.r_hi, scale - 1)  # the large terms go first, as they cancel exactly
    tail = mul_add(t.r * t.r, FITTED.polynomial("expm1", t.r), t.r_lo)
    return mul_add(scale, tail, head)


@function()
def expm1(x: Value) -> Rare:
    """e^x - 1.

    Method:  x = k ln 2 + r, and the result is (2^k - 1) + 2^k (e^r - 1).
    Domain:  every float; -0 stays -0. Above 88 (float64: 709), where 2^k may overflow, x is hard.
    Error:   under 1.3 ULP.
    """
    limited = at_least(x, x.format.pick(-20, -40))
    result = select(HAS_AVX512, _by_table(limited), _by_polynomial(limited))
    return Rare(copysign(result, x), x > x.format.pick(88, 709), exp)
