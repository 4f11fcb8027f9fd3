"""The parts of which a forward loop and its reverse are put together."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, add, subtract
from ..ir.nodes import Array, Expr, symbol
from ..ir.statements import Block, Carried, Check, Contract, Let, Loop, Map, Statement, Store
from ..ir.traversal import with_blocks
from ..transforms.versions import with_new_counters


class Pair(NamedTuple):
    forward: Block
    backward: Block


def noting_its_end(loop: Loop) -> tuple[Loop, Expr]:
    """The loop, and where its counter really stops."""
    if loop.leave is FALSE:
        return loop, loop.stop
    latest = max(loop.counter.span[1] + 1, loop.start.span[1])  # it may never run
    reached = symbol("reached", INT64, (loop.start.span[0], latest))
    noted = Carried(symbol("reached", INT64), loop.start, add(loop.counter, ONE), reached)
    return replace(loop, carried=(*loop.carried, noted)), reached


def with_counter_as(loop: Loop, old: Expr, value: Expr) -> Loop:
    """For a body that was written with another loop's counter."""
    (made,) = with_new_counters((loop,), {old: value, loop.counter: loop.counter})
    assert isinstance(made, Loop)
    return made


def downwards(loop: Loop) -> Loop:
    """The same iterations, last first."""
    step = algebra.counter("step", loop.start, loop.stop)
    index = subtract(subtract(loop.stop, ONE), subtract(step, loop.start))
    return with_counter_as(replace(loop, counter=step), loop.counter, index)


def without_constants(carried: Sequence[Carried]) -> tuple[Block, tuple[Carried, ...]]:
    """The adjoint of a running total never changes, and so need not hold up the iterations."""
    fixed = [each for each in carried if each.next is each.symbol]
    lets = (let for c in fixed for let in (Let(c.symbol, c.initial), Let(c.final, c.symbol)))
    return tuple(lets), tuple(each for each in carried if each not in fixed)


def again(block: Block, unread: Set[Array] = frozenset(), *, checks: bool = False) -> Block:
    """For a second run, which needs no check, and no store to an array that it doesn't read."""

    def kept(statement: Statement) -> Block:
        statement = with_blocks(statement, lambda inner: again(inner, unread, checks=checks))
        match statement:
            case Check():
                return (statement,) * checks
            case Store(array):
                return (statement,) * (array not in unread)
            case Map() | Contract():
                stores = tuple(store for store in statement.stores if store.array not in unread)
                has_more = isinstance(statement, Map) and (statement.body or statement.reductions)
                return (replace(statement, stores=stores),) * bool(stores or has_more)
        return (statement,)

    return tuple(made for statement in block for made in kept(statement))
