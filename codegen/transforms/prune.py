"""Removes what no result and no check depends on.

map i in 0..n:                   map i in 0..n:
    t[i] = exp(x[i])                 total = sum exp(x[i])
    total = sum exp(x[i])
"""

from dataclasses import replace

from ..ir.algebra import FALSE, TRUE, ZERO
from ..ir.nodes import Array, Expr
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Carried,
    Check,
    Contract,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Map,
    Program,
    Statement,
    Store,
)
from ..ir.traversal import reads, regions, writes

Needed = set[Expr | Array]


class _Pruner:
    def __init__(self, keeps_results: bool) -> None:
        self._keeps_results = keeps_results
        # An outer loop goes over its body until nothing more is needed. Without this memory, each
        # level of nesting would double the work.
        self._inside: dict[Loop, Needed] = {}
        self._pruned: dict[Loop, tuple[Needed, Loop | None]] = {}

    def _is_needed(self, item: Expr | Array, needed: Needed) -> bool:
        is_result = isinstance(item, Array) and item.role == "result"
        return item in needed or (is_result and self._keeps_results)

    def _keeps(self, store: Store, needed: Needed) -> bool:
        return store.guard is not FALSE and self._is_needed(store.array, needed)

    def _loop(self, loop: Loop, needed: Needed) -> Loop | None:
        if loop.start is loop.stop and not loop.carried:
            return None
        own = writes([loop])
        wanted = needed & own
        if loop in self._pruned and self._pruned[loop][0] == wanted:
            return self._pruned[loop][1]
        # An iteration also serves the ones after it.
        inside = self._inside.setdefault(loop, set(loop.leave.free))
        inside |= wanted
        while True:
            known = len(inside)
            carried = _needed_variables(loop, wanted, inside)
            body = self.block(loop.body, inside)
            if len(inside) == known:
                break
        made = replace(loop, body=body, carried=carried) if body or carried else None
        self._pruned[loop] = wanted, made
        return made

    def _map(self, each: Map, needed: Needed) -> Map | None:
        if each.length is ZERO and not each.reductions:
            return None
        stores = tuple(store for store in each.stores if self._keeps(store, needed))
        reductions = tuple(r for r in each.reductions if r.symbol in needed)
        kept = replace(each, body=(), stores=stores, reductions=reductions)
        body = self.block(each.body, reads([kept]) | _arrays(needed))
        return replace(kept, body=body) if body or stores or reductions else None

    def _branch(self, branch: If, needed: Needed) -> If | None:
        merged = tuple(each for each in branch.merged if each.symbol in needed)
        kept = replace(branch, merged=merged)
        chosen, otherwise = (
            self.block(region.body, _arrays(needed).union(*(e.free for e in region.results)))
            for region in regions(kept)
        )
        is_empty = not (chosen or otherwise or merged)
        return None if is_empty else replace(kept, chosen=chosen, otherwise=otherwise)

    def _statement(self, statement: Statement, needed: Needed) -> Statement | None:
        match statement:
            case Loop():
                return self._loop(statement, needed)
            case Map():
                return self._map(statement, needed)
            case Contract():
                stores = tuple(store for store in statement.stores if self._keeps(store, needed))
                return replace(statement, stores=stores) if stores else None
            case If():
                return self._branch(statement, needed)
            case Fold():
                partials = (total.partial.free for total in statement.totals)
                inside = (writes([statement]) & _arrays(needed)).union(*partials)
                return replace(statement, body=self.block(statement.body, inside))
            case Store():
                keep = self._keeps(statement, needed)
            case Check():
                keep = statement.test is not TRUE
            case Fetch():
                keep = statement.array in needed
            case Let() | Allocate() | CallC():
                keep = any(self._is_needed(item, needed) for item in writes([statement]))
            case _:
                keep = True
        return statement if keep else None

    def block(self, block: Block, needed: Needed) -> Block:
        """Goes backwards, and adds to `needed` what the kept statements read."""
        kept = []
        for statement in reversed(block):
            made = self._statement(statement, needed)
            if made is not None:
                # Two versions of a loop share the symbols of their bodies.
                own = {item for item in writes([made]) if isinstance(item, Expr)}
                needed |= reads([made]) - own
                kept.append(made)
        return tuple(reversed(kept))


def _needed_variables(loop: Loop, wanted: Needed, inside: Needed) -> tuple[Carried, ...]:
    """Also adds to `inside` what their next values read."""
    by_symbol = {c.symbol: c for c in loop.carried}
    pending = [c for c in loop.carried if c.final in wanted or c.symbol in inside]
    found = set(pending)
    while pending:
        read = pending.pop().next.free
        inside |= read
        new = {by_symbol[item] for item in by_symbol.keys() & read} - found
        found |= new
        pending += new
    return tuple(c for c in loop.carried if c in found)


def _arrays(needed: Needed) -> Needed:
    return {item for item in needed if isinstance(item, Array)}


def pruned(
    block: Block, outputs: frozenset[Expr | Array] = frozenset(), *, keeps_results: bool = True
) -> Block:
    return _Pruner(keeps_results).block(block, set(outputs))


def prune(program: Program) -> Program:
    return replace(program, body=pruned(program.body))
