"""e^r - 1 on the reduced interval."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial
from .exp import quadratic_part, reduced_interval


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 5), (FLOAT64, 10)):
        yield Polynomial(
            "expm1",
            dtype,
            "(e^x - 1 - x) / x^2, weighted for the relative error of e^x - 1.",
            quadratic_part,
            reduced_interval(),
            degree,
            weight=lambda r: r**2 / mp.expm1(r),
            split=dtype is FLOAT64,
        )
