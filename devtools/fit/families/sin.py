"""Sine and cosine of a reduced angle r, as polynomials in x = r^2."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial

# The count of quarter turns comes from a rounded product, so r may pass pi / 4.
REDUCED_RADIUS = {FLOAT32: 0.83, FLOAT64: 0.786}


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 2), (FLOAT64, 5)):
        interval = (0, REDUCED_RADIUS[dtype] ** 2)
        yield Polynomial(
            "sin",
            dtype,
            "(sin(r) - r) / r^3 at x = r^2, weighted for the relative error of sin(r).",
            lambda x: (mp.sinc(mp.sqrt(x)) - 1) / x,
            interval,
            degree,
            weight=lambda x: x / mp.sinc(mp.sqrt(x)),
        )
        yield Polynomial(
            "cos",
            dtype,
            "(cos(r) - 1) / r^2 at x = r^2, weighted for the relative error of cos(r).",
            lambda x: (mp.cos(mp.sqrt(x)) - 1) / x,
            interval,
            degree + 1,
            weight=lambda x: x / mp.cos(mp.sqrt(x)),
        )
