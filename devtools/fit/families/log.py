"""log(1 + f) for 1 + f between sqrt(1/2) and sqrt(2)."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Format, Polynomial
from ..remez import Real


def largest_ratio() -> Real:
    """The largest |f / (2 + f)|."""
    return 3 - 2 * mp.sqrt(2)


def atanh_ratio(square: Real) -> Real:
    """2 atanh(s) / s."""
    return 2 * mp.atanh(mp.sqrt(square)) / mp.sqrt(square)


def atanh_series(name: str, dtype: Format, largest: Real, degree: int) -> Polynomial:
    return Polynomial(
        name,
        dtype,
        "(2 atanh s - 2 s) / s^3 at x = s^2, weighted for the relative error of atanh s.",
        lambda z: (atanh_ratio(z) - 2) / z,
        (0, largest**2),
        degree,
        weight=lambda z: z / 2,
        split=dtype is FLOAT64,
    )


def definitions() -> Iterator[Definition]:
    for dtype in Format:
        yield Constant("sqrt_half", dtype, mp.sqrt(0.5))
    yield Polynomial(
        "log",
        FLOAT32,
        "(log(1 + x) - x) / x^2, weighted for the relative error of log(1 + x).",
        lambda f: (mp.log1p(f) - f) / f**2,
        (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
        8,
        weight=lambda f: f**2 / mp.log1p(f),
        split=True,
    )
    yield atanh_series("log", FLOAT64, largest_ratio(), 6)
