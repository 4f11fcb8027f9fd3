"""Merges maps of equal length, so that a row is walked as seldom as its reductions allow.

map i in 0..n: t[i] = exp(x[i])          map i in 0..n:
map i in 0..n: total = sum t[i]              t[i] = exp(x[i])
                                             total = sum exp(x[i])
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from ..ir.algebra import TRUE, Rewriter, load
from ..ir.nodes import Array, Expr, walk
from ..ir.ranges import always_equal
from ..ir.statements import Allocate, Block, Check, Let, Map, Program, Statement
from ..ir.traversal import (
    descend,
    expressions,
    reads,
    rewrite_map,
    rewrite_statement,
    with_blocks,
    writes,
)

_MAX_REDUCTIONS = 4  # in one map; more would spill their lanes out of the registers
_MAX_DISTANCE = 256  # in statements, which keeps a long formula's build time linear


@dataclass(frozen=True, eq=False)
class _Step:
    statement: Statement
    reads: set[Expr | Array]
    writes: set[Expr | Array]
    protects_rows: bool

    @classmethod
    def of(cls, statement: Statement) -> Self:
        protects = any(isinstance(s, Check) and s.protects_rows for s in descend([statement]))
        return cls(statement, reads([statement]), writes([statement]), protects)

    def must_follow(self, earlier: "_Step") -> bool:
        if earlier.protects_rows:
            return True
        touches = not earlier.writes.isdisjoint(self.reads | self.writes)
        return touches or not earlier.reads.isdisjoint(self.writes)


def _meet_only_in_place(first: _Step, second: _Step) -> bool:
    """Whether each array that both use, and one writes, is used at one place in an iteration."""
    shared = (first.writes & (second.reads | second.writes)) | (first.reads & second.writes)
    if not all(isinstance(item, Array) for item in shared):
        return False
    maps = [step.statement for step in (first, second) if isinstance(step.statement, Map)]
    uses = [e for e in walk(expressions(maps)) if e.op == "load"]
    uses += (load(s.array, s.index, s.guard) for each in maps for s in each.stores)
    for array in shared:
        places = {use.args for use in uses if use.detail is array}
        if len(places) != 1 or places.pop()[1] is not TRUE:
            return False
    return True


def _merge(first: _Step, second: _Step) -> _Step | None:
    a, b = first.statement, second.statement
    if not isinstance(a, Map) or not isinstance(b, Map) or a.body or b.body:
        return None
    count = len(a.reductions + b.reductions)
    if count > _MAX_REDUCTIONS:
        return None
    if not always_equal(a.length, b.length) or not _meet_only_in_place(first, second):
        return None
    b = rewrite_map(b, Rewriter({load(s.array, s.index): s.value for s in a.stores}))
    stores = (*(store for store in a.stores if store.array not in second.writes), *b.stores)
    places = tuple(dict.fromkeys(a.places + b.places))
    return _Step.of(Map(a.length, (), stores, a.reductions + b.reductions, places=places))


def _sink_producers(steps: list[_Step]) -> None:
    """Moves a map that only stores down into the first map that needs it."""
    for place in reversed(range(len(steps))):
        step = steps[place]
        if not isinstance(step.statement, Map) or step.statement.reductions:
            continue
        later = range(place + 1, min(place + _MAX_DISTANCE, len(steps)))
        user = next((k for k in later if steps[k].must_follow(step)), None)
        merged = None if user is None else _merge(step, steps[user])
        if user is not None and merged:
            steps[user] = merged
            del steps[place]


def _lift(steps: list[_Step], step: _Step) -> None:
    """Adds a step, as part of the earliest map that it can join."""
    earliest = len(steps)
    if isinstance(step.statement, Map | Allocate):
        limit = max(len(steps) - _MAX_DISTANCE, 0)
        while earliest > limit and not step.must_follow(steps[earliest - 1]):
            earliest -= 1
    if isinstance(step.statement, Allocate):
        steps.insert(earliest, step)
        return
    for place in range(max(earliest - 1, 0), len(steps)):
        merged = _merge(steps[place], step)
        if merged:
            steps[place] = merged
            return
    steps.append(step)


def _without_twins(statements: list[Statement]) -> Iterator[Statement]:
    """Of equal reductions in one map, one is enough. A gradient that repeats its op has them."""
    twins: dict[Expr, Expr] = {}
    for statement in statements:
        statement = rewrite_statement(statement, Rewriter(twins)) if twins else statement
        if not isinstance(statement, Map):
            yield statement
            continue
        firsts = {(each.kind, each.value): each for each in reversed(statement.reductions)}
        others = {r.symbol: firsts[r.kind, r.value].symbol for r in statement.reductions}
        others = {old: new for old, new in others.items() if old is not new}
        kept = tuple(each for each in statement.reductions if each.symbol not in others)
        yield replace(statement, reductions=kept)
        yield from map(Let, others, others.values())
        twins |= others


def _fused(block: Block) -> Block:
    steps = [_Step.of(with_blocks(statement, _fused)) for statement in block]
    _sink_producers(steps)
    lifted: list[_Step] = []
    for step in steps:
        _lift(lifted, step)
    return tuple(_without_twins([step.statement for step in lifted]))


def fuse(program: Program) -> Program:
    return replace(program, body=_fused(program.body))
