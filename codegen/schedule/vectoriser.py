"""Runs a block of scalar statements in many lanes at once.

Control flow that is the same in all lanes stays as it is. A test that differs becomes a mask, and
a loop that lanes leave at different times goes on until the last has left.

    for k in 0..100:                 running = active
        z = z * z + c                for k in 0..100:
        leave if z > 2                   z = select(running, z * z + c, z)
                                         running = running & ~(z > 2)
                                         leave if not any(running)
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

from ..dtypes import BOOL, INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, both, compare, counter, negation, select
from ..ir.nodes import Expr, symbol
from ..ir.primitives import apply
from ..ir.statements import (
    Allocate,
    Block,
    Carried,
    Check,
    If,
    Let,
    Loop,
    Merged,
    Statement,
    Store,
)
from ..ir.traversal import rewrite, rewrite_iteration, with_blocks, writes
from .accesses import Lanes
from .divergence import Varying
from .expansions import expander, rounding_once_to_half
from .registers import any_lane, lane_wise
from .shape import NotVectorisable, Parts


def expanded(block: Block, varying: Varying) -> Block:
    """The block in operations that have primitives."""

    def narrow(statement: Statement) -> Statement:
        if not isinstance(statement, Store) or not statement.array.dtype.is_half:
            return with_blocks(statement, lambda inner: tuple(map(narrow, inner)))
        value, dtype = statement.value, statement.array.dtype
        if value in varying:
            return replace(statement, value=rounding_once_to_half(value))
        return replace(statement, value=algebra.cast(value, dtype))

    return rewrite(map(narrow, block), expander(varying))


class Vectoriser:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._registers, self._varying = lanes, lanes.registers, lanes.varying

    def _add(self, statement: Statement) -> None:
        self._registers.statements.append(statement)

    def block(self, block: Block) -> None:
        for statement in block:
            if isinstance(statement, Loop):
                self._registers.forget(writes([statement]))
            self._statement(statement)
            self._registers.forget(writes([statement]))

    def _statement(self, statement: Statement) -> None:
        registers = self._registers
        match statement:
            case Let(name, value) if name in self._varying:
                registers.bind(name, registers.pinned(registers.of(value), name.label))
            case Let():
                self._add(statement)
            case Store():
                runs = self._lanes.store(statement)
                registers.statements += runs
            case Check():
                self._check(statement)
            case Allocate():
                self._allocate(statement)
            case If() if statement.test in self._varying:
                self._masked_branch(statement)
            case If():
                self._branch(statement)
            case Loop() if self._varying.diverges(statement):
                self._divergent_loop(statement)
            case Loop():
                self._loop(statement)
            case _:
                raise NotVectorisable

    def _check(self, check: Check) -> None:
        """It only finds that some lane failed. `diagnosis.py` finds the first, and its values."""
        if check.test in self._varying:
            check = replace(
                check, test=negation(any_lane(self._lanes.active(negation(check.test))))
            )
        has_lanes = any(value in self._varying for value in check.values)
        self._add(replace(check, detail="", values=()) if has_lanes else check)

    def _allocate(self, allocation: Allocate) -> None:
        length, lanes = allocation.length, self._lanes
        if length in self._varying:
            masks, zeros = lanes.active(bits=64), self._registers.of(ZERO)
            wanted = lane_wise("select", masks, self._registers.of(length), zeros)
            most = reduce(lambda left, right: apply(f"max_{left.dtype}", left, right), wanted)
            length = self._registers.uniform(apply(f"greatest_{most.dtype}", most))
        total = algebra.multiply(length, lanes.shape.width)
        self._add(Allocate(lanes.private[allocation.array], total, allocation.keeps))

    def _parts(self, value: Expr, name: Expr) -> Parts:
        """The value as its symbol holds it: in registers, or as it is."""
        return self._registers.of(value) if name in self._varying else (value,)

    def _define(self, name: Expr) -> Parts:
        if name not in self._varying:
            return (name,)
        parts = self._registers.symbols(name)
        self._registers.bind(name, parts)
        return parts

    def _arm(self, block: Block, results: Iterable[tuple[Expr, Expr]]) -> tuple[Block, list[Parts]]:
        with self._registers.region() as body:
            self.block(block)
            values = [self._parts(value, name) for value, name in results]
        return tuple(body), values

    def _branch(self, branch: If) -> None:
        chosen, firsts = self._arm(branch.chosen, ((m.chosen, m.symbol) for m in branch.merged))
        other, seconds = self._arm(
            branch.otherwise, ((m.otherwise, m.symbol) for m in branch.merged)
        )
        names = [self._define(merged.symbol) for merged in branch.merged]
        merged = map(Merged, _flat(names), _flat(firsts), _flat(seconds))
        self._add(If(branch.test, chosen, other, tuple(merged), branch.is_rare))

    def _masked_branch(self, branch: If) -> None:
        registers, lanes = self._registers, self._lanes
        test = lanes.named(registers.pinned(registers.of(branch.test)), branch.test)
        chosen = self._masked_arm(test, branch.chosen, [m.chosen for m in branch.merged])
        other = [m.otherwise for m in branch.merged]
        other = self._masked_arm(negation(test), branch.otherwise, other)
        for merged, first, second in zip(branch.merged, chosen, other, strict=True):
            self._statement(Let(merged.symbol, select(test, first, second)))

    def _masked_arm(self, test: Expr, block: Block, values: Sequence[Expr]) -> list[Expr]:
        """Runs it if any lane takes it. Returns its values, which mean nothing in other lanes."""
        if not block and not any(value.arrays for value in values):
            return list(values)
        registers, lanes = self._registers, self._lanes
        mask = registers.pinned(lanes.active(test), "taken")
        with registers.region() as body, lanes.only(mask):
            self.block(block)
            found = [registers.of(value) for value in values]
        registers.forget(writes(block))
        names = [registers.symbols(value) for value in values]
        zeros = [registers.of(algebra.constant(0, value.dtype)) for value in values]
        merged = map(Merged, _flat(names), _flat(found), _flat(zeros))
        self._add(If(any_lane(mask), tuple(body), (), tuple(merged)))
        return list(map(lanes.named, names, values))

    def _counting_from_zero(self, loop: Loop, count: Expr) -> Loop:
        """Lanes that start at different places share the count of their steps."""
        start, step = loop.start, counter("step", ZERO, count)
        if self._varying.stride(start) is None or start.arrays:
            start = self._pin(start)
        loop = rewrite_iteration(loop, Rewriter({loop.counter: algebra.add(start, step)}))
        return replace(loop, counter=step, start=ZERO, stop=count)

    def _pin(self, value: Expr) -> Expr:
        if not value.args:
            return value
        if value not in self._varying:
            return self._registers.uniform(value)
        return self._lanes.named(self._registers.pinned(self._registers.of(value)), value)

    def _emit_loop(self, loop: Loop, run_body: Callable[[], tuple[list[Expr], Expr]]) -> None:
        """`run_body` gives the variables' next values, and the uniform test for leaving."""
        initials = [self._parts(c.initial, c.symbol) for c in loop.carried]
        with self._registers.region() as body:
            names = [self._define(carried.symbol) for carried in loop.carried]
            values, leave = run_body()
            nexts = [self._parts(v, c.symbol) for v, c in zip(values, loop.carried, strict=True)]
        finals = [self._define(carried.final) for carried in loop.carried]
        carried = map(Carried, _flat(names), _flat(initials), _flat(nexts), _flat(finals))
        self._add(replace(loop, body=tuple(body), carried=tuple(carried), leave=leave))

    def _loop(self, loop: Loop) -> None:
        if loop.start in self._varying or loop.stop in self._varying:
            count = self._varying.trip_count(loop)
            assert count is not None
            loop = self._counting_from_zero(loop, count)

        def run_body() -> tuple[list[Expr], Expr]:
            self.block(loop.body)
            return [carried.next for carried in loop.carried], loop.leave

        self._emit_loop(loop, run_body)

    def _divergent_loop(self, loop: Loop) -> None:
        registers, lanes, varying = self._registers, self._lanes, self._varying
        enters, index = compare("less", loop.start, loop.stop), loop.counter
        if loop.stop.op == "select" and loop.stop.args[2] is loop.start:  # a loop under a test
            loop = replace(loop, stop=loop.stop.args[1])
        entering = registers.pinned(lanes.active(enters), "entering")
        count, stop = varying.trip_count(loop), self._pin(loop.stop)
        following = algebra.add(index, ONE)
        has_more = TRUE if count is not None else compare("not_equal", following, stop)
        running = Carried(
            symbol("running", BOOL),
            lanes.named(entering, symbol("entering", BOOL)),
            both(negation(loop.leave), has_more),
            symbol("running", BOOL),
        )
        varying.add(running.symbol, running.final)
        loop = replace(loop, carried=(*loop.carried, running), leave=FALSE)
        endless = algebra.integer(INT64.limits[1])
        if loop.start in varying:
            loop = self._counting_from_zero(loop, endless if count is None else count)
        elif loop.stop in varying:
            loop = replace(loop, stop=endless if count is None else algebra.add(loop.start, count))

        def run_body() -> tuple[list[Expr], Expr]:
            with lanes.only(registers.of(running.symbol)) as alive:
                self.block(loop.body)
                *variables, last = loop.carried
                nexts = [self._pin(select(alive, c.next, c.symbol)) for c in variables]
                goes_on = registers.pinned(lanes.active(last.next), "goes_on")
            return [*nexts, lanes.named(goes_on, last.symbol)], negation(any_lane(goes_on))

        runs = registers.uniform(any_lane(entering))
        self._emit_loop(replace(loop, stop=select(runs, loop.stop, loop.start)), run_body)


def _flat(values: Iterable[Parts]) -> list[Expr]:
    return [part for parts in values for part in parts]
