"""The polynomials, constants and tables that `python -m devtools.fit` writes."""

import json
from collections.abc import Callable, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from codegen.ir import intrinsics
from codegen.ir.nodes import Array

from .values import Operand, Value, mul_add

_FOLDER = Path(__file__).parent.parent / "fitted"


def horner(x: Value, coefficients: Sequence[Operand]) -> Value:
    """The polynomial with these coefficients, lowest first."""
    *rest, highest = coefficients
    total = highest if isinstance(highest, Value) else x.constant(highest)
    for coefficient in reversed(rest):
        total = mul_add(total, x, coefficient)
    return total


def split_horner(x: Value, coefficients: Sequence[Operand]) -> Value:
    """Two chains in x^2: one more multiply, and half the latency."""
    square = x * x
    odd, even = horner(square, coefficients[1::2]), horner(square, coefficients[2::2])
    return mul_add(mul_add(even, x, odd), x, coefficients[0])


def estrin(x: Value, coefficients: Sequence[Operand]) -> Value:
    """A tree of pairs: a few more multiplies, and a latency that grows with log2 of the degree."""
    while len(coefficients) > 2:
        pairs = (coefficients[i : i + 2] for i in range(0, len(coefficients), 2))
        x, coefficients = x * x, [horner(x, pair) for pair in pairs]
    return horner(x, coefficients)


class Fitted:
    """One family's data. Each method takes it in the precision of the value that it is given."""

    def __init__(self, family: str) -> None:
        self._entries = json.loads((_FOLDER / f"{family}.json").read_text(encoding="utf-8"))
        self._tables: dict[tuple[str, int], Array] = {}

    def has(self, name: str, like: Value) -> bool:
        return f"{name} {like.format.dtype.name}" in self._entries

    def entry(self, name: str, like: Value) -> Any:
        return self._entries[f"{name} {like.format.dtype.name}"]

    def parts(self, name: str, like: Value) -> list[float]:
        """A constant's parts, a polynomial's coefficients or a table's entries."""
        return [float.fromhex(text) for text in self.entry(name, like)["values"]]

    def constant(self, name: str, like: Value) -> float:
        (value,) = self.parts(name, like)
        return value

    def polynomial(self, name: str, x: Value) -> Value:
        return self.evaluator(name, x)(x, self.parts(name, x))

    def evaluator(self, name: str, like: Value) -> Callable[[Value, Sequence[Operand]], Value]:
        return split_horner if self.entry(name, like)["split"] else horner

    def estrin(self, name: str, x: Value, leading: int = 0) -> Value:
        """The `leading` terms are added last, one by one, which keeps their rounding errors low."""
        coefficients = self.parts(name, x)
        if len(coefficients) < 8:  # measured: the extra multiplies would cost more than they save
            return horner(x, coefficients)
        return horner(x, [*coefficients[:leading], estrin(x, coefficients[leading:])])

    def piecewise(self, name: str, piece: Value, t: Value) -> Value:
        """A polynomial in t, whose coefficients are in the tables `name_0`, `name_1` and so on."""
        tables = takewhile(lambda table: self.has(table, t), (f"{name}_{i}" for i in count()))
        constant, *others = (self.lookup(table, piece) for table in tables)
        return mul_add(estrin(t, others), t, constant)

    def lookup(self, name: str, index: Value) -> Value:
        """The entry that the low bits pick, of 32 float32 or 16 float64. Quick with HAS_AVX512."""
        key = name, index.dtype.bits
        if key not in self._tables:
            values = tuple(self.parts(name, index))
            self._tables[key] = Array(name, index.format.dtype, "table", len(values), values)
        return Value(intrinsics.lookup(self._tables[key], index.expr))
