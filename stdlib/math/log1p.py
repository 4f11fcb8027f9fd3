"""log(1 + x), and the inverse hyperbolic functions, which are built on it."""

from math import inf, nan

from .language import (
    HAS_AVX512,
    Rare,
    Value,
    at_least,
    copysign,
    fast_two_sum,
    function,
    mul_add,
    residual,
    select,
    sqrt,
)
from .log import log1p_sum


def _log1p_edge(x: Value) -> Value:
    return select(x == -1, -inf, select(x < -1, nan, x))


@function()
def log1p(x: Value) -> Rare:
    """log(1 + x).

    Method:  the logarithm of 1 + x as rounded, corrected for the rounding.
    Domain:  every float. -inf at -1, NaN below; -0 stays -0.
    Error:   under 1.1 ULP.
    """
    finite = log1p_sum(x)
    # Either keeps the sign of -0. The polynomial also needs the second for its last bit.
    signed, tiny_kept = copysign(finite, x), select(abs(x) < x.format.epsilon / 2, x, finite)
    return Rare(select(HAS_AVX512, signed, tiny_kept), (x <= -1) | (x == inf), _log1p_edge)


def _log_of_twice(x: Value) -> Value:
    """With the sign of x, for a huge |x|."""
    a = abs(x)
    return copysign(select(a < inf, log1p_sum(a, doublings=1), a), x)


@function()
def asinh(x: Value) -> Rare:
    """asinh(x).

    Method:  log1p(a + a^2 / (1 + sqrt(1 + a^2))) with a = |x|; log(2 a) for a huge a.
    Domain:  every float. -0 stays -0.
    Error:   under 1.3 ULP.
    """
    a = abs(x)
    root = sqrt(mul_add(a, a, 1))
    total = fast_two_sum(a, a * a / (1 + root))
    return Rare(copysign(log1p_sum(*total), x), a > x.format.pick(2**26, 2**54), _log_of_twice)


@function()
def acosh(x: Value) -> Rare:
    """acosh(x).

    Method:  log1p(d + sqrt(d^2 + 2 d)) with d = x - 1 and the root refined to a pair;
             log(2 x) for a huge x.
    Domain:  every float. NaN below 1.
    Error:   under 1.0 ULP.
    """
    d = at_least(x - 1, -1)  # so that the root is NaN for every x below 1
    root = sqrt(mul_add(d, d, d + d))
    remainder = mul_add(d, d, residual(d + d, root, root))
    root_lo = remainder / mul_add(root, 2, 2**-60)  # not 0 / 0
    total = fast_two_sum(root, d)
    return Rare(log1p_sum(total.hi, total.lo + root_lo), x > 1 / x.format.epsilon, _log_of_twice)


def _atanh_edge(x: Value) -> Value:
    return select(abs(x) == 1, x * inf, nan)


@function()
def atanh(x: Value) -> Rare:
    """atanh(x).

    Method:  log1p(2 a / (1 - a)) / 2 with a = |x|, corrected for the rounding of the ratio.
    Domain:  every float. Infinite at -1 and 1, NaN beyond; -0 stays -0.
    Error:   under 1.4 ULP.
    """
    a = abs(x)
    ratio = (a + a) / (1 - a)
    # The remainder is 1 - a times what the ratio lacks. That is all of it where it matters.
    remainder = mul_add(ratio, a, a + a - ratio)
    return Rare(log1p_sum(ratio, remainder) * copysign(0.5, x), a >= 1, _atanh_edge)
