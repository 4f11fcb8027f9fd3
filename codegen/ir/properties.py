"""What the runtime may assume of a kernel, read from its program."""

from collections.abc import Collection, Set
from dataclasses import replace

from .algebra import TRUE, ZERO, both, implies, negation
from .nodes import POSITION, Array, Expr, walk
from .statements import Allocate, Block, Check, Contract, If, Loop, Map, Program, Store
from .traversal import descend, expressions, reads


def may_fail(program: Program) -> bool:
    """Whether a call can stop with some of its results written."""
    known = {*program.sizes, *program.parameters}
    early = early_checks(program.body, known)
    return any(isinstance(s, Check) and s not in early for s in descend(program.body))


def tables(program: Program) -> frozenset[int]:
    """The places of the inputs that it reads only where data tells it to."""
    statements = list(descend(program.body))
    counters = (s.counter for s in statements if isinstance(s, Loop))
    depths = (s.depth.counter for s in statements if isinstance(s, Contract))
    regular = {POSITION, *program.sizes, *program.parameters, *counters, *depths}
    loads = [expr for expr in walk(expressions(program.body)) if expr.op == "load"]
    looked_up = {load.detail for load in loads if not load.args[0].free <= regular}
    looked_up -= {
        load.detail
        for load in loads
        if load.args[0].free <= regular and load.args[0].free - {*program.sizes}
    }
    inputs = (array for array in program.operands if array.role == "input")
    return frozenset(place for place, array in enumerate(inputs) if array in looked_up)


def early_checks(block: Block, known: Set[Expr | Array], guard: Expr = TRUE) -> dict[Check, Check]:
    """The checks that are also made with the sizes, before any row is run, and their form there."""
    found: dict[Check, Check] = {}
    for statement in block:
        if isinstance(statement, Check) and statement.needs_no_data:
            if reads([statement]) <= known:
                found[statement] = replace(statement, test=implies(guard, statement.test))
        elif isinstance(statement, If) and statement.test.free <= known:
            found |= early_checks(statement.chosen, known, both(guard, statement.test))
            found |= early_checks(statement.otherwise, known, both(guard, negation(statement.test)))
    return found


def _spans_whole_row(each: Map, program: Program) -> bool:
    length = each.length
    if length.op == "select" and length.args[2] is ZERO:  # a pass under a branch
        length = length.args[1]
    return length in program.sizes


def is_order_free(program: Program, rows: Collection[Array]) -> bool:
    """Whether it only reduces whole rows, in ways where their order affects only rounding."""
    statements = list(descend(program.body))
    if not all(isinstance(s, Map | If | Check | Allocate | Store) for s in statements):
        return False
    passes = [statement for statement in statements if isinstance(statement, Map)]
    # With a second size, a pass of that length could cover just a part of the row.
    if len(program.sizes) != 1 or not all(_spans_whole_row(each, program) for each in passes):
        return False
    reductions = [reduction for each in passes for reduction in each.reductions]
    if any(reduction.kind.startswith("arg") for reduction in reductions):
        return False

    def is_row(array: Array) -> bool:
        return array in rows or array.role == "scratch"

    # The position must be the index of every access to a row, and must have no other use.
    stores = [statement for statement in statements if isinstance(statement, Store)]
    if any(is_row(store.array) and store.index is not POSITION for store in stores):
        return False
    for expr in walk(expressions(program.body)):
        is_of_row = expr.op == "load" and is_row(expr.detail)
        if is_of_row != (POSITION in expr.args) or (is_of_row and expr.args[0] is not POSITION):
            return False
    return all(user.value is not POSITION for users in (stores, reductions) for user in users)
