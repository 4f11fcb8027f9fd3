"""Removes what no result and no check depends on."""

from dataclasses import replace

from ..ir.algebra import FALSE, TRUE, ZERO
from ..ir.nodes import Array, Expr
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Let,
    Loop,
    Pass,
    Statement,
    Store,
    reads,
    writes,
)

Needed = set[Expr | Array]


def _is_needed(array: Array, needed: Needed) -> bool:
    return array.role != "scratch" or array in needed


def _keeps(store: Store, needed: Needed) -> bool:
    return store.guard is not FALSE and _is_needed(store.array, needed)


def _prune_loop(loop: Loop, needed: Needed) -> Loop | None:
    if loop.start is loop.stop and not loop.carried:
        return None
    # An iteration also serves the ones after it.
    inside = needed | loop.leave.free
    while True:
        known = len(inside)
        carried = tuple(c for c in loop.carried if c.final in needed or c.symbol in inside)
        inside.update(*(c.next.free for c in carried))
        body = _prune(loop.body, inside)
        if len(inside) == known:
            return replace(loop, body=body, carried=carried) if body or carried else None


def _prune_pass(each: Pass, needed: Needed) -> Pass | None:
    if each.length is ZERO and not each.reductions:
        return None
    stores = tuple(store for store in each.stores if _keeps(store, needed))
    reductions = tuple(r for r in each.reductions if r.symbol in needed)
    kept = Pass(each.length, (), stores, reductions)
    body = _prune(each.body, reads([kept]))
    return replace(kept, body=body) if body or stores or reductions else None


def _prune_statement(statement: Statement, needed: Needed) -> Statement | None:
    match statement:
        case Loop():
            return _prune_loop(statement, needed)
        case Pass():
            return _prune_pass(statement, needed)
        case Let():
            keep = statement.symbol in needed
        case Store():
            keep = _keeps(statement, needed)
        case Allocate():
            keep = _is_needed(statement.array, needed)
        case Check():
            keep = statement.test is not TRUE
        case CallC():
            results = statement.select(results=True)
            keep = any(
                r in needed or (isinstance(r, Array) and r.role == "result") for r in results
            )
    return statement if keep else None


def _prune(block: Block, needed: Needed) -> Block:
    """Goes backwards, and adds to `needed` what the kept statements read."""
    kept = []
    for statement in reversed(block):
        pruned = _prune_statement(statement, needed)
        if pruned is not None:
            # Two versions of a loop share the symbols of their bodies.
            own = {item for item in writes([pruned]) if isinstance(item, Expr)}
            needed |= reads([pruned]) - own
            kept.append(pruned)
    return tuple(reversed(kept))


def prune(block: Block, outputs: frozenset[Expr | Array] = frozenset()) -> Block:
    return _prune(block, set(outputs))
