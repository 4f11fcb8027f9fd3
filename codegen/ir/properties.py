"""What the runtime may assume of a kernel, read from its program."""

from collections.abc import Collection

from .nodes import POSITION, Array, walk
from .statements import Allocate, Check, Pass, Program, Store, descend, expressions


def may_fail(program: Program) -> bool:
    """Whether a call can stop with some of its results written."""
    return any(isinstance(s, Check) and not s.needs_no_data for s in descend(program.body))


def is_order_free(program: Program, rows: Collection[Array]) -> bool:
    """Whether it only reduces whole rows, in ways where their order affects only rounding."""
    if not all(isinstance(s, Pass | Check | Allocate | Store) for s in descend(program.body)):
        return False
    passes = [statement for statement in program.body if isinstance(statement, Pass)]
    if any(r.kind.startswith("arg") for each in passes for r in each.reductions):
        return False
    for expr in walk(expressions(program.body)):
        is_of_row = expr.op == "load" and (expr.detail in rows or expr.detail.role == "scratch")
        if is_of_row != (POSITION in expr.args) or (is_of_row and expr.args[0] is not POSITION):
            return False
    lengths = (
        each.length.args[1] if each.length.op == "select" else each.length for each in passes
    )
    values = (r.value for each in passes for r in each.reductions)
    return all(length in program.sizes for length in lengths) and POSITION not in values
