"""Moves a row's program to one of many rows."""

from collections.abc import Callable
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import Rewriter
from ..ir.nodes import Array, Expr
from ..ir.statements import Block, Map, Statement, Store
from ..ir.traversal import rewrite, with_blocks


def relocate(block: Block, moved: Callable[[Array, Expr], Expr]) -> Block:
    """Every load and store, but of a table, goes to `moved(array, its index)`."""

    def move_load(expr: Expr) -> Expr:
        if expr.op != "load" or expr.detail.role == "table":
            return expr
        return algebra.load(expr.detail, moved(expr.detail, expr.args[0]), expr.args[1])

    def move_store(statement: Statement) -> Statement:
        if isinstance(statement, Store):
            return replace(statement, index=moved(statement.array, statement.index))
        if isinstance(statement, Map):
            stores = (replace(s, index=moved(s.array, s.index)) for s in statement.stores)
            statement = replace(statement, stores=tuple(stores))
        return with_blocks(statement, lambda inner: tuple(map(move_store, inner)))

    return tuple(map(move_store, rewrite(block, Rewriter({}, move_load))))
