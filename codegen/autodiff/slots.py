"""Where a value waits between the forward statement that has it and the reverse one that needs it.

Each thing that is saved has an array of its own. Where the trip counts of the loops around it have
bounds, their counters give its index, and the array is allocated once. Otherwise it is a stack.
"""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..dtypes import FLOAT64, INT64, DType
from ..ir import algebra
from ..ir.algebra import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    cast,
    compare,
    integer,
    load,
    multiply,
    subtract,
)
from ..ir.lengths import clamped, element_count
from ..ir.nodes import MAX_LENGTH, Array, Expr, new_scratch, symbol, walk
from ..ir.statements import Allocate, Block, Check, Let, Loop, Statement, Store
from .computation import Item

SHORT = 64  # room for this many is kept even where a branch or a `break` may leave it unused
_MONOTONIC = ("add", "minimum", "maximum")


def as_count(expr: Expr) -> Expr:
    return clamped(expr, ZERO, integer(MAX_LENGTH))


def trip_count(loop: Loop) -> Expr:
    """No loop gets through more than MAX_LENGTH iterations."""
    count = subtract(loop.stop, loop.start)
    if count.span != INT64.limits or loop.start is ZERO:
        return as_count(count)
    rough = subtract(cast(loop.stop, FLOAT64), cast(loop.start, FLOAT64))
    is_vast = compare("less", algebra.constant(2.0**62, FLOAT64), rough)
    runs = compare("less", loop.start, loop.stop)
    return algebra.select(is_vast, integer(MAX_LENGTH), algebra.select(runs, as_count(count), ZERO))


def _bound(expr: Expr, changing: Set[Item], is_upper: bool = True) -> Expr | None:
    """On an integer, in terms of what doesn't change. It holds unless something wraps."""
    if changing.isdisjoint(expr.free) and not expr.arrays:
        return expr
    if expr.op == "symbol" and expr.detail:
        return _bound(expr.detail[is_upper], changing, is_upper)
    op, found = expr.op, None
    is_scaled = op in ("multiply", "floor_divide", "shift_right") and expr.args[1].is_constant
    if op in (*_MONOTONIC, "subtract", "select") or (is_scaled and expr.args[1].detail > 0):
        left = _bound(expr.args[-2], changing, is_upper)
        right = _bound(expr.args[-1], changing, is_upper != (op == "subtract"))
        op = ("minimum", "maximum")[is_upper] if op == "select" else op
        found = left and right and algebra.binary(op, left, right)
    return found or (integer(expr.span[is_upper]) if abs(expr.span[is_upper]) <= SHORT else None)


@dataclass(eq=False)
class Nest:
    """The tapes of a loop, and of the loops inside it that share them."""

    changing: Set[Item]
    count: Expr | None  # of its iterations; None if they are found only by running it
    iteration: Expr  # counted from zero
    allocations: list[Statement] = field(default_factory=list)  # to come before the loop
    resets: list[Statement] = field(default_factory=list)  # and before each run of it
    growth: list[Statement] = field(default_factory=list)  # and before each iteration
    appetites: dict[Array, Expr] = field(default_factory=dict)  # elements for each iteration
    tops: set[Array] = field(default_factory=set)  # of its stacks


class Slot(NamedTuple):
    array: Array
    start: Expr
    before_saving: Block = ()
    before_loading: Block = ()

    def at(self, position: Expr = ZERO) -> Expr:
        return add(self.start, position)


@dataclass(frozen=True)
class Site:
    """A place in the forward program, which may be visited many times."""

    nest: Nest | None = None
    index: Expr = ZERO  # of this visit, if `counts` is not None
    counts: tuple[Expr, ...] | None = ()  # the most iterations of each loop inside the outermost
    is_conditional: bool = False

    @classmethod
    def of(cls, nest: Nest) -> "Site":
        return cls(nest, nest.iteration)

    def _room(self, length: Expr, is_reached: bool = True) -> tuple[Expr | None, Block]:
        """The most that a length can be, unless that may be far too much; and what ensures it."""
        assert self.nest
        most = _bound(length, self.nest.changing) if self.counts is not None else None
        if most is length and not self.is_conditional and is_reached:
            return as_count(length), ()
        if most is None or (most.span[1] > SHORT and (self.is_conditional or not is_reached)):
            return None, ()
        may_wrap = any(part.args and part.span == INT64.limits for part in walk([length, most]))
        test = compare("less_equal", length, as_count(most)) if may_wrap else TRUE
        return as_count(most), () if test is TRUE else (Check(test, "value", "a loop is too long"),)

    def within(self, loop: Loop) -> "tuple[Site, Block]":
        """The site of an inner loop's body, and what must come before that loop."""
        count = subtract(loop.stop, loop.start)
        most, checks = self._room(count, loop.leave is FALSE)
        if (
            most is None
            or self.counts is None
            or (count.span == INT64.limits and loop.start is not ZERO)
        ):
            return replace(self, counts=None), ()
        index = add(multiply(self.index, most), subtract(loop.counter, loop.start))
        return replace(self, index=index, counts=(*self.counts, most)), checks

    def slot(self, name: str, dtype: DType, length: Expr = ONE) -> Slot:
        """Room for this many elements at each visit."""
        nest = self.nest
        if nest is None:
            array = new_scratch(name, dtype, length.span[1])
            return Slot(array, ZERO, (Allocate(array, length),))
        most, checks = self._room(length)
        if most is None or self.counts is None:
            return _stacked(nest, Array(name, dtype, "scratch"), length)
        if nest.count is None:
            array = Array(name, dtype, "scratch")
            so_far = element_count([as_count(add(nest.iteration, ONE)), *self.counts, most])
            nest.growth.append(Allocate(array, so_far, keeps=True))
        else:
            total = element_count([nest.count, *self.counts, most])
            array = new_scratch(name, dtype, total.span[1])
            nest.allocations.append(Allocate(array, total))
        nest.appetites[array] = element_count([*self.counts, most])
        return Slot(array, multiply(self.index, most), checks)


def _stacked(nest: Nest, array: Array, length: Expr) -> Slot:
    top = Array(f"{array.name}_top", INT64, "scratch", 1)
    start = symbol("top", INT64, (0, MAX_LENGTH))
    nest.allocations += Allocate(top, ONE), Allocate(array, ZERO, keeps=True)
    nest.resets.append(Store(top, ZERO, ZERO))
    nest.appetites[array] = integer(SHORT)  # a guess
    nest.tops.add(top)
    end, pushed = add(start, length), load(top, ZERO)
    push = Let(start, pushed), Allocate(array, end, keeps=True), Store(top, ZERO, end)
    return Slot(array, start, push, (Let(start, subtract(pushed, length)), Store(top, ZERO, start)))
