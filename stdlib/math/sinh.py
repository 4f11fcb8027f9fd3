"""The hyperbolic sine and cosine."""

from typing import NamedTuple

from .exp import exp_power, exp_reduce, exp_tabled
from .language import (
    HAS_AVX512,
    Fitted,
    Value,
    at_most,
    copysign,
    function,
    intrinsic,
    mul_add,
    select,
)

FITTED = Fitted("sinh")


class Parts(NamedTuple):
    """With |x| = k ln 2 + r,

        e^|x| / 2  = scale 2 (1 + even + r + odd)
        e^-|x| / 2 = scale down (1 + even - r - odd)

    The scale is 2^(k - 2), since twice that may overflow where the results don't.
    """

    scale: Value
    down: Value
    r: Value
    even: Value
    odd: Value


def _size(x: Value) -> Value:
    """Both functions overflow below this limit."""
    return at_most(abs(x), x.format.pick(89.5, 710.6))


def _reduce(x: Value) -> Parts:
    t = exp_reduce(_size(x), x.format.bias - 2)
    scale = exp_power(t.biased)
    # 2^(1 - 2k), by exponent fields. It stops shrinking once it no longer matters, or would wrap.
    limited = at_most(scale, 2.0**30).bits
    down = (x.constant(2).bits + x.constant(0.25).bits * 2 - (limited + limited)).as_float
    square = t.r * t.r
    even = square * FITTED.polynomial("cosh", square)
    odd = mul_add(t.r * square, FITTED.polynomial("sinh", square), t.r_lo)
    return Parts(scale, down, t.r_hi, even, odd)


@function()
def sinh(x: Value) -> Value:
    """sinh(x).

    Method:  sinh(k ln 2) cosh(r) + cosh(k ln 2) sinh(r), by two polynomials and no division.
    Domain:  every float. Infinite past 89.41 (float64: 710.47); -0 stays -0.
    Error:   under 1.5 ULP.
    """
    t = _reduce(x)
    total, difference = 2 + t.down, 2 - t.down
    head = mul_add(total, t.r, difference)
    return (head + mul_add(total, t.odd, difference * t.even)) * copysign(t.scale, x)


@function()
def cosh(x: Value) -> Value:
    """cosh(x).

    Method:  cosh(k ln 2) cosh(r) + sinh(k ln 2) sinh(r), with the polynomials of sinh.
             With AVX-512, h + 1 / 4h, where h = e^|x| / 2.
    Domain:  every float. +inf past 89.41 (float64: 710.47).
    Error:   under 1.5 ULP.
    """
    t = _reduce(x)
    total, difference = 2 + t.down, 2 - t.down
    head = mul_add(difference, t.r, t.down)
    by_polynomials = (2 + (head + mul_add(difference, t.odd, total * t.even))) * t.scale
    tabled = exp_tabled(_size(x))
    half = intrinsic("scale", tabled.unscaled(), tabled.k - 1)
    return select(HAS_AVX512, half + 0.25 / half, by_polynomials)
