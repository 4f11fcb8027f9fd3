"""Vectorises elements that hold loops, by running a block of them in step.

The loops move outside, and their statements become passes over the lanes of the block. A value
that outlives a pass waits in a small array with an element per lane.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..dtypes import BOOL, DTYPES, INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, both, compare, counter, load, select
from ..ir.nodes import POSITION, Array, Expr, node, symbol, walk
from ..ir.ranges import slope
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Let,
    Loop,
    Pass,
    Reduction,
    Statement,
    Store,
    descend,
    invariants,
    rewrite,
)
from .fuse import fuse

_WIDTH = 32  # a block runs until its slowest lane ends, so it is only a few vectors wide
_MAX_STACK_BYTES = 2**17
_FLAG = DTYPES["int32"]  # a bool's byte would need packing
_LANE = symbol("lane", INT64, (0, _WIDTH - 1))


def _varies(expr: Expr) -> bool:
    return POSITION in expr.free


class _Spreader:
    def __init__(self, first: Expr, lanes: Expr, width: int) -> None:
        self._lanes, self._width = lanes, width
        self._values = {POSITION: algebra.add(first, POSITION), _LANE: POSITION}
        self._checks: list[Check] = []
        self._stores: list[Store] = []
        self.statements: list[Statement] = []
        self.stack_bytes = 0

    def _lane_array(self, like: Expr, label: str = "") -> Expr:
        dtype = _FLAG if like.dtype is BOOL else like.dtype
        self.stack_bytes += self._width * dtype.bits // 8
        return load(Array(label or like.label or "lanes", dtype, "scratch", self._width), POSITION)

    def _now(self, exprs: Sequence[Expr]) -> list[Expr]:
        """The expressions for each lane, seeing all that has been stored."""
        exprs = list(map(Rewriter(self._values), exprs))
        stored = {load(s.array, s.place): s.value for s in self._stores if s.guard is TRUE}
        changed = [store.array for store in self._stores]
        loads = (e for e in walk(exprs) if e.op == "load" and e.detail in changed)
        if all(e in stored and changed.count(e.detail) == 1 for e in loads):
            return list(map(Rewriter(stored), exprs))
        self.flush()
        return exprs

    def _keep(self, homes: Iterable[Expr], values: Iterable[Expr]) -> None:
        for home, value in zip(homes, values, strict=True):
            self._stores.append(Store(home.detail, POSITION, algebra.cast(value, home.dtype)))

    def _name(self, expr: Expr, value: Expr) -> Expr:
        """Keeps `value` for later uses of `expr`, and returns where."""
        home = self._lane_array(expr)
        self._keep([home], [value])
        self._values[expr] = algebra.cast(home, expr.dtype)
        return home

    def flush(self) -> None:
        if self._checks or self._stores:
            self.statements.append(Pass(self._lanes, tuple(self._checks), tuple(self._stores)))
        self._checks, self._stores = [], []

    def spread(self, block: Block, alive: Expr = TRUE) -> None:
        for statement in block:
            match statement:
                case Let():
                    self._name(statement.symbol, *self._now([statement.value]))
                case Store():
                    parts = [statement.place, statement.value, both(alive, statement.guard)]
                    self._stores.append(Store(statement.array, *self._now(parts)))
                case Check():
                    self._check(statement, alive)
                case Allocate():
                    self.statements += rewrite([statement], Rewriter(self._values))
                case Loop():
                    self._loop(statement, alive)

    def _check(self, check: Check, alive: Expr) -> None:
        test, *values = self._now([algebra.implies(alive, check.test), *check.values])
        check = replace(check, test=test, values=tuple(values))
        if any(map(_varies, (test, *values))):
            self._checks.append(check)
        else:
            self.flush()
            self.statements.append(check)

    def _loop(self, loop: Loop, alive: Expr) -> None:
        outer_values = dict(self._values)
        for expr in invariants(loop):
            mapped = Rewriter(self._values)(expr)
            if _varies(mapped) and mapped.op != "load" and slope(mapped, POSITION) is None:
                self._name(expr, *self._now([expr]))
        homes = [self._name(c.symbol, *self._now([c.initial])) for c in loop.carried]
        start, stop = map(Rewriter(self._values), (loop.start, loop.stop))
        in_step = not _varies(start) and not _varies(stop)
        running, index, leave = None, loop.counter, FALSE
        if not in_step or loop.leave is not FALSE:
            running = symbol("running", BOOL)
            (starts,) = self._now([both(alive, compare("less", loop.start, loop.stop))])
            homes.append(self._name(running, starts))
        if not in_step:
            start, stop = ZERO, algebra.integer(INT64.limits[1])
            index = counter("step", start, stop)
            self._values[loop.counter] = algebra.add(Rewriter(self._values)(loop.start), index)
        self.flush()
        outside, self.statements = self.statements, []
        self.spread(loop.body, running or alive)
        self._keep(homes, self._now(_next_values(loop, running, in_step)))
        self.flush()
        if running:
            count = Reduction("sum", symbol("running_count", _FLAG), homes[-1])
            self.statements[-1:] = fuse(
                (self.statements[-1], Pass(self._lanes, reductions=(count,)))
            )
            leave = compare("equal", count.symbol, algebra.constant(0, _FLAG))
        outside.append(Loop(index, start, stop, tuple(self.statements), leave=leave))
        self.statements = outside
        self._values = outer_values | {c.final: self._values[c.symbol] for c in loop.carried}


def _next_values(loop: Loop, running: Expr | None, in_step: bool) -> list[Expr]:
    """The loop's variables after an iteration, and then whether the lane goes on."""
    if running is None:
        return [carried.next for carried in loop.carried]
    has_more = TRUE if in_step else compare("less", algebra.add(loop.counter, ONE), loop.stop)
    goes_on = both(running, algebra.negation(loop.leave), has_more)
    return [*(select(running, c.next, c.symbol) for c in loop.carried), goes_on]


def in_blocks(body: Block, length: Expr, width: int) -> Loop | None:
    """Runs the body at each POSITION, `width` at a time; None if that needs too much stack."""
    size = algebra.integer(width)
    blocks = algebra.binary("floor_divide", algebra.add(length, algebra.integer(width - 1)), size)
    block = counter("block", ZERO, blocks)
    first = algebra.labelled(algebra.multiply(block, size), "first")
    lanes = algebra.labelled(algebra.minimum(algebra.subtract(length, first), size), "lanes")
    spreader = _Spreader(first, lanes, width)
    spreader.spread(body)
    spreader.flush()
    if spreader.stack_bytes > _MAX_STACK_BYTES:
        return None
    return Loop(block, ZERO, blocks, tuple(spreader.statements))


def _with_columns(body: Block) -> Block:
    """Gives each lane a column of every tape. Their lengths are the same for all lanes."""
    tapes = {statement.array for statement in descend(body) if isinstance(statement, Allocate)}
    width = algebra.integer(_WIDTH)

    def in_column(place: Expr) -> Expr:
        return algebra.add(algebra.multiply(place, width), _LANE)

    def move_load(expr: Expr) -> Expr:
        if expr.op != "load" or expr.detail not in tapes:
            return expr
        # A lane that has ended goes on, past its counter's bounds, so those must not settle this.
        place, valid = expr.args
        is_taped = node("less_equal", (ZERO, place), BOOL)
        return load(expr.detail, in_column(place), both(valid, is_taped))

    def move(statement: Statement) -> Statement:
        match statement:
            case Allocate():
                return replace(statement, length=algebra.multiply(statement.length, width))
            case Store() if statement.array in tapes:
                return replace(statement, place=in_column(statement.place))
            case Loop():
                return replace(statement, body=tuple(map(move, statement.body)))
        return statement

    return tuple(map(move, rewrite(body, Rewriter({}, move_load)))) if tapes else body


def spread_loops(block: Block) -> Block:
    """Rewrites each pass whose elements hold loops, unless they call C."""

    def spread(statement: Statement) -> Statement:
        if isinstance(statement, Loop):
            return replace(statement, body=spread_loops(statement.body))
        if not isinstance(statement, Pass):
            return statement
        kinds = {type(inner) for inner in descend(statement.body)}
        if Loop not in kinds or CallC in kinds:
            return statement
        # Results may be inputs, so every value is known before the first is stored.
        names = [symbol(store.array.name, store.value.dtype) for store in statement.stores]
        pairs = list(zip(names, statement.stores, strict=True))
        body = (
            *statement.body,
            *(Let(name, store.value) for name, store in pairs),
            *(replace(store, value=name) for name, store in pairs),
        )
        return in_blocks(_with_columns(body), statement.length, _WIDTH) or statement

    return tuple(map(spread, block))
