"""What a contraction means, and the parts of its term."""

from collections.abc import Set
from dataclasses import replace

from . import algebra
from .algebra import ONE, ZERO, Rewriter, add, counter
from .cost import is_slow
from .intrinsics import intrinsic
from .lengths import distance
from .nodes import POSITION, Array, Expr, symbol, walk
from .ranges import slope
from .statements import Block, Contract, Let, Loop, Map, Range, Reduction, Statement
from .traversal import largest_without, rewrite_store

_MAX_COMBINING_OPERATIONS = 6  # a register tile has 24 copies of them
_MAX_UNROLLED_LENGTH, _MAX_UNROLLED_TERMS = 4, 64


def whole(index: Expr, length: Expr) -> Range:
    return Range(index, ZERO, length)


def is_unrolled(columns: Expr, depth: Expr) -> bool:
    """Whether plain loops of these lengths are so short that they are better than a contraction."""
    most = columns.span[1], depth.span[1]
    return min(most) <= _MAX_UNROLLED_LENGTH or most[0] * most[1] <= _MAX_UNROLLED_TERMS


def strided_loads(value: Expr, axis: Expr) -> int:
    loads = (expr for expr in walk([value]) if expr.op == "load")
    return sum(slope(load.args[0], axis) not in (0, 1) for load in loads)


def is_simple_pairing(term: Expr, of_row: Set[Expr | Array]) -> bool:
    """Whether what depends on both the row and the column is only a little arithmetic."""
    mixed = list(walk([term], lambda e: POSITION in e.free and not of_row.isdisjoint(e.free)))
    is_plain = (
        expr.op not in ("load", "call", "cast") and (not is_slow(expr) or expr.op == "divide")
        for expr in mixed
    )
    return len(mixed) <= _MAX_COMBINING_OPERATIONS and all(is_plain)


def factors(term: Expr, own: Expr, other: Expr) -> list[Expr]:
    """The largest parts of the term that depend on one index, and not on the other."""
    return [part for part in largest_without({other}, [term]) if own in part.free]


def matrix_loads(contract: Contract) -> list[Expr]:
    """The loads of its term that differ from column to column."""
    parts = walk([contract.term], lambda expr: POSITION in expr.free)
    return [expr for expr in parts if expr.op == "load"]


def is_along_depth(contract: Contract) -> bool:
    """Whether its matrix lies in memory a column at a time, as that of `w @ x` does."""
    step = contract.depth.counter
    matrices = [each for each in matrix_loads(contract) if step in each.free]
    across, along = (sum(strided_loads(m, axis) for m in matrices) for axis in (POSITION, step))
    return across > along


def outer_product(loop: Loop) -> Contract | None:
    """A gradient adds a column times a row to a matrix by a loop around one of depth 1."""
    match loop:
        case Loop(body=[Contract(rows=None) as inner], carried=()) if inner.depth.stop is ONE:
            return inner
    return None


def plus_term(total: Expr, term: Expr) -> Expr:
    """Only the vectoriser can take the result."""
    return intrinsic("mul_add", *term.args, total) if term.op == "multiply" else add(total, term)


def column_stores(contract: Contract, first: Expr, count: Expr, total: Expr) -> Map:
    """Its stores for some columns of one row. `total` counts POSITION from the first of them."""
    at = Rewriter({POSITION: add(POSITION, first), contract.total: total})
    return Map(count, stores=tuple(rewrite_store(store, at) for store in contract.stores))


def in_rows(contract: Contract, body: Block) -> Statement:
    assert contract.rows
    arrays = tuple(dict.fromkeys(store.array for store in contract.stores))
    return Loop(*contract.rows, body, disjoint=arrays)


def as_loops(contract: Contract) -> Statement:
    """The same as a plain sum for each element."""
    if contract.rows:
        return in_rows(contract, (as_loops(replace(contract, rows=None)),))
    (_, first, last), (step, start, stop) = contract.columns, contract.depth
    column = counter("column", first, last)
    term = algebra.substitute(contract.term, {POSITION: column, step: add(POSITION, start)})
    total = Reduction("sum", contract.total, algebra.cast(term, contract.total.dtype))
    stores = [rewrite_store(store, Rewriter({POSITION: column})) for store in contract.stores]
    # As in a map, every value is computed before the first is stored.
    names = [Let(symbol("value", store.value.dtype), store.value) for store in stores]
    stores = [replace(store, value=name.symbol) for store, name in zip(stores, names, strict=True)]
    return Loop(
        column, first, last, (Map(distance(start, stop), reductions=(total,)), *names, *stores)
    )
