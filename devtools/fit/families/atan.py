"""Arctangent of |t| <= 1/2, as a polynomial in x = t^2."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 4), (FLOAT64, 11)):
        # With 3/4 as the leading part, no partial sum lies in a higher binade than the result.
        yield Constant("atan_one", dtype, mp.pi / 4, (2,))
        yield Polynomial(
            "atan",
            dtype,
            "(atan(t) - t) / t^3 at x = t^2, weighted for the relative error of atan(t).",
            lambda x: (mp.atan(mp.sqrt(x)) / mp.sqrt(x) - 1) / x,
            (0, 0.25),
            degree,
            weight=lambda x: x * mp.sqrt(x) / mp.atan(mp.sqrt(x)),
            split=dtype is FLOAT64,
        )
