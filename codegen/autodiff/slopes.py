"""The derivative of each operation of the IR.

By each argument it is one number, and so is its own transpose. The same table therefore carries a
tangent from an argument to the result, and an adjoint from the result to an argument.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

from ..dtypes import DType
from ..ir import algebra
from ..ir.algebra import FALSE, TRUE, add, both, cast, compare, constant, either, negation, select
from ..ir.nodes import POSITION, Expr
from .computation import NotDerivable, zero
from .scaling import is_zero, scale, scale_down


@dataclass(frozen=True)
class Differential:
    """A tangent or an adjoint. It is `value` where `live` holds, and zero elsewhere.

    The test is kept apart, so that the slopes of a branch that is not taken never meet a zero."""

    value: Expr
    live: Expr = TRUE

    @classmethod
    def of(cls, value: Expr, live: Expr = TRUE) -> "Differential":
        """An arm of the value that is a literal zero counts as not taken."""
        while value.op == "select" and any(map(is_zero, value.args[1:])):
            test, chosen, otherwise = value.args
            test, value = (negation(test), otherwise) if is_zero(chosen) else (test, chosen)
            live = both(live, test)
        return cls(value, FALSE if is_zero(value) else live)

    @classmethod
    def none(cls, dtype: DType) -> "Differential":
        return cls(zero(dtype), FALSE)

    @property
    def masked(self) -> Expr:
        return select(self.live, self.value, zero(self.value.dtype))

    def __add__(self, other: "Differential") -> "Differential":
        if FALSE in (self.live, other.live):
            return self if other.live is FALSE else other
        if self.live is other.live:
            return Differential(add(self.value, other.value), self.live)
        live = either(self.live, other.live)
        if both(self.live, other.live) is FALSE:
            return Differential(select(self.live, self.value, other.value), live)
        return Differential(add(self.masked, other.masked), live)


def _same(value: Expr) -> Expr:
    return value


negated = partial(algebra.unary, "negate")


class Slope(NamedTuple):
    argument: Expr
    times: Callable[[Expr], Expr] = _same
    test: Expr = TRUE  # it is zero where this fails

    def carry(self, given: Differential, dtype: DType) -> Differential:
        return Differential.of(cast(self.times(given.value), dtype), both(given.live, self.test))


def _of_quotient(expr: Expr) -> list[Slope]:
    above, below = expr.args
    if POSITION in below.free or POSITION not in expr.free:
        return [
            Slope(above, lambda d: scale_down(d, below)),
            Slope(below, lambda d: negated(scale(scale_down(d, below), expr))),
        ]
    # A row over one value: it takes one division, and the sum for that value need not wait for it.
    inverse = algebra.binary("divide", constant(1, below.dtype), below)
    return [
        Slope(above, lambda d: scale(d, inverse)),
        Slope(below, lambda d: scale(scale(scale(d, above), inverse), negated(inverse))),
    ]


def _of_extreme(expr: Expr) -> Iterator[Slope]:
    is_tie = compare("equal", *expr.args)

    def shared(d: Expr) -> Expr:
        return algebra.multiply(d, select(is_tie, constant(0.5, d.dtype), constant(1, d.dtype)))

    for own, other in (expr.args, expr.args[::-1]):
        loses = compare("less", *((own, other) if expr.op == "maximum" else (other, own)))
        yield Slope(own, shared, negation(loses))


def is_best(candidate: Expr, best: Expr) -> Expr:
    """Whether it gave a minimum or maximum its value, which a NaN always does."""
    return either(compare("equal", candidate, best), compare("not_equal", candidate, candidate))


def _of_best(best: Expr, *candidates: Expr) -> list[Slope]:
    wins = [is_best(candidate, best) for candidate in candidates]
    ties = reduce(add, (cast(test, best.dtype) for test in wins))
    return [
        Slope(candidate, lambda d: algebra.binary("divide", d, ties), test)
        for candidate, test in zip(candidates, wins, strict=True)
    ]


def slopes(expr: Expr) -> list[Slope]:
    args = expr.args
    if any(part.dtype.kind == "complex" for part in (expr, *args)):
        raise NotDerivable("complex numbers")
    match expr.op:
        case "add":
            return list(map(Slope, args))
        case "subtract":
            return [Slope(args[0]), Slope(args[1], negated)]
        case "negate":
            return [Slope(args[0], negated)]
        case "multiply" | "scale" if args[0] is args[1]:
            return [Slope(args[0], lambda d: scale(add(d, d), args[0]))]
        case "multiply" | "scale":
            return [
                Slope(args[0], lambda d: scale(d, args[1])),
                Slope(args[1], lambda d: scale(d, args[0])),
            ]
        case "divide" | "scale_down":
            return _of_quotient(expr)
        case "cast" | "round_to":
            return [Slope(args[0])]
        case "select":
            return [Slope(args[1], test=args[0]), Slope(args[2], test=negation(args[0]))]
        case "minimum" | "maximum":
            return list(_of_extreme(expr))
        case "best":
            return _of_best(*args)
    raise NotDerivable(f"builtin.{expr.detail.name if expr.op == 'call' else expr.op}")
