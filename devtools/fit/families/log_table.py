"""Reciprocals that bring a mantissa near 1, their logarithms, and polynomials for what is left."""

from collections.abc import Iterator
from functools import partial

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Format, Polynomial, Table
from ..remez import Real, rounded


def _reciprocals(size: int) -> list[Real]:
    """One for each step of [1, 2), with so few bits that `mantissa * reciprocal - 1` is exact.

    The ends are 1 and 1/2, so that nothing cancels in the logarithm of a number near 1.
    """
    middles = [1 + (j + mp.mpf(0.5)) / size for j in range(1, size - 1)]
    return [mp.mpf(1), *(mp.nint(2 * size / m) / (2 * size) for m in middles), mp.mpf(0.5)]


def _interval(size: int) -> tuple[Real, Real]:
    steps = enumerate(_reciprocals(size))
    ends = [(1 + mp.mpf(j + side) / size) * c - 1 for j, c in steps for side in (0, 1)]
    assert max(map(abs, ends)) <= mp.mpf(1) / size
    return min(ends), max(ends)


def _logarithms(name: str, base: Real, dtype: Format) -> Iterator[Definition]:
    """The leading parts are multiples of one unit, so that `k * log(2) + entry` is exact in them.

    They are rounded down, so that the two parts of `k * log(2)` agree in sign for an infinite k.
    """
    unit = mp.ldexp(1, -15 if dtype is FLOAT32 else -41)
    exact = [mp.log(1 / c) / mp.log(base) for c in _reciprocals(dtype.table_size)]
    leading = [mp.floor(value / unit) * unit for value in exact]
    rests = [value - part for value, part in zip(exact, leading)]
    yield Table(f"{name}_hi", dtype, f"-{name} of each reciprocal; the last is {name}(2).", leading)
    yield Table(f"{name}_lo", dtype, f"What {name}_hi lacks.", rests)


def _beyond_slope(slope: Real, rounded_slope: Real, r: Real) -> Real:
    return slope * mp.log1p(r) / r - rounded_slope


def definitions() -> Iterator[Definition]:
    for dtype, degree, pow_degree in ((FLOAT32, 3, 2), (FLOAT64, 9, 9)):
        interval = _interval(dtype.table_size)
        yield Table("reciprocals", dtype, "Of the steps of [1, 2).", _reciprocals(dtype.table_size))
        for name, base in (("log", mp.e), ("log2", 2), ("log10", 10)):
            yield from _logarithms(name, base, dtype)
        yield Polynomial(
            "log",
            dtype,
            "(log(1 + x) - x) / x^2, weighted for the relative error of log(1 + x).",
            lambda r: (mp.log1p(r) - r) / r**2,
            interval,
            degree - 1,
            weight=lambda r: r,
            split=dtype is FLOAT64,
        )
        for name, slope in (("log2", 1 / mp.ln2), ("log10", 1 / mp.ln10)):
            yield Constant(f"{name}_slope", dtype, slope)
            yield Polynomial(
                name,
                dtype,
                f"{name}(1 + x) / x - {name}_slope.",
                partial(_beyond_slope, slope, rounded(slope, dtype.bits)),
                interval,
                degree,
                weight=lambda _: 1,
                split=dtype is FLOAT64,
            )
        yield Polynomial(
            "pow",
            dtype,
            "(log(1 + x) - x + x^2 / 2) / x^3, weighted for the relative error of log(1 + x).",
            lambda r: (mp.log1p(r) - r + r**2 / 2) / r**3,
            interval,
            pow_degree,
            weight=lambda r: r**2,
            split=dtype is FLOAT64,
        )
