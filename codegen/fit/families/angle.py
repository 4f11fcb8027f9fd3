"""pi / 2 and its reciprocal, to the precision that reducing an angle takes."""

from collections.abc import Iterator
from dataclasses import dataclass

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition


@dataclass(frozen=True)
class TwoOverPiWords:
    count: int

    def render(self) -> str:
        bits = 64 * (self.count - 1)
        with mp.workprec(bits + 64):
            digits = f"{int(mp.ldexp(2 / mp.pi, bits)):0{16 * self.count}x}"
        words = [f"0x{digits[i : i + 16]}," for i in range(0, len(digits), 16)]
        return "\n".join(
            [
                "/* 2 / pi in base 2^64. The first word is its integer part. */",
                "static const uint64_t opsmith_two_over_pi_words[] = {",
                *("    " + " ".join(words[i : i + 4]) for i in range(0, len(words), 4)),
                "};",
            ]
        )


def definitions() -> Iterator[Definition | TwoOverPiWords]:
    for dtype in (FLOAT32, FLOAT64):
        yield Constant("quarter_turn", dtype, mp.pi / 2, (dtype.bits, dtype.bits))
        yield Constant("two_over_pi", dtype, 2 / mp.pi)
    # Enough for the largest double, which reads 192 bits from position 1033.
    yield TwoOverPiWords(20)
