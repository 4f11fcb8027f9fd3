"""Turns each expression into a function that computes it from the values of its arguments."""

from collections.abc import Callable
from functools import partial

from ..nodes import Array, Expr
from ..vectors import VectorType
from . import lanes, scalars
from .lanes import Target
from .memory import Memory
from .taint import Tainted, Value, first_cause, plain

Action = Callable[[], None]
Values = dict[Expr, Value]


def in_span(expr: Expr, value: Value) -> Value:
    """Wraps an integer, and taints it if it is outside the span on which proofs may rest."""
    low, high = expr.span
    if type(value) is Tainted:
        return Tainted(scalars.wrap_to(value.value, expr.dtype), value.cause)
    if low <= value <= high:
        return value
    value = scalars.wrap_to(value, expr.dtype)
    if low <= value <= high:
        return value
    what = f"'{expr.label}'" if expr.label else f"the result of {expr.op}"
    return Tainted(value, f"{what}, which is {value} but has the span {low}..={high}")


def has_span(expr: Expr) -> bool:
    return expr.dtype.is_integer and not isinstance(expr.dtype, VectorType)


def _load(memory: Memory, zero: Value, index: Value, valid: Value) -> Value:
    if valid is True and type(index) is int:
        return memory.load(index)
    value = memory.load(plain(index)) if plain(valid) else zero
    cause = "" if valid is False else first_cause(index, valid)
    return Tainted(plain(value), cause) if cause else value


class Evaluator:
    def __init__(self, target: Target, memory: Callable[[Array], Memory]) -> None:
        self._target, self._memory = target, memory
        self.values: Values = {}

    def _operations(self, expr: Expr) -> tuple[scalars.Operation, scalars.Operation]:
        """For arguments of which none is tainted, and for any others."""
        if expr.op == "load":
            load = partial(_load, self._memory(expr.detail), scalars.scalar(0, expr.dtype))
            return load, load
        if expr.op == "primitive" and expr.args and expr.args[0].op == "address":
            access = lanes.access(expr.detail, self._memory(expr.args[0].detail), self._target)
            return access, access
        if expr.op in ("primitive", "intrinsic") or (expr.op == "call" and _takes_vectors(expr)):
            operate = lanes.operation(expr, self._target)
            if expr.op != "intrinsic":
                return operate, partial(lanes.with_taint, expr, operate)
        else:
            operate = scalars.operation(expr)
        return operate, partial(scalars.with_taint, expr, operate)

    def prepare(self, expr: Expr) -> Action | None:
        """None if its value is fixed, and has been set."""
        values, args = self.values, expr.args
        if expr.op == "constant":
            values[expr] = scalars.scalar(expr.detail, expr.dtype)
            return None
        if expr.op == "target":
            values[expr] = self._target.fact(expr.detail)
            return None
        operate, operate_on_taint = self._operations(expr)
        is_integer, (low, high) = has_span(expr), expr.span

        def compute() -> None:
            given = [values[arg] for arg in args]
            value = operate_on_taint(*given) if Tainted in map(type, given) else operate(*given)
            if is_integer and (type(value) is Tainted or not low <= value <= high):
                value = in_span(expr, value)
            values[expr] = value

        def compute_binary() -> None:
            """The same, unrolled for the most common case."""
            left, right = values[args[0]], values[args[1]]
            is_tainted = type(left) is Tainted or type(right) is Tainted
            value = operate_on_taint(left, right) if is_tainted else operate(left, right)
            if is_integer and (type(value) is Tainted or not low <= value <= high):
                value = in_span(expr, value)
            values[expr] = value

        return compute_binary if len(args) == 2 else compute


def _takes_vectors(call: Expr) -> bool:
    return isinstance(call.detail.dtype, VectorType)
