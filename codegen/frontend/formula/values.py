"""What an expression of a formula stands for while it is traced, and how types combine."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from ...dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, UINT64, DType, promote
from ...ir import algebra
from ...ir.algebra import TRUE
from ...ir.nodes import Expr


class Mistake(Exception):
    """A mistake in a formula, which is reported at the node that was being evaluated."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause, self.hint = cause, hint


class Mixed(IntEnum):
    """Whether a float is one only because a uint64 met a signed integer, as it does in NumPy."""

    NO = 0
    MAY_ROUND = 1
    ROUNDS = 2  # the uint64 was made from a constant that no float64 holds, as a hash is


def rounded_hash(what: str) -> Mistake:
    cause = f"{what} loses its low bits, since uint64 with a signed integer gives float64"
    return Mistake(cause, "to wrap in 64 bits, cast the signed one with uint64(...)")


@dataclass(frozen=True)
class Type:
    dtype: DType
    weak: bool = False
    counts: bool = False  # a weak integer that is no literal: a size, a counter or a parameter
    mixed: Mixed = field(default=Mixed.NO, compare=False)


@dataclass(frozen=True, eq=False)
class Value:
    """A single value or an array. Arrays are lazy: `expr` gives the element at the last AXES."""

    expr: Expr  # of the type's compute type
    type: Type
    shape: tuple[Expr, ...] = ()
    valid: Expr = TRUE  # whether the checks passed that keep its loads inside their arrays
    absent: Expr | None = None  # for an input that may be None, whether it is
    exact: int | None = None  # of arithmetic on integer literals, which may go past 64 bits
    filled: Expr | None = None  # whether the array only stands for a single value; see filling.py

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def rank_name(self) -> str:
        return rank_name(len(self.shape))

    def holding(self, expr: Expr, type: Type | None = None) -> "Value":
        return replace(self, expr=expr, type=type or self.type, exact=None)

    def standing_for(self, other: "Value") -> "Value":
        """A copy of the other's elements, which is None or a single value where that is."""
        return replace(self, absent=other.absent, filled=other.filled)

    def rewritten(self, change: Callable[[Expr], Expr]) -> "Value":
        """With each of its expressions changed. It is the same object if none is."""
        old = self.expr, self.valid, self.absent, self.filled
        expr, valid = change(self.expr), change(self.valid)
        absent, filled = self.absent and change(self.absent), self.filled and change(self.filled)
        shape = tuple(map(change, self.shape))
        if (expr, valid, absent, filled) == old and shape == self.shape:
            return self
        return Value(expr, self.type, shape, valid, absent, filled=filled)


@dataclass(frozen=True)
class Unset:
    """Stands for a variable that cannot be read here."""

    reason: str


@dataclass(frozen=True)
class Fixed:
    """Stands for a variable that holds a dtype, a string or a function."""

    item: Any


@dataclass(frozen=True)
class Several:
    """Stands for a tuple or a list. Part k of `t` is a variable of its own, called `t[k]`."""

    count: int
    kind: type[tuple[Any, ...]]


def rank_name(ndim: int) -> str:
    names = ("a single value", "a row", "a matrix")
    return names[ndim] if ndim < len(names) else f"an array of {ndim} dimensions"


def weak(expr: Expr) -> Value:
    return Value(expr, Type(expr.dtype, weak=True))


def count(expr: Expr) -> Value:
    return Value(expr, Type(expr.dtype, weak=True, counts=True))


# It joins with any number, so a variable may be None on some paths.
NONE = Value(algebra.ZERO, Type(INT64, weak=True), absent=TRUE)


def literal(number: complex) -> Value:
    if isinstance(number, bool):
        return weak(algebra.constant(number, BOOL))
    if isinstance(number, int):
        holding = (d for d in (INT64, UINT64) if d.limits[0] <= number <= d.limits[1])
        return replace(weak(algebra.constant(number, next(holding, FLOAT64))), exact=number)
    return weak(algebra.constant(number, COMPLEX128 if isinstance(number, complex) else FLOAT64))


def _rank(dtype: DType) -> int:
    return {"bool": 0, "signed": 1, "unsigned": 1, "floating": 2, "complex": 3}[dtype.kind]


def _with_number(strong: Type, number: Type) -> Type:
    if _rank(number.dtype) <= _rank(strong.dtype):
        return strong
    if strong.dtype.kind == "floating":
        return Type(promote(strong.dtype, DTYPES["complex64"]))
    return Type(number.dtype)


def join(types: Iterable[Type]) -> Type:
    """NumPy 2's promotion, which doesn't depend on the order."""
    given = list(types)
    highest = max(given, key=lambda type: (_rank(type.dtype), type.dtype is UINT64))
    strong = [type.dtype for type in given if not type.weak]
    if strong:
        return _with_number(Type(promote(*strong)), highest)
    return replace(highest, counts=highest.dtype.is_integer and any(t.counts for t in given))


def fits(value: Value, dtype: DType) -> bool:
    return dtype.limits[0] <= value.expr.span[0] and value.expr.span[1] <= dtype.limits[1]


def _would_wrap(value: Value, dtype: DType) -> bool:
    if not value.type.weak or not value.dtype.is_integer:
        return False
    if value.type.counts:
        return dtype.bits <= 16  # a hash may mix its counter into 32 bits, and mean to wrap
    # A loop's variable has no bounds while its type is still being found.
    return value.expr.span != value.dtype.limits and not fits(value, dtype)


def promoted(values: Sequence[Value], *others: Type) -> Type:
    """As `join`, but in 64 bits where a weak integer would wrap in a narrower type."""
    type = join([*(value.type for value in values), *others])
    if type.weak or not type.dtype.is_integer or type.dtype.bits == 64:
        return type
    wrapping = [value.type for value in values if _would_wrap(value, type.dtype)]
    return Type(join(wrapping).dtype) if wrapping else type


def as_summand(value: Value) -> Value:
    """The value in the type in which a running total adds it. A float total stays weak, so that it
    is rounded to the next typed value that it meets, as the result of `sum` would be."""
    dtype = value.dtype
    if value.type.weak or dtype.real.bits == 64:
        return value
    return convert(value, Type(promote(dtype, FLOAT64), True) if dtype.is_inexact else Type(INT64))


def convert(value: Value, type: Type) -> Value:
    """The value in another type. A half type is not rounded to: only stores and casts do that."""
    if type == value.type:
        return value
    if value.type.mixed is Mixed.ROUNDS and type.dtype.is_integer:
        raise rounded_hash("this integer")
    return value.holding(algebra.cast(value.expr, type.dtype.computed), type)


def truth(value: Value) -> Expr:
    return algebra.cast(value.expr, BOOL)


def as_index(value: Value, what: str) -> Expr:
    """A single integer as int64; a uint64 that is too large stays too large."""
    if value.shape or not value.dtype.is_integer:
        found = value.rank_name if value.shape else value.dtype.name
        hint = (
            ""
            if value.shape
            else "divide with '//', cast with int64(...), or give an input's dtype in `types`"
        )
        raise Mistake(f"{what} must be an integer, not {found}", hint)
    expr = value.expr
    if expr.dtype is UINT64:
        expr = algebra.minimum(expr, algebra.constant(INT64.limits[1], UINT64))
    return algebra.cast(expr, INT64)
