"""Stores each expensive row, so that the forward and the reverse code compute it only once."""

from functools import partial

from ..ir.algebra import Rewriter, load
from ..ir.cost import has_expensive_part
from ..ir.nodes import POSITION, Array, Expr
from ..ir.statements import Allocate, Block, If, Loop, Map, Statement, Store
from ..ir.traversal import rewrite_map, with_blocks, writes


def store_expensive_rows(block: Block) -> Block:
    """Fusion later drops an array that only one map reads."""
    statements: list[Statement] = []
    stored: dict[tuple[Expr, Expr], Expr] = {}

    def from_memory(length: Expr, expr: Expr) -> Expr:
        if expr.op != "call" or not has_expensive_part([expr]):
            return expr
        if (length, expr) not in stored:
            array = Array(expr.label or expr.detail.name, expr.dtype, "scratch")
            statements.append(Allocate(array, length))
            statements.append(Map(length, stores=(Store(array, POSITION, expr),)))
            stored[length, expr] = load(array, POSITION)
        return stored[length, expr]

    for statement in block:
        if isinstance(statement, Loop | If):
            statement = with_blocks(statement, store_expensive_rows)
        elif isinstance(statement, Map) and not statement.body:
            statement = rewrite_map(statement, Rewriter({}, partial(from_memory, statement.length)))
        statements.append(statement)
        changed = writes([statement])
        for key in [key for key in stored if not changed.isdisjoint(key[1].free)]:
            del stored[key]
    return tuple(statements)
