"""The error function: a polynomial in x^2 below 1, and the fourth root of erfc above."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    for dtype, near_degree, far_degree, limit in ((FLOAT32, 6, 8, 4), (FLOAT64, 11, 20, 6)):
        yield Constant("erf_limit", dtype, limit)  # erf rounds to 1 from here on
        yield Polynomial(
            "erf_near",
            dtype,
            "erf(a) / a - 1 at x = a^2, weighted for the relative error of erf(a).",
            lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
            (0, 1),
            near_degree,
            weight=lambda x: mp.sqrt(x) / mp.erf(mp.sqrt(x)),
        )
        yield Polynomial(
            "erf_far",
            dtype,
            "erfc(1 + x)^(1/4), weighted for the absolute error of erf(1 + x).",
            lambda x: mp.erfc(1 + x) ** 0.25,
            (0, limit - 1),
            far_degree,
            weight=lambda x: 4 * mp.erfc(1 + x) ** 0.75,
            split=dtype is FLOAT64,
        )
