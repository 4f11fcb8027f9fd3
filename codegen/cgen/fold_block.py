"""Writes the function that reduces one block of a pass, in lanes that the compiler vectorises."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import BOOL, DTYPES, FLOAT32, INT64
from ..ir import algebra
from ..ir.accumulators import Accumulator, State
from ..ir.cost import has_expensive_part
from ..ir.nodes import POSITION, Array, Expr, symbol, walk
from ..ir.statements import Pass, Reduction, Store, expressions, invariants
from .maps import write_stores
from .spelling import c_type
from .writer import Writer

_LANES = 32  # with fewer, gcc unrolls their loop instead of vectorising it
_QUARTER = _LANES // 4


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


def _is_sum_of_products(reduction: Reduction) -> bool:
    """Float32 products add in fours before they widen, which more than doubles the speed.

    They are rounded already, so the error stays of the same order, whatever the length.
    """
    if reduction.kind != "sum" or reduction.value.op != "cast":
        return False
    (term,) = reduction.value.args
    return term.dtype is FLOAT32 and term.op == "multiply"


class _Lanes:
    """The variables of one reduction."""

    def __init__(self, writer: Writer, reduction: Reduction, may_group: bool) -> None:
        self._writer, self.value = writer, _in_lane_type(reduction)
        places = INT64 if self.value.dtype.bits == 64 else DTYPES["int32"]
        self.accumulator = Accumulator(reduction.kind, self.value.dtype, places)
        self.total = new_state(self.accumulator, reduction.symbol.label)
        for part, first in zip(self.total, self.accumulator.start(), strict=True):
            writer.bind(part, writer.define(part, writer.code(first), const=False).text)
        self.arrays = [writer.name(f"{part.label}_lanes") for part in self.total]
        is_grouped = may_group and _is_sum_of_products(reduction)
        self.products = writer.name("products") if is_grouped else None

    def at(self, lane: str | int) -> State:
        state = new_state(self.accumulator, "lane")
        for part, array in zip(state, self.arrays, strict=True):
            self._writer.bind(part, f"{array}[{lane}]")
        return state

    def start(self) -> State:
        if self.accumulator.kind == "sum" and self.value.dtype.is_inexact:
            # For +0, gcc would clear the lanes with a string instruction that is slow to start.
            return (algebra.constant(-0j, self.value.dtype),)
        return self.accumulator.start()

    def merged(self, lanes: Sequence[str | int]) -> State:
        if len(lanes) == 1:
            return self.at(lanes[0])
        return self.accumulator.merge(self.merged(lanes[::2]), self.merged(lanes[1::2]))


class BlockFunction:
    """`given` is what it takes from the kernel, and `totals` has each reduction's parts."""

    def __init__(self, each: Pass, outer: Writer) -> None:
        self._each, self._writer = each, Writer()
        writer = self._writer
        self._begin, self._end, self._start = map(writer.name, ("begin", "end", "start"))
        self._lane = symbol("lane", INT64)
        self.given = [self._pass_in(item, outer) for item in self._inputs()]
        self._is_expensive = has_expensive_part(expressions([each]))
        self._reductions = [_Lanes(writer, r, not self._is_expensive) for r in each.reductions]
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
                self._take_in_lanes(_LANES)
            if self._is_expensive:
                self._take_in_lanes(f"{end} - {start}")
            for lanes in self._reductions:
                (self._find_first if lanes.accumulator.is_search else self._merge)(lanes)
        if not self._is_expensive:
            self._take_the_rest()

    def _declare(self, lanes: _Lanes) -> None:
        writer, count = self._writer, _QUARTER if lanes.products else _LANES
        for part, array in zip(lanes.total, lanes.arrays, strict=True):
            writer.line(f"{c_type(part.dtype)} {array}[{count}];")
        with writer.counting(self._lane, 0, count) as lane:
            update(writer, lanes.at(lane), lanes.start())

    def _taken(self, lanes: _Lanes, state: State, offset: str) -> State:
        place = symbol("place", lanes.accumulator.place_dtype)
        self._writer.bind(place, f"(({place.dtype.c}){offset})")
        return lanes.accumulator.take(state, lanes.value, place)

    def _take_in_lanes(self, count: int | str) -> None:
        writer, start = self._writer, self._start
        grouped = [lanes for lanes in self._reductions if lanes.products]
        for lanes in grouped:
            writer.line(f"float {lanes.products}[{_LANES}];")
        writer.line("OPSMITH_INDEPENDENT")
        with writer.counting(self._lane, 0, count) as lane:
            if any(POSITION in expr.free for expr in expressions([self._each])):
                writer.bind(POSITION, writer.define(POSITION, f"{start} + {lane}").text)
            old: list[Expr] = []
            new: list[Expr] = []
            for lanes in self._reductions:
                if lanes.products:
                    old.append(symbol("product", FLOAT32))
                    writer.bind(old[-1], f"{lanes.products}[{lane}]")
                    new += lanes.value.args
                    continue
                state, type = lanes.at(lane), lanes.accumulator.place_dtype.c
                old += state
                new += self._taken(lanes, state, f"({start} - {self._begin}) + ({type}){lane}")
            update(writer, old, new, self._each.stores)
        for lanes in grouped:
            writer.line("OPSMITH_KEEP_LOOP")
            with writer.counting(self._lane, 0, _QUARTER) as lane:
                a, b, c, d = (f"{lanes.products}[{at}]" for at in _quarters(lane))
                writer.line(f"{lanes.arrays[0]}[{lane}] += ({a} + {b}) + ({c} + {d});")

    def _merge(self, lanes: _Lanes) -> None:
        writer, accumulator = self._writer, lanes.accumulator
        if not lanes.products:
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
        op = "maximum" if lanes.accumulator.kind == "argmax" else "minimum"
        with writer.counting(self._lane, 0, _QUARTER) as lane:
            a, b, c, d = (lanes.at(at)[0] for at in _quarters(lane))
            four = algebra.binary(op, algebra.binary(op, a, b), algebra.binary(op, c, d))
            update(writer, [best], [algebra.binary(op, four, best)])
        nowhere = algebra.constant(place.dtype.limits[1], place.dtype)
        update(writer, [place], [nowhere])
        with writer.counting(self._lane, 0, _LANES) as lane:
            value, found = lanes.at(lane)
            is_nan = algebra.compare("not_equal", value, value)
            is_best = algebra.either(algebra.compare("equal", value, best), is_nan)
            update(
                writer, [place], [algebra.minimum(place, algebra.select(is_best, found, nowhere))]
            )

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
