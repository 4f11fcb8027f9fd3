"""Logarithms with the extra bits that a large exponent needs, and the exponentials after them."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from .exp2 import power_of_two
from .log import atanh_ratio, largest_ratio


def definitions() -> Iterator[Definition]:
    for dtype, k_bits, degree in ((FLOAT32, 13, 2), (FLOAT64, 15, 5)):
        yield Constant("ln2", dtype, mp.ln2, (dtype.bits - k_bits,))
        radius = mp.ln2 / 2 / dtype.table_size * 1.15  # a rough logarithm picks the table's step
        yield Polynomial(
            "pow_exp",
            dtype,
            "(e^x - 1) / x, weighted for the error of e^x.",
            lambda r: mp.expm1(r) / r,
            (-radius, radius),
            degree,
            weight=lambda r: r,
            split=dtype is FLOAT64,
        )
    squares = (0, largest_ratio() ** 2)
    yield Polynomial(
        "pow_log2",
        FLOAT64,
        "For float32: 2 atanh(s) / (s ln 2) at x = s^2.",
        lambda z: atanh_ratio(z) / mp.ln2,
        squares,
        4,
    )
    yield power_of_two("pow_exp2", FLOAT64, 5)
    yield Constant("two_thirds", FLOAT64, mp.mpf(2) / 3, (FLOAT64.bits,))
    yield Polynomial(
        "pow_log",
        FLOAT64,
        "(2 atanh s - 2 s - 2 s^3 / 3) / s^5 at x = s^2, weighted for the relative error.",
        lambda z: (atanh_ratio(z) - 2 - 2 * z / 3) / z**2,
        squares,
        7,
        weight=lambda z: z**2 / 2,
        split=True,
    )
