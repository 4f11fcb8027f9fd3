"""The statements of a row that run along one length, such as the keys of attention."""

from collections import Counter
from dataclasses import dataclass, replace

from ..ir.algebra import ZERO, Rewriter, add
from ..ir.contractions import outer_product
from ..ir.lengths import distance
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.ranges import always_equal
from ..ir.statements import Allocate, Block, Contract, Loop, Map, Range, Statement
from ..ir.traversal import expressions, mentions, rewrite_map, stores_in


@dataclass(frozen=True)
class Sweep:
    statements: dict[Statement, Expr]  # in order, each with the index that runs along the length
    rows: set[Array]  # the scratch that only they use, and only at that index


def _axes(statement: Statement, length: Expr) -> list[Expr]:
    ranges: list[Range] = []
    if isinstance(statement, Map) and not statement.body:
        ranges = [Range(POSITION, ZERO, statement.length)]
    elif isinstance(statement, Contract):
        ranges = [statement.columns, statement.depth]
    elif isinstance(statement, Loop) and (inner := outer_product(statement)):
        ranges = [inner.columns, Range(statement.counter, statement.start, statement.stop)]
    return [index for index, start, stop in ranges if start is ZERO and always_equal(stop, length)]


def _is_only_at(array: Array, statement: Statement, index: Expr) -> bool:
    loads = (e for e in walk(expressions([statement])) if e.op == "load" and e.detail is array)
    stores = (store for store in stores_in([statement]) if store.array is array)
    return {*(load.args[0] for load in loads), *(store.index for store in stores)} <= {index}


def sweep_along(block: Block, length: Expr, everywhere: Counter[Array]) -> Sweep | None:
    """`everywhere` has the mentions of arrays in the whole program."""
    found = {statement: axes for statement in block if (axes := _axes(statement, length))}
    if any(len(axes) > 1 for axes in found.values()):
        return None
    statements, own = {s: axes[0] for s, axes in found.items()}, mentions(found)
    rows = {
        each.array
        for each in block
        if isinstance(each, Allocate)
        and everywhere[each.array] == own[each.array] + 1
        and all(_is_only_at(each.array, *pair) for pair in statements.items())
    }
    return Sweep(statements, rows)


def restricted(statement: Statement, index: Expr, first: Expr, last: Expr, most: Expr) -> Statement:
    """A statement of a sweep, for at most `most` positions from `first` to `last`."""
    if isinstance(statement, Map):
        shifted = rewrite_map(statement, Rewriter({POSITION: add(POSITION, first)}))
        return replace(shifted, length=distance(first, last, most))
    if isinstance(statement, Contract):
        part = Range(index, first, last)
        is_column = index is POSITION
        return replace(statement, columns=part) if is_column else replace(statement, depth=part)
    assert isinstance(statement, Loop)
    if index is statement.counter:
        return replace(statement, start=first, stop=last)
    return replace(statement, body=(restricted(statement.body[0], index, first, last, most),))
