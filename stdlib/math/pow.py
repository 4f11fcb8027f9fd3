"""x^y, with the special cases of C99 Annex F."""

from collections.abc import Callable
from math import inf, nan
from typing import NamedTuple

from codegen.dtypes import FLOAT32, FLOAT64

from .exp import FITTED as EXP
from .exp import TABLE as EXP_TABLE
from .exp import exp_limit, exp_power, exp_reduce, exp_scale, exp_tail, table_rounder
from .language import (
    HAS_AVX512,
    Fitted,
    Pair,
    Rare,
    Value,
    at_most,
    clamp,
    copysign,
    fast_two_sum,
    function,
    intrinsic,
    mul_add,
    residual,
    select,
    two_product,
)
from .log import TABLE as LOG_TABLE
from .log import Reduced, Tabled, log_reduce, log_reduce_normal, log_tabled

FITTED = Fitted("pow")


class Power(NamedTuple):
    value: Value
    is_valid: Value  # if not, an argument is special, or the result is far out of range


def _log_by_table(t: Tabled) -> Pair:
    """To about 2^-32 of itself; in float64, to about 2^-65 whatever its size."""
    offset_hi, offset_lo = t.offset("log")
    minus_half = t.r * -0.5
    head = mul_add(minus_half, t.r, t.r)
    head_lo = mul_add(minus_half, t.r, t.r - head)
    total = fast_two_sum(offset_hi, head)
    cube = t.r * t.r * t.r
    lo = mul_add(cube, LOG_TABLE.polynomial("pow", t.r), offset_lo + head_lo + total.lo)
    return Pair(total.hi, lo)


def _rough_log(t: Tabled) -> Value:
    offset_hi, offset_lo = t.offset("log")
    return mul_add(t.r * t.r, mul_add(t.r, 1 / 3, -0.5), offset_hi + offset_lo + t.r)


def _by_tables(x: Value, y: Value) -> Power:
    """y log x = k ln 2 + r. A rough logarithm picks k, which so needn't wait for the exact one."""
    t = log_tabled(x)
    shifted = mul_add(y * EXP.constant("log2e", x), _rough_log(t), table_rounder(x))
    k = shifted - table_rounder(x)
    power, miss = (EXP_TABLE.lookup(name, shifted.bits) for name in ("powers", "misses"))
    log = _log_by_table(t)
    ln2_hi, ln2_lo = FITTED.parts("ln2", x)
    r = mul_add(y, log.hi, k * -ln2_hi) + mul_add(y, log.lo, mul_add(k, -ln2_lo, miss))
    unscaled = mul_add(power * r, FITTED.polynomial("pow_exp", r), power)
    return Power(intrinsic("scale", unscaled, k), abs(k) < 1.25 * x.format.bias)


def _is_too_steep(y: Value) -> Value:
    """Whether y would magnify the error of `_log_by_table` beyond half of the last place."""
    return HAS_AVX512 & (abs(y) > 512)


def _in_float64(t: Reduced, y: Value) -> Power:
    """For float32 arguments."""
    f = t.f.cast(FLOAT64)
    s = f / (2 + f)
    log2 = mul_add(s, FITTED.polynomial("pow_log2", s * s), t.k.cast(FLOAT64))
    exponent = clamp(log2 * y.cast(FLOAT64), -200, 200)
    rounder = f.format.rounder + f.format.bias
    shifted = exponent + rounder
    r = exponent - (shifted - rounder)
    p = mul_add(FITTED.polynomial("pow_exp2", r), r, 1)
    value = (p * exp_power(shifted.bits)).cast(FLOAT32)
    return Power(value, value == value)


def _log_by_series(t: Reduced) -> Pair:
    """To about 2^-64 of itself, as 2 atanh(s) = 2 s + s^3 (2/3 + ...) with s = f / (2 + f)."""
    ln2_hi, ln2_lo = EXP.parts("ln2", t.f)
    two_thirds_hi, two_thirds_lo = FITTED.parts("two_thirds", t.f)
    divisor = fast_two_sum(2, t.f)
    reciprocal = 1 / divisor.hi
    s = t.f * reciprocal
    remainder = residual(t.f, s, divisor.hi) - s * divisor.lo
    square = two_product(s, s)
    cube = two_product(s, square.hi)
    factor = fast_two_sum(two_thirds_hi, square.hi * FITTED.polynomial("pow_log", square.hi))
    term = two_product(cube.hi, factor.hi)
    head = fast_two_sum(t.k * ln2_hi, s + s)
    total = fast_two_sum(head.hi, term.hi)

    # What s lacks counts 2 / (1 - s^2) times.
    slope = mul_add(square.hi + square.hi, 1 + square.hi, 2)
    lo = mul_add(mul_add(s, square.lo, cube.lo), factor.hi, term.lo)
    lo = mul_add(cube.hi, factor.lo + two_thirds_lo, lo)
    lo = mul_add(remainder * reciprocal, slope, lo)
    return Pair(total.hi, mul_add(t.k, ln2_lo, lo + (head.lo + total.lo)))


def _by_series(t: Reduced, y: Value) -> Power:
    if y.dtype is FLOAT32:
        return _in_float64(t, y)
    log = _log_by_series(t)
    exponent = two_product(log.hi, y)
    e = exp_reduce(exponent.hi).plus(mul_add(log.lo, y, exponent.lo))
    return Power(exp_scale(1 + (e.r_hi + exp_tail(e)), e), abs(exponent.hi) < exp_limit(y))


def _power(x: Value, y: Value, reduce: Callable[[Value], Reduced]) -> Power:
    by_tables, by_series = _by_tables(x, y), _by_series(reduce(x), y)
    return Power(*(select(HAS_AVX512, *parts) for parts in zip(by_tables, by_series)))


def _is_integer(a: Value) -> Value:
    """For a >= 0. Infinity counts as one."""
    whole = 1 / a.format.epsilon
    limited = at_most(a, whole)
    return limited + whole - whole == limited


def _with_special_cases(x: Value, y: Value, power: Power) -> Value:
    """From |x|^y, which need be right only for a finite x other than 0."""
    a = abs(x)
    trend = (a - 1) * y  # has the sign of the result's logarithm
    limit = select((y == 0) | (a == 1), 1, select(trend < 0, 0, trend * inf))
    magnitude = select(power.is_valid & (a > 0) & (a < inf), power.value, limit)
    whole_sign = select(_is_integer(abs(y) * 0.5), 1, copysign(1, x))
    fractional_sign = select(x + x < x, nan, x.constant(1))  # for a finite negative x
    return magnitude * select(_is_integer(abs(y)), whole_sign, fractional_sign)


def _steep(x: Value, y: Value) -> Value:
    return _with_special_cases(x, y, _by_series(log_reduce(abs(x)), y))


def _anywhere(x: Value, y: Value) -> Value | Rare:
    result = _with_special_cases(x, y, _power(abs(x), y, log_reduce))
    return result if y.dtype is FLOAT32 else Rare(result, _is_too_steep(y), _steep)


@function(name="pow")
def power(x: Value, y: Value) -> Rare:
    """x^y.

    Method:  e^(y log x), with the logarithm and the product kept as pairs. With AVX-512, both
             functions use tables. Without, float32 is computed in float64.
    Domain:  every pair of floats. All but a positive normal x with a moderate y are hard.
    Error:   under 1.0 ULP. Exact where the result is a float, as in 10^3.
    """
    usual = _power(x, y, log_reduce_normal)
    is_normal = (x >= x.format.smallest_normal) & (x < inf)
    is_hard = ~(usual.is_valid & (HAS_AVX512 | is_normal))
    if y.dtype is FLOAT64:
        is_hard |= _is_too_steep(y)
    return Rare(usual.value, is_hard, _anywhere)
