"""The variables that a loop carries from one iteration to the next, and out of it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from ...dtypes import BOOL, INT64
from ...ir import algebra
from ...ir.algebra import FALSE
from ...ir.nodes import MAX_LENGTH, Expr, symbol
from ...ir.statements import Carried
from ..syntax import label_of
from .loop_facts import Head
from .shapes import view
from .values import Fixed, Mistake, Several, Unset, Value, convert, promoted
from .variables import HAS_RETURNED, MAYBE_UNSET, RETURNED_VALUE, Variables, with_parts


class LoopState:
    """Made before a loop's body is traced, and closed after. `heads` come from inference.py."""

    def __init__(
        self, variables: Variables, assigned: Sequence[str], heads: Mapping[str, Head]
    ) -> None:
        self._variables, self._heads, self._before = variables, heads, variables.bindings
        self._assigned = assigned
        self.initial = {
            name: self._on_entry(name, value)
            for name in self._names
            if isinstance(value := self._before.get(name), Value)
        }
        self.inside = {
            name: _renamed(name, value, self._is_resized(name))
            for name, value in self.initial.items()
        }
        variables.bindings = {**self._before, **self.inside}

    @property
    def _names(self) -> list[str]:
        """Without those whose memory is not their own, and so stays where it is."""
        variables = self._variables
        rows = {
            name for name, result in variables.results.items() if result.shape
        } | variables.views
        names = (name for name in self._assigned if name not in rows)
        return with_parts(names, self._before, variables.bindings)

    def require_same_kinds(self) -> None:
        for name in self._names:
            first, last = self._before.get(name), self._variables.bindings.get(name)
            has_no_value = isinstance(first, Fixed | Several) or isinstance(last, Fixed | Several)
            if has_no_value and first and not isinstance(first, Unset) and first != last:
                cause = (
                    f"'{label_of(name)}' holds another kind of thing in this loop than before it"
                )
                raise Mistake(cause, "make it an array before the loop, or use a second name")

    def head(self, name: str) -> Head:
        """The variable at the start of this iteration."""
        type = self.inside[name].type
        return replace(self._heads.get(name, Head(type)), type=type)

    def _is_resized(self, name: str) -> bool:
        return name in self._heads and self._heads[name].is_resized

    def _on_entry(self, name: str, value: Value) -> Value:
        variables, head = self._variables, self._heads.get(name, Head(value.type))
        row = convert(value, promoted([value], head.type))
        if head.given_shapes == variables.given_shapes:
            row = variables.as_array(row, head.shape)
        if head.may_be_none:
            row = replace(row, absent=row.absent or FALSE)
        if not row.shape:
            return row
        if head.may_be_filled:
            row = replace(row, filled=row.filled or FALSE)
        array = variables.buffer_for(name, row.dtype, None) if head.is_resized else None
        return variables.buffered(name, row, array)

    def end_iteration(self, always_runs: bool) -> None:
        """Brings each variable into the form in which the next iteration, or the rest, wants it."""
        variables = self._variables
        for name in self._names:
            last, first = variables.bindings.get(name), self.inside.get(name)
            if not isinstance(last, Value) or last is first:
                continue
            if first:
                last = convert(last, first.type)
                if first.shape:
                    row = variables.as_array(last, self.initial[name].shape)
                    last = variables.buffered(name, row, first.expr.detail)
                variables.bindings[name] = last
            elif not always_runs:
                variables.bindings[name] = MAYBE_UNSET
            elif last.shape:
                variables.bindings[name] = variables.buffered(name, last)

    def close(self, defined: Set[Expr]) -> tuple[Carried, ...]:
        """Binds the variables as they are after the loop, whose body `defined` these symbols."""
        local = set(defined)
        variables, after, carried = self._variables, dict(self._before), list[Carried]()
        for name, value in self.inside.items():
            local |= {*_parts(value).values()} - {*_parts(self.initial[name]).values()}
        for name in (*self._names, *with_parts([RETURNED_VALUE], variables.bindings), HAS_RETURNED):
            last = variables.bindings.get(name)
            if last is None or (last is self._before.get(name) and name not in self.inside):
                continue
            if not isinstance(last, Value):
                after[name] = last
                continue
            is_local = any(not local.isdisjoint(length.free) for length in last.shape)
            is_resized = self._is_resized(name) if name in self.inside else is_local
            first = self.inside.get(name) or _renamed(name, last, is_resized)
            after[name] = final = _renamed(name, first, is_resized)
            initial = _parts(self.initial[name]) if name in self.initial else {}
            for key, part in _parts(first).items():
                if _parts(final)[key] is not part:
                    zero = algebra.constant(0, part.dtype)
                    following = _parts(last).get(key, FALSE)
                    carried.append(
                        Carried(part, initial.get(key, zero), following, _parts(final)[key])
                    )
        variables.bindings = after
        return tuple(carried)


def _parts(value: Value) -> dict[object, Expr]:
    """What can change in a variable: its value or its lengths, and what it stands for."""
    parts: dict[object, Expr] = dict(enumerate(value.shape or (value.expr,)))
    flags = {"absent": value.absent, "filled": value.filled}
    return parts | {key: flag for key, flag in flags.items() if flag is not None}


def _renamed(name: str, value: Value, is_resized: bool) -> Value:
    """The variable with a new symbol for each part that changes."""
    label = label_of(name)
    absent = value.absent and symbol(f"{label}_is_none", BOOL)
    if not value.shape:
        return Value(symbol(label, value.expr.dtype), value.type, absent=absent)
    shape = value.shape
    if is_resized:
        shape = tuple(symbol(f"{label}_length", INT64, (0, MAX_LENGTH)) for _ in shape)
    filled = value.filled and symbol(f"{label}_is_single", BOOL)
    return replace(view(value.expr.detail, shape, value.type), absent=absent, filled=filled)
