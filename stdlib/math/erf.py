"""The error function."""

from .language import HAS_AVX512, Fitted, Value, at_most, copysign, function, mul_add, select

FITTED = Fitted("erf")


def _by_pieces(a: Value) -> Value:
    piece = mul_add(a, FITTED.constant("erf_density", a), a.format.rounder).bits
    t = a - FITTED.lookup("erf_centre", piece)
    return FITTED.lookup("erf_value", piece) + mul_add(t, FITTED.piecewise("erf", piece, t), t)


def _by_two_polynomials(a: Value) -> Value:
    near = mul_add(a, FITTED.estrin("erf_near", a * a, 2), a)
    root = FITTED.estrin("erf_far", a - 1, 1)
    square = root * root
    return select(a < 1, near, mul_add(-square, square, 1))


@function()
def erf(x: Value) -> Value:
    """erf(x).

    Method:  a polynomial below 1; above, 1 - p(x - 1)^4 with another. With AVX-512, one for each
             of 32 pieces (float64: 16).
    Domain:  every float.
    Error:   2 ULP.
    """
    a = at_most(abs(x), FITTED.constant("erf_limit", x))
    return copysign(select(HAS_AVX512, _by_pieces(a), _by_two_polynomials(a)), x)
