"""What a family may ask for, and the data that each becomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from mpmath import mp

from .remez import Function, Real, minimax, rounded

Entry = dict[str, Any]


class Format(Enum):
    FLOAT32 = (32, 24)
    FLOAT64 = (64, 53)

    def __init__(self, width: int, bits: int) -> None:
        self.width = width
        self.bits = bits
        self.table_size = 1024 // width  # what two registers of AVX-512 hold

    def literals(self, values: Sequence[Real]) -> list[str]:
        return [float(rounded(value, self.bits)).hex() for value in values]


FLOAT32, FLOAT64 = Format.FLOAT32, Format.FLOAT64


@dataclass(frozen=True)
class Polynomial:
    """Its values are the coefficients, lowest first."""

    name: str
    format: Format
    doc: str  # what it approximates
    function: Function
    interval: tuple[Real, Real]
    degree: int
    weight: Function | None = None  # multiplies the error; by default the error is relative
    split: bool = False  # two Horner chains in x^2: one more multiply, half the latency

    def entry(self) -> Entry:
        weight = self.weight or (lambda x: 1 / self.function(x))
        values, error = minimax(self.function, weight, self.interval, self.degree, self.format.bits)
        low, high = (mp.nstr(mp.mpf(end), 6) for end in self.interval)
        return {
            "doc": self.doc,
            "error": f"2^{float(mp.log(error, 2)):.1f} on [{low}, {high}]",
            "split": self.split,
            "values": self.format.literals(values),
        }


@dataclass(frozen=True)
class Constant:
    """Its values are parts that add up to it, largest first."""

    name: str
    format: Format
    value: Real
    leading_bits: tuple[int, ...] = ()  # of each part but the last; few bits make products exact

    def entry(self) -> Entry:
        parts: list[Real] = []
        for bits in (*self.leading_bits, self.format.bits):
            parts.append(rounded(self.value - mp.fsum(parts), bits))
        return {"values": self.format.literals(parts)}


@dataclass(frozen=True)
class Table:
    name: str
    format: Format
    doc: str
    values: Sequence[Real]

    def entry(self) -> Entry:
        return {"doc": self.doc, "values": self.format.literals(self.values)}


Definition = Polynomial | Constant | Table
