"""A rough cube root, and the series that finishes it."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    # In float32 the rough root is cut to 8 bits, which lowers it by up to 2^-7.
    for dtype, misses, degree in ((FLOAT32, (-0.007, 0.03), 3), (FLOAT64, (-0.006, 0.006), 5)):
        yield Polynomial("cbrt_rough", dtype, "x^(1/3).", mp.cbrt, (8**-0.5, 8**0.5), 4)
        yield Polynomial(
            "cbrt",
            dtype,
            "((1 + x)^(1/3) - 1) / x, weighted for the error of (1 + x)^(1/3).",
            lambda e: (mp.cbrt(1 + e) - 1) / e,
            misses,
            degree,
            weight=lambda e: e,
            split=dtype is FLOAT64,
        )
