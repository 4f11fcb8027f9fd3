"""The adjoint of a value, and how each operation of the IR passes it on to its arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

from ...dtypes import FLOAT64
from ...ir import algebra
from ...ir.algebra import FALSE, TRUE, both, cast, compare, constant, multiply, negation, select
from ...ir.nodes import POSITION, Expr


def _is_zero(expr: Expr) -> bool:
    return expr.is_constant and expr.detail == 0


@dataclass(frozen=True)
class Adjoint:
    """It is `value` where `live` holds, and elsewhere exactly zero, even if `value` is NaN."""

    value: Expr
    live: Expr = TRUE

    @classmethod
    def stored(cls, value: Expr) -> Self:
        """One that has been in a sum or in memory, where zero is the mark of a dead one."""
        return cls(value, compare("not_equal", value, constant(0, value.dtype)))

    @property
    def masked(self) -> Expr:
        zero = constant(0, self.value.dtype)
        if self.live is Adjoint.stored(self.value).live:
            return self.value
        return select(self.live, self.value, zero)

    def where(self, test: Expr) -> "Adjoint":
        return Adjoint(self.value, both(self.live, test))

    def holding(self, value: Expr) -> "Adjoint":
        """With another value. An arm of that which is a literal zero counts as not taken."""
        live = self.live
        while value.op == "select" and any(map(_is_zero, value.args[1:])):
            test, chosen, otherwise = value.args
            test, value = (negation(test), otherwise) if _is_zero(chosen) else (test, chosen)
            live = both(live, test)
        return Adjoint(value, FALSE if _is_zero(value) else live)

    def __add__(self, other: "Adjoint") -> "Adjoint":
        if self.live is other.live:
            return Adjoint(algebra.add(self.value, other.value), self.live)
        return Adjoint(
            algebra.add(self.masked, other.masked), algebra.either(self.live, other.live)
        )


def _negated(value: Expr) -> Expr:
    return algebra.unary("negate", value)


def _quotient(expr: Expr, d: Expr) -> tuple[Expr, Expr]:
    above, below = expr.args
    if POSITION in below.free or POSITION not in expr.free:
        share = algebra.binary("divide", d, below)
        return share, _negated(multiply(share, expr))
    # A row over one value: it takes one division, and the sum for that value need not wait for it.
    inverse = algebra.binary("divide", constant(1, below.dtype), below)
    return multiply(d, inverse), multiply(multiply(multiply(d, above), inverse), _negated(inverse))


def _extreme(expr: Expr, adjoint: Adjoint) -> Iterator[Adjoint]:
    share = select(compare("equal", *expr.args), *(constant(k, expr.dtype) for k in (0.5, 1)))
    for own, other in (expr.args, expr.args[::-1]):
        loses = compare("less", *((own, other) if expr.op == "maximum" else (other, own)))
        yield Adjoint(multiply(adjoint.value, share), both(adjoint.live, negation(loses)))


def is_best(candidate: Expr, best: Expr) -> Expr:
    """Whether it gave a minimum or maximum its value, which a NaN always does."""
    return algebra.either(
        compare("equal", candidate, best), compare("not_equal", candidate, candidate)
    )


def _share_evenly(best: Expr, candidates: Sequence[Expr], adjoint: Adjoint) -> list[Adjoint]:
    wins = [is_best(candidate, best) for candidate in candidates]
    ties = reduce(algebra.add, (cast(test, best.dtype) for test in wins))
    share = Adjoint(algebra.binary("divide", adjoint.value, ties), adjoint.live)
    return list(map(share.where, wins))


def pass_on(expr: Expr, adjoint: Adjoint) -> list[tuple[Expr, Adjoint]] | None:
    """The arguments with their adjoints, or None for an operation that is not known here."""
    d, args = adjoint.value, expr.args
    values: tuple[Expr, ...]
    match expr.op:
        case "select":
            return [(args[1], adjoint.where(args[0])), (args[2], adjoint.where(negation(args[0])))]
        case "minimum" | "maximum":
            return list(zip(args, _extreme(expr, adjoint), strict=True))
        case "best":
            return list(zip(args[1:], _share_evenly(args[0], args[1:], adjoint), strict=True))
        case "add":
            values = d, d
        case "subtract":
            values = d, _negated(d)
        case "negate":
            values = (_negated(d),)
        case "multiply":
            values = multiply(d, args[1]), multiply(d, args[0])
        case "divide":
            values = _quotient(expr, d)
        case "cast" | "round_to":
            values = (cast(d, args[0].dtype),)
        case _:
            return None
    return [(arg, Adjoint(value, adjoint.live)) for arg, value in zip(args, values, strict=True)]


def split_factor(element: Expr) -> tuple[Expr, Expr]:
    """A row's element as a part that varies along the row, times a float64 that doesn't."""
    factor = constant(1, FLOAT64)
    while POSITION in element.free:
        fixed = [arg for arg in element.args if POSITION not in arg.free]
        if element.op == "negate":
            element, factor = element.args[0], _negated(factor)
        elif element.op == "multiply" and fixed:
            element = element.args[element.args[0] is fixed[0]]
            factor = multiply(cast(fixed[0], FLOAT64), factor)
        else:
            break
    return element, factor
