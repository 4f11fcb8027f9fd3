"""2^r for |r| <= 1/2."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Format, Polynomial


def power_of_two(name: str, dtype: Format, degree: int) -> Polynomial:
    return Polynomial(
        name,
        dtype,
        "(2^x - 1) / x, weighted for the relative error of 2^x.",
        lambda r: mp.powm1(2, r) / r,
        (-0.5, 0.5),
        degree,
        weight=lambda r: r / 2**r,
        split=dtype is FLOAT64,
    )


def definitions() -> Iterator[Definition]:
    yield power_of_two("exp2", FLOAT32, 5)
    yield power_of_two("exp2", FLOAT64, 10)
