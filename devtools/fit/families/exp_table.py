"""Powers 2^(j / size) that fill two registers, and the short polynomials between them."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Polynomial, Table
from ..remez import rounded
from .exp import quadratic_part


def definitions() -> Iterator[Definition]:
    for dtype, degree, tail_degree in ((FLOAT32, 2, 1), (FLOAT64, 5, 5)):
        size = dtype.table_size
        powers = [mp.power(2, mp.mpf(j) / size) for j in range(size)]
        misses = [mp.log(power / rounded(power, dtype.bits)) for power in powers]
        yield Table("powers", dtype, f"2^(j / {size}).", powers)
        yield Table("misses", dtype, "The logarithm of each power over its rounded value.", misses)
        half_step = mp.mpf(0.5) / size
        radius = half_step * mp.ln2 * 1.002  # x / ln 2 is rounded, so r may pass the half step
        yield Polynomial(
            "exp",
            dtype,
            "(e^x - 1) / x, weighted for the error of e^x.",
            lambda r: mp.expm1(r) / r,
            (-radius, radius),
            degree,
            weight=lambda r: r,
        )
        yield Polynomial(
            "exp2",
            dtype,
            "(2^x - 1) / x, weighted for the error of 2^x.",
            lambda r: mp.powm1(2, r) / r,
            (-half_step, half_step),
            degree,
            weight=lambda r: r,
        )
        yield Polynomial(
            "tail",
            dtype,
            "(e^x - 1 - x) / x^2, weighted for the relative error of e^x - 1.",
            quadratic_part,
            (-radius, radius),
            tail_degree,
            weight=lambda r: r,
            split=dtype is FLOAT64,
        )
