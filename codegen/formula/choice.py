"""`a if test else b`, in which an operand that isn't selected never raises."""

from collections.abc import Callable
from dataclasses import replace

from ..dtypes import BOOL
from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, both, negation
from ..ir.nodes import Expr
from ..ir.ranges import always_equal
from ..ir.statements import writes
from . import operators
from .builder import Builder, view
from .values import Mistake, Type, Value, convert, join, truth

Arm = Callable[[], Value]


def choose(builder: Builder, test: Value, chosen: Arm, otherwise: Arm) -> Value:
    condition = test.holding(truth(test), Type(BOOL))
    if test.shape:
        return _choose_elements(builder, condition, chosen, otherwise)
    before = len(builder.statements)
    conditions = (condition.expr, negation(condition.expr))
    arms = []
    for selected, arm in zip(conditions, (chosen, otherwise), strict=True):
        arms.append(_trace_arm(builder, selected, arm))
    shapes = [arm.shape for arm in arms if arm.shape]
    if len({len(shape) for shape in shapes}) > 1:
        raise Mistake("one arm is a row, and the other a matrix")
    same_shape = not shapes or all(map(always_equal, shapes[0], shapes[-1]))
    if not shapes or (same_shape and len(builder.statements) == before):
        picked = operators.choose(condition.expr, *arms)
        valid = both(*(arm.valid for arm in arms))
        return replace(picked, shape=shapes[0] if shapes else (), valid=valid)
    return _store_selected(builder, conditions, arms)


def _trace_arm(builder: Builder, selected: Expr, arm: Arm) -> Value:
    if both(builder.guard, selected) is not FALSE:
        with builder.under(selected):
            return arm()
    # An arm that is never selected still has a say in the type.
    with builder.nested() as discarded:
        value = arm()
    local = writes(discarded)
    shape = tuple(length if local.isdisjoint(length.free) else ZERO for length in value.shape)
    return Value(algebra.constant(0, value.expr.dtype), value.type, shape)


def _store_selected(builder: Builder, conditions: tuple[Expr, Expr], arms: list[Value]) -> Value:
    """For rows that can be read only where they are selected."""
    shapes = [arm.shape for arm in arms if arm.shape]
    lengths = zip(shapes[0], shapes[-1], strict=True)
    shape = tuple(algebra.select(conditions[0], *pair) for pair in lengths)
    type = join(arm.type for arm in arms)
    array = builder.scratch("selected", type.dtype, shape)
    for selected, arm in zip(conditions, arms, strict=True):
        with builder.under(selected):
            builder.fill(view(array, arm.shape or shape, type), convert(arm, type).expr)
    return view(array, shape, type)


def _choose_elements(builder: Builder, test: Value, chosen: Arm, otherwise: Arm) -> Value:
    arms = []
    for selected, arm in ((test.expr, chosen), (negation(test.expr), otherwise)):
        with builder.masked(test.holding(both(builder.selected_in(test.shape), selected))):
            arms.append(arm())
    shape, valid = builder.common_shape([test, *arms])
    return replace(operators.choose(test.expr, *arms), shape=shape, valid=valid)
