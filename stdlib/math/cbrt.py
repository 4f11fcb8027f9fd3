"""The cube root."""

from .exp import exp_power
from .language import HAS_AVX512, Fitted, Value, copysign, function, intrinsic, mul_add, select
from .log import log_reduce

FITTED = Fitted("cbrt")


def _by_rough_root(x: Value) -> Value:
    """|x| = 8^q w. A rough root y of w is cut short, so that y^3 is exact, and then corrected."""
    a, rounder = abs(x), x.format.rounder + x.format.bias
    t = log_reduce(a)
    q_shifted = mul_add(t.k, 1 / 3, rounder)
    rest_shifted = mul_add(q_shifted - rounder, -3, t.k + rounder)
    w = (1 + t.f) * exp_power(rest_shifted.bits)
    y = (FITTED.estrin("cbrt_rough", w).bits & (-1 << x.format.pick(16, 36))).as_float
    cube = y * y * y
    e = (w - cube) / cube
    root = mul_add(y * e, FITTED.estrin("cbrt", e), y)
    is_ordinary = a + a > a  # not 0, inf or NaN
    return select(is_ordinary, root * copysign(exp_power(q_shifted.bits), x), x)


def _by_tables(x: Value) -> Value:
    """|x| = 2^k m. One table has the root near m, and another the root of 2^(k mod 3)."""
    form = x.format
    m = intrinsic("mantissa", abs(x))
    piece = m.bits >> (form.fraction_bits - form.table_bits)
    y, e = FITTED.lookup("cbrt_root", piece), mul_add(m, FITTED.lookup("cbrt_inverse", piece), -1)
    # k / 3 is rounded to quarters, so that its low two bits tell k mod 3.
    shifted = mul_add(intrinsic("exponent", x), 1 / 3, form.rounder / 4)
    factor_hi = FITTED.lookup("cbrt_factor_hi", shifted.bits)
    factor_lo = FITTED.lookup("cbrt_factor_lo", shifted.bits)
    rest = mul_add(y * factor_hi * e, FITTED.estrin("cbrt_fine", e), y * factor_lo)
    root = mul_add(y, factor_hi, rest)
    return intrinsic("scale", copysign(root, x), shifted - form.rounder / 4)


@function()
def cbrt(x: Value) -> Value:
    """The cube root of x.

    Method:  a rough root y, times a polynomial for (1 + e)^(1/3), where 1 + e = x / y^3.
    Domain:  every float. Zeros and infinities stay as they are.
    Error:   under 0.6 ULP. Exact at cubes.
    """
    return select(HAS_AVX512, _by_tables(x), _by_rough_root(x))
