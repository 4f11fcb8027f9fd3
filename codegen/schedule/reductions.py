"""Reduces in lanes, and then across them.

    total = sum x[i] over 0..n        lanes = splat(0.0)
                                      for i in 0..whole by 4 * LANES:
                                          lanes += (x[i:] + x[i + LANES:]) + (...)
                                      for the rest, by LANES:
                                          lanes += x[i:], masked
                                      total = total(lanes)

A long row becomes a `Fold`, which does this to each of its blocks.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ..dtypes import BOOL, DTYPES, FLOAT32, FLOAT64, INT64
from ..ir import algebra
from ..ir.accumulators import Accumulator, State
from ..ir.algebra import ONE, ZERO, cast, compare, negation, select
from ..ir.cost import is_expensive
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, symbol, walk
from ..ir.primitives import PREFETCH, address, apply
from ..ir.statements import FOLD_BLOCK, Block, Carried, Fold, Let, Map, Reduction, Run, Total
from ..ir.traversal import expressions
from ..ir.vectors import VECTORS
from .accesses import Lanes
from .divergence import Varying
from .expansions import expander
from .polling import work_of
from .registers import any_lane, lane_wise
from .sequential import as_loop, iteration
from .shape import NotVectorisable, Parts, halves
from .strips import Body, Strip, strips

_INT32 = DTYPES["int32"]
_COPIES = 4


def _in_lane_type(reduction: Reduction) -> Expr:
    """The value in the narrowest type in which a block of them cannot overflow."""
    value = reduction.value
    if reduction.kind == "sum" and value.op == "cast" and value.dtype.is_integer:
        (narrow,) = value.args
        loads = [expr.dtype.bits for expr in walk([narrow]) if expr.op == "load"]
        if narrow.dtype is BOOL:
            return cast(narrow, DTYPES["int16"] if max(loads, default=8) <= 16 else _INT32)
        if narrow.dtype.is_integer and narrow.dtype.bits <= 16:
            return cast(narrow, _INT32)
    is_search = reduction.kind in ("argmin", "argmax")
    return cast(value, _INT32) if is_search and value.dtype.bits < 32 else value


class _Reducer:
    """One reduction. `term` is what each lane gives it, and may be narrower than its total."""

    def __init__(self, reduction: Reduction) -> None:
        self.reduction, value = reduction, _in_lane_type(reduction)
        indices = INT64 if value.dtype.bits == 64 else _INT32
        self.accumulator = Accumulator(reduction.kind, value.dtype, indices)
        widens = reduction.kind == "sum" and value.op == "cast" and value.args[0].dtype is FLOAT32
        self.term = value.args[0] if widens else value
        # Float32 products and function values add in fours before they widen, at twice the speed.
        # They are rounded already, so the error stays of the same order, whatever the length.
        self._is_grouped = widens and (self.term.op == "multiply" or is_expensive(self.term))

    def taken(self, state: State, terms: Sequence[Expr], indices: Sequence[Expr]) -> State:
        """The terms meet in a tree first, so that the state waits for only one operation."""
        accumulator = self.accumulator
        if not self._is_grouped:
            terms = [cast(term, accumulator.dtype) for term in terms]
        pairs = list(zip(terms, indices, strict=True))
        while len(pairs) > 1:
            merged = map(accumulator.take, pairs[::2], *zip(*pairs[1::2], strict=True))
            pairs = [(each[0], each[-1]) for each in merged]
        return accumulator.take(state, cast(pairs[0][0], accumulator.dtype), pairs[0][1])

    def across_lanes(self, state: State, lanes: Lanes) -> State:
        registers, accumulator = lanes.registers, self.accumulator
        parts = registers.of(state[0])
        if accumulator.dtype is BOOL:
            is_any = accumulator.kind == "max"
            return (any_lane(parts) if is_any else negation(any_lane(lane_wise("not", parts))),)
        if accumulator.dtype.kind == "complex":
            real, imag = (horizontal("sum", each) for each in halves(parts))
            return (algebra.make_complex(real, imag, accumulator.dtype),)
        best = horizontal(accumulator.kind.removeprefix("arg"), parts)
        if not accumulator.is_search:
            return (cast(best, accumulator.dtype),)
        best, (value, index) = registers.uniform(best), state
        is_best = algebra.either(compare("equal", value, best), compare("not_equal", value, value))
        beyond = algebra.constant(FOLD_BLOCK, index.dtype)
        return best, horizontal("min", registers.of(select(is_best, index, beyond)))


def horizontal(kind: str, parts: Parts) -> Expr:
    family = {"sum": "total", "min": "least", "max": "greatest"}[kind]
    if kind == "sum":
        parts = (reduce(lambda left, right: apply(f"add_{left.dtype}", left, right), parts),)
    found = (apply(f"{family}_{part.dtype}", part) for part in parts)
    return reduce(algebra.minimum if kind == "min" else algebra.maximum, found)


def _by_copy(parts: Parts, term: Expr, copies: int) -> list[Parts]:
    groups = halves(parts) if term.dtype.kind == "complex" else (parts,)
    each = len(groups[0]) // copies
    return [tuple(p for g in groups for p in g[k * each : (k + 1) * each]) for k in range(copies)]


class _Block:
    """The statements that reduce from `begin` to `end`, which are at most FOLD_BLOCK apart."""

    def __init__(self, each: Map, begin: Expr, end: Expr, unread: Collection[Array]) -> None:
        self._begin, self._unread = begin, unread
        self._reducers = [_Reducer(reduction) for reduction in each.reductions]
        self._body = body = Body(*iteration(each, [reducer.term for reducer in self._reducers]))
        copies = _COPIES if body.is_cheap else body.copies_to_hide_latency
        # The totals have one copy of the lanes, however many a loop takes in.
        self._lanes = Lanes(body.shape, Varying((), [POSITION]), {})
        self._states = [reducer.accumulator.start() for reducer in self._reducers]
        shape = replace(body.shape, copies=copies)
        for strip in strips(
            shape, begin, end, has_unmasked_part=body.has_unmasked_part or copies > 1
        ):
            self._add_loop(strip)
        self.totals = list(map(self._total, self._reducers, self._states))
        self.statements = tuple(self._lanes.registers.statements)

    def _new_state(self, reducer: _Reducer) -> State:
        like = reducer.accumulator.symbols(reducer.reduction.symbol.label)
        return tuple(self._lanes.named(self._lanes.registers.symbols(part), part) for part in like)

    def _add_loop(self, strip: Strip) -> None:
        lanes, registers = self._lanes, self._lanes.registers
        source = self._body.run(strip.shape, strip.first, strip.count)
        expand, carried = expander(lanes.varying), list[Carried]()
        for k, (reducer, term) in enumerate(zip(self._reducers, self._body.values, strict=True)):
            if strip.count is not None:
                inside = source.named(source.active(), symbol("inside", BOOL))
                term = select(inside, term, cast(reducer.accumulator.start()[0], term.dtype))
            copies = _by_copy(source.registers.of(term), term, strip.shape.copies)
            terms = [lanes.named(parts, term) for parts in copies]
            state, final = self._new_state(reducer), self._new_state(reducer)
            taken = map(expand, reducer.taken(state, terms, self._indices(reducer, strip)))
            for parts in zip(state, self._states[k], taken, final, strict=True):
                carried += map(Carried, *map(registers.of, parts))
            self._states[k] = final
        body = (*self._prefetches(strip), *source.registers.statements)
        registers.statements.append(strip.around(body, carried))

    def _indices(self, reducer: _Reducer, strip: Strip) -> list[Expr]:
        """For each copy, its lanes' distances from the start of the block."""
        dtype, shape = reducer.accumulator.index_dtype, self._lanes.shape
        if not reducer.accumulator.is_search:
            return [ZERO] * strip.shape.copies
        register, start = VECTORS[dtype], algebra.subtract(strip.first, self._begin)
        firsts = (cast(algebra.add(start, at), dtype) for at in strip.shape.offsets(dtype.bits))
        spread = tuple(apply(f"splat_{register}", first) for first in firsts)
        parts = lane_wise("add", spread, (apply(f"iota_{register}"),) * len(spread))
        like = symbol("index", dtype)
        copies = _by_copy(parts, like, strip.shape.copies // shape.copies)
        return [self._lanes.named(each, like) for each in copies]

    def _prefetches(self, strip: Strip) -> Iterator[Run]:
        """Asks early for inputs that no earlier map has read: a sixth faster from memory."""
        body = self._body
        loads = (e for e in walk([*expressions(body.block), *body.values]) if e.op == "load")
        fresh = (e for e in loads if e.detail in self._unread and strip.count is None)
        in_order = {e.detail: e.args[0] for e in fresh if body.varying.stride(e.args[0]) is ONE}
        for array, index in in_order.items():
            first = algebra.substitute(index, {POSITION: strip.first})
            nbytes = algebra.multiply(strip.shape.width, algebra.integer(array.dtype.bits // 8))
            yield Run(apply(PREFETCH.name, address(array, first), nbytes))

    def _total(self, reducer: _Reducer, state: State) -> State:
        value, *index = reducer.across_lanes(state, self._lanes)
        found = (algebra.add(cast(each, INT64), self._begin) for each in index)
        return cast(value, reducer.reduction.value.dtype), *found


def _reduce_block(
    each: Map, begin: Expr, end: Expr, unread: Collection[Array]
) -> tuple[Block, list[State]]:
    try:
        block = _Block(each, begin, end, unread)
        return block.statements, block.totals
    except NotVectorisable:
        renamed = tuple(replace(r, symbol=symbol("part", r.symbol.dtype)) for r in each.reductions)
        loop = as_loop(replace(each, reductions=renamed), begin, end)
        finals = (carried.final for carried in loop.carried)
        sizes = (len(Accumulator(r.kind, r.value.dtype).start()) for r in renamed)
        return (loop,), [tuple(next(finals) for _ in range(size)) for size in sizes]


def vectorise_reductions(each: Map, unread: Collection[Array]) -> Block:
    """`unread` are the inputs that nothing before it has brought into the cache."""
    if each.length.span[1] <= FOLD_BLOCK:
        body, states = _reduce_block(each, ZERO, each.length, ())
        pairs = zip(each.reductions, states, strict=True)
        return (*body, *(Let(reduction.symbol, state[-1]) for reduction, state in pairs))
    begin, end = (symbol(label, INT64, (0, MAX_LENGTH)) for label in ("begin", "end"))
    body, states = _reduce_block(each, begin, end, unread)
    totals: list[Total] = []
    for reduction, state in zip(each.reductions, states, strict=True):
        accumulator = Accumulator(reduction.kind, reduction.value.dtype)
        earlier, later, names = (accumulator.symbols(reduction.symbol.label) for _ in range(3))
        merged = accumulator.take(earlier, later[0], later[-1])
        totals += map(Total, (*names[:-1], reduction.symbol), state, earlier, later, merged)
    # Short rows of the usual floats are common enough to repay a second copy.
    dtypes = {expr.detail.dtype for expr in walk(expressions([each])) if expr.op == "load"}
    is_inlined = dtypes <= {FLOAT32, FLOAT64}
    work = work_of(expressions([each]))
    return (Fold(each.length, begin, end, body, tuple(totals), work, each.streamed, is_inlined),)
