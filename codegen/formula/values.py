"""What an expression of a formula stands for while it is traced, and how types combine."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from ..dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, UINT64, DType, promote
from ..ir import algebra
from ..ir.algebra import TRUE
from ..ir.nodes import Expr


class Mistake(Exception):
    """A mistake in a formula, which the tracer places at the node that it was tracing."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.cause, self.hint = cause, hint


@dataclass(frozen=True)
class Type:
    dtype: DType
    weak: bool = False


@dataclass(frozen=True, eq=False)
class Value:
    """An element, row or matrix. Rows are lazy: `expr` gives the element at ROW and POSITION."""

    expr: Expr  # of the type's compute type
    type: Type
    shape: tuple[Expr, ...] = ()
    valid: Expr = TRUE  # whether the checks passed that keep its loads inside their arrays
    absent: Expr | None = None  # for an input that may be None, whether it is

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def rank_name(self) -> str:
        return rank_name(len(self.shape))

    def holding(self, expr: Expr, type: Type | None = None) -> "Value":
        return replace(self, expr=expr, type=type or self.type)


def rank_name(ndim: int) -> str:
    return ("a single value", "a row", "a matrix")[ndim]


def weak(expr: Expr) -> Value:
    return Value(expr, Type(expr.dtype, weak=True))


def literal(number: complex) -> Value:
    if isinstance(number, bool):
        return weak(algebra.constant(number, BOOL))
    if isinstance(number, int):
        for dtype in (INT64, UINT64):
            if dtype.limits[0] <= number <= dtype.limits[1]:
                return weak(algebra.constant(number, dtype))
    return weak(algebra.constant(number, COMPLEX128 if isinstance(number, complex) else FLOAT64))


def _rank(dtype: DType) -> int:
    return {"bool": 0, "signed": 1, "unsigned": 1, "floating": 2, "complex": 3}[dtype.kind]


def _join(left: Type, right: Type) -> Type:
    if left.weak and right.weak:
        return max(left, right, key=lambda type: (_rank(type.dtype), type.dtype is UINT64))
    if not left.weak and not right.weak:
        return Type(promote(left.dtype, right.dtype))
    strong, number = (right, left) if left.weak else (left, right)
    if _rank(number.dtype) <= _rank(strong.dtype):
        return strong
    if strong.dtype.kind == "floating":
        return Type(promote(strong.dtype, DTYPES["complex64"]))
    return Type(number.dtype)


def join(types: Iterable[Type]) -> Type:
    """NumPy 2's promotion. Weak types come last, so that the order doesn't matter."""
    return reduce(_join, sorted(types, key=lambda type: type.weak))


def convert(value: Value, type: Type) -> Value:
    """The value in another type. A half type is not rounded to: only stores and casts do that."""
    return value.holding(algebra.cast(value.expr, type.dtype.computed), type)


def truth(value: Value) -> Expr:
    return algebra.cast(value.expr, BOOL)


def as_index(value: Value, what: str) -> Expr:
    """A single integer as int64; a uint64 that is too large stays too large."""
    if value.shape or not value.dtype.is_integer:
        found = value.rank_name if value.shape else value.dtype.name
        hint = "" if value.shape else "divide with '//', or cast with int64(...)"
        raise Mistake(f"{what} must be an integer, not {found}", hint)
    expr = value.expr
    if expr.dtype is UINT64:
        expr = algebra.minimum(expr, algebra.constant(INT64.limits[1], UINT64))
    return algebra.cast(expr, INT64)
