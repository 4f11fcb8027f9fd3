"""Puts other arrays in the place of scratch ones."""

from collections.abc import Mapping
from dataclasses import replace

from . import algebra
from .algebra import Rewriter
from .nodes import Array, Expr
from .statements import Allocate, Block, Loop, Map, Statement, Store
from .traversal import rewrite, with_blocks


def with_arrays(block: Block, others: Mapping[Array, Array]) -> Block:
    """The others exist already, so the allocations go."""

    def load(expr: Expr) -> Expr:
        is_moved = expr.op == "load" and expr.detail in others
        return algebra.load(others[expr.detail], *expr.args) if is_moved else expr

    def store(each: Store) -> Store:
        return replace(each, array=others.get(each.array, each.array))

    def moved(statement: Statement) -> Statement:
        match statement:
            case Store():
                return store(statement)
            case Map():
                statement = replace(statement, stores=tuple(map(store, statement.stores)))
            case Loop():
                statement = replace(
                    statement, disjoint=tuple(others.get(a, a) for a in statement.disjoint)
                )
        return with_blocks(statement, statements)

    def statements(inner: Block) -> Block:
        return tuple(moved(s) for s in inner if not (isinstance(s, Allocate) and s.array in others))

    return statements(rewrite(block, Rewriter({}, load))) if others else block
