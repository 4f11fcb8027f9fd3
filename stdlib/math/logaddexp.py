"""log(e^x + e^y)."""

from .exp import exp_limit, exp_reduce, exp_tabled, exp_tail, scale_at_once, scale_in_halves
from .language import (
    HAS_AVX512,
    Pair,
    Value,
    at_least,
    at_most,
    fast_two_sum,
    function,
    mul_add,
    select,
    two_sum,
)
from .log import log1p_sum


def _exp_by_table(x: Pair) -> Pair:
    t = exp_tabled(*x)
    hi = t.unscaled()
    lo = mul_add(t.power, t.excess, t.power - hi)
    return Pair(scale_at_once(hi, t.k), scale_at_once(lo, t.k))


def _exp_by_polynomial(x: Pair) -> Pair:
    t = exp_reduce(x.hi).plus(x.lo)
    head = fast_two_sum(1, t.r_hi)
    p = fast_two_sum(head.hi, head.lo + exp_tail(t))
    return Pair(scale_in_halves(p.hi, t.biased), scale_in_halves(p.lo, t.biased))


@function()
def logaddexp(x: Value, y: Value) -> Value:
    """log(e^x + e^y).

    Method:  max + log(1 + e^(min - max)), with the difference and the exponential kept as pairs.
    Domain:  every pair of floats. NaN if either is; otherwise +inf if either is.
    Error:   under 1.5 ULP.
             Where a negative max cancels the logarithm, the error is absolute, under one epsilon.
    """
    larger, smaller = at_least(y, x), at_most(x, y)
    gap = two_sum(smaller, -larger)
    lowest = x.constant(-exp_limit(x))
    # Equal infinities leave a NaN gap, which counts as a wide one.
    limited = Pair(at_least(lowest, gap.hi), select(gap.hi > lowest, gap.lo, 0))
    by_table, by_polynomial = _exp_by_table(limited), _exp_by_polynomial(limited)
    hi, lo = (select(HAS_AVX512, *parts) for parts in zip(by_table, by_polynomial))
    return select(x != x, x, larger + log1p_sum(hi, lo))
