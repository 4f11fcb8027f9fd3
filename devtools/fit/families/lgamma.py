"""log(Gamma) with its two zeros divided out, and the remainder of Stirling's formula."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from ..remez import Real

PIVOT = 1.75
STIRLING_FROM = 6


def _middle(t: Real) -> Real:
    y = PIVOT * (1 + t) / (1 - t)
    return mp.loggamma(y) * (y + 2.5) / ((y - 1) * (y - 2)) - 2


def _stirling(x: Real) -> Real:
    y = 1 / mp.sqrt(x)
    return y * (mp.loggamma(y) - (y - 0.5) * mp.log(y) + y - mp.log(2 * mp.pi) / 2)


def definitions() -> Iterator[Definition]:
    low, high = ((y - PIVOT) / (y + PIVOT) for y in (0.5, STIRLING_FROM))
    for dtype, middle_degree, stirling_degree in ((FLOAT32, 13, 1), (FLOAT64, 30, 5)):
        yield Constant("lgamma_pivot", dtype, PIVOT)
        yield Constant("lgamma_stirling_from", dtype, STIRLING_FROM)
        yield Constant("lgamma_offset", dtype, (mp.log(2 * mp.pi) - 1) / 2)
        yield Polynomial(
            "lgamma_middle",
            dtype,
            f"lgamma(y) (y + 2.5) / ((y - 1) (y - 2)) - 2 at x = (y - {PIVOT}) / (y + {PIVOT}).",
            _middle,
            (low, high),
            middle_degree,
            weight=lambda t: 0.5,
            split=True,
        )
        yield Polynomial(
            "lgamma_stirling",
            dtype,
            "y times the error of Stirling's formula at x = 1 / y^2, weighted for lgamma(y).",
            _stirling,
            (0, mp.mpf(STIRLING_FROM) ** -2),
            stirling_degree,
            weight=lambda x: mp.sqrt(x) / mp.loggamma(1 / mp.sqrt(x)),
        )
