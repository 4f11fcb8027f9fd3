"""What is left of the normal distribution's tail once e^(-a^2 / 2) is divided out."""

from collections.abc import Iterator
from dataclasses import replace

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from .erfc import tail_factor


def definitions() -> Iterator[Definition]:
    # The slope rounds to 0 from the limit on.
    for dtype, limit, degree in ((FLOAT32, 15, 6), (FLOAT64, 39, 18)):
        yield Constant("normal_peak", dtype, mp.npdf(0))
        *constants, polynomial = tail_factor(
            "gelu_slope",
            dtype,
            "2 Phi(-a) e^(a^2 / 2)",
            lambda a: 2 * mp.ncdf(-a) * mp.exp(a * a / 2),
            4,
            limit,
            degree,
        )
        assert isinstance(polynomial, Polynomial)
        yield from constants
        # The far end needs fewer digits, since the term a phi(0) outweighs it there.
        yield replace(polynomial, weight=lambda x: (1 + x) * (1 - x) ** 4 / 64)
