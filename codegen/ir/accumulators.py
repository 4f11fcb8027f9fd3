"""How each kind of reduction starts, takes in a value, and merges two partial results."""

import math
from dataclasses import dataclass

from ..dtypes import INT64, DType
from . import algebra
from .algebra import both, compare, either, negation, select
from .nodes import Expr
from .statements import ReductionKind

# The running value; a search also has the place where it was found. The last part is the result.
State = tuple[Expr, ...]


@dataclass(frozen=True)
class Accumulator:
    kind: ReductionKind
    dtype: DType
    place_dtype: DType = INT64

    @property
    def is_search(self) -> bool:
        return self.kind in ("argmin", "argmax")

    def start(self) -> State:
        least, greatest = (-math.inf, math.inf) if self.dtype.is_inexact else self.dtype.limits
        first = 0 if self.kind == "sum" else least if self.kind.endswith("max") else greatest
        value = algebra.constant(first, self.dtype)
        return (value, algebra.constant(0, self.place_dtype)) if self.is_search else (value,)

    def _beats(self, new: Expr, old: Expr) -> Expr:
        """The first NaN beats everything."""
        low, high = (new, old) if self.kind == "argmax" else (old, new)
        return both(negation(compare("less_equal", low, high)), compare("equal", old, old))

    def take(self, state: State, value: Expr, place: Expr) -> State:
        """Takes in a value that comes after all that the state has seen."""
        if not self.is_search:
            op = {"sum": "add", "min": "minimum", "max": "maximum"}[self.kind]
            return (algebra.binary(op, value, state[0]),)
        beats = self._beats(value, state[0])
        return select(beats, value, state[0]), select(beats, place, state[1])

    def merge(self, state: State, other: State) -> State:
        """Merges states whose values may have been interleaved."""
        if not self.is_search:
            return self.take(state, other[0], algebra.ZERO)
        is_earlier = compare("less", other[1], state[1])
        ties_earlier = both(negation(self._beats(state[0], other[0])), is_earlier)
        wins = either(self._beats(other[0], state[0]), ties_earlier)
        return select(wins, other[0], state[0]), select(wins, other[1], state[1])
