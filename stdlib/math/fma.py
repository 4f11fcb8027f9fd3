"""a * b + c, rounded once on every target."""

from math import inf

from codegen.dtypes import FLOAT64

from .language import HAS_FMA, Pair, Rare, ScalarC, Value, function, mul_add, select, split, two_sum


def _sum_to_odd(x: Value, y: Value) -> Value:
    """x + y; if that is inexact, the neighbour whose last bit is set."""
    total = two_sum(x, y)
    overshot = (total.hi.bits ^ total.lo.bits) >> (x.format.bits - 1)
    return select(abs(total.lo) > 0, ((total.hi.bits - overshot) | 1).as_float, total.hi)


def _split_evenly(x: Value) -> Pair:
    """Cutting a float64 leaves 27 bits below, too many to square. Rounding leaves 26 and a sign."""
    hi = split((x.bits + (1 << x.format.pick(11, 26))).as_float).hi
    return Pair(hi, x - hi)


def unfused_product(a: Value, b: Value) -> Pair:
    """Exact to the last bit of lo, barring overflow and underflow."""
    x, y, product = _split_evenly(a), _split_evenly(b), a * b
    return Pair(product, x.hi * y.hi - product + x.hi * y.lo + x.lo * y.hi + x.lo * y.lo)


def _by_pairs(a: Value, b: Value, c: Value) -> Value:
    product = unfused_product(a, b)
    total = two_sum(product.hi, c)
    rest = _sum_to_odd(total.lo, product.lo)
    # The rest is NaN beside an infinity, and adding a zero could change the sign of one.
    return select(abs(rest) > 0, total.hi + rest, total.hi)


def _pairs_leave_range(a: Value, b: Value, c: Value) -> Value:
    is_huge = (a + b + a * b > 2.0**990) | ((c > 2.0**990) & (c < inf))
    is_ordinary = (a > 0) & (a < inf) & (b > 0) & (b < inf)
    return is_ordinary & (is_huge | (a * b < 2.0**-900))


@function(scalar="__builtin_fma{f}(a, b, c)")
def fma(a: Value, b: Value, c: Value) -> Value | Rare:
    """a * b + c.

    Method:  without the instruction, the exact product and sum are kept as pairs, and what lies
             below the result is rounded to odd, which makes the second rounding harmless
             (Boldo and Melquiond's method).
    Hard:    float64 without the instruction, where such a pair would overflow or underflow.
    """
    if a.format.bits == 32:
        wide = _sum_to_odd(a.cast(FLOAT64) * b.cast(FLOAT64), c.cast(FLOAT64))
        return select(HAS_FMA, mul_add(a, b, c), wide.cast(a.dtype))
    is_hard = ~HAS_FMA & _pairs_leave_range(abs(a), abs(b), abs(c))
    usual = select(HAS_FMA, mul_add(a, b, c), _by_pairs(a, b, c))
    return Rare(usual, is_hard, ScalarC("fma", "<math.h>"))
