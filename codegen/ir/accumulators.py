"""How each kind of reduction starts, and takes in a value."""

import math
from dataclasses import dataclass

from ..dtypes import INT64, DType
from . import algebra
from .algebra import both, compare, negation, select
from .nodes import Expr, symbol
from .statements import ReductionKind

# The running value; a search also has the index where it was found. The last part is the result.
State = tuple[Expr, ...]


@dataclass(frozen=True)
class Accumulator:
    kind: ReductionKind
    dtype: DType
    index_dtype: DType = INT64

    @property
    def is_search(self) -> bool:
        return self.kind in ("argmin", "argmax")

    def start(self) -> State:
        least, greatest = (-math.inf, math.inf) if self.dtype.is_inexact else self.dtype.limits
        first = 0 if self.kind == "sum" else least if self.kind.endswith("max") else greatest
        value = algebra.constant(first, self.dtype)
        return (value, algebra.constant(0, self.index_dtype)) if self.is_search else (value,)

    def symbols(self, label: str) -> State:
        labels = ("best", label) if self.is_search else (label,)
        return tuple(map(symbol, labels, (part.dtype for part in self.start())))

    def _beats(self, new: Expr, old: Expr) -> Expr:
        """The first NaN beats everything."""
        low, high = (new, old) if self.kind == "argmax" else (old, new)
        return both(negation(compare("less_equal", low, high)), compare("equal", old, old))

    def take(self, state: State, value: Expr, index: Expr) -> State:
        """Takes in a value that comes after all that the state has seen."""
        if not self.is_search:
            op = {"sum": "add", "min": "minimum", "max": "maximum"}[self.kind]
            return (algebra.binary(op, value, state[0]),)
        beats = self._beats(value, state[0])
        return select(beats, value, state[0]), select(beats, index, state[1])
