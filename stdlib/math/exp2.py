"""2^x."""

from .exp import TABLE, scale_in_halves, table_result, table_rounder
from .language import HAS_AVX512, Fitted, Value, at_least, at_most, function, mul_add, select

FITTED = Fitted("exp2")


def _by_table(x: Value) -> Value:
    lowest = x.format.pick(-150, -1075)
    shifted = x + table_rounder(x)
    k = shifted - table_rounder(x)
    r = x - k
    return table_result(x, lowest, k, shifted.bits, r, TABLE.polynomial("exp2", r))


def _by_polynomial(x: Value) -> Value:
    rounder = x.format.rounder + 2 * x.format.bias
    shifted = x + rounder
    r = x - (shifted - rounder)
    return scale_in_halves(mul_add(FITTED.polynomial("exp2", r), r, 1), shifted.bits)


@function()
def exp2(x: Value) -> Value:
    """2^x.

    Method:  x = k + r; a polynomial of degree 6 (float64: 11) gives 2^r.
             With AVX-512, a table gives the fraction of k, and the degree is 3 (float64: 6).
    Domain:  every float. +inf from 128 (float64: 1024) up, 0 from -150 (-1075) down.
    Error:   under 1.1 ULP. Exact at integers.
    """
    limit = 2 * x.format.bias
    limited = at_most(x, limit)
    return select(HAS_AVX512, _by_table(limited), _by_polynomial(at_least(limited, -limit)))
