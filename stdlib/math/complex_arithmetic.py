"""Products, quotients, moduli and signs of complex numbers."""

from math import inf

from codegen.dtypes import DTYPES

from .hypot import hypot, scale_for_squares, scaled_length, unscaled_length
from .language import Complex, Rare, ScalarC, Value, copysign, function, mul_add, select

COMPLEX = (DTYPES["complex64"], DTYPES["complex128"])


def _scalar(name: str, like: Value) -> ScalarC:
    suffix = like.format.pick("f", "")
    return ScalarC(f"opsmith_{name}{suffix}", '"opsmith/math/complex_scalar.h"')


@function(dtypes=COMPLEX, scalar="opsmith_product{f}(z, w)")
def multiply(z: Complex, w: Complex) -> Rare:
    """z w.

    Method:  the schoolbook product.
    Hard:    a product that isn't finite.
    Error:   within 4 ULP of the result's modulus.
    """
    real = mul_add(z.real, w.real, -(z.imag * w.imag))
    imag = mul_add(z.real, w.imag, z.imag * w.real)
    is_finite = (abs(real) < inf) & (abs(imag) < inf)
    return Rare(Complex(real, imag), ~is_finite, _scalar("wide_product", real))


@function(dtypes=COMPLEX)
def divide(z: Complex, w: Complex) -> Rare:
    """z / w.

    Method:  Smith's, which squares nothing.
    Hard:    an operand near an end of the range, or a zero divisor.
    Error:   within 4 ULP of the result's modulus.
    """
    # Multiplying both by -i makes the divisor's real part its larger one.
    turns = abs(w.real) < abs(w.imag)
    x, y = select(turns, z.imag, z.real), select(turns, -z.real, z.imag)
    larger, smaller = select(turns, w.imag, w.real), select(turns, -w.real, w.imag)
    ratio = smaller / larger
    divisor = mul_add(smaller, ratio, larger)
    quotient = Complex(mul_add(y, ratio, x) / divisor, mul_add(-x, ratio, y) / divisor)
    safe = x.format.pick(2.0**100, 2.0**960)
    above, below = abs(z.real) + abs(z.imag), abs(w.real) + abs(w.imag)
    is_hard = ~(above + below < safe) | (below < 1 / safe) | ((above < 1 / safe) & (above > 0))
    return Rare(quotient, is_hard, _scalar("wide_quotient", x))


@function(name="abs", dtypes=COMPLEX)
def modulus(z: Complex) -> Rare:
    """|z|, as hypot gives it."""
    parts = hypot(*z)
    return Rare(parts.usual, parts.is_hard, lambda z: scaled_length(*z))


@function(dtypes=COMPLEX)
def sign(z: Complex) -> Complex:
    """z / |z|; 0 for 0, and the direction of the infinite part if there is just one."""
    scale = scale_for_squares(*z)
    x, y = z.real * scale, z.imag * scale
    length, lead = unscaled_length(x, y), abs(x) - abs(y)
    real = select(lead == inf, copysign(1, x), x / length)
    imag = select(lead == -inf, copysign(1, y), y / length)
    return Complex(select(length == 0, 0, real), select(length == 0, 0, imag))
