"""Shortens the filling of a row to the part that the loop after it doesn't overwrite."""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, counter
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.ranges import always_at_most, slope
from ..ir.statements import Block, CallC, Loop, Pass, Store, descend, expressions, reads, writes


def _reads_only_behind(loop: Loop, store: Store) -> bool:
    """Whether no iteration reads the store's array where it, or a later one, is yet to store."""
    if any(isinstance(statement, CallC) for statement in descend(loop.body)):
        return False
    loads = [e for e in walk(expressions([loop])) if e.op == "load" and e.detail is store.array]
    for index in (loop.start, counter("later", algebra.add(loop.start, ONE), loop.stop)):
        at = Rewriter({loop.counter: index})
        places = (load.args[0] for load in map(at, loads) if load.op == "load")
        if not all(always_at_most(place, at(store.place), 1) for place in places):
            return False
    return True


def _kept_length(array: Array, length: Expr, loop: Loop) -> Expr:
    changing = writes([loop]) - {loop.counter}
    for store in (s for s in loop.body if isinstance(s, Store) and s.array is array):
        moves_by_one = slope(store.place, loop.counter) == 1 and changing.isdisjoint(
            store.place.free
        )
        if store.guard is TRUE and loop.leave is FALSE and moves_by_one:
            first, end = (
                algebra.substitute(store.place, {loop.counter: k}) for k in (loop.start, loop.stop)
            )
            is_known = first.free <= length.free and always_at_most(ZERO, first)
            if is_known and always_at_most(length, end) and _reads_only_behind(loop, store):
                return algebra.minimum(length, first)
    return length


def shorten_fills(block: Block) -> Block:
    statements = list(block)
    for place, fill in enumerate(block):
        if not isinstance(fill, Pass) or fill.body or fill.reductions or len(fill.stores) != 1:
            continue
        (store,) = fill.stores
        if store.place is not POSITION or not store.value.is_constant:
            continue
        users = (
            s
            for s in block[place + 1 :]
            if store.array in reads([s]) or (isinstance(s, Loop) and store.array in writes([s]))
        )
        user = next(users, None)
        if isinstance(user, Loop):
            statements[place] = replace(fill, length=_kept_length(store.array, fill.length, user))
    return tuple(statements)
