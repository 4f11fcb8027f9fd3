"""`a if test else b`, in which an operand that isn't selected never raises."""

from collections.abc import Callable
from dataclasses import replace

from ...dtypes import BOOL
from ...ir import algebra
from ...ir.algebra import FALSE, TRUE, ZERO, both, implies, negation
from ...ir.lengths import element_count
from ...ir.nodes import Expr, new_scratch
from ...ir.ranges import always_equal
from ...ir.statements import Map
from . import operators
from .builder import Builder
from .regions import Branch, Region
from .shapes import guard_loads, view
from .values import Mistake, Type, Value, convert, promoted, truth

Arm = Callable[[], Value]


def choose(builder: Builder, test: Value, chosen: Arm, otherwise: Arm) -> Value:
    if test.shape:
        return _choose_elements(builder, test.holding(truth(test), Type(BOOL)), chosen, otherwise)
    condition = builder.decided(truth(test))
    if condition.is_constant:
        return _choose_now(builder, condition is TRUE, chosen, otherwise)
    with builder.branching():
        branch = Branch(condition, builder.region)
        with builder.inside(branch.chosen, condition):
            first = chosen()
        with builder.inside(branch.otherwise, negation(condition)):
            second = otherwise()
        first, second = _promote(first, second)
        if first.shape or second.shape:
            filled = branch.merge(first.filled or FALSE, second.filled or FALSE)
            rows = _merge_rows(builder, branch, first, second)
            return rows if filled is FALSE else replace(rows, filled=filled)
        return Value(_merge(builder, branch, first.expr, second.expr), first.type)


def _promote(first: Value, second: Value) -> tuple[Value, Value]:
    if first.shape and second.shape and len(first.shape) != len(second.shape):
        raise Mistake(f"one arm is {first.rank_name}, and the other {second.rank_name}")
    type = promoted([first, second])
    return convert(first, type), convert(second, type)


def _stretched(value: Value, other: Value, region: Region) -> Value:
    """A single value takes the shape of the other arm, which lies in `region`."""
    shape = value.shape or tuple(map(region.if_skipped, other.shape))
    return Value(value.expr, value.type, shape, value.valid, filled=value.filled if shape else None)


def _choose_now(builder: Builder, holds: bool, chosen: Arm, otherwise: Arm) -> Value:
    """An arm that is never selected still has a say in the type and the shape."""
    discarded = Region(parent=Region())  # an arm, but of nothing that is kept

    def evaluate(arm: Arm, is_selected: bool) -> Value:
        if is_selected:
            return arm()
        with builder.inside(discarded), builder.masked(None):
            value = arm()
        return value.holding(algebra.constant(0, value.expr.dtype))  # which fits any type

    first, second = _promote(evaluate(chosen, holds), evaluate(otherwise, not holds))
    return _stretched(first, second, discarded) if holds else _stretched(second, first, discarded)


def _merge(builder: Builder, branch: Branch, first: Expr, second: Expr) -> Expr:
    """`max(x) if n else 0` needs no branch, as a map over no elements does nothing anyway.

    Outside a branch its reduction can be fused, and shared with an equal one.
    """
    items = branch.chosen.items
    maps = [
        item
        for item in items
        if isinstance(item, Map)
        and item.reductions
        and algebra.compare("less", ZERO, item.length) is branch.test
    ]
    if not maps or len(maps) < len(items) or branch.otherwise.items:
        return branch.merge(first, second)
    builder.region.items.pop()
    totals: dict[Expr, Expr] = {}
    for each in maps:
        for reduction in each.reductions:
            element = algebra.substitute(reduction.value, totals)
            totals[reduction.symbol] = builder.reduce(reduction.kind, element, each.length)
    return algebra.select(branch.test, algebra.substitute(first, totals), second)


def _merge_rows(builder: Builder, branch: Branch, first: Value, second: Value) -> Value:
    type, valid = first.type, both(first.valid, second.valid)
    arms = {
        branch.chosen: _stretched(first, second, branch.otherwise),
        branch.otherwise: _stretched(second, first, branch.chosen),
    }
    shapes = [row.shape for row in arms.values()]
    if all(map(always_equal, *shapes)) and not any(region.items for region in arms):
        return Value(algebra.select(branch.test, first.expr, second.expr), type, shapes[0], valid)
    # These rows can be read only inside their arms.
    most = max(element_count(shape).span[1] for shape in shapes)
    array = new_scratch("selected", type.dtype, most)
    for region, row in arms.items():
        with builder.inside(region):
            builder.allocate(array, row.shape)
            builder.fill(view(array, row.shape, type), row.expr)
    return view(array, tuple(map(branch.merge, *shapes)), type)


def _choose_elements(builder: Builder, test: Value, chosen: Arm, otherwise: Arm) -> Value:
    arms = []
    for selected, arm in ((test.expr, chosen), (negation(test.expr), otherwise)):
        mask = test.holding(both(builder.selected_in(test.shape), selected))
        value = _under_mask(builder, builder.limit_size(mask, "selected"), arm)
        arms.append(replace(value, filled=None))
    shape, valid, (test, *arms) = builder.broadcast([test, *arms])
    return replace(operators.choose(test.expr, *arms), shape=shape, valid=valid)


def _under_mask(builder: Builder, mask: Value, arm: Arm) -> Value:
    """An arm that checks its rows' bounds must be skipped if no element selects it.

    Finding that out takes a reduction, which most arms can do without.
    """
    is_nested, checks, start = builder.mask is not None, builder.row_checks, builder.mark()
    with builder.masked(mask):
        value = arm()
        if is_nested or builder.row_checks != checks:
            shape, valid, (_, aligned) = builder.broadcast([mask, value])
        if builder.row_checks == checks:
            return value
        value = builder.limit_size(aligned, "arm")
    if value.shape:
        value = Value(value.expr, value.type, shape[-len(value.shape) :], valid)
    body, builder.row_checks = builder.take(start), checks
    is_used = builder.any_selected(mask)

    def run() -> list[Value]:
        builder.emit(*body)
        return [value]

    (outside,) = builder.when(is_used, run)
    expr = guard_loads(outside.expr, is_used)
    return replace(outside, expr=expr, valid=implies(is_used, outside.valid))
