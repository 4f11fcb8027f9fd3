"""Cuts a range into strips of whole vectors, and a masked tail."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..ir import algebra
from ..ir.algebra import ONE, ZERO, Rewriter, add, binary, compare, labelled, subtract
from ..ir.cost import is_expensive
from ..ir.nodes import POSITION, Expr, walk
from ..ir.statements import Block, Carried, If, Loop, Merged, Statement
from ..ir.traversal import allocated_in, descend, expressions
from .accesses import Lanes, with_room_for_lanes
from .divergence import Varying
from .expansions import expander
from .shape import Shape
from .vectoriser import Vectoriser, expanded

_MAX_CHEAP_OPERATIONS = 48
_MAX_REPEATED_OPERATIONS = 160
_MAX_REPEATED_INSTRUCTIONS = 40  # of math functions
_MAX_INTERLEAVED_CALLS = 16


class Body:
    """An iteration of a map, ready to run in lanes, and the values that it gives."""

    def __init__(self, block: Block, values: Sequence[Expr] = ()) -> None:
        self._private = allocated_in(block)
        varying = Varying(block, [POSITION, *self._private])
        self.block = expanded(block, varying)
        self.values = list(map(expander(varying), values))
        self.varying = Varying(self.block, [POSITION, *self._private])
        self.shape = Shape.holding(self.varying.dtypes(self.block, self.values))
        roots = [*expressions(self.block), *self.values]
        self._operations = list(walk(roots, self.varying.__contains__, self.varying.operands))

    @property
    def is_cheap(self) -> bool:
        has_regions = any(isinstance(statement, Loop | If) for statement in self.block)
        is_short = len(self._operations) <= _MAX_CHEAP_OPERATIONS
        return is_short and not has_regions and not any(map(is_expensive, self._operations))

    @property
    def has_unmasked_part(self) -> bool:
        """Several functions or a long body hide the test for the tail, and are written once."""
        calls = [expr for expr in self._operations if is_expensive(expr)]
        is_short = len(self._operations) <= _MAX_REPEATED_OPERATIONS
        return is_short and sum(call.detail.cost for call in calls) <= _MAX_REPEATED_INSTRUCTIONS

    @property
    def copies_to_hide_latency(self) -> int:
        """A CPU looks ahead past one function, but not past a chain of them or a loop."""
        if any(isinstance(statement, Loop) for statement in descend(self.block)):
            return 2 if len(self._operations) <= _MAX_REPEATED_OPERATIONS else 1
        chain: dict[Expr, int] = {}
        for expr in self._operations:
            chain[expr] = is_expensive(expr) + max((chain.get(a, 0) for a in expr.args), default=0)
        calls = sum(map(is_expensive, self._operations))
        if max(chain.values(), default=0) < 2:
            return 1
        return next((copies for copies in (4, 2) if copies * calls <= _MAX_INTERLEAVED_CALLS), 1)

    def run(self, shape: Shape, first: Expr, count: Expr | None) -> Lanes:
        private = {array: with_room_for_lanes(array, shape) for array in self._private}
        lanes = Lanes(shape, self.varying, private, first, count)
        Vectoriser(lanes).block(self.block)
        return lanes


@dataclass(frozen=True)
class Strip:
    """The lanes from `first` on. `count` is how many are left, if that may be too few.

    They run in `loop`, which has no body yet. A strip without one runs once, if `count` isn't 0.
    """

    shape: Shape
    loop: Loop | None
    first: Expr
    count: Expr | None

    def around(self, body: Iterable[Statement], carried: Sequence[Carried] = ()) -> Statement:
        if self.loop:
            return replace(self.loop, body=(*self.loop.body, *body), carried=tuple(carried))
        at_first = Rewriter({each.symbol: each.initial for each in carried})
        merged = tuple(Merged(each.final, at_first(each.next), each.initial) for each in carried)
        return If(compare("less", ZERO, self.count or ZERO), tuple(body), (), merged)


def _loop(shape: Shape, start: Expr, stop: Expr, label: str = "i") -> Loop:
    return Loop(algebra.counter(label, start, stop), start, stop, (), step=shape.width)


def strips(shape: Shape, start: Expr, stop: Expr, *, has_unmasked_part: bool) -> list[Strip]:
    """With an unmasked part, the tail goes a register at a time."""
    if not has_unmasked_part:
        loop = _loop(shape, start, stop)
        return [Strip(shape, loop, loop.counter, subtract(stop, loop.counter))]
    rest = labelled(binary("and", subtract(stop, start), subtract(shape.width, ONE)), "rest")
    whole = labelled(subtract(stop, rest), "whole")
    loop, single = _loop(shape, start, whole), replace(shape, copies=1)
    main = Strip(shape, loop, loop.counter, None)
    if shape == single:
        return [main, Strip(single, None, whole, rest)]
    tail = _loop(single, ZERO, rest, "j")
    return [main, Strip(single, tail, add(whole, tail.counter), subtract(rest, tail.counter))]
