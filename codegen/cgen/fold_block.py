"""Writes the function that reduces one block of a pass, in lanes that the compiler vectorises."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..dtypes import BOOL, DTYPES, FLOAT32, INT64
from ..ir import algebra
from ..ir.accumulators import Accumulator, State
from ..ir.cost import has_expensive_part, is_expensive
from ..ir.nodes import POSITION, Array, Expr, symbol, walk
from ..ir.ranges import slope
from ..ir.statements import Pass, Reduction, Store, expressions, invariants
from .maps import write_stores
from .spelling import c_type
from .writer import Writer

_LANES = 32  # with fewer, gcc unrolls their loop instead of vectorising it
_QUARTER = _LANES // 4
_BEYOND_ANY_BLOCK = 2**20
_CACHE_LINE_BYTES = 64


@dataclass(frozen=True)
class Variable:
    type: str
    name: str
    value: str


def update(
    writer: Writer, old: Sequence[Expr], new: Sequence[Expr], stores: Sequence[Store] = ()
) -> None:
    """Assigns to the variables that `old` stands for, all at once."""
    writer.expect([*new, *expressions(stores)])
    is_alone = len(new) == 1 and not stores
    values = [writer.code(expr) if is_alone else writer.named(expr) for expr in new]
    write_stores(writer, stores)
    for variable, value in zip(old, values, strict=True):
        writer.line(f"{writer.code(variable)} = {value};")


def new_state(accumulator: Accumulator, label: str) -> State:
    labels = ("best", label) if accumulator.is_search else (label,)
    return tuple(map(symbol, labels, (part.dtype for part in accumulator.start())))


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


def _is_grouped(reduction: Reduction) -> bool:
    """Float32 products and function values add in fours before they widen, at twice the speed.

    They are rounded already, so the error stays of the same order, whatever the length.
    """
    if reduction.kind != "sum" or reduction.value.op != "cast":
        return False
    (term,) = reduction.value.args
    return term.dtype is FLOAT32 and (term.op == "multiply" or is_expensive(term))


class _Lanes:
    """The variables of one reduction."""

    def __init__(self, writer: Writer, reduction: Reduction) -> None:
        self._writer, self.value = writer, _in_lane_type(reduction)
        places = INT64 if self.value.dtype.bits == 64 else DTYPES["int32"]
        self.accumulator = Accumulator(reduction.kind, self.value.dtype, places)
        self.total = new_state(self.accumulator, reduction.symbol.label)
        for part, first in zip(self.total, self.accumulator.start(), strict=True):
            writer.bind(part, writer.define(part, writer.code(first), const=False).text)
        self.arrays = [writer.name(f"{part.label}_lanes") for part in self.total]
        self.terms = writer.name("terms") if _is_grouped(reduction) else None

    def at(self, lane: str | int) -> State:
        state = new_state(self.accumulator, "lane")
        for part, array in zip(state, self.arrays, strict=True):
            self._writer.bind(part, f"{array}[{lane}]")
        return state

    def start(self, lane: Expr) -> State:
        """Avoids zeros, which gcc would set with a string instruction that is slow to start."""
        first = self.accumulator.start()
        if self.accumulator.is_search:
            return first[0], algebra.cast(lane, first[1].dtype)
        if self.accumulator.kind == "sum" and self.value.dtype.is_inexact:
            return (algebra.constant(-0j, self.value.dtype),)
        return first

    def merged(self, lanes: Sequence[str | int]) -> State:
        if len(lanes) == 1:
            return self.at(lanes[0])
        return self.accumulator.merge(self.merged(lanes[::2]), self.merged(lanes[1::2]))


class BlockFunction:
    """`given` is what it takes from the kernel, and `totals` has each reduction's parts."""

    def __init__(self, each: Pass, outer: Writer, unread: Collection[Array]) -> None:
        self._each, self._writer, self._unread = each, Writer(), unread
        writer = self._writer
        self._begin, self._end, self._start = map(writer.name, ("begin", "end", "start"))
        self._lane = symbol("lane", INT64)
        self.given = [self._pass_in(item, outer) for item in self._inputs()]
        self._is_expensive = has_expensive_part(expressions([each]))
        self._reductions = [_Lanes(writer, reduction) for reduction in each.reductions]
        self._write()
        self.lines = writer.lines
        self.totals = list(map(self._totals, each.reductions, self._reductions))

    def _inputs(self) -> list[Expr | Array]:
        varying = walk(expressions([self._each]), lambda expr: POSITION in expr.free)
        loaded = (expr.detail for expr in varying if expr.op == "load")
        stored = (store.array for store in self._each.stores)
        return [*dict.fromkeys([*loaded, *stored]), *invariants(self._each)]

    def _pass_in(self, item: Expr | Array, outer: Writer) -> Variable:
        if isinstance(item, Array):
            name = self._writer.arrays[item] = self._writer.name(item.name)
            const = "const " if item.role == "input" else ""
            return Variable(f"{const}{item.dtype.c} *", name, outer.arrays[item])
        value = outer.named(item).text
        name = self._writer.name(value)
        self._writer.bind(item, name)
        return Variable(f"{c_type(item.dtype)} ", name, value)

    def _totals(self, reduction: Reduction, lanes: _Lanes) -> list[Variable]:
        names = [self._writer.code(part).text for part in lanes.total]
        parts = zip((reduction.value.dtype, INT64), names, ("", f" + {self._begin}"), strict=False)
        return [Variable(f"{c_type(dtype)} ", name, name + shift) for dtype, name, shift in parts]

    def _write(self) -> None:
        writer, start, end = self._writer, self._start, self._end
        writer.line(f"int64_t {start} = {self._begin};")
        with writer.block("" if self._is_expensive else f"if ({end} - {start} >= {_LANES})"):
            for lanes in self._reductions:
                self._declare(lanes)
            with writer.block(f"for (; {start} + {_LANES} <= {end}; {start} += {_LANES})"):
                self._prefetch()
                self._take_in_lanes(_LANES)
            if self._is_expensive:
                with writer.block(f"if ({start} < {end})"):
                    self._take_in_lanes(f"{end} - {start}")
            for lanes in self._reductions:
                (self._find_first if lanes.accumulator.is_search else self._merge)(lanes)
        if not self._is_expensive:
            self._take_the_rest()

    def _prefetch(self) -> None:
        """Asks early for inputs that no earlier pass has read: a sixth faster from memory."""
        writer, start = self._writer, symbol("start", INT64)
        writer.bind(start, self._start)
        loads = (
            e
            for e in walk(expressions([self._each]))
            if e.op == "load" and e.detail in self._unread
        )
        for array, place in {
            e.detail: e.args[0] for e in loads if slope(e.args[0], POSITION) == 1
        }.items():
            first = writer.code(algebra.substitute(place, {POSITION: start}))
            for offset in range(0, _LANES * array.dtype.bits // 8, _CACHE_LINE_BYTES):
                writer.line(f"opsmith_prefetch(&{writer.arrays[array]}[{first}], {offset});")

    def _declare(self, lanes: _Lanes) -> None:
        writer, count = self._writer, _QUARTER if lanes.terms else _LANES
        for part, array in zip(lanes.total, lanes.arrays, strict=True):
            writer.line(f"{c_type(part.dtype)} {array}[{count}];")
        with writer.counting(self._lane, 0, count) as lane:
            update(writer, lanes.at(lane), lanes.start(self._lane))

    def _taken(self, lanes: _Lanes, state: State, offset: str) -> State:
        place = symbol("place", lanes.accumulator.place_dtype)
        self._writer.bind(place, f"(({place.dtype.c}){offset})")
        return lanes.accumulator.take(state, lanes.value, place)

    def _take_in_lanes(self, count: int | str) -> None:
        writer, start = self._writer, self._start
        grouped = [lanes for lanes in self._reductions if lanes.terms]
        for lanes in grouped:
            writer.line(f"float {lanes.terms}[{_LANES}]{'' if count == _LANES else ' = {0}'};")
        writer.line("OPSMITH_INDEPENDENT")
        with writer.counting(self._lane, 0, count) as lane:
            if any(POSITION in expr.free for expr in expressions([self._each])):
                writer.bind(POSITION, writer.define(POSITION, f"{start} + {lane}").text)
            old: list[Expr] = []
            new: list[Expr] = []
            for lanes in self._reductions:
                if lanes.terms:
                    old.append(symbol("term", FLOAT32))
                    writer.bind(old[-1], f"{lanes.terms}[{lane}]")
                    new += lanes.value.args
                    continue
                state, type = lanes.at(lane), lanes.accumulator.place_dtype.c
                old += state
                new += self._taken(lanes, state, f"({start} - {self._begin}) + ({type}){lane}")
            update(writer, old, new, self._each.stores)
        for lanes in grouped:
            writer.line("OPSMITH_KEEP_LOOP")
            with writer.counting(self._lane, 0, _QUARTER) as lane:
                a, b, c, d = (f"{lanes.terms}[{at}]" for at in _quarters(lane))
                writer.line(f"{lanes.arrays[0]}[{lane}] += ({a} + {b}) + ({c} + {d});")

    def _merge(self, lanes: _Lanes) -> None:
        writer, accumulator = self._writer, lanes.accumulator
        if not lanes.terms:
            writer.line("OPSMITH_KEEP_LOOP")
            with writer.counting(self._lane, 0, _QUARTER) as lane:
                update(writer, lanes.at(lane), lanes.merged(_quarters(lane)))
        if accumulator.kind == "sum":
            everything = lanes.merged(range(_QUARTER))
            update(writer, lanes.total, accumulator.merge(lanes.total, everything))
            return
        writer.line("OPSMITH_KEEP_LOOP")
        with writer.counting(self._lane, 0, _QUARTER) as lane:
            update(writer, lanes.total, accumulator.merge(lanes.total, lanes.at(lane)))

    def _find_first(self, lanes: _Lanes) -> None:
        """The best value, and then its first place: merging both at once would mispredict."""
        writer, (best, place) = self._writer, lanes.total
        extreme = Accumulator("max" if lanes.accumulator.kind == "argmax" else "min", best.dtype)
        fours, four = writer.name("fours"), symbol("four", best.dtype)
        writer.line(f"{c_type(best.dtype)} {fours}[{_QUARTER}];")
        writer.line("OPSMITH_KEEP_LOOP")
        with writer.counting(self._lane, 0, _QUARTER) as lane:
            a, b, c, d = (lanes.at(at)[:1] for at in _quarters(lane))
            writer.bind(four, f"{fours}[{lane}]")
            update(writer, [four], extreme.merge(extreme.merge(a, b), extreme.merge(c, d)))
        writer.line("OPSMITH_KEEP_LOOP")
        with writer.counting(self._lane, 0, _QUARTER) as lane:
            writer.bind(four, f"{fours}[{lane}]")
            update(writer, [best], extreme.merge((best,), (four,)))
        beyond = algebra.constant(_BEYOND_ANY_BLOCK, place.dtype)
        update(writer, [place], [beyond])
        with writer.counting(self._lane, 0, _LANES) as lane:
            value, found = lanes.at(lane)
            is_number = algebra.compare("equal", value, value)
            is_worse = algebra.both(algebra.compare("not_equal", value, best), is_number)
            penalty = algebra.multiply(algebra.cast(is_worse, place.dtype), beyond)
            update(writer, [place], [algebra.minimum(place, algebra.add(found, penalty))])

    def _take_the_rest(self) -> None:
        """A vector loop over a few cheap elements would cost more to compile than it saves."""
        writer = self._writer
        with writer.counting(POSITION, self._start, self._end) as index:
            writer.line("OPSMITH_STAY_SCALAR;")
            offset = f"({index} - {self._begin})"
            old = [part for lanes in self._reductions for part in lanes.total]
            new = [p for lanes in self._reductions for p in self._taken(lanes, lanes.total, offset)]
            update(writer, old, new, self._each.stores)


def _quarters(lane: str) -> list[str]:
    return [lane, *(f"{lane} + {offset}" for offset in range(_QUARTER, _LANES, _QUARTER))]
