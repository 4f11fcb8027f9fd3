"""Arcsine of |s| <= 1/2, as a polynomial in x = s^2."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 4), (FLOAT64, 11)):
        # A leading part well below pi / 2 keeps the partial sum under 1 whenever the result is.
        yield Constant("asin_one", dtype, mp.pi / 2, (6,))
        yield Polynomial(
            "asin",
            dtype,
            "(asin(s) - s) / s^3 at x = s^2, weighted for the relative error of asin(s).",
            lambda x: (mp.asin(mp.sqrt(x)) / mp.sqrt(x) - 1) / x,
            (0, 0.25),
            degree,
            weight=lambda x: x * mp.sqrt(x) / mp.asin(mp.sqrt(x)),
            split=dtype is FLOAT64,
        )
