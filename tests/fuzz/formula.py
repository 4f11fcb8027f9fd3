"""One op, as the writer makes it and as the oracle and the checks read it."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np

HALVES = ("float16", "bfloat16")


def kind_of(dtype: str) -> str:
    """NumPy's letter for the kind, which it doesn't give to bfloat16."""
    return "f" if dtype in HALVES else np.dtype(dtype).kind


@dataclass(frozen=True)
class Operand:
    """An input, a result or a variable. Each size is the text of an expression."""

    name: str
    shape: tuple[str, ...]
    dtype: str
    default: str | None = None
    is_index: bool = False

    def __str__(self) -> str:
        sizes = f"[{', '.join(self.shape)}]" if self.shape else ""
        return self.name + sizes + (f"={self.default}" if self.default else "")


@dataclass(frozen=True)
class Formula:
    seed: int
    name: str
    dtype: str
    inputs: tuple[Operand, ...]
    parameters: dict[str, int | float]
    results: tuple[Operand, ...]  # empty if the body returns its one unnamed result
    body: str
    shortcuts: dict[str, list[int | float]]
    helpers: tuple["Formula", ...]
    has_gradient: bool

    @property
    def has_axis(self) -> bool:
        ranks = [len(operand.shape) for operand in self.inputs]
        return max(ranks) == 1 and all(len(result.shape) < 2 for result in self.results)

    @property
    def signature(self) -> str:
        parameters = [f"{name}={default}" for name, default in self.parameters.items()]
        arguments = ", ".join([*map(str, self.inputs), "*", *parameters])
        results = f" -> ({', '.join(map(str, self.results))})" if self.results else ""
        return f"({arguments}){results}"

    def entries(self) -> Iterator[str]:
        """The YAML of this op and of the private ops that it calls."""
        for helper in self.helpers:
            yield from helper.entries()
        operands = (*self.inputs, *self.results)
        types = {each.name: each.dtype for each in operands if each.dtype != self.dtype}
        keys = {"signature": self.signature, "dtypes": self.dtype}
        keys |= {"types": types, "shortcuts": self.shortcuts}
        yield f"  {self.name}:"
        for key, value in keys.items():
            if value:
                yield f"    {key}: {json.dumps(value, ensure_ascii=False)}"
        yield "    formula: |"
        yield textwrap.indent(self.body, " " * 6)


def declaration(formulas: Iterable[Formula]) -> str:
    return "\n".join(["ops:", *(line for formula in formulas for line in formula.entries()), ""])
