"""The remainder of digamma's asymptotic formula."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT64, Constant, Definition, Polynomial

ASYMPTOTIC_FROM = 6


def definitions() -> Iterator[Definition]:
    yield Constant("digamma_asymptotic_from", FLOAT64, ASYMPTOTIC_FROM)
    yield Polynomial(
        "digamma",
        FLOAT64,
        "(digamma(y) - log(y) + 1 / 2y) y^2 at x = 1 / y^2, weighted for absolute error.",
        lambda x: (mp.digamma(1 / mp.sqrt(x)) + mp.log(x) / 2 + mp.sqrt(x) / 2) / x,
        (0, mp.mpf(ASYMPTOTIC_FROM) ** -2),
        6,
        weight=lambda x: x,
    )
