"""Stores each expensive row, so that the forward and the backward passes compute it only once."""

from dataclasses import replace
from functools import partial

from ..ir.algebra import Rewriter, load
from ..ir.cost import has_expensive_part
from ..ir.nodes import POSITION, Array, Expr
from ..ir.statements import Allocate, Block, Loop, Pass, Statement, Store, rewrite_pass, writes


def store_expensive_rows(block: Block) -> Block:
    """Fusion later drops an array that only one pass reads."""
    statements: list[Statement] = []
    stored: dict[tuple[Expr, Expr], Expr] = {}

    def from_memory(length: Expr, expr: Expr) -> Expr:
        if expr.op != "call" or not has_expensive_part([expr]):
            return expr
        if (length, expr) not in stored:
            array = Array(expr.label or expr.detail.name, expr.dtype, "scratch")
            statements.append(Allocate(array, length))
            statements.append(Pass(length, stores=(Store(array, POSITION, expr),)))
            stored[length, expr] = load(array, POSITION)
        return stored[length, expr]

    for statement in block:
        if isinstance(statement, Loop):
            statement = replace(statement, body=store_expensive_rows(statement.body))
        elif isinstance(statement, Pass) and not statement.body:
            statement = rewrite_pass(
                statement, Rewriter({}, partial(from_memory, statement.length))
            )
        statements.append(statement)
        changed = writes([statement])
        for key in [key for key in stored if not changed.isdisjoint(key[1].free)]:
            del stored[key]
    return tuple(statements)
