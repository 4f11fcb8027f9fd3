"""e^r and 2^r on the reduced interval."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    radius = mp.ln2 / 2 * 1.0005  # x / ln 2 is rounded, so r may pass ln(2) / 2 a little
    for format, exponent_bits, degree in ((FLOAT32, 9, 6), (FLOAT64, 12, 11)):
        yield Constant("ln2", format, mp.ln2, (format.bits - exponent_bits,))
        yield Constant("log2e", format, 1 / mp.ln2)
        yield Polynomial(
            "exp",
            format,
            "(e^x - 1 - x) / x^2, weighted for the relative error of e^x.",
            lambda r: (mp.expm1(r) - r) / r**2,
            (-radius, radius),
            degree - 2,
            weight=lambda r: r**2 / mp.exp(r),
            split=format is FLOAT64,
        )
