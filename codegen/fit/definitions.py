"""What a family may ask for, and the C that each becomes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from mpmath import mp

from .remez import Function, Real, minimax, rounded


class Format(Enum):
    FLOAT32 = (32, 24, "float", "f")
    FLOAT64 = (64, 53, "double", "")

    def __init__(self, width: int, bits: int, c_type: str, suffix: str) -> None:
        self.width = width
        self.bits = bits
        self.c_type = c_type
        self.suffix = suffix

    def literal(self, value: Real) -> str:
        return re.sub(r"\.?0*p", "p", float(rounded(value, self.bits)).hex()) + self.suffix


FLOAT32, FLOAT64 = Format.FLOAT32, Format.FLOAT64


@dataclass(frozen=True)
class Polynomial:
    """Becomes the function `opsmith_<name>_poly<width>(x)`."""

    name: str
    format: Format
    doc: str  # what it approximates
    function: Function
    interval: tuple[Real, Real]
    degree: int
    weight: Function | None = None  # multiplies the error; by default the error is relative
    split: bool = False  # two Horner chains in x^2: one more multiply, half the latency

    def render(self) -> str:
        weight = self.weight or (lambda x: 1 / self.function(x))
        values, error = minimax(self.function, weight, self.interval, self.degree, self.format.bits)
        low, high = (mp.nstr(mp.mpf(end), 6) for end in self.interval)
        c_type = self.format.c_type
        lines = [
            f"/* {self.doc}",
            f" * Degree {self.degree} on [{low}, {high}];"
            f" weighted error 2^{float(mp.log(error, 2)):.1f}. */",
            f"OPSMITH_INLINE {c_type} opsmith_{self.name}_poly{self.format.width}({c_type} x) {{",
            *(f"    {line}" for line in self._body([self.format.literal(c) for c in values])),
            "}",
        ]
        return "\n".join(lines)

    def _body(self, literals: Sequence[str]) -> list[str]:
        if not self.split:
            return [
                *self._horner("p", "x", literals[1:]),
                self._step("return", "p", "x", literals[0]),
            ]
        return [
            f"const {self.format.c_type} square = x * x;",
            *self._horner("odd", "square", literals[1::2]),
            *self._horner("even", "square", literals[2::2]),
            self._step("odd =", "even", "x", "odd"),
            self._step("return", "odd", "x", literals[0]),
        ]

    def _horner(self, total: str, x: str, literals: Sequence[str]) -> list[str]:
        steps = [self._step(f"{total} =", total, x, literal) for literal in literals[-2::-1]]
        return [f"{self.format.c_type} {total} = {literals[-1]};", *steps]

    def _step(self, lead: str, total: str, x: str, addend: str) -> str:
        return f"{lead} opsmith_mul_add_float{self.format.width}({total}, {x}, {addend});"


@dataclass(frozen=True)
class Constant:
    """Becomes the macro `OPSMITH_<NAME>_F<width>`; parts of a sum add `_HI`, `_MID`, `_LO`."""

    name: str
    format: Format
    value: Real
    leading_bits: tuple[int, ...] = ()  # of each part but the last; few bits make products exact

    def render(self) -> str:
        suffixes = [[""], ["_HI", "_LO"], ["_HI", "_MID", "_LO"]][len(self.leading_bits)]
        rest, lines = mp.mpf(self.value), []
        for suffix, bits in zip(suffixes, (*self.leading_bits, self.format.bits), strict=True):
            part = rounded(rest, bits)
            rest -= part
            macro = f"OPSMITH_{self.name.upper()}{suffix}_F{self.format.width}"
            literal = self.format.literal(part)
            lines.append(f"#define {macro} {f'({literal})' if part < 0 else literal}")
        return "\n".join(lines)


Definition = Polynomial | Constant
