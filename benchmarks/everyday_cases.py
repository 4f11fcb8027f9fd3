"""Marks a plain Python function as a case. The function is its own expected value."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import opsmith

Function = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    function: Function
    signature: str
    make: Callable[[np.random.Generator, int, int], Sequence[Any]]  # from a batch and a size
    large: tuple[int, int]  # the batch and the size that are timed
    is_smooth: bool
    options: dict[str, Any]

    @cached_property
    def op(self) -> Any:
        return opsmith.op(self.signature, **self.options)(self.function)

    @property
    def ranks(self) -> list[int]:
        return [
            len(core.split(",")) if core else 0 for core in re.findall(r"\((.*?)\)", self.signature)
        ]

    def inputs(self, batch: int, size: int, seed: int = 0) -> list[Any]:
        return list(self.make(np.random.default_rng(seed), batch, size))

    def are_batched(self, inputs: Sequence[Any]) -> list[bool]:
        """An input with no dimension beyond its own is shared by the batch."""
        return [x.ndim > rank for x, rank in zip(inputs, self.ranks, strict=True)]

    def in_python(self, *inputs: Any) -> Any:
        batched = self.are_batched(inputs)
        items = range(len(inputs[batched.index(True)]))
        return np.array(
            [self.function(*(x[k] if b else x for x, b in zip(inputs, batched))) for k in items]
        )


CASES: dict[str, Case] = {}


def case(
    signature: str, make: Function, large: tuple[int, int], smooth: bool = True, **options: Any
) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        CASES[function.__name__] = Case(function, signature, make, large, smooth, options)
        return function

    return mark
