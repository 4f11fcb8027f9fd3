"""The variables of one formula while it is traced.

A variable's type, and whether a row needs memory of its own, depend on statements that come
later. Tracing assumes the least, and starts the formula again whenever it learns more.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..ir import algebra
from ..ir.algebra import FALSE
from ..ir.nodes import Array, Expr
from ..ir.ranges import always_equal
from .builder import Builder, Shape, view
from .indexing import Key, assign, detached
from .values import Mistake, Type, Value, convert, join

# Not identifiers, so no formula can name them.
RETURNED_VALUE, HAS_RETURNED = "<result>", "<returned>"


class Retrace(Exception):
    """An assumption about a variable was too narrow, and `Facts` now has the wider one."""


@dataclass
class Facts:
    types: dict[str, Type]
    stored: set[str] = field(default_factory=set)  # rows with memory of their own
    resized: set[str] = field(default_factory=set)  # stored rows whose length changes
    shapes: dict[str, Shape] = field(default_factory=dict)  # rows that are also given one value


@dataclass(frozen=True)
class Unset:
    """Stands for a variable that cannot be read here."""

    reason: str


Bindings = dict[str, Value | Unset]
MAYBE_UNSET = Unset("may be used before it is set")


class Variables:
    def __init__(self, builder: Builder, facts: Facts, known: frozenset[Expr | Array]) -> None:
        self.builder, self.facts = builder, facts
        self.bindings: Bindings = {}
        self.read_only: set[str] = set()
        self.is_outdated = False  # a variable has turned out wider than earlier statements took it
        self._known = known  # the symbols that exist before the formula starts
        self._homes: dict[str, Value] = {}
        self._results: dict[str, Value] = {}

    def declare_result(self, name: str, zeros: Value) -> None:
        """A result keeps its declared type and shape, whatever is assigned to it."""
        self._results[name] = self.bindings[name] = zeros
        self.builder.mutable |= zeros.expr.arrays

    def read(self, name: str) -> Value:
        value = self.bindings.get(name, Unset("is used before it is set"))
        if isinstance(value, Unset):
            hint = "give it a value before the branch or loop" if value is MAYBE_UNSET else ""
            raise Mistake(f"'{name}' {value.reason}", hint)
        return value

    def _widen(self, name: str, type: Type) -> Type:
        known = self.facts.types.get(name)
        joined = self.facts.types[name] = type if known is None else join([known, type])
        self.is_outdated |= known not in (None, joined)
        return joined

    def require_current(self) -> None:
        """Tracing goes on past a wider type, to learn of many at once, until they would clash."""
        if self.is_outdated:
            raise Retrace

    def learn(self, fact: set[str], name: str) -> None:
        if name not in fact:
            fact.add(name)
            raise Retrace

    def write(self, name: str, value: Value, *, is_argument: bool = False) -> None:
        if name in self._results:
            self._write_result(name, value)
            return
        value = convert(value, self._widen(name, value.type))
        if not value.shape and name in self.facts.shapes:
            value = replace(value, shape=self.facts.shapes[name])
        if value.shape and name in self.facts.stored:
            value = self._move_home(name, value)
        elif not is_argument:
            value = self.builder.freeze(value, name)
        (self.read_only.add if is_argument else self.read_only.discard)(name)
        if name.isidentifier() and not is_argument:
            algebra.labelled(value.expr, name)
        self.bindings[name] = value

    def _write_result(self, name: str, value: Value) -> None:
        declared = self._results[name]
        if declared.shape:
            assign(self.builder, declared, (), value)
        elif value.shape:
            hint = f"declare its size in the signature, as -> {name}[n]"
            raise Mistake(f"'{name}' is a single value, but this is {value.rank_name}", hint)
        else:
            self.bindings[name] = convert(value, declared.type)

    def _move_home(self, name: str, value: Value) -> Value:
        self.require_current()
        builder, resized = self.builder, name in self.facts.resized
        home = self._homes.get(name)
        if home is None:
            label = name if name.isidentifier() else "returned"
            array = builder.scratch(label, value.dtype, value.shape, may_grow=resized)
            builder.mutable.add(array)
            home = self._homes[name] = view(array, value.shape, value.type)
        else:
            if len(home.shape) != len(value.shape):
                raise Mistake(f"'{name}' is {home.rank_name}, but this is {value.rank_name}")
            if not all(map(always_equal, home.shape, value.shape)):
                self.learn(self.facts.resized, name)
            if resized:
                home = view(home.expr.detail, value.shape, value.type)
            # Growing the array loses its contents.
            value = builder.freeze(value) if resized else detached(builder, value, home)
            builder.allocate(home.expr.detail, home.shape)
        builder.fill(home, value.expr)
        return replace(home, absent=value.absent)

    def write_part(self, name: str, key: Key, value: Value) -> None:
        whole = self.read(name)
        if name in self.read_only and whole.shape:
            hint = f"change a copy: 'copy = {name}'"
            raise Mistake(f"'{name}' is an input, and cannot be changed", hint)
        if name not in self._results and whole.shape:
            self._widen(name, value.type)
            self.require_current()
            self.learn(self.facts.stored, name)
        assign(self.builder, whole, key, value)

    def unify(self, name: str, values: Sequence[Value]) -> bool:
        """Whether these values of a variable can meet where paths join. If so they share a home."""
        if len({value.type for value in values}) > 1:
            self.require_current()
        widest = max(values, key=lambda value: len(value.shape))
        if any(len(value.shape) != len(widest.shape) for value in values):
            known = all(length.free <= self._known for length in widest.shape)
            if name in self.facts.shapes or not known:
                return False
            self.facts.shapes[name] = widest.shape
            raise Retrace
        if widest.shape and name not in self._results:
            self.learn(self.facts.stored, name)
        return True

    def with_shape(self, name: str, value: Value, shape: Shape) -> Value:
        """A stored row, where its lengths are known by other names."""
        if name not in self.facts.resized:
            return value
        return replace(view(value.expr.detail, shape, value.type), absent=value.absent)

    def merge(self, paths: Sequence[tuple[Expr, Mapping[str, Value | Unset]]]) -> None:
        """Joins paths, each taken if its test holds and no earlier one's does."""
        names = dict.fromkeys(name for _, bindings in paths for name in bindings)
        self.bindings = {}
        for name in names:
            cases = [(test, bindings.get(name, MAYBE_UNSET)) for test, bindings in paths]
            if name == RETURNED_VALUE:  # it is read only on paths that have set it
                cases = [case for case in cases if isinstance(case[1], Value)] or cases
            unset = [value for _, value in cases if isinstance(value, Unset)]
            values = [(test, value) for test, value in cases if isinstance(value, Value)]
            self.bindings[name] = unset[0] if unset else self._select(name, values)

    def _select(self, name: str, cases: Sequence[tuple[Expr, Value]]) -> Value | Unset:
        merged = cases[-1][1]
        if all(value is merged for _, value in cases):
            return merged
        if not self.unify(name, [value for _, value in cases]):
            return Unset("is a row on some paths, and not on others")
        for test, value in reversed(cases[:-1]):
            absent = algebra.select(test, value.absent or FALSE, merged.absent or FALSE)
            if value.shape:
                lengths = zip(value.shape, merged.shape, strict=True)
                shape = tuple(algebra.select(test, *pair) for pair in lengths)
                merged = self.with_shape(name, merged, shape)
            else:
                expr = algebra.select(test, value.expr, merged.expr)
                merged = merged.holding(algebra.labelled(expr, name if name.isidentifier() else ""))
            merged = replace(merged, absent=None if absent is FALSE else absent)
        return merged
