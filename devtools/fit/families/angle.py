"""pi / 2 and its reciprocal, to the precision that reducing an angle takes."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Format, Table
from ..remez import Real

ALL_BITS = 1400  # the last table of float64 ends 1170 places down 2 / pi


def _digits(exponent: int, bits: int, part: int) -> Real:
    """One run of `bits` binary digits of 2^exponent 2 / pi, counting down from the twos' place."""
    places = bits * (part + 1) - 2
    with mp.workprec(ALL_BITS):
        return mp.ldexp(int(mp.ldexp(2 / mp.pi, exponent + places)) % 2**bits, -places)


def _quarter_tables(dtype: Format, bias: int, group: int, parts: int) -> Iterator[Table]:
    """An entry serves `group` binades. Together they serve those from 2 up."""
    fraction_bits = dtype.bits - 1
    exponents = [field - bias - fraction_bits for field in range(bias + 1, 2 * bias + 2, group)]
    for part in range(parts):
        yield Table(
            f"quarters_{part}",
            dtype,
            f"Part {part} of 2^e 2 / pi modulo 4, where 2^e is the least gap in {group} binades.",
            [_digits(exponent, fraction_bits, part) for exponent in exponents],
        )


def definitions() -> Iterator[Definition]:
    for dtype, leading_bits in ((FLOAT32, 23), (FLOAT64, 53)):
        # With 23 bits the first part of float32 is rounded down too. A positive second part keeps
        # the sign of a zero angle.
        yield Constant("quarter_turn", dtype, mp.pi / 2, (leading_bits, dtype.bits))
        yield Constant("two_over_pi", dtype, 2 / mp.pi)
    yield from _quarter_tables(FLOAT32, bias=127, group=4, parts=4)
    yield from _quarter_tables(FLOAT64, bias=1023, group=64, parts=5)
