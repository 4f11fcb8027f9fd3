"""e^x, and the steps of it that other families share.

AVX-512 holds a table in two registers, and scales by any power of two in one instruction. There
the steps of k are fractions, and the polynomials are half as long.
"""

from math import inf
from typing import NamedTuple

from .language import (
    HAS_AVX512,
    Fitted,
    Operand,
    Value,
    at_least,
    at_most,
    function,
    intrinsic,
    mul_add,
    select,
)

FITTED = Fitted("exp")
TABLE = Fitted("exp_table")


class Reduced(NamedTuple):
    """x = k ln 2 + r, with k an integer and |r| <= ln(2) / 2; or with the table's finer steps."""

    k: Value
    r: Value
    r_hi: Value  # with r_lo, r before it was rounded
    r_lo: Value
    biased: Value  # the low bits hold k + bias, or the index in the table

    def plus(self, lo: Operand) -> "Reduced":
        """Of x + lo, for |lo| < 2^-8."""
        r_lo = self.r_lo + lo
        return self._replace(r=self.r_hi + r_lo, r_lo=r_lo)


def exp_limit(like: Value) -> float:
    """The largest |x| for which 2^k is a product of two floats.

    At the low end both are 0. That spares e^-inf and e^-1e9, so common under a mask, the slow path
    that an underflow takes.
    """
    return like.format.pick(176.0, 1418.0)


def _reduce(x: Value, rounder: float) -> Reduced:
    ln2_hi, ln2_lo = FITTED.parts("ln2", x)
    shifted = mul_add(x, FITTED.constant("log2e", x), rounder)
    k = shifted - rounder
    r_hi = mul_add(k, -ln2_hi, x)  # exact
    r = mul_add(k, -ln2_lo, r_hi)
    return Reduced(k, r, r_hi, k * -ln2_lo, shifted.bits)


def exp_reduce(x: Value, bias: int | None = None) -> Reduced:
    """The default bias is the one that `exp_scale` needs."""
    return _reduce(x, x.format.rounder + (2 * x.format.bias if bias is None else bias))


def exp_power(biased: Value) -> Value:
    """The power of two whose exponent field is the low bits of `biased`."""
    return (biased << biased.format.fraction_bits).as_float


def scale_in_halves(p: Value, biased: Value) -> Value:
    """p 2^k, from k plus two biases. 2^k may not fit a float; each half of it does."""
    half = biased >> 1
    return p * exp_power(half) * exp_power(biased - half)


def scale_at_once(p: Value, k: Value) -> Value:
    """p 2^floor(k) with AVX-512. At the low limit this is an exact 0, and so not an underflow."""
    return intrinsic("scale", p, select(k < 1 - 2 * k.format.bias, -inf, k))


def exp_scale(p: Value, t: Reduced) -> Value:
    """p 2^k."""
    return select(HAS_AVX512, scale_at_once(p, t.k), scale_in_halves(p, t.biased))


def exp_near_zero(r: Value) -> Value:
    """e^r for a reduced r."""
    return mul_add(mul_add(FITTED.polynomial("exp", r), r, 1), r, 1)


def exp_of_negated(r: Value) -> Value:
    """e^-r for a reduced r. The coefficients take the sign, which saves an instruction."""
    alternating = [-c if degree % 2 else c for degree, c in enumerate(FITTED.parts("exp", r))]
    return mul_add(mul_add(FITTED.evaluator("exp", r)(r, alternating), r, -1), r, 1)


def exp_tail(t: Reduced) -> Value:
    """e^r - 1 - r_hi: what is left after the terms that are exact."""
    return mul_add(t.r * t.r, FITTED.polynomial("exp", t.r), t.r_lo)


def table_rounder(like: Value) -> float:
    """Adding this rounds to a step of the table, whose index is left in the low bits."""
    return like.format.rounder / (1 << like.format.table_bits)


def table_result(x: Value, lowest: float, k: Value, index: Value, r: Value, slope: Value) -> Value:
    """2^k (1 + r slope). Below `lowest` it is an exact 0, which takes no slow underflow."""
    power = TABLE.lookup("powers", index)
    return intrinsic("scale", select(x < lowest, 0, mul_add(power * r, slope, power)), k)


class Tabled(NamedTuple):
    """2^floor(k) power (1 + excess), which is good to several bits beyond the last place."""

    k: Value
    power: Value
    excess: Value

    def unscaled(self) -> Value:
        return mul_add(self.power, self.excess, self.power)


def exp_tabled(hi: Value, lo: Value | None = None) -> Tabled:
    """e^(hi + lo) with AVX-512, for |hi| up to the limit and lo of about its last place."""
    t = _reduce(hi, table_rounder(hi))
    power, miss = TABLE.lookup("powers", t.biased), TABLE.lookup("misses", t.biased)
    r_lo = mul_add(t.k, -FITTED.parts("ln2", hi)[1], miss if lo is None else miss + lo)
    r = t.r_hi + r_lo
    excess = t.r_hi + mul_add(r * r, TABLE.polynomial("tail", r), r_lo)
    return Tabled(t.k, power, excess)


def exp_below_limit(x: Value) -> Value:
    """e^x, for an x that is not above the limit."""
    lowest = x.format.pick(-104, -746)
    fine = _reduce(x, table_rounder(x))
    slope = TABLE.polynomial("exp", fine.r)
    by_table = table_result(x, lowest, fine.k, fine.biased, fine.r, slope)
    coarse = exp_reduce(at_least(x, -exp_limit(x)))
    by_polynomial = scale_in_halves(exp_near_zero(coarse.r), coarse.biased)
    return select(HAS_AVX512, by_table, by_polynomial)


@function()
def exp(x: Value) -> Value:
    """e^x.

    Method:  x = k ln 2 + r; a polynomial of degree 6 (float64: 11) gives e^r.
             With AVX-512, a table gives the fraction of k, and the degree is 3 (float64: 6).
    Domain:  every float. +inf above 88.72 (float64: 709.78), 0 below -103.98 (-745.14).
    Error:   under 1.2 ULP.
    """
    return exp_below_limit(at_most(x, exp_limit(x)))
