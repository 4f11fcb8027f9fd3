"""Moves what is done to each element of a product into the contraction, which stores only that.

    contract: t[i] = sum(x[k] * w[k, i])        contract:
    map i: y[i] = gelu(t[i] + b[i])                 y[i] = gelu(sum(x[k] * w[k, i]) + b[i])

A float64 total that is only ever read as float32 is rounded before it is stored.
"""

from collections import Counter
from dataclasses import replace

from ..dtypes import FLOAT32, FLOAT64
from ..ir import algebra
from ..ir.algebra import Rewriter, load
from ..ir.nodes import Array, walk
from ..ir.ranges import always_equal
from ..ir.renaming import renamed
from ..ir.statements import Block, CallC, Contract, Map, Program, Statement, Store
from ..ir.traversal import (
    contracts,
    descend,
    expressions,
    mentions,
    reads,
    rewrite_store,
    with_blocks,
    with_stores,
    writes,
)


def _is_in_place(each: Map) -> bool:
    """Whether it reads what it stores to only at the place of that store."""
    places = {store.array: store.index for store in each.stores}
    loads = (expr for expr in walk(expressions([each])) if expr.op == "load")
    is_alone = len(places) == len(each.stores)
    return is_alone and all(places.get(e.detail, e.args[0]) is e.args[0] for e in loads)


def _joined(contract: Contract, each: Statement, uses: Counter[Array]) -> Contract | None:
    """The map must be the only reader of the totals, each at its own column, and must leave the
    factors as they are for the columns that are yet to come."""
    (own, *others), length = contract.stores, contract.columns.stop
    if others or not isinstance(each, Map) or each.body or each.reductions:
        return None
    is_only_reader = uses[own.array] == mentions([contract, each])[own.array] + 1
    if own.array.role != "scratch" or not is_only_reader or not always_equal(length, each.length):
        return None
    forward = Rewriter({load(own.array, own.index): own.value})
    stores = tuple(rewrite_store(store, forward) for store in each.stores)
    if own.array in reads(stores) or not writes(stores).isdisjoint(contract.term.free):
        return None
    places = tuple(dict.fromkeys(contract.places + each.places))
    return replace(contract, stores=stores, places=places) if _is_in_place(each) else None


def _with_epilogues(block: Block, uses: Counter[Array]) -> Block:
    """A contraction moves down to the first statement that needs it, if it can join that."""
    statements = [with_blocks(s, lambda inner: _with_epilogues(inner, uses)) for s in block]
    place = 0
    while place < len(statements):
        contract = statements[place]
        if isinstance(contract, Contract):
            read, written = reads([contract]), writes([contract])
            for later in range(place + 1, len(statements)):
                each = statements[later]
                if not written.isdisjoint(reads([each])) or (read | written) & writes([each]):
                    if joined := _joined(contract, each, uses):
                        statements[later] = joined
                        del statements[place]
                        place -= 1
                    break
        place += 1
    return tuple(statements)


def _narrowed(block: Block, wide: Array) -> Block:
    exprs = list(walk(expressions(block)))
    loads = {expr for expr in exprs if expr.op == "load" and expr.detail is wide}
    users = [expr for expr in exprs if not loads.isdisjoint(expr.args)]
    is_rounded = all(expr.op == "cast" and expr.dtype is FLOAT32 for expr in users)
    if not users or not is_rounded or not loads.isdisjoint(expressions(block)):
        return block
    narrow = replace(wide, dtype=FLOAT32)

    def store(old: Store) -> Store:
        is_ours = old.array is wide
        return replace(old, value=algebra.cast(old.value, FLOAT32)) if is_ours else old

    return renamed(with_stores(block, store), {wide: narrow})


def fuse_epilogues(program: Program) -> Program:
    if any(isinstance(s, CallC) for s in descend(program.body)):
        return program
    body = _with_epilogues(program.body, mentions(program.body))
    for contract in contracts(body):
        for store in contract.stores:
            if store.array.role == "scratch" and store.array.dtype is FLOAT64:
                body = _narrowed(body, store.array)
    return replace(program, body=body)
