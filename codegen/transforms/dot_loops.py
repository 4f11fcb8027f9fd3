"""Finds the product in a loop of the author's own that takes one sum for each column.

    for j in 0..n:                              contract:
        total = sum x[i] * w[i * n + j]             y[i] = sum(x[k] * w[k * n + i] for k in 0..d)
        y[j] = total

A sum adds in any order, so this changes only its rounding. A loop of `+=` keeps its order.
"""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter
from ..ir.contractions import is_unrolled, whole
from ..ir.cost import is_expensive
from ..ir.footprints import slabs
from ..ir.nodes import POSITION, Expr, walk
from ..ir.statements import Block, Contract, Loop, Map, Program, Statement, Store
from ..ir.traversal import rewrite_store, with_blocks


def _meets_matrix(term: Expr, column: Expr) -> bool:
    """A sliding window also has a load for each pair, but is better as it stands."""
    loads = [expr for expr in walk([term]) if expr.op == "load" and POSITION in expr.free]
    matrices = [load for load in loads if column in load.free]
    strides = [algebra.stride(m.args[0], axis) for m in matrices for axis in (column, POSITION)]
    is_matrix = all(strides) and any(stride and stride.span != (1, 1) for stride in strides)
    return is_matrix and len(matrices) < len(loads) and not any(map(is_expensive, walk([term])))


def _as_contract(loop: Loop) -> Contract | None:
    match loop.body:
        case [Map(depth, (), (), [reduction]) as summing, Store() as store]:
            term, column = reduction.value, loop.counter
        case _:
            return None
    is_plain = loop.where and loop.start is ZERO and loop.leave is FALSE and not loop.carried
    if not is_plain or reduction.kind != "sum" or term.dtype.kind != "floating":
        return None
    if column in depth.free or loop.stop.span[0] < 0 or is_unrolled(loop.stop, depth):
        return None
    if store.array in term.free or store.array not in slabs(column, loop.body):
        return None
    if term.op == "cast" and term.args[0].dtype.kind == "floating":
        term = term.args[0]
    if term.dtype.bits > reduction.symbol.dtype.bits or not _meets_matrix(term, column):
        return None
    step = algebra.counter("k", ZERO, depth)
    swapped = Rewriter({column: POSITION, POSITION: step})
    ranges, stores = (
        (whole(POSITION, loop.stop), whole(step, depth)),
        (rewrite_store(store, swapped),),
    )
    return Contract(*ranges, swapped(term), reduction.symbol, stores, places=summing.places)


def _found(statement: Statement) -> Statement:
    made = _as_contract(statement) if isinstance(statement, Loop) else None
    return made or with_blocks(statement, _block)


def _block(block: Block) -> Block:
    return tuple(map(_found, block))


def find_products(program: Program) -> Program:
    return replace(program, body=_block(program.body))
