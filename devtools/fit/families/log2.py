"""The constants that change a logarithm's base."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition


def definitions() -> Iterator[Definition]:
    for dtype, exponent_bits in ((FLOAT32, 9), (FLOAT64, 12)):
        yield Constant("log2e", dtype, 1 / mp.ln2, (dtype.bits,))
        yield Constant("log10e", dtype, 1 / mp.ln10, (dtype.bits,))
        yield Constant("log10_2", dtype, mp.log10(2), (dtype.bits - exponent_bits,))
