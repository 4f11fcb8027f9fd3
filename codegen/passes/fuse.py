"""Merges passes of equal length, so that a row is walked as seldom as its reductions allow."""

from dataclasses import dataclass, replace
from typing import Self

from ..ir.algebra import TRUE, Rewriter, load
from ..ir.cost import has_hard_inputs
from ..ir.nodes import Array, Expr, walk
from ..ir.ranges import always_equal
from ..ir.statements import (
    Allocate,
    Block,
    Check,
    Loop,
    Pass,
    Statement,
    expressions,
    reads,
    rewrite_pass,
    writes,
)

_MAX_REDUCTIONS = 4  # in one pass; more would spill their lanes out of the registers
_MAX_DISTANCE = 256  # in statements, which keeps a long formula's build time linear


@dataclass(frozen=True, eq=False)
class _Step:
    statement: Statement
    reads: set[Expr | Array]
    writes: set[Expr | Array]

    @classmethod
    def of(cls, statement: Statement) -> Self:
        return cls(statement, reads([statement]), writes([statement]))

    def must_follow(self, earlier: "_Step") -> bool:
        if isinstance(earlier.statement, Check) and earlier.statement.protects_rows:
            return True
        touches = not earlier.writes.isdisjoint(self.reads | self.writes)
        return touches or not earlier.reads.isdisjoint(self.writes)


def _meet_only_in_place(first: _Step, second: _Step) -> bool:
    """Whether each array that both use, and one writes, is used at one place in an iteration."""
    shared = (first.writes & (second.reads | second.writes)) | (first.reads & second.writes)
    if not all(isinstance(item, Array) for item in shared):
        return False
    passes = [step.statement for step in (first, second) if isinstance(step.statement, Pass)]
    uses = [e for e in walk(expressions(passes)) if e.op == "load"]
    uses += (load(s.array, s.place, s.guard) for each in passes for s in each.stores)
    for array in shared:
        places = {use.args for use in uses if use.detail is array}
        if len(places) != 1 or places.pop()[1] is not TRUE:
            return False
    return True


def _merge(first: _Step, second: _Step) -> _Step | None:
    a, b = first.statement, second.statement
    if not isinstance(a, Pass) or not isinstance(b, Pass) or a.body or b.body:
        return None
    count = len(a.reductions + b.reductions)
    # A pass with hard inputs is run again on the exact path, which would count them twice.
    if count > _MAX_REDUCTIONS or (count and has_hard_inputs([a, b])):
        return None
    if not always_equal(a.length, b.length) or not _meet_only_in_place(first, second):
        return None
    b = rewrite_pass(b, Rewriter({load(s.array, s.place): s.value for s in a.stores}))
    stores = (*(store for store in a.stores if store.array not in second.writes), *b.stores)
    return _Step.of(Pass(a.length, (), stores, a.reductions + b.reductions))


def _sink_producers(steps: list[_Step]) -> None:
    """Moves a pass that only stores down into the first pass that needs it."""
    for place in reversed(range(len(steps))):
        step = steps[place]
        if not isinstance(step.statement, Pass) or step.statement.reductions:
            continue
        later = range(place + 1, min(place + _MAX_DISTANCE, len(steps)))
        user = next((k for k in later if steps[k].must_follow(step)), None)
        merged = None if user is None else _merge(step, steps[user])
        if user is not None and merged:
            steps[user] = merged
            del steps[place]


def _lift(steps: list[_Step], step: _Step) -> None:
    """Adds a step, as part of the earliest pass that it can join."""
    earliest = len(steps)
    if isinstance(step.statement, Pass | Allocate):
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


def fuse(block: Block) -> Block:
    nested = (replace(s, body=fuse(s.body)) if isinstance(s, Loop) else s for s in block)
    steps = list(map(_Step.of, nested))
    _sink_producers(steps)
    lifted: list[_Step] = []
    for step in steps:
        _lift(lifted, step)
    return tuple(step.statement for step in lifted)
