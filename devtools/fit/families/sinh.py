"""The even and odd parts of e^r on the reduced interval."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial
from .exp import reduced_interval


def definitions() -> Iterator[Definition]:
    squares = (0, reduced_interval()[1] ** 2)
    for dtype, degree in ((FLOAT32, 2), (FLOAT64, 4)):
        yield Polynomial(
            "sinh",
            dtype,
            "(sinh r - r) / r^3 at x = r^2, weighted for the relative error of sinh r.",
            lambda z: (mp.sinh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
            squares,
            degree,
            weight=lambda z: z,
        )
        yield Polynomial(
            "cosh",
            dtype,
            "(cosh r - 1) / r^2 at x = r^2, weighted for the error of cosh r.",
            lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z,
            squares,
            degree,
            weight=lambda z: z,
        )
