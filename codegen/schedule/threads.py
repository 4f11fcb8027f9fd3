"""Marks the outer loops whose iterations threads may share, with an estimate of their work.

    for i in 0..h:                        for i in 0..h:  # shared
        map j in 0..w:                        map j in 0..w:
            y[i * w + j] = 2 * x[...]             y[i * w + j] = 2 * x[...]

Each thread has its own scratch rows. An iteration computes the same bits on any of them.
"""

from collections import Counter
from collections.abc import Set
from dataclasses import replace
from functools import partial, reduce

from ..dtypes import FLOAT64
from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, compare, constant, select
from ..ir.nodes import Array, Expr
from ..ir.statements import Allocate, Block, CallC, Contract, If, Loop, Map, Program, Statement
from ..ir.traversal import (
    allocated_in,
    children,
    contracts,
    descend,
    mentions,
    own_expressions,
    with_blocks,
    writes,
    written_arrays,
)
from ..ir.vectors import thread_count
from .polling import work_of

_ASSUMED_LENGTH = 32  # of a loop whose bounds change within the shared one
_LEAST_ITERATIONS = 32


def _times(count: Expr, changing: Set[Expr | Array]) -> Expr:
    is_known = changing.isdisjoint(count.free) and not count.arrays and count.span[0] < 2**32
    return algebra.cast(count, FLOAT64) if is_known else constant(_ASSUMED_LENGTH, FLOAT64)


def _work(block: Block, changing: Set[Expr | Array]) -> Expr:
    """In the units of opsmith/poll.h. It is a float, and so cannot wrap."""
    parts = [
        constant(work_of(e for statement in block for e in own_expressions(statement)), FLOAT64)
    ]
    for statement in (each for each in block if children(each) or isinstance(each, Map)):
        inner = _work(children(statement), changing)
        if isinstance(statement, Loop | Map):
            count = (
                statement.length
                if isinstance(statement, Map)
                else algebra.subtract(statement.stop, statement.start)
            )
            own = constant(work_of(own_expressions(statement)), FLOAT64)
            inner = algebra.multiply(algebra.add(inner, own), _times(count, changing))
        elif isinstance(statement, Contract):
            ranges = filter(None, (statement.rows, statement.columns, statement.depth))
            counts = (_times(algebra.subtract(r.stop, r.start), changing) for r in ranges)
            inner = reduce(algebra.multiply, counts, constant(1, FLOAT64))
        parts.append(inner)
    return reduce(algebra.add, parts)


def _can_share(loop: Loop, everywhere: Counter[Array]) -> bool:
    inside = list(descend(loop.body))
    if loop.carried or loop.leave is not FALSE or loop.start.span[0] < 0 or not loop.disjoint:
        return False
    is_long = loop.stop.span[1] >= _LEAST_ITERATIONS
    if not contracts(inside) and not (is_long and any(isinstance(s, Loop | Map) for s in inside)):
        return False
    if any(isinstance(s, CallC) or (isinstance(s, Allocate) and s.keeps) for s in inside):
        return False
    own, private = mentions(loop.body), allocated_in(loop.body)
    stored = written_arrays(loop.body)
    return stored <= {*private, *loop.disjoint} and all(own[a] == everywhere[a] for a in private)


def share_loops(program: Program) -> Program:
    everywhere = mentions(program.body)

    def shared(block: Block, *, is_repeated: bool = False) -> Block:
        return tuple(each(statement, is_repeated) for statement in block)

    def each(statement: Statement, is_repeated: bool) -> Statement:
        if isinstance(statement, If):
            arms = (
                arm
                if statement.is_rare and arm is statement.chosen
                else shared(arm, is_repeated=is_repeated)
                for arm in (statement.chosen, statement.otherwise)
            )
            return If(statement.test, next(arms), next(arms), statement.merged, statement.is_rare)
        if not isinstance(statement, Loop):
            return statement
        if _can_share(statement, everywhere):
            work = _work(statement.body, writes([statement]))
            if not contracts(statement.body):
                return replace(statement, shared_work=work)
            # With too few iterations to go round, the loops inside it have the threads.
            count = algebra.subtract(statement.stop, statement.start)
            work = select(compare("less", count, thread_count()), constant(0, FLOAT64), work)
            return replace(statement, body=shared(statement.body), shared_work=work)
        if contracts(statement.body):
            return with_blocks(statement, shared)
        # Steps of time hold large sweeps. A loop along the data holds small ones, called too often.
        if (
            is_repeated
            or not statement.stop.free.isdisjoint(program.sizes)
            or statement.start is not ZERO
        ):
            return statement
        return with_blocks(statement, partial(shared, is_repeated=True))

    return replace(program, body=shared(program.body))


def shares_loops(program: Program) -> bool:
    return any(isinstance(each, Loop) and each.shared_work for each in descend(program.body))
