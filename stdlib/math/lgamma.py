"""The logarithm of the gamma function's absolute value."""

from math import inf, pi

from .angle import reduce_half_turns
from .exp import FITTED as EXP
from .language import (
    Fitted,
    Pair,
    Rare,
    ScalarC,
    Value,
    function,
    intrinsic,
    mul_add,
    product_plus,
    residual,
    select,
    two_product,
)
from .log import log_any, log_reduce, log_tail
from .sin import sine_of

FITTED = Fitted("lgamma")
REFLECTED_FROM = 12


def _middle(d: Value, q: Value) -> Value:
    """lgamma(1 + d) for d in [-1/2, 5], given q = d (d - 1) / (d + 3.5)."""
    pivot = FITTED.constant("lgamma_pivot", d)
    t = (d + (1 - pivot)) / (d + (1 + pivot))
    return mul_add(q, FITTED.estrin("lgamma_middle", t, 1), q + q)


def _stirling_remainder(inverse: Value) -> Value:
    """lgamma(a) - (a - 1/2) (log(a) - 1), from 1 / a."""
    series = FITTED.polynomial("lgamma_stirling", inverse * inverse)
    return mul_add(inverse, series, FITTED.constant("lgamma_offset", inverse))


def _log_in_parts(x: Value) -> Pair:
    """For a positive finite x. Adding a small integer to hi is exact."""
    ln2_hi, ln2_lo = EXP.parts("ln2", x)
    t = log_reduce(x)
    return Pair(t.k * ln2_hi, t.f + log_tail(t.f, t.k * ln2_lo))


def _by_recurrence(x: Value) -> Value:
    """Gamma(x) = Gamma(1 + d) / (x (x + 1) ... d), with the product kept to twice the precision."""
    d = x - intrinsic("floor", x)
    product = Pair(x, x.constant(0))
    for step in range(1, REFLECTED_FROM + 1):
        factor = select(x < 1 - step, x + step, 1)
        exact = two_product(product.hi, factor)
        product = Pair(exact.hi, mul_add(product.lo, factor, exact.lo))
    logarithm = _log_in_parts(abs(product.hi))
    start = _middle(d, residual(-d, -d, d) / (d + 3.5))
    return ((start - product.lo / product.hi) - logarithm.lo) - logarithm.hi


def _of_negative(x: Value) -> Rare:
    a, fraction = -x, x - intrinsic("round", x)
    sine = abs(sine_of(reduce_half_turns(fraction)))
    # Gamma(-a) = -pi / (a sin(pi a) Gamma(a))
    reflection, logarithm = log_any(a * sine * (1 / pi)), _log_in_parts(a)
    rest = mul_add(a - 0.5, logarithm.lo, _stirling_remainder(1 / a) + reflection)
    reflected = -product_plus(a - 0.5, logarithm.hi - 1, rest)
    is_reflected = a > REFLECTED_FROM
    result = select(is_reflected, reflected, _by_recurrence(x))
    cancels = abs(result) < select(is_reflected, reflection * -4, 1 / 32)
    is_pole = fraction == 0
    library = ScalarC(f"opsmith_lgamma_wide{x.format.bits}", '"opsmith/math/lgamma_wide.h"')
    return Rare(select(is_pole, inf, result), cancels & ~is_pole, library)


@function()
def lgamma(x: Value) -> Rare:
    """lgamma(x).

    Method:  from 1/2 to 6, (x - 1) (x - 2) / (x + 2.5) times a polynomial; below,
             lgamma(x + 1) - log(x); above, Stirling's formula with a fitted remainder.
    Domain:  every float. +inf at the poles and the infinities.
    Hard:    negative x. It takes the recurrence down to -12, and then the reflection formula.
             Where their terms cancel, it goes to the C library in a wider type.
    Error:   4 ULP. Near the zeros below 0 it is absolute, under one epsilon.
    """
    a = abs(x)
    logarithm = log_any(a)
    is_low, is_high = a < 0.5, a > FITTED.constant("lgamma_stirling_from", x)
    d = select(is_low, a, a - 1)
    # One division serves both methods.
    q = select(is_high, 1, residual(-d, -d, d)) / select(is_high, a, d + 3.5)
    stirling = mul_add(a - 0.5, logarithm - 1, _stirling_remainder(q))
    result = select(is_high, stirling, _middle(d, q) - select(is_low, logarithm, 0))
    return Rare(result, (x < 0) & (x > -inf), _of_negative)
