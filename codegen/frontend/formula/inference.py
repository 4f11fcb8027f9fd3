"""Infers the types and ranks of a loop's variables, before any statement of the loop is built.

    s = 0                       s is a weak integer on entry,
    for i in range(n):          so float64 at the head of the loop,
        s = s / 2 + x[i]        and then float32, which is the fixed point

This is abstract interpretation. A type can depend on a constant, a range or a length, so the
abstract values are symbolic expressions, and the evaluator is the one that lowers. Only its builder
differs: it keeps no statement, and forgets how a row's elements are computed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from ...ir import algebra
from ...ir.algebra import FALSE
from ...ir.nodes import Array
from ...ir.ranges import always_equal
from ...ir.statements import Statement
from .builder import Builder
from .carried import LoopState
from .loop_facts import Head
from .shapes import Shape, view
from .values import Mistake, Value, promoted
from .variables import Variables

_Outcome = TypeVar("_Outcome")


class AbstractBuilder(Builder):
    def __init__(self, concrete: Builder) -> None:
        """It starts from where `concrete` is, and leaves that as it was."""
        super().__init__()
        self.mask, self.copies, self.mutable = concrete.mask, concrete.copies, {*concrete.mutable}

    def emit(self, *statements: Statement) -> None:
        for statement in statements:
            self.region.note(statement)

    def elementwise(
        self, arguments: Sequence[Value], compute: Callable[[list[Value]], list[Value]]
    ) -> list[Value]:
        if not any(argument.shape for argument in arguments):
            return compute(list(arguments))
        shape, _, arguments = self.broadcast(arguments)
        _, results, _ = self.trace_element(shape, arguments, compute)
        return [_unknown_row(element, shape) for element in results]


def _unknown_row(element: Value, shape: Shape) -> Value:
    """A row of which only the type is known, and the span of its integers."""
    dtype = element.expr.dtype
    row = view(Array("unknown", dtype, "input"), shape, element.type)
    if element.expr.is_constant:
        return row.holding(element.expr)
    if not dtype.is_integer:
        return row
    low, high = (algebra.constant(end, dtype) for end in element.expr.span)
    return row.holding(algebra.minimum(algebra.maximum(row.expr, low), high))


def infer_heads(
    variables: Variables,
    assigned: Sequence[str],
    heads: dict[str, Head],
    iterate: Callable[[], _Outcome],
) -> tuple[LoopState, _Outcome]:
    """Widens `heads` until an iteration ends within them, and gives that last iteration."""
    entry = variables.bindings
    while True:
        state = LoopState(variables, assigned, heads)
        outcome = iterate()
        wider = _wider_heads(state, variables)
        if not wider:
            return state, outcome
        heads |= wider
        variables.bindings = entry


def _wider_heads(state: LoopState, variables: Variables) -> dict[str, Head]:
    changed = {
        name: last
        for name, first in state.inside.items()
        if isinstance(last := variables.bindings[name], Value) and last is not first
    }
    state.require_same_kinds()
    heads = {name: state.head(name) for name in changed}
    wanted = {name: _holding(state, variables, name, last) for name, last in changed.items()}
    if wanted == heads:
        # Only once no wider type can come is a changing weak integer known to be a count.
        for name, head in heads.items():
            if head.type.weak and head.type.dtype.is_integer:
                wanted[name] = replace(head, type=replace(head.type, counts=True))
    return {name: head for name, head in wanted.items() if head != heads[name]}


def _holding(state: LoopState, variables: Variables, name: str, last: Value) -> Head:
    """The variable's head, widened to hold its value at the end of an iteration too."""
    initial, first = state.initial[name], state.inside[name]
    head = replace(state.head(name), type=promoted([initial, last]))
    if first.absent is None and last.absent not in (None, FALSE):
        head = replace(head, may_be_none=True)
    if first.filled is None and variables.as_array(last, first.shape).filled not in (None, FALSE):
        head = replace(head, may_be_filled=True)
    if last.shape and variables.stretches(first, last.shape):
        return replace(head, shape=last.shape, given_shapes=variables.given_shapes)
    if len(last.shape) == len(first.shape):
        is_resized = not all(map(always_equal, first.shape, last.shape))
        return replace(head, is_resized=head.is_resized or is_resized)
    if last.shape or not variables.is_known(initial.shape):
        cause = f"'{name}' is {first.rank_name} before this loop, and {last.rank_name} in it"
        raise Mistake(cause, "give it one rank throughout, or use a second name")
    return head
