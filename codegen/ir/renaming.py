"""Moves the elements of arrays elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from . import algebra
from .algebra import Rewriter
from .nodes import Array, Expr
from .statements import Allocate, Block, Loop, Statement, Store
from .traversal import allocated_in, rewrite, with_blocks, with_stores


def relocate(block: Block, moved: Callable[[Array, Expr], tuple[Array, Expr]]) -> Block:
    """Every load and store, but of a table, goes to `moved(array, index)`."""

    def load(expr: Expr) -> Expr:
        if expr.op != "load" or expr.detail.role == "table":
            return expr
        return algebra.load(*moved(expr.detail, expr.args[0]), expr.args[1])

    def store(old: Store) -> Store:
        return Store(*moved(old.array, old.index), old.value, old.guard)

    return with_stores(rewrite(block, Rewriter({}, load)), store)


def renamed(block: Block, others: Mapping[Array, Array], *, allocates: bool = True) -> Block:
    def moved(statement: Statement) -> Statement:
        if isinstance(statement, Allocate):
            return replace(statement, array=others.get(statement.array, statement.array))
        if isinstance(statement, Loop):
            disjoint = tuple(others.get(array, array) for array in statement.disjoint)
            statement = replace(statement, disjoint=disjoint)
        return with_blocks(statement, statements)

    def statements(inner: Block) -> Block:
        kept = (
            s for s in inner if allocates or not (isinstance(s, Allocate) and s.array in others)
        )
        return tuple(map(moved, kept))

    return statements(relocate(block, lambda array, index: (others.get(array, array), index)))


def with_arrays(block: Block, others: Mapping[Array, Array]) -> Block:
    """Puts other arrays in the place of scratch ones. They exist already, so allocations go."""
    return renamed(block, others, allocates=False) if others else block


def with_own_scratch(block: Block) -> Block:
    """A copy that shares none of the arrays which it allocates."""
    return renamed(block, {array: replace(array) for array in allocated_in(block)})
