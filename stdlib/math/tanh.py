"""The hyperbolic tangent."""

from .exp import FITTED as EXP
from .language import HAS_AVX512, Fitted, Value, at_most, copysign, function, mul_add, select

FITTED = Fitted("tanh")


def _by_pieces(a: Value) -> Value:
    """The pieces are the eighths of each binade of 1 + a."""
    raised, shift = (1 + a).bits, a.format.fraction_bits - 3
    piece = raised >> shift
    t = a - ((raised & (-1 << shift)).as_float - 1)
    return mul_add(t, FITTED.piecewise("tanh", piece, t), FITTED.lookup("tanh_value", piece))


def _by_division(a: Value) -> Value:
    """a = k ln 2 + r with 0 <= r < ln 2.

    A polynomial gives h = r coth r - 1, and e^2r = (1 + h + r) / (1 + h - r). So one division gives
    what tanh lacks of r when k = 0, and what it lacks of 1 otherwise.
    """
    form = a.format
    shifted = mul_add(a, EXP.constant("log2e", a), -0.499) + form.rounder  # rounds down
    k = shifted - form.rounder
    r = mul_add(k, -FITTED.constant("tanh_ln2", a), a)
    scale = ((shifted.bits << (form.fraction_bits + 1)) + a.constant(1).bits).as_float  # 4^k
    square = r * r
    h = square * FITTED.estrin("tanh", square, 1)
    divisor = mul_add(scale, h + r, h - r) + (scale + 1)
    is_small = k == 0
    lack = select(is_small, r * h, 1 + (h - r)) / divisor
    return mul_add(lack, -2, select(is_small, a, 1))


@function()
def tanh(x: Value) -> Value:
    """tanh(x).

    Method:  a polynomial for r coth r, where |x| = k ln 2 + r, and one division. In float32
             with AVX-512, a polynomial for each of 32 pieces.
    Domain:  every float. -0 stays -0.
    Error:   under 1.5 ULP.
    """
    a = at_most(abs(x), FITTED.constant("tanh_limit", x))
    size = _by_division(a)
    if x.format.bits == 32:
        size = select(HAS_AVX512, _by_pieces(a), size)
    return copysign(size, x)
