"""A rough cube root, from a polynomial or from tables, and the series that finishes it."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition, Format, Polynomial, Table
from ..pieces import nearly_exact_point, table_length
from ..remez import Real, rounded


def _series(name: str, dtype: Format, misses: tuple[Real, Real], degree: int) -> Polynomial:
    return Polynomial(
        name,
        dtype,
        "((1 + x)^(1/3) - 1) / x, weighted for the error of (1 + x)^(1/3).",
        lambda e: (mp.cbrt(1 + e) - 1) / e,
        misses,
        degree,
        weight=lambda e: e,
    )


def _root_of_inverse(x: Real) -> Real:
    return 1 / mp.cbrt(x)


def _tables(dtype: Format, degree: int) -> Iterator[Definition]:
    count, slack = table_length(dtype), 2.0**-14
    middles = [count / (mp.mpf(count) + i + 0.5) for i in range(count)]
    inverses = [nearly_exact_point(_root_of_inverse, x - slack, x + slack, dtype) for x in middles]
    yield Table("cbrt_inverse", dtype, "Near 1 / m, for even pieces of [1, 2).", inverses)
    yield Table("cbrt_root", dtype, "inverse^(-1/3).", list(map(_root_of_inverse, inverses)))
    radius = 1 / (2 * count + 1) + 2 * slack
    yield _series("cbrt_fine", dtype, (-radius, radius), degree)
    factors = [mp.cbrt(2**thirds) for thirds in (0, 1, 1, 2)] * (count // 4)
    doc = "2^f for f of 0, 1/3 or 2/3, at the nearest number of quarters."
    yield Table("cbrt_factor_hi", dtype, doc, factors)
    yield Table("cbrt_factor_lo", dtype, doc, [x - rounded(x, dtype.bits) for x in factors])


def definitions() -> Iterator[Definition]:
    # In float32 the rough root is cut to 8 bits, which lowers it by up to 2^-7.
    for dtype, misses, degree in ((FLOAT32, (-0.007, 0.03), 3), (FLOAT64, (-0.006, 0.006), 5)):
        yield Polynomial("cbrt_rough", dtype, "x^(1/3).", mp.cbrt, (8**-0.5, 8**0.5), 4)
        yield _series("cbrt", dtype, misses, degree)
    yield from _tables(FLOAT32, 2)
    yield from _tables(FLOAT64, 7)
