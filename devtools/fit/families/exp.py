"""e^r on the reduced interval, and the constants that reduce to it."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from ..remez import Real


def reduced_interval() -> tuple[Real, Real]:
    radius = mp.ln2 / 2 * 1.0005  # x / ln 2 is rounded, so r may pass ln(2) / 2 a little
    return -radius, radius


def quadratic_part(r: Real) -> Real:
    return (mp.expm1(r) - r) / r**2


def definitions() -> Iterator[Definition]:
    for dtype, exponent_bits, degree in ((FLOAT32, 9, 4), (FLOAT64, 12, 9)):
        yield Constant("ln2", dtype, mp.ln2, (dtype.bits - exponent_bits,))
        yield Constant("log2e", dtype, 1 / mp.ln2)
        yield Polynomial(
            "exp",
            dtype,
            "(e^x - 1 - x) / x^2, weighted for the relative error of e^x.",
            quadratic_part,
            reduced_interval(),
            degree,
            weight=lambda r: r**2 / mp.exp(r),
            split=dtype is FLOAT64,
        )
