"""What is left of the normal distribution's tail once e^(-a^2 / 2) is divided out."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from ..remez import Real

PIVOT, LIMIT = 4, 13


def _tail(u: Real) -> Real:
    a = PIVOT * u / (1 - u)
    return mp.ncdf(-a) * mp.exp(a * a / 2)


def definitions() -> Iterator[Definition]:
    yield Constant("gelu_slope_pivot", FLOAT32, PIVOT)
    yield Constant("gelu_slope_limit", FLOAT32, LIMIT)
    yield Constant("normal_peak", FLOAT32, mp.npdf(0))
    yield Constant("normal_peak", FLOAT64, mp.npdf(0))
    yield Constant("root_half", FLOAT64, mp.sqrt(0.5))
    yield Polynomial(
        "gelu_slope",
        FLOAT32,
        f"(Phi(-a) e^(a^2 / 2) - 1/2) / x at x = a / (a + {PIVOT}).",
        lambda u: (_tail(u) - 0.5) / u,
        (0, LIMIT / (LIMIT + PIVOT)),
        6,
        weight=lambda u: u * (1 - u) ** 4,
    )
