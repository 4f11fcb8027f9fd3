"""Marks the loops that read a row in order, and so can do with a window on it.

    for i in 0..n:                 for i in 0..n, streaming x:
        total *= x[i]                  total *= x[i]

An input is marked only if its every load is within a window, or within the head of the row.
"""

from collections.abc import Iterable
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import ZERO, Rewriter
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.ranges import slope
from ..ir.statements import Block, CallC, If, Loop, Map, Program, Statement
from ..ir.traversal import (
    arguments,
    children,
    descend,
    expressions,
    own_expressions,
    regions,
    with_blocks,
)
from .polling import MAX_CHUNK_LENGTH, most_iterations

_HEAD = 4096  # OPSMITH_STREAM_HEAD
_MARGIN = 16  # OPSMITH_STREAM_MARGIN


def _window_index(statement: Statement, *, is_outermost: bool) -> Expr | None:
    """The counter of a statement that is scheduled so that it can fetch as it goes."""
    if isinstance(statement, Map) and statement.reductions:
        return POSITION if statement.length.span[1] > MAX_CHUNK_LENGTH else None
    # A loop that starts again and again would spend its time on fetching.
    if not isinstance(statement, Loop) or not is_outermost:
        return None
    is_innermost = not any(isinstance(inner, Loop | Map) for inner in descend(statement.body))
    is_long = most_iterations(statement.start, statement.stop) > MAX_CHUNK_LENGTH
    # A short run of it fetches nothing, so that must lie within the head.
    starts_early = statement.start.span[1] < _HEAD // 2
    return statement.counter if is_innermost and is_long and starts_early else None


def _follows(place: Expr, index: Expr) -> bool:
    if slope(place, index) != 1:
        return False
    low, high = algebra.substitute(place, {index: ZERO}).span
    return max(-low, high) <= _MARGIN


def _loads(roots: Iterable[Expr]) -> list[Expr]:
    return [expr for expr in walk(roots) if expr.op == "load" and expr.detail.role == "input"]


def mark_streams(program: Program) -> Program:
    in_first_row = Rewriter(dict.fromkeys(program.steps or (), ZERO))  # a streamed call has one
    calls = (s for s in descend(program.body) if isinstance(s, CallC))
    refused = {item for call in calls for item in call.arguments if isinstance(item, Array)}
    fetches: dict[Statement, list[Array]] = {}
    outside: list[Expr] = []
    pending = [(statement, True) for statement in program.body]
    while pending:
        statement, is_outermost = pending.pop()
        index = _window_index(statement, is_outermost=is_outermost)
        if index is None:
            outside += own_expressions(statement)
            runs_once = is_outermost and isinstance(statement, If)
            pending += ((inner, runs_once) for inner in children(statement))
            continue
        outside += arguments(statement)
        (region,) = regions(statement)
        inside = _loads([*expressions(region.body), *region.results])
        refused.update(e.detail for e in inside if not _follows(in_first_row(e.args[0]), index))
        fetches[statement] = list(dict.fromkeys(load.detail for load in inside))
    refused.update(e.detail for e in _loads(outside) if in_first_row(e.args[0]).span[1] >= _HEAD)

    def mark(statement: Statement) -> Statement:
        if isinstance(statement, Loop | Map) and statement in fetches:
            streamed = tuple(array for array in fetches[statement] if array not in refused)
            return replace(statement, streamed=streamed)
        return with_blocks(statement, block)

    def block(statements: Block) -> Block:
        return tuple(map(mark, statements))

    return replace(program, body=block(program.body))


def streamed_inputs(program: Program) -> frozenset[int]:
    """Their places in the call."""
    marked = (s for s in descend(program.body) if isinstance(s, Loop | Map))
    return frozenset(program.operands.index(array) for s in marked for array in s.streamed)
