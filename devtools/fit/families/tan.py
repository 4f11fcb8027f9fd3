"""Tangent of a reduced angle r, as a polynomial in x = r^2."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial
from .sin import REDUCED_RADIUS


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 6), (FLOAT64, 14)):
        yield Polynomial(
            "tan",
            dtype,
            "(tan(r) - r) / r^3 at x = r^2, weighted for the relative error of tan(r).",
            lambda x: (mp.tan(mp.sqrt(x)) / mp.sqrt(x) - 1) / x,
            (0, REDUCED_RADIUS[dtype] ** 2),
            degree,
            weight=lambda x: x * mp.sqrt(x) / mp.tan(mp.sqrt(x)),
            split=dtype is FLOAT64,
        )
