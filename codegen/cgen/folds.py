"""Writes passes with reductions.

A long one becomes a function that reduces one block in independent lanes, and `opsmith_fold`
merges the blocks in a tree that the length alone fixes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import BOOL, DTYPES, INT64, DType
from ..ir import algebra
from ..ir.accumulators import Accumulator, State
from ..ir.cost import has_expensive_part
from ..ir.nodes import POSITION, Array, Expr, symbol, walk
from ..ir.statements import Pass, Reduction, Store, expressions, invariants
from ..templating import render
from .maps import write_stores
from .spelling import c_type
from .statements import StatementWriter
from .writer import Writer

_MAX_SHORT_LENGTH = 16
_MAX_SHORT_INTEGER_LENGTH = 64  # the compiler may reorder those itself


@dataclass(frozen=True)
class _Variable:
    type: str
    name: str
    value: str = ""


def _update(
    writer: Writer, old: Sequence[Expr], new: Sequence[Expr], stores: Sequence[Store] = ()
) -> None:
    """Assigns to the variables that `old` stands for, all at once."""
    writer.expect([*new, *expressions(stores)])
    values = [writer.named(expr) if len(new) > 1 or stores else writer.code(expr) for expr in new]
    write_stores(writer, stores)
    for variable, value in zip(old, values, strict=True):
        writer.line(f"{writer.code(variable)} = {value};")


def _state(accumulator: Accumulator, label: str) -> State:
    labels = ("best", label) if accumulator.is_search else (label,)
    return tuple(
        symbol(name, part.dtype) for name, part in zip(labels, accumulator.start(), strict=True)
    )


def _write_in_order(writer: Writer, each: Pass) -> None:
    old: list[Expr] = []
    new: list[Expr] = []
    for reduction in each.reductions:
        accumulator = Accumulator(reduction.kind, reduction.value.dtype)
        state = _state(accumulator, reduction.symbol.label)
        for part, first in zip(state, accumulator.start(), strict=True):
            writer.bind(part, writer.define(part, writer.code(first), const=False).text)
        writer.bind(reduction.symbol, writer.code(state[-1]).text)
        old += state
        new += accumulator.take(state, reduction.value, POSITION)
    with writer.counting(POSITION, 0, writer.named(each.length)):
        _update(writer, old, new, each.stores)


def _in_lane_type(reduction: Reduction) -> Expr:
    """The value in the narrowest type in which a block of them cannot overflow."""
    value = reduction.value
    if reduction.kind == "sum" and value.op == "cast" and value.dtype.is_integer:
        (narrow,) = value.args
        loads = [expr.dtype.bits for expr in walk([narrow]) if expr.op == "load"]
        if narrow.dtype is BOOL:
            return algebra.cast(narrow, DTYPES["int16" if max(loads, default=8) <= 16 else "int32"])
        if narrow.dtype.is_integer and narrow.dtype.bits <= 16:
            return algebra.cast(narrow, DTYPES["int32"])
    # Compilers vectorise bytes more readily than bools.
    return algebra.cast(value, DTYPES["uint8"]) if value.dtype is BOOL else value


class _Fold:
    """The function that reduces one block of a pass."""

    def __init__(self, each: Pass, outer: Writer) -> None:
        self._each, self._writer = each, Writer()
        writer = self._writer
        self._begin, self._end, self._start = map(writer.name, ("begin", "end", "start"))
        self._lane, self._half = symbol("lane", INT64), writer.name("half")
        self.given = [self._pass_in(item, outer) for item in self._inputs()]
        self._values = [_in_lane_type(reduction) for reduction in each.reductions]
        self._accumulators = [
            Accumulator(r.kind, value.dtype, INT64 if value.dtype.bits == 64 else DTYPES["int32"])
            for r, value in zip(each.reductions, self._values, strict=True)
        ]
        labels = (reduction.symbol.label for reduction in each.reductions)
        self._states = list(map(_state, self._accumulators, labels))
        self._names = {part: writer.name(part.label) for state in self._states for part in state}

    def _inputs(self) -> list[Expr | Array]:
        varying = walk(expressions([self._each]), lambda expr: POSITION in expr.free)
        arrays = [
            *(e.detail for e in varying if e.op == "load"),
            *(s.array for s in self._each.stores),
        ]
        return [*dict.fromkeys(arrays), *invariants(self._each)]

    def _pass_in(self, item: Expr | Array, outer: Writer) -> _Variable:
        if isinstance(item, Array):
            name = self._writer.arrays[item] = self._writer.name(item.name)
            const = "const " if item.role == "input" else ""
            return _Variable(f"{const}{item.dtype.c} *", name, outer.arrays[item])
        value = outer.named(item).text
        name = self._writer.name(value)
        self._writer.bind(item, name)
        return _Variable(f"{c_type(item.dtype)} ", name, value)

    def _bind_lane(self, lane: str) -> list[Expr]:
        for part, name in self._names.items():
            self._writer.bind(part, f"{name}[{lane}]")
        return list(self._names)

    def _take(self, count: str, *, vectorised: bool) -> None:
        writer = self._writer
        if vectorised:
            writer.line("OPSMITH_INDEPENDENT")
        with writer.counting(self._lane, 0, count) as lane:
            if not vectorised:
                writer.line("OPSMITH_STAY_SCALAR;")
            if any(POSITION in expr.free for expr in expressions([self._each])):
                writer.bind(POSITION, writer.define(POSITION, f"{self._start} + {lane}").text)
            new: list[Expr] = []
            for accumulator, state, value in zip(
                self._accumulators, self._states, self._values, strict=True
            ):
                place, type = symbol("place", accumulator.place_dtype), accumulator.place_dtype.c
                writer.bind(place, f"(({type})({self._start} - {self._begin}) + ({type}){lane})")
                new += accumulator.take(state, value, place)
            _update(writer, self._bind_lane(lane), new, self._each.stores)

    def _merge_lanes(self) -> None:
        writer, half = self._writer, self._half
        writer.line("OPSMITH_UNROLL")
        with writer.block(f"for (int64_t {half} = OPSMITH_LANES / 2; {half} > 0; {half} /= 2)"):
            writer.line("OPSMITH_KEEP_LOOP")
            with writer.counting(self._lane, 0, half) as lane:
                new: list[Expr] = []
                for accumulator, state in zip(self._accumulators, self._states, strict=True):
                    other = _state(accumulator, "other")
                    for theirs, ours in zip(other, state, strict=True):
                        writer.bind(theirs, f"{self._names[ours]}[{lane} + {half}]")
                    new += accumulator.merge(state, other)
                _update(writer, self._bind_lane(lane), new)

    def lines(self) -> list[str]:
        writer, start, end = self._writer, self._start, self._end
        for part, name in self._names.items():
            writer.line(f"{c_type(part.dtype)} {name}[OPSMITH_LANES];")
        with writer.counting(self._lane, 0, "OPSMITH_LANES") as lane:
            firsts = [first for each in self._accumulators for first in each.start()]
            _update(writer, self._bind_lane(lane), firsts)
        writer.line(f"int64_t {start} = {self._begin};")
        with writer.block(f"for (; {start} + OPSMITH_LANES <= {end}; {start} += OPSMITH_LANES)"):
            self._take("OPSMITH_LANES", vectorised=True)
        # A vector loop over the last few cheap elements would cost more to compile than it saves.
        self._take(f"{end} - {start}", vectorised=has_expensive_part(expressions([self._each])))
        self._merge_lanes()
        return writer.lines

    def totals(self) -> list[list[_Variable]]:
        """For each reduction, the parts of a block's result."""
        totals = []
        for reduction, state in zip(self._each.reductions, self._states, strict=True):
            dtypes: tuple[DType, ...] = (reduction.value.dtype, INT64)
            offsets = ("", f" + {self._begin}")
            names = [self._names[part] for part in state]
            parts = zip(dtypes, names, offsets, strict=False)
            totals.append([_Variable(f"{c_type(d)} ", n, f"{n}[0]{o}") for d, n, o in parts])
        return totals


def _merge_lines(each: Pass, totals: Sequence[Sequence[_Variable]]) -> list[str]:
    writer = Writer()
    for reduction, parts in zip(each.reductions, totals, strict=True):
        accumulator = Accumulator(reduction.kind, reduction.value.dtype)
        ours, theirs = _state(accumulator, "total"), _state(accumulator, "other")
        for part, one, other in zip(parts, ours, theirs, strict=True):
            writer.bind(one, f"total->{part.name}")
            writer.bind(other, f"other->{part.name}")
        _update(writer, ours, accumulator.merge(ours, theirs))
    return writer.lines


def write_fold(statements: StatementWriter, each: Pass, name: str) -> None:
    writer = statements.writer
    is_exact = not any(reduction.value.dtype.is_inexact for reduction in each.reductions)
    if each.length.span[1] <= (_MAX_SHORT_INTEGER_LENGTH if is_exact else _MAX_SHORT_LENGTH):
        _write_in_order(writer, each)
        return
    fold = _Fold(each, writer)
    totals = fold.totals()
    text = render(
        "kernel_fold.c.j2",
        name=name,
        given=fold.given,
        totals=[part for parts in totals for part in parts],
        lines=fold.lines(),
        merge_lines=_merge_lines(each, totals),
    )
    name = statements.unit.add(name, text)
    length, given, found = writer.code(each.length), writer.name("inputs"), writer.name("found")
    values = ", ".join(variable.value for variable in fold.given) or "0"
    writer.line(f"const {name}_inputs {given} = {{{values}}};")
    writer.line(f"{name}_totals {found};")
    writer.line(f"opsmith_fold(call, {name}, {name}_merge,")
    writer.line(f"    &{given}, {length}, &{found}, sizeof {found});")
    for reduction, parts in zip(each.reductions, totals, strict=True):
        writer.bind(reduction.symbol, f"{found}.{parts[-1].name}")
