"""Shortens the filling of an array to the part that the loop after it doesn't overwrite.

    map i in 0..n: y[i] = 0               map i in 0..min(n, 1): y[i] = 0
    for i in 1..n: y[i] = x[i - 1]        for i in 1..n: y[i] = x[i - 1]

What is left of the filling of a matrix becomes one flat map.
"""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, add, counter, multiply
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, walk
from ..ir.ranges import always_at_most, slope
from ..ir.statements import Block, CallC, Loop, Map, Program, Statement, Store
from ..ir.traversal import descend, expressions, reads, with_blocks, writes
from .versions import with_counter


def _constant_store(statement: Statement) -> Store | None:
    if not isinstance(statement, Map) or statement.body or statement.reductions:
        return None
    store, *others = statement.stores
    return store if not others and store.value.is_constant and store.guard is TRUE else None


def _reads_only_behind(loop: Loop, store: Store) -> bool:
    """Whether no iteration reads the store's array where it, or a later one, is yet to store."""
    if any(isinstance(statement, CallC) for statement in descend(loop.body)):
        return False
    for index in (loop.start, counter("later", add(loop.start, ONE), loop.stop)):
        stored = algebra.substitute(store.index, {loop.counter: index})
        used = walk(expressions([with_counter(loop, index)]))
        indices = (e.args[0] for e in used if e.op == "load" and e.detail is store.array)
        if not all(always_at_most(each, stored, 1) for each in indices):
            return False
    return True


def _is_covered(length: Expr, end: Expr) -> bool:
    """Whether every index below `length` is below `end`."""
    is_clamped = length.op == "maximum" and length.args[1] is ZERO
    return always_at_most(length.args[0] if is_clamped else length, end)


def _kept_length(array: Array, length: Expr, loop: Loop) -> Expr:
    changing = writes([loop]) - {loop.counter}
    for store in (s for s in loop.body if isinstance(s, Store) and s.array is array):
        moves_by_one = slope(store.index, loop.counter) == 1 and changing.isdisjoint(
            store.index.free
        )
        if store.guard is TRUE and loop.leave is FALSE and moves_by_one:
            first, end = (
                algebra.substitute(store.index, {loop.counter: k}) for k in (loop.start, loop.stop)
            )
            is_known = first.free <= length.free and always_at_most(ZERO, first)
            if is_known and _is_covered(length, end) and _reads_only_behind(loop, store):
                return algebra.minimum(length, first)
    return length


def _spans(loop: Statement | None, length: Expr) -> bool:
    if not isinstance(loop, Loop) or loop.start is not ZERO or loop.leave is not FALSE:
        return False
    return _is_covered(length, loop.stop)


def _overwrites(outer: Statement | None, array: Array, height: Expr, width: Expr) -> bool:
    """Whether it is a nest of two loops that stores to every element, and reads none."""
    if not isinstance(outer, Loop) or not _spans(outer, height) or array in reads([outer]):
        return False
    inners = (inner for inner in outer.body if isinstance(inner, Loop) and _spans(inner, width))
    return any(
        isinstance(store, Store)
        and (store.array, store.guard) == (array, TRUE)
        and store.index is add(multiply(outer.counter, width), inner.counter)
        for inner in inners
        for store in inner.body
    )


def _first_user(array: Array, block: Block) -> Statement | None:
    users = (
        s for s in block if array in reads([s]) or (isinstance(s, Loop) and array in writes([s]))
    )
    return next(users, None)


def _shortened(fill: Statement, later: Block) -> Statement:
    if isinstance(fill, Map) and (store := _constant_store(fill)) and store.index is POSITION:
        user = _first_user(store.array, later)
        if isinstance(user, Loop):
            return replace(fill, length=_kept_length(store.array, fill.length, user))
    match fill:
        case Loop(row, start, height, (Map(width) as each,)) if start is ZERO and not fill.carried:
            store = _constant_store(each)
            if store and store.index is add(multiply(row, width), POSITION):
                if _overwrites(_first_user(store.array, later), store.array, height, width):
                    return Map(ZERO)
                # The matrix exists, so its size is within the limit.
                size = algebra.maximum(multiply(height, width), ZERO)
                size = algebra.minimum(size, algebra.integer(MAX_LENGTH))
                if fill.leave is FALSE and row not in width.free and height.span[0] >= 0:
                    return Map(size, stores=(replace(store, index=POSITION),))
    return with_blocks(fill, _block)


def _block(block: Block) -> Block:
    return tuple(_shortened(statement, block[k + 1 :]) for k, statement in enumerate(block))


def shorten_fills(program: Program) -> Program:
    return replace(program, body=_block(program.body))
