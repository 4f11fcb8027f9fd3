"""Moves a row's program to one of many rows."""

from collections.abc import Callable
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import Rewriter
from ..ir.nodes import Array, Expr
from ..ir.statements import Block, Loop, Pass, Statement, Store, rewrite

Place = Callable[[Array, Expr], Expr]


def relocate(block: Block, place: Place) -> Block:
    """Every load and store goes to `place(array, where it went)`."""

    def move_load(expr: Expr) -> Expr:
        if expr.op != "load":
            return expr
        return algebra.load(expr.detail, place(expr.detail, expr.args[0]), expr.args[1])

    def move_store(store: Store) -> Store:
        return replace(store, place=place(store.array, store.place))

    def move(statement: Statement) -> Statement:
        match statement:
            case Store():
                return move_store(statement)
            case Loop():
                return replace(statement, body=tuple(map(move, statement.body)))
            case Pass():
                return replace(statement, stores=tuple(map(move_store, statement.stores)))
        return statement

    return tuple(map(move, rewrite(block, Rewriter({}, move_load))))
