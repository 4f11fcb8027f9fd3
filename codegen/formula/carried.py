"""The variables that a loop carries from one iteration to the next, and out of it."""

from collections.abc import Sequence

from ..ir import algebra
from ..ir.nodes import MAX_LENGTH, Array, Expr, symbol
from ..ir.statements import Carried
from .values import Mistake, Value, rank_name
from .variables import HAS_RETURNED, MAYBE_UNSET, RETURNED_VALUE, Variables


class LoopState:
    """Made before a loop's body is traced, and closed after."""

    def __init__(self, variables: Variables, assigned: Sequence[str]) -> None:
        self._variables, self._before = variables, variables.bindings
        self._carried: list[Carried] = []
        self._entry: dict[str, Value] = {}
        for name in assigned:
            value = self._before.get(name)
            if isinstance(value, Value):
                variables.unify(name, [value])
                self._entry[name] = self._rename(name, value)
        self._names = [*assigned, RETURNED_VALUE, HAS_RETURNED]
        variables.bindings = {**self._before, **self._entry}

    def _parts(self, name: str, value: Value) -> tuple[Expr, ...]:
        """What changes in a variable: its value, or a stored row's lengths."""
        if not value.shape:
            return (value.expr,)
        return value.shape if name in self._variables.facts.resized else ()

    def _rename(self, name: str, value: Value) -> Value:
        label = name.strip("<>")
        if not value.shape:
            return value.holding(symbol(label, value.expr.dtype))
        shape = tuple(symbol(f"{label}_length", n.dtype, (0, MAX_LENGTH)) for n in value.shape)
        return self._variables.with_shape(name, value, shape)

    def close(self, always_runs: bool, local: set[Expr | Array]) -> tuple[Carried, ...]:
        """Binds the variables as they are after the loop. `local` is what its body defines."""
        variables, after = self._variables, dict(self._before)
        for name in self._names:
            last = variables.bindings.get(name)
            if last is None or (last is self._before.get(name) and name not in self._entry):
                continue
            is_set = name in self._entry or always_runs or not name.isidentifier()
            if not isinstance(last, Value) or not is_set:
                after[name] = MAYBE_UNSET if isinstance(last, Value) else last
            else:
                after[name] = self._carry(name, last, local)
        variables.bindings = after
        return tuple(self._carried)

    def _carry(self, name: str, last: Value, local: set[Expr | Array]) -> Value:
        variables, entry = self._variables, self._entry.get(name)
        if not variables.unify(name, [entry or last, last]):
            before = rank_name(len((entry or last).shape))
            raise Mistake(f"'{name}' is {before} before this loop, and {last.rank_name} in it")
        local = local | {part for n, v in self._entry.items() for part in self._parts(n, v)}
        if any(not local.isdisjoint(length.free) for length in last.shape):
            variables.learn(variables.facts.resized, name)
        final = self._rename(name, last)
        nexts = self._parts(name, last)
        initial = self._before[name] if entry else None
        if isinstance(initial, Value):
            starts = self._parts(name, initial)
        else:
            starts = tuple(algebra.constant(0, part.dtype) for part in nexts)
        inside = self._parts(name, entry or self._rename(name, last))
        self._carried += map(Carried, inside, starts, nexts, self._parts(name, final))
        return final
