"""The natural logarithm, and the steps of it that other families share.

AVX-512 takes a float apart in two instructions, which also give the special values. A table in two
registers then leaves so little to the polynomial that float64 needs no division.
"""

from collections.abc import Callable
from math import inf, nan
from typing import NamedTuple

from .exp import FITTED as EXP
from .language import (
    HAS_AVX512,
    Fitted,
    Operand,
    Rare,
    Value,
    at_least,
    function,
    intrinsic,
    mul_add,
    select,
)

FITTED = Fitted("log")
TABLE = Fitted("log_table")


class Reduced(NamedTuple):
    """x = 2^k (1 + f) exactly, with k an integer and 1 + f between sqrt(1/2) and sqrt(2)."""

    k: Value
    f: Value
    exponent: Value  # k, in the place of an exponent field


def _exponent_as_float(field: Value) -> Value:
    form = field.format
    if form.bits == 32:
        return (field.signed_bits >> form.fraction_bits).cast(form.dtype)
    # Only AVX-512 converts 64-bit integers, so k + 2048 is put in the low bits of 2^52.
    shift = field.as_float.constant(2.0**52 + 2048)
    return ((field >> form.fraction_bits) ^ shift.bits).as_float - shift


def log_reduce_normal(x: Value, unit: Value | None = None) -> Reduced:
    """Of x / unit, for a positive normal x and a power of two. Others give a finite k and f."""
    bottom = x.constant(FITTED.constant("sqrt_half", x)).bits
    offset = x.bits - bottom
    fraction = offset & ((1 << x.format.fraction_bits) - 1)
    total = offset if unit is None else offset + (x.constant(1).bits - unit.bits)
    k = _exponent_as_float(total)
    f = (bottom + fraction).as_float - 1
    return Reduced(k, f, total - fraction)


def log_reduce(x: Value) -> Reduced:
    """As `log_reduce_normal`, but x may be subnormal."""
    unit = select(x < x.format.smallest_normal, 1 / x.format.epsilon, x.constant(1))
    return log_reduce_normal(x * unit, unit)


def log_tail(f: Value, addend: Operand) -> Value:
    """log(1 + f) - f + addend, for a reduced f and a small addend."""
    if f.format.bits == 32:
        return mul_add(f * f, FITTED.polynomial("log", f), addend)
    # A division is cheaper than the 20 terms of a polynomial in f. With s = f / (2 + f),
    # log(1 + f) = 2 atanh(s) and 2 s = f - f^2 / 2 + s f^2 / 2.
    s = f / (2 + f)
    square, half = s * s, f * 0.5
    slope = mul_add(square, FITTED.polynomial("log", square), half * f)
    return mul_add(-half, f, mul_add(s, slope, addend))


def _unless_infinite(x: Value, finite: Value) -> Value:
    least = x - x.format.largest  # below log(x), unless x is inf or NaN
    return at_least(least, finite)


def log_special(x: Value, finite: Value) -> Value:
    """`finite` where x is positive and finite, and the logarithm of x elsewhere."""
    return select(x < 0, nan, select(x == 0, -inf, _unless_infinite(x, finite)))


def log_of(t: Reduced) -> Value:
    ln2_hi, ln2_lo = EXP.parts("ln2", t.f)
    return mul_add(t.k, ln2_hi, t.f + log_tail(t.f, t.k * ln2_lo))


class Tabled(NamedTuple):
    """x = 2^k (1 + r) / reciprocal exactly, where |r| < 1/32 (float64: 1/16)."""

    k: Value  # infinite for 0 and inf
    entry: Value
    r: Value  # NaN for a negative x

    def offset(self, name: str) -> tuple[Value, Value]:
        """The logarithm of 2^k / reciprocal to one base: an exact part, and a small one."""
        two_hi, two_lo = (TABLE.parts(f"{name}_{part}", self.k)[-1] for part in ("hi", "lo"))
        hi, lo = (TABLE.lookup(f"{name}_{part}", self.entry) for part in ("hi", "lo"))
        if two_hi == 1:
            return self.k + hi, lo
        return mul_add(self.k, two_hi, hi), mul_add(self.k, two_lo, lo)


def _entry(normal: Value) -> Value:
    return normal.bits >> (normal.format.fraction_bits - normal.format.table_bits)


def log_tabled(x: Value) -> Tabled:
    """For AVX-512, and any x."""
    k, mantissa = intrinsic("exponent", x), intrinsic("mantissa", x)
    entry = _entry(mantissa)
    reciprocal = TABLE.lookup("reciprocals", entry)
    r = mul_add(mantissa, reciprocal, -1)
    return Tabled(k, entry, r)


def _log_by_parts(hi: Value, lo: Value, r: Value) -> Value:
    """hi + lo + log(1 + r)."""
    small = mul_add(r * r, TABLE.polynomial("log", r), lo)
    return hi + (r + small)


def _log_by_table(x: Value) -> Value:
    t = log_tabled(x)
    return _log_by_parts(*t.offset("log"), t.r)


def log_any(x: Value) -> Value:
    """log(x) with no hard inputs."""
    return select(HAS_AVX512, _log_by_table(x), log_special(x, log_of(log_reduce(x))))


def _log1p_by_table(hi: Value, lo: Value | None, doublings: float) -> Value:
    total = 1 + hi
    k, entry = intrinsic("exponent", total), _entry(total)
    # The rounded sum only picks the entry. r comes from hi itself, and so loses nothing.
    factor = intrinsic("scale", TABLE.lookup("reciprocals", entry), -k)
    r = mul_add(hi, factor, factor - 1)
    t = Tabled(k + doublings if doublings else k, entry, r)
    offset_hi, offset_lo = t.offset("log")
    return _log_by_parts(offset_hi, offset_lo if lo is None else mul_add(lo, factor, offset_lo), r)


def _log1p_by_polynomial(hi: Value, lo: Value | None, doublings: float) -> Value:
    ln2_hi, ln2_lo = EXP.parts("ln2", hi)
    total = 1 + hi
    t = log_reduce_normal(total)
    # What the sum lost is divided by 2^k (1 + f). Both are doubled, as 2^-k may be subnormal.
    scale = (hi.constant(2).bits - t.exponent).as_float
    lost = hi - (total - 1)
    scaled = (lost if lo is None else lost + lo) * scale
    reciprocal = mul_add(mul_add(t.f, 0.42, -0.52), t.f, 0.5)  # near 1 / (2 + 2 f)
    k = t.k + doublings if doublings else t.k
    small = mul_add(scaled, reciprocal, k * ln2_lo)
    return mul_add(k, ln2_hi, t.f + log_tail(t.f, small))


def log1p_sum(hi: Value, lo: Value | None = None, doublings: float = 0) -> Value:
    """log(1 + hi + lo) + doublings ln 2, for a finite hi > -1 and lo of about its last place.

    NaN passes through.
    """
    by_table = _log1p_by_table(hi, lo, doublings)
    by_polynomial = _log1p_by_polynomial(hi, lo, doublings)
    return select(HAS_AVX512, by_table, by_polynomial)


def logarithm(x: Value, by_table: Value, by_polynomial: Callable[[Reduced], Value]) -> Rare:
    """To any base. Without AVX-512, whatever is below the normal numbers is hard."""

    def subnormal(x: Value) -> Value:
        return by_polynomial(log_reduce(x))

    def below_normal(x: Value) -> Rare:
        return Rare(select(x == 0, -inf, x.constant(nan)), (x > 0) & is_hard(x), subnormal)

    def is_hard(x: Value) -> Value:
        return ~HAS_AVX512 & (x < x.format.smallest_normal)

    normal = _unless_infinite(x, by_polynomial(log_reduce_normal(x)))
    return Rare(select(HAS_AVX512, by_table, normal), is_hard(x), below_normal)


@function()
def log(x: Value) -> Rare:
    """log(x).

    Method:  x = 2^k (1 + f); a polynomial in f (float64: in f / (2 + f)) gives log(1 + f).
             With AVX-512, a table brings 1 + f near 1, and the degree is 4 (float64: 10).
    Domain:  every float. -inf at either zero, NaN below.
    Error:   under 1.0 ULP.
    """
    return logarithm(x, _log_by_table(x), log_of)
