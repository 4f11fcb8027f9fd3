"""Constructors of expressions. They fold what is known, and never change a rounding.

The arguments of an operation have one dtype, which is a compute type.
"""

import ctypes
import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from ..dtypes import BOOL, FLOAT32, FLOAT64, INT64, DType
from .functions import Function
from .nodes import AXES, Array, Expr, Span, node, symbol, walk
from .ranges import always_at_most, always_equal, slope


def constant(value: complex, dtype: DType) -> Expr:
    """The value as the dtype holds it: integers wrap and floats round."""
    held: Any = value
    if dtype.is_inexact:
        rounded = (lambda x: ctypes.c_float(x).value) if dtype.real is FLOAT32 else float
        real, imag = rounded(value.real), rounded(value.imag)
        return node("constant", (), dtype, complex(real, imag) if dtype.kind == "complex" else real)
    low, high = dtype.limits
    held = bool(held) if dtype is BOOL else (int(held) - low) % (high - low + 1) + low
    return node("constant", (), dtype, held, (held, held))


def integer(value: int) -> Expr:
    return constant(value, INT64)


TRUE, FALSE, ZERO, ONE = constant(True, BOOL), constant(False, BOOL), integer(0), integer(1)


def _is(expr: Expr, value: int) -> bool:
    return expr.is_constant and expr.detail == value


def _shift_count(count: int) -> int:
    return count if 0 <= count < 64 else 64


_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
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
    "minimum": min,
    "maximum": max,
}
_MONOTONIC = ("add", "subtract", "multiply", "minimum", "maximum")


def _span(op: str, left: Expr, right: Expr) -> Span | None:
    if op in _MONOTONIC or (op == "floor_divide" and right.span[0] > 0):
        corners = [_FOLDS[op](a, b) for a in left.span for b in right.span]
        low, high = left.dtype.limits
        return (min(corners), max(corners)) if low <= min(corners) <= max(corners) <= high else None
    if op in ("remainder", "and") and right.span[0] >= 0:
        return 0, max(right.span[1] - (op == "remainder"), 0)
    return None


def _integer_binary(op: str, left: Expr, right: Expr) -> Expr:
    dtype = left.dtype
    if left.is_constant and right.is_constant:
        return constant(_FOLDS[op](left.detail, right.detail), dtype)
    if left.is_constant and op in ("add", "multiply"):
        left, right = right, left
    if op in ("add", "subtract") and right.is_constant:
        offset = _FOLDS[op](0, right.detail)
        if left.op in ("add", "subtract") and left.args[1].is_constant:
            left, offset = left.args[0], _FOLDS[left.op](offset, left.args[1].detail)
        if not offset:
            return left
        op, right = "add" if offset > 0 else "subtract", constant(abs(offset), dtype)
    elif op in ("multiply", "floor_divide") and _is(right, 1):
        return left
    elif (op == "multiply" and _is(right, 0)) or (op == "subtract" and left is right):
        return constant(0, dtype)
    elif op in ("minimum", "maximum"):
        for low, high in ((left, right), (right, left)):
            if always_at_most(low, high):
                return low if op == "minimum" else high
    return node(op, (left, right), dtype, span=_span(op, left, right))


def binary(op: str, left: Expr, right: Expr) -> Expr:
    """One of the operations in `_FOLDS`. A float minimum or maximum passes NaN on."""
    dtype = left.dtype
    if dtype is BOOL:
        if op == "xor":
            return compare("not_equal", left, right)
        return (either if op in ("add", "or", "maximum") else both)(left, right)
    if dtype.is_integer:
        return _integer_binary(op, left, right)
    if op in ("minimum", "maximum") and right.is_constant and not left.is_constant:
        # Then one instruction passes a NaN on, and max(-0.0, 0) is the same in every kernel.
        left, right = right, left
    if dtype.kind == "floating" and right.is_constant and op in ("multiply", "divide"):
        if right.detail == 1:
            return left
        if op == "divide" and math.frexp(right.detail)[0] == 0.5 and 1e-30 < right.detail < 1e30:
            op, right = "multiply", constant(1 / right.detail, dtype)  # exact for a power of two
    if op == "subtract" and right is constant(0.0, dtype):
        return left
    known = dtype.kind == "floating" and left.is_constant and right.is_constant
    if known and (op in ("add", "subtract", "multiply") or (op == "divide" and right.detail)):
        return constant(_FOLDS[op](left.detail, right.detail), dtype)
    return node(op, (left, right), dtype)


def add(left: Expr, right: Expr) -> Expr:
    return binary("add", left, right)


def subtract(left: Expr, right: Expr) -> Expr:
    return binary("subtract", left, right)


def multiply(left: Expr, right: Expr) -> Expr:
    return binary("multiply", left, right)


def minimum(left: Expr, right: Expr) -> Expr:
    return binary("minimum", left, right)


def maximum(left: Expr, right: Expr) -> Expr:
    return binary("maximum", left, right)


def counter(label: str, start: Expr, stop: Expr) -> Expr:
    """The symbol of a loop from `start` up to `stop`."""
    span = start.span[0], max(stop.span[1] - 1, start.span[0])
    return symbol(label, INT64, span, (start, subtract(stop, ONE)))


def unary(op: str, value: Expr) -> Expr:
    """`negate`, `invert`, `abs`, `sqrt`, `real` or `imag`."""
    dtype = value.dtype
    if op in ("real", "imag"):
        if dtype.kind != "complex":
            return value if op == "real" else constant(0, dtype)
        if value.is_constant:
            return constant(getattr(value.detail, op), dtype.real)
        return value.args[op == "imag"] if value.op == "complex" else node(op, (value,), dtype.real)
    if op == "invert" and dtype is BOOL:
        return negation(value)
    if op == "abs" and not dtype.is_inexact and value.span[0] >= 0:
        return value
    if value.is_constant and op != "sqrt":
        fold: Any = {"negate": operator.neg, "invert": operator.invert, "abs": abs}[op]
        return constant(fold(value.detail), dtype)
    low, high = value.span
    negates = op == "negate" and dtype.kind == "signed" and low > dtype.limits[0]
    return node(op, (value,), dtype, span=(-high, -low) if negates else None)


def make_complex(real: Expr, imag: Expr, dtype: DType) -> Expr:
    if real.is_constant and imag.is_constant:
        return constant(complex(real.detail, imag.detail), dtype)
    return node("complex", (real, imag), dtype)


_COMPARISONS = {
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
}


def compare(op: str, left: Expr, right: Expr) -> Expr:
    if left.is_constant and right.is_constant:
        return constant(_COMPARISONS[op](left.detail, right.detail), BOOL)
    if not left.dtype.is_inexact:
        if op in ("less", "less_equal"):
            strict = op == "less"
            holds = always_at_most(left, right, strict)
            fails = always_at_most(right, left, not strict)
        else:
            same = always_equal(left, right)
            differs = always_at_most(left, right, 1) or always_at_most(right, left, 1)
            holds, fails = (same, differs) if op == "equal" else (differs, same)
        if holds or fails:
            return constant(holds, BOOL)
    return node(op, (left, right), BOOL)


def negation(test: Expr) -> Expr:
    if test.is_constant:
        return constant(not test.detail, BOOL)
    return test.args[0] if test.op == "not" else node("not", (test,), BOOL)


def _logic(op: str, neutral: Expr, left: Expr, right: Expr) -> Expr:
    for one, other in ((left, right), (right, left)):
        if one is neutral or (other.op == op and one in other.args):
            return other
        opposite = negation(one)
        if one.is_constant or opposite is other or (other.op == op and opposite in other.args):
            return negation(neutral)
    return left if left is right else node(op, (left, right), BOOL)


def both(*tests: Expr) -> Expr:
    return reduce(lambda left, right: _logic("and", TRUE, left, right), tests, TRUE)


def either(*tests: Expr) -> Expr:
    return reduce(lambda left, right: _logic("or", FALSE, left, right), tests, FALSE)


def implies(premise: Expr, test: Expr) -> Expr:
    if premise.op == "and" and test in premise.args:
        return TRUE
    return either(negation(premise), test)


def select(test: Expr, chosen: Expr, otherwise: Expr) -> Expr:
    if test.op == "not":
        test, chosen, otherwise = test.args[0], otherwise, chosen
    if test is TRUE or chosen is otherwise:
        return chosen
    if test is FALSE:
        return otherwise
    if chosen.dtype is BOOL:
        return either(both(test, chosen), both(negation(test), otherwise))
    span = min(chosen.span[0], otherwise.span[0]), max(chosen.span[1], otherwise.span[1])
    return node("select", (test, chosen, otherwise), chosen.dtype, span=span)


def cast(value: Expr, dtype: DType) -> Expr:
    """Convert as `astype` does. A half dtype gives the rounded value in its compute type."""
    source = value.dtype
    if source is dtype:
        return value
    if dtype is BOOL:
        return compare("not_equal", value, constant(0, source))
    if dtype.kind == "complex":
        real, imag = (cast(unary(part, value), dtype.real) for part in ("real", "imag"))
        return make_complex(real, imag, dtype)
    if source.kind == "complex":
        return cast(unary("real", value), dtype)
    if dtype.is_half:
        return node("round_to", (value,), dtype.computed, dtype)
    if value.is_constant:
        # Python would round a long integer twice on its way to float32.
        if dtype.is_inexact if source.is_inexact else dtype.is_integer or abs(value.detail) < 2**53:
            return constant(value.detail, dtype)
    elif value.op == "select" and any(arm.is_constant for arm in value.args[1:]):
        if all(arm.op != "select" for arm in value.args[1:]):
            return select(value.args[0], *(cast(arm, dtype) for arm in value.args[1:]))
    elif value.op == "cast" and (value.args[0].dtype, source, dtype) == (FLOAT32, FLOAT64, FLOAT32):
        return value.args[0]
    elif value.op == "cast" and source is INT64 and value.args[0].dtype.name == "int32":
        return cast(value.args[0], dtype)
    fits = dtype.limits[0] <= value.span[0] and value.span[1] <= dtype.limits[1]
    keeps_span = fits and dtype.is_integer and not source.is_inexact
    return node("cast", (value,), dtype, span=value.span if keeps_span else None)


def wrapped(index: Expr, length: Expr) -> Expr:
    """The place that a Python index means: a negative one counts from the end."""
    if always_at_most(ZERO, index):
        return index
    if always_at_most(index, ZERO, 1):
        return add(length, index)
    return node("wrap", (index, length), INT64)


def within(place: Expr, length: Expr) -> Expr:
    if always_at_most(ZERO, place) and always_at_most(place, length, 1):
        return TRUE
    if always_at_most(place, ZERO, 1) or always_at_most(length, place):
        return FALSE
    return node("within", (place, length), BOOL)


def load(array: Array, place: Expr, valid: Expr = TRUE) -> Expr:
    """The element, or 0 without reading memory where `valid` is false."""
    if valid is FALSE:
        return constant(0, array.dtype.computed)
    if place.is_constant and valid is TRUE and 0 <= place.detail < len(array.values):
        return constant(array.values[place.detail], array.dtype)
    return node("load", (place, valid), array.dtype.computed, array)


def call(function: Function, *args: Expr) -> Expr:
    return node("call", args, function.returns, function)


def rebuild(expr: Expr, args: tuple[Expr, ...]) -> Expr:
    """The same operation on other arguments, folded anew."""
    op = expr.op
    if args == expr.args:
        return expr
    if op in _FOLDS:
        made = binary(op, *args)
    elif op in _COMPARISONS:
        made = compare(op, *args)
    elif op in ("cast", "round_to"):
        made = cast(args[0], expr.detail or expr.dtype)
    elif op == "complex":
        made = make_complex(args[0], args[1], expr.dtype)
    elif op == "load":
        made = load(expr.detail, *args)
    elif op in _REBUILDERS:
        made = _REBUILDERS[op](*args)
    elif op in ("negate", "invert", "abs", "sqrt", "real", "imag"):
        made = unary(op, args[0])
    else:
        made = node(op, args, expr.dtype, expr.detail)
    return labelled(made, expr.label)


_REBUILDERS: dict[str, Callable[..., Expr]] = {
    "not": negation,
    "select": select,
    "wrap": wrapped,
    "within": within,
}


_AXES = frozenset(AXES)


def labelled(expr: Expr, label: str) -> Expr:
    # An expression of constants and axes alone is shared by every kernel.
    if label and not expr.label and not expr.free <= _AXES:
        expr.label = label
    return expr


class Rewriter:
    """Replaces expressions, and folds what lies above them. It remembers its work."""

    def __init__(
        self,
        replacements: Mapping[Expr, Expr],
        rule: Callable[[Expr], Expr] | None = None,
    ) -> None:
        self._done = dict(replacements)
        self._rule = rule
        # Without a rule, only what holds the symbols of a replaced expression can change.
        self._symbols = frozenset[Expr | Array]().union(*(old.free for old in replacements))

    def _may_change(self, expr: Expr) -> bool:
        untouched = self._rule is None and self._symbols.isdisjoint(expr.free)
        return not untouched and expr not in self._done

    def __call__(self, root: Expr) -> Expr:
        done = self._done
        for expr in walk([root], self._may_change):
            made = rebuild(expr, tuple(done.get(arg, arg) for arg in expr.args))
            done[expr] = labelled(self._rule(made), expr.label) if self._rule else made
        return done.get(root, root)


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    return Rewriter(replacements)(expr)


def stride(index: Expr, counter: Expr, depth: int = 16) -> Expr | None:
    """As `ranges.slope`, but the factors may be any expressions without the counter."""
    known = slope(index, counter)
    if known is not None or not depth or index.op not in ("add", "subtract", "multiply"):
        return None if known is None else integer(known)
    left, right = index.args
    if index.op == "multiply":
        factor, rest = (left, right) if counter in right.free else (right, left)
        growth = None if counter in factor.free else stride(rest, counter, depth - 1)
        return growth and multiply(factor, growth)
    first, second = stride(left, counter, depth // 2), stride(right, counter, depth // 2)
    return first and second and binary(index.op, first, second)
