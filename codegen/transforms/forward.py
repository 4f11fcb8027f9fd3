"""Keeps in a variable what an iteration stores and the next one loads.

    for i in 1..n:                         previous = y[0]
        y[i] = 0.5 * y[i - 1] + x[i]       for i in 1..n:
                                               y[i] = previous = 0.5 * previous + x[i]

A recurrence then doesn't wait for memory.
"""

from dataclasses import replace
from functools import reduce

from ..ir import algebra
from ..ir.algebra import ONE, TRUE, Rewriter, compare, subtract
from ..ir.nodes import Array, Expr, symbol, walk
from ..ir.ranges import offset_between, slope
from ..ir.statements import Block, CallC, Carried, Check, Let, Loop, Program, Statement, Store
from ..ir.traversal import arguments, descend, rewrite, writes
from .versions import with_usual_blocks


def _loads_of_last_store(loop: Loop, before: Block, store: Store) -> list[Expr]:
    """Those that every iteration does before the store, and that no check has to allow."""
    others = (s for s in loop.body if s is not store)
    if store.guard is not TRUE or store.array.dtype.is_half or store.array in writes(others):
        return []
    is_linear = (writes([loop]) - {loop.counter}).isdisjoint(store.index.free)
    if not is_linear or store.index.arrays or slope(store.index, loop.counter) is None:
        return []
    if any(isinstance(statement, Check | CallC) for statement in descend(before)):
        return []
    last = algebra.substitute(store.index, {loop.counter: subtract(loop.counter, ONE)})
    roots = [expr for statement in (*before, store) for expr in arguments(statement)]
    loads = (e for e in walk(roots) if e.op == "load" and e.detail is store.array)
    return [e for e in loads if e.args[1] is TRUE and offset_between(last, e.args[0]) == 0]


def _forwarded(loop: Loop, array: Array) -> Loop:
    at, store = next((k, s) for k, s in enumerate(loop.body) if _is_store_to(array, s))
    assert isinstance(store, Store)
    loads = _loads_of_last_store(loop, loop.body[:at], store)
    if not loads:
        return loop
    previous, stored, final = (symbol(f"{array.name}_last", array.dtype) for _ in range(3))
    keep = Rewriter(dict.fromkeys(loads, previous))
    storing = Let(stored, keep(store.value)), replace(store, value=stored)
    body = (*rewrite(loop.body[:at], keep), *storing, *loop.body[at + 1 :])
    index = algebra.substitute(loads[0].args[0], {loop.counter: loop.start})
    first = algebra.load(array, index, compare("less", loop.start, loop.stop))
    return replace(
        loop, body=body, carried=(*loop.carried, Carried(previous, first, stored, final))
    )


def _is_store_to(array: Array, statement: Statement) -> bool:
    return isinstance(statement, Store) and statement.array is array


def _statement(statement: Statement) -> Statement:
    statement = with_usual_blocks(statement, _block)
    if not isinstance(statement, Loop):
        return statement
    arrays = dict.fromkeys(store.array for store in statement.body if isinstance(store, Store))
    return reduce(_forwarded, arrays, statement)


def _block(block: Block) -> Block:
    return tuple(map(_statement, block))


def forward_stores(program: Program) -> Program:
    return replace(program, body=_block(program.body))
