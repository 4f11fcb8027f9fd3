"""Turns a loop of independent iterations into a map, with any loops that it holds.

    for j in 0..m:                      map j in 0..m:
        total = 0.0                         total = 0.0
        for k in 0..w:                      for k in 0..w:
            total += x[j + k] * h[k]            total += x[j + k] * h[k]
        y[j] = total                        y[j] = total

The innermost loop that qualifies is taken. One that would mostly gather is left alone.
"""

from collections import defaultdict
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter
from ..ir.cost import is_expensive
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, walk
from ..ir.ranges import offset_between, slope
from ..ir.statements import Block, Check, If, Let, Loop, Map, Program, Statement, Store
from ..ir.traversal import descend, expressions, rewrite, stores_in, writes
from .versions import with_usual_blocks

_MAX_SLOPE = 2**10  # so that indices cannot wrap around and meet
_MAX_COMPARED_ACCESSES = 64
_STRIDED, _GATHER, _FUNCTION = 2, 6, 24  # in plain operations


def _accesses(block: Block) -> list[tuple[Array, Expr]]:
    found = [(expr.detail, expr.args[0]) for expr in walk(expressions(block)) if expr.op == "load"]
    return found + [(s.array, s.index) for s in stores_in(block)]


def _never_collide(loop: Loop) -> bool:
    """Whether no iteration touches an element that another stores to."""
    changing = writes(loop.body)
    indices = defaultdict[Array, list[Expr]](list)
    for array, index in dict.fromkeys(_accesses(loop.body)):
        if array in changing:
            indices[array].append(index)
    for first, *others in indices.values():
        growth = slope(first, loop.counter)
        gaps = [0, *(offset_between(first, other) for other in others[:_MAX_COMPARED_ACCESSES])]
        known = [gap for gap in gaps if gap is not None]
        if not growth or abs(growth) > _MAX_SLOPE or not changing.isdisjoint(first.free):
            return False
        if len(known) <= len(others) or max(known) - min(known) >= abs(growth):
            return False
    return True


def _gains(loop: Loop) -> bool:
    """Whether its arithmetic outweighs the accesses that vectors can't do at once."""
    counters = {s.counter for s in descend(loop.body) if isinstance(s, Loop)}
    computed = writes(loop.body) - counters

    def cost(index: Expr) -> int:
        stride = algebra.stride(index, loop.counter) if computed.isdisjoint(index.free) else None
        if stride is None:
            return _GATHER
        return 0 if stride.is_constant and abs(stride.detail) <= 1 else _STRIDED

    operations = [e for e in walk(expressions(loop.body)) if e.args and e.dtype.is_inexact]
    work = sum(_FUNCTION if is_expensive(e) else e.op != "load" for e in operations)
    return work >= sum(cost(index) for _, index in _accesses(loop.body))


def why_in_order(loop: Loop) -> str | None:
    """What keeps it from being a map, in words for the formula's author."""
    if loop.leave is not FALSE:
        return "it may end early"
    if loop.carried:
        names = sorted({f"'{carried.symbol.label}'" for carried in loop.carried})
        return f"each iteration needs {', '.join(names)} from the one before"
    if not all(isinstance(s, Let | Store | Check | Loop | If) for s in descend(loop.body)):
        return "it holds operations on whole arrays, or a C body"
    count = algebra.subtract(loop.stop, loop.start)
    if max(map(abs, count.span)) > MAX_LENGTH or loop.start.arrays:
        return "its bounds depend on the data"
    if not _never_collide(loop):
        return "an iteration may touch an element that another stores to"
    return None if _gains(loop) else "its elements lie apart, and fetching them would cost more"


def _as_map(loop: Loop) -> Map | None:
    if why_in_order(loop):
        return None
    count = algebra.maximum(algebra.subtract(loop.stop, loop.start), ZERO)
    body = rewrite(loop.body, Rewriter({loop.counter: algebra.add(loop.start, POSITION)}))
    return Map(count, body, places=(loop.where,) if loop.where else ())


def _found(statement: Statement) -> Statement:
    if isinstance(statement, Map):
        return statement
    statement = with_usual_blocks(statement, lambda block: tuple(map(_found, block)))
    return (_as_map(statement) if isinstance(statement, Loop) else None) or statement


def find_independent(program: Program) -> Program:
    return replace(program, body=tuple(map(_found, program.body)))
