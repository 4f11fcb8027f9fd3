"""The variables of one formula while it is traced.

A variable has the type of its last assignment, and is promoted only where paths join. A row stays
a lazy expression until it is changed in part, or differs between paths; then it gets a buffer.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace

from ...dtypes import DType
from ...ir import algebra
from ...ir.algebra import FALSE
from ...ir.lengths import element_count
from ...ir.nodes import Array, Expr, new_scratch
from ...ir.ranges import always_equal
from ...model import Dialect
from ..syntax import label_of
from .builder import Builder
from .filling import is_single
from .indexing import Key, assign, detached
from .items import Item, Selection, as_value
from .paths import Exit, Path, Paths, exporter, leaves, merged, only
from .shapes import Shape, view
from .uses import Uses
from .values import Fixed, Mistake, Several, Type, Unset, Value, as_summand, convert, join, promoted

# Not identifiers, so no formula can name them.
RETURNED_VALUE, HAS_RETURNED = "<result>", "<returned>"


Bindings = dict[str, Value | Unset | Fixed | Several]
MAYBE_UNSET = Unset("may be used before it is set")


def with_parts(names: Iterable[str], *bindings: Bindings) -> list[str]:
    """The variables, and those in which their tuples' parts are held."""
    wanted = dict.fromkeys(names)
    held = (name for each in bindings for name in each if name.partition("[")[0] in wanted)
    return list(wanted | dict.fromkeys(held))


class Variables:
    def __init__(
        self, builder: Builder, known: Set[Expr | Array], uses: Uses, dialect: Dialect
    ) -> None:
        """`known` has the symbols that exist before the formula."""
        self.builder, self.uses = builder, uses
        self.bindings: Bindings = {}
        self.results: dict[str, Value] = {}
        self.views: set[str] = set()  # the variables that stand for part of another's memory
        self.given_shapes: tuple[Shape, ...] = ()
        self._known, self._dialect = known, dialect
        self._widens = dialect is Dialect.YAML  # to the type of a value that is stored in an array
        self._read_only: set[str] = set()
        self._buffers: defaultdict[str, list[Array]] = defaultdict(list)

    def copy(self, builder: Builder) -> "Variables":
        copied = Variables(builder, self._known, self.uses, self._dialect)
        copied.bindings, copied.results, copied.views = (
            dict(self.bindings),
            self.results,
            {*self.views},
        )
        copied.given_shapes, copied._read_only = self.given_shapes, set(self._read_only)
        copied._buffers.update((name, list(arrays)) for name, arrays in self._buffers.items())
        return copied

    def _bind(self, name: str, item: Item, bind_value: Callable[[str, Value], None]) -> None:
        if isinstance(item, tuple) and name not in self.results and name not in self.uses.changed:
            self.bindings[name] = Several(len(item), type(item))
            for place, part in enumerate(item):
                self._bind(f"{name}[{place}]", part, bind_value)
        elif isinstance(item, Selection | tuple) or name in self.results:
            bind_value(name, as_value(self.builder, item))
        elif isinstance(item, Value):
            bind_value(name, item)
        else:
            self.bindings[name] = Fixed(item)

    def _kept(self, name: str, value: Value) -> Value:
        if len(value.shape) > 1 and name in self.uses.reused:
            value = self.builder.materialise(value)
        return self.builder.limit_size(value, label_of(name))

    def declare_argument(self, name: str, item: Item) -> None:
        def declare(name: str, value: Value) -> None:
            self.bindings[name] = self._kept(name, value)
            self.given_shapes += (value.shape,)

        self._bind(name, item, declare)
        self._read_only.add(name)

    def declare_result(self, name: str, zeros: Value) -> None:
        """A result keeps its declared type and shape, whatever is assigned to it."""
        self.results[name] = self.bindings[name] = zeros
        self._read_only.discard(name)
        self.builder.mutable |= {zeros.expr.detail} if zeros.shape else set()

    def close(self) -> None:
        """The formula has ended, so its arrays change no more."""
        self.builder.mutable.difference_update(*self._buffers.values())

    def widen_results(self, names: Set[str]) -> None:
        """Lets those that are single floats hold a running total, until `results` is restored."""
        self.results = dict(self.results)
        for name in sorted(names & self.results.keys()):
            if self.results[name].dtype.is_inexact and not self.results[name].shape:
                self.results[name] = as_summand(self.results[name])
                self._write_result(name, self.read(name))

    def read_result(self, name: str) -> Value:
        return convert(self.read(name), self.results[name].type)

    def read_item(self, name: str) -> Item:
        held = self.bindings.get(name, Unset("is used before it is set"))
        if isinstance(held, Unset):
            hint = "give it a value before the branch or loop" if held is MAYBE_UNSET else ""
            raise Mistake(f"'{label_of(name)}' {held.reason}", hint)
        if isinstance(held, Several):
            return held.kind(self.read_item(f"{name}[{k}]") for k in range(held.count))
        return held.item if isinstance(held, Fixed) else held

    def read(self, name: str) -> Value:
        item = self.read_item(name)
        return item if isinstance(item, Value) else as_value(self.builder, item)

    def note_access(self, item: Item, key: Key = ()) -> None:
        """Records which of a variable's memory is used, to find loops that threads can share."""
        for part in item if isinstance(item, tuple) else ():
            self.note_access(part)
        if isinstance(item, Value) and item.shape:
            for array in item.expr.arrays & self.builder.mutable:
                is_whole = view(array, item.shape, item.type).expr is item.expr
                first = key[0] if key and is_whole else None
                self.builder.accesses.append((array, first if isinstance(first, Expr) else None))

    def is_known(self, shape: Shape) -> bool:
        """Whether the shape means the same everywhere in the formula."""
        return all(length.free <= self._known for length in shape)

    def write(self, name: str, item: Item) -> None:
        self._read_only.discard(name)
        is_list = isinstance(item, tuple)  # which holds whatever is stored in it
        self._bind(name, item, lambda name, value: self._write(name, value, stays_weak=is_list))

    def _write(self, name: str, value: Value, stays_weak: bool) -> None:
        current = self.bindings.get(name)
        if isinstance(current, Value):
            self.note_access(current)
        if name in self.results:
            self._write_result(name, value)
            return
        is_buffered = isinstance(current, Value) and self.buffer_of(name, current)
        if value.shape and (is_buffered or name in self.uses.changed):
            if not self._widens and not stays_weak:
                value = replace(value, type=Type(value.dtype))
            value = self.buffered(name, value, current=current)
        else:
            value = self._kept(name, self.builder.freeze(value, label_of(name)))
        if name.isidentifier():
            algebra.labelled(value.expr, name)
        self.bindings[name] = value

    def write_view(self, name: str, item: Item) -> None:
        """Where it can, the variable stands for the same memory as the item."""
        is_in_memory = isinstance(item, Value) and item.expr.op == "load" and item.shape
        if isinstance(item, Value) and is_in_memory and item.expr.detail in self.builder.mutable:
            self.bindings[name] = item
            self.views.add(name)
        else:
            self.views.discard(name)
            self.write(name, item)

    def write_returned(self, item: Item, *, is_in_loop: bool) -> None:
        """Nothing runs after this, so an array stays as it is. But a loop's symbols end with it."""

        def bind(name: str, value: Value) -> None:
            needs_buffer = is_in_loop and value.shape
            self.bindings[name] = (
                self.buffered(name, value) if needs_buffer else self._kept(name, value)
            )

        self._bind(RETURNED_VALUE, item, bind)

    def _write_result(self, name: str, value: Value) -> None:
        declared = self.results[name]
        if declared.shape:
            assign(self.builder, declared, (), value)
        elif value.shape:
            hint = f"declare its size in the signature, as -> {name}[n]"
            raise Mistake(f"'{name}' is a single value, but this is {value.rank_name}", hint)
        else:
            self.bindings[name] = replace(convert(value, declared.type), exact=None)

    def writable(self, name: str, value: Value | None = None) -> Value:
        """The variable, in memory in which the value can be stored."""
        if name not in self.bindings:
            raise Mistake(f"'{name}' is not a variable here, so it cannot be changed")
        whole = self.read(name)
        if name in self._read_only and whole.shape:
            hint = f"change a copy, as in 'copy = {name}.copy()', or list it under `updates`"
            raise Mistake(f"'{name}' is an input, and cannot be changed", hint)
        if name in self.results or name in self.views or not whole.shape:
            return whole
        wide = whole
        if value and (self._widens or whole.type.weak):
            # A counter is cast as it is stored, as a table of bytes wants it.
            wide = convert(
                whole,
                join([whole.type, value.type]) if value.type.counts else promoted([whole, value]),
            )
        whole = self.bindings[name] = self.buffered(name, wide, current=whole)
        return whole

    def buffer_of(self, name: str, value: Value) -> Array | None:
        """The variable's buffer, if the value is all of that."""
        array = value.expr.detail if value.shape and value.expr.op == "load" else None
        if not isinstance(array, Array) or array not in self._buffers[name]:
            return None
        return array if view(array, value.shape, value.type).expr is value.expr else None

    def buffer_for(self, name: str, dtype: DType, shapes: Sequence[Shape] | None) -> Array:
        """A buffer of the variable that can hold each of these shapes, or any with None."""
        most = None if shapes is None else max(element_count(s).span[1] for s in shapes)
        for array in self._buffers[name]:
            has_room = array.capacity is None or (most is not None and most <= array.capacity)
            if array.dtype is dtype.computed and has_room:
                return array
        self._buffers[name].append(new_scratch(label_of(name), dtype, most))
        self.builder.mutable.add(self._buffers[name][-1])
        return self._buffers[name][-1]

    def buffered(
        self, name: str, row: Value, array: Array | None = None, current: object = None
    ) -> Value:
        """The row in a buffer of the variable, whose value so far was `current`."""
        builder = self.builder
        held = self.buffer_of(name, row)
        array = array or held or self.buffer_for(name, row.dtype, [row.shape])
        target = view(array, row.shape, row.type).standing_for(row)
        if array is held:
            return target
        if isinstance(current, Value) and current.expr is target.expr and _alike(current, row):
            row = detached(builder, row, target)
        else:
            # Growing the buffer loses its contents.
            row = builder.copy(row) if array in row.expr.arrays else row
            builder.allocate(array, row.shape)
        builder.fill(target, row.expr)
        return target

    def join(self, paths: Paths) -> None:
        """Binds each variable as the path that control took has it."""
        ends = leaves(paths)
        export, self.bindings = exporter(paths), {}
        for name in dict.fromkeys(name for end in ends for name in end.bindings):
            values = [end.bindings.get(name, MAYBE_UNSET) for end in ends]
            unset = next((value for value in values if isinstance(value, Unset)), None)
            returning = only(paths, Exit.RETURN) if name.startswith(RETURNED_VALUE) else None
            if returning:  # it is read only on the paths that have set it
                self.bindings[name] = self._join(name, returning, exporter(returning))
            else:
                self.bindings[name] = unset or self._join(name, paths, export)

    def _join(
        self, name: str, paths: Paths, export: Callable[[Expr], Expr]
    ) -> Value | Unset | Fixed | Several:
        held = {end: end.bindings.get(name, MAYBE_UNSET) for end in leaves(paths)}
        cases = {end: value for end, value in held.items() if isinstance(value, Value)}
        if len(cases) < len(held):
            first, *others = held.values()
            return (
                first
                if all(each == first for each in others)
                else Unset("is of another kind on each path")
            )
        values = list(cases.values())
        if all(value is values[0] for value in values):
            return values[0].rewritten(export)
        type, widest = promoted(values), max((value.shape for value in values), key=len)
        if not all(len(v.shape) == len(widest) or self.stretches(v, widest) for v in values):
            return Unset("is a row on some paths, and not on others")
        cases = {end: self.as_array(convert(v, type), widest) for end, v in cases.items()}
        if widest:
            axes = range(len(widest))
            shape = (merged(paths, {end: v.shape[k] for end, v in cases.items()}) for k in axes)
            joined = view(self._gather(name, cases), tuple(shape), type)
        else:
            expr = merged(paths, {end: value.expr for end, value in cases.items()})
            joined = Value(algebra.labelled(expr, name if name.isidentifier() else ""), type)
        absent = merged(paths, {end: value.absent or FALSE for end, value in cases.items()})
        filled = merged(paths, {end: value.filled or FALSE for end, value in cases.items()})
        return replace(
            joined,
            absent=None if absent is FALSE else absent,
            filled=None if filled is FALSE else filled,
        )

    def as_array(self, value: Value, shape: Shape) -> Value:
        """A single value fills the shape that the variable has on another path."""
        if value.shape or not shape:
            return value
        is_marked = self._dialect is Dialect.PYTHON and is_single(value) is not FALSE
        return replace(value, shape=shape, filled=is_single(value) if is_marked else None)

    def stretches(self, value: Value, shape: Shape) -> bool:
        """Whether it is a single value that can stand for a row of this shape."""
        return not value.shape and self.is_known(shape)

    def _gather(self, name: str, cases: Mapping[Path, Value]) -> Array:
        """Copies each path's row into one buffer, at the end of that path."""
        rows = list(cases.values())
        held = {self.buffer_of(name, row) for row in rows}
        array = held.pop() if len(held) == 1 else None
        array = array or self.buffer_for(name, rows[0].dtype, [row.shape for row in rows])
        for end, row in cases.items():
            with self.builder.inside(end.region):
                self.buffered(name, row, array)
        return array


def _alike(left: Value, right: Value) -> bool:
    same_rank = len(left.shape) == len(right.shape)
    return same_rank and all(map(always_equal, left.shape, right.shape))
