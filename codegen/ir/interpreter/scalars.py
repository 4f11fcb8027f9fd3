"""The meaning of each operation on scalars.

Integers are Python's, and are wrapped by whoever checks their span. None of this is shared with the
folding in algebra.py, which it therefore checks.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ...dtypes import BOOL, DType
from ..nodes import Expr
from .functions import nearest, stand_in
from .taint import Tainted, Trap, Value, first_cause, plain

Operation = Callable[..., Value]


def scalar(value: Value, dtype: DType) -> Value:
    """A number in the form that the interpreter holds for this dtype."""
    if dtype.is_inexact:
        return np.dtype(dtype.name).type(value)
    return bool(value) if dtype is BOOL else int(value)


def wrap_to(value: int, dtype: DType) -> int:
    low, high = dtype.limits
    return (value - low) % (high - low + 1) + low


def round_to_half(value: Value, dtype: DType) -> np.float32:
    if not value or not math.isfinite(value):
        return np.float32(value)
    exact = Fraction(value if isinstance(value, int) else float(value))
    return np.float32(nearest(exact, dtype.significand, dtype.max_exponent))


def _shift_count(count: int) -> int:
    return count if 0 <= count < 64 else 64


_OPERATIONS: dict[str, Operation] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
    "shift_left": lambda a, b: a << _shift_count(b),
    "shift_right": lambda a, b: a >> _shift_count(b),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "minimum": lambda a, b: a if a < b or a != a else b,
    "maximum": lambda a, b: a if a > b or a != a else b,
    "negate": operator.neg,
    "invert": operator.invert,
    "not": operator.not_,
    "abs": abs,
    "sqrt": np.sqrt,
    "real": lambda z: z.real,
    "imag": lambda z: z.imag,
    "less": lambda a, b: bool(a < b),
    "less_equal": lambda a, b: bool(a <= b),
    "equal": lambda a, b: bool(a == b),
    "not_equal": lambda a, b: bool(a != b),
    "address": lambda index: index,
    "select": lambda test, chosen, otherwise: chosen if test else otherwise,
    "wrap": lambda index, length: index + length if index < 0 else index,
    "within": lambda index, length: index % 2**64 < length % 2**64,  # as the C compares them
}


def _saturate(value: Value, low: int, high: int) -> int:
    number = float(value)
    return 0 if number != number else int(min(max(number, low), high))


def _truncate(value: Value, dtype: DType) -> Value:
    low, high = dtype.limits
    if low - 1 < float(value) < high + 1:
        return int(value)
    return Tainted(low, f"the truncation of {value} to {dtype}")


def _cast(source: DType, dtype: DType) -> Operation:
    if dtype.is_integer:
        low, high = dtype.limits
        return partial(_saturate, low=low, high=high) if source.is_inexact else int
    # From a Python int, NumPy would round twice.
    held, wanted = np.dtype(source.name).type, np.dtype(dtype.name).type
    return lambda value: wanted(held(value))


def _bitcast(source: DType, dtype: DType) -> Operation:
    held = np.dtype(source.name).type
    return lambda value: scalar(held(value).view(dtype.name), dtype)


def _unguarded(divide: Operation) -> Operation:
    """Where its span says that the divisor is positive, the C divides without a test."""

    def checked(dividend: int, divisor: int) -> Any:
        if divisor == 0:
            raise Trap("a divisor is 0, though its span says that it is positive")
        return divide(dividend, divisor)

    return checked


def operation(expr: Expr) -> Operation:
    """For arguments that are not tainted."""
    dtype, detail = expr.dtype, expr.detail
    match expr.op:
        case "floor_divide" | "remainder" if expr.args[1].span[0] > 0:
            return _unguarded(_OPERATIONS[expr.op])
        case "cast":
            return _cast(expr.args[0].dtype, dtype)
        case "round_to":
            return partial(round_to_half, dtype=detail)
        case "complex":
            return lambda real, imag: scalar(complex(real, imag), dtype)
        case "call":
            return stand_in(detail.name, dtype)
        case "bitcast":
            return _bitcast(expr.args[0].dtype, dtype)
        case "truncate":
            return partial(_truncate, dtype=dtype)
        case "lookup":
            return lambda index: scalar(detail.values[index % len(detail.values)], dtype)
    return _OPERATIONS[expr.op]


def with_taint(expr: Expr, operate: Operation, *arguments: Value) -> Value:
    """The result is tainted, unless the arguments that are not decide it alone."""
    if expr.op == "select" and type(arguments[0]) is not Tainted:
        return operate(*arguments)
    if expr.op in ("and", "or") and expr.dtype is BOOL:
        decisive = expr.op == "or"
        if any(argument is decisive for argument in arguments):
            return decisive
    return Tainted(plain(operate(*map(plain, arguments))), first_cause(*arguments))
