"""Computes what a loop never changes before the loop. A load moves only if the loop runs.

    for i in 0..n:               t = exp(x[k] if 0 < n else 0)
        y[i] = exp(x[k])         for i in 0..n:
                                     y[i] = t

Nothing moves out of an arm of an `If`, and a load that a check may have made safe stays behind it.
"""

from collections.abc import Iterator
from dataclasses import replace

from ..ir.algebra import TRUE, ZERO, Rewriter, both, compare, load
from ..ir.cost import is_slow
from ..ir.nodes import POSITION, Expr, symbol, symbol_like, walk
from ..ir.statements import Block, Check, Let, Loop, Map, Program, Statement
from ..ir.traversal import (
    arguments,
    descend,
    largest_without,
    regions,
    rewrite_iteration,
    rewrite_map,
    with_blocks,
    writes,
)


def _is_always_safe(load: Expr) -> bool:
    """A single input, or the element that the map around the loop is at."""
    array, index = load.detail, load.args[0]
    return bool(array.role == "input" and index is (ZERO if array.capacity else POSITION))


def _parts_worth_a_name(invariants: list[Expr]) -> list[Expr]:
    """Plain arithmetic on indices stays, since later passes read strides from it."""

    def is_plain(expr: Expr) -> bool:
        return not (expr.dtype.is_inexact or expr.op == "load" or is_slow(expr))

    parts = walk(invariants, arguments=lambda expr: expr.args if is_plain(expr) else ())
    return [expr for expr in parts if expr.args and not is_plain(expr)]


def _with_invariants_first(loop: Loop | Map) -> Iterator[Statement]:
    start, stop = (ZERO, loop.length) if isinstance(loop, Map) else (loop.start, loop.stop)
    runs, (region,) = compare("less", start, stop), regions(loop)
    changing = {POSITION, *writes([loop])} if isinstance(loop, Map) else writes([loop])
    names: dict[Expr, Expr] = {}
    lets: list[Let] = []
    moved: set[Statement] = set()
    is_checked = False

    def guard(expr: Expr) -> Expr:
        if expr.op == "symbol":
            return names.get(expr, expr)
        if expr.op != "load" or _is_always_safe(expr):
            return expr
        return load(expr.detail, expr.args[0], both(expr.args[1], runs))

    def may_move(expr: Expr) -> bool:
        loads = (e for e in walk([expr]) if e.op == "load" and not _is_always_safe(e))
        is_safe = not is_checked or all(each.args[1] is not TRUE for each in loads)
        return is_safe and changing.isdisjoint(expr.free)

    guarded = Rewriter({}, guard)

    def hoist(roots: list[Expr]) -> None:
        for expr in _parts_worth_a_name(largest_without(changing, roots)):
            if expr not in names and may_move(expr):
                label = expr.label or (f"{expr.detail.name}_value" if expr.op == "load" else "")
                names[expr] = symbol(label, expr.dtype, expr.span)
                lets.append(Let(names[expr], guarded(expr)))

    for statement in region.body:
        if isinstance(statement, Let) and may_move(statement.value):
            # It needs a new symbol, since another version of the loop may define the same one.
            old = statement.symbol
            names[old] = symbol_like(old)
            lets.append(Let(names[old], guarded(statement.value)))
            changing.discard(old)
            moved.add(statement)
            continue
        hoist(arguments(statement))
        is_checked = is_checked or any(isinstance(s, Check) for s in descend([statement]))
    hoist(region.results)
    yield from lets
    loop = replace(loop, body=tuple(s for s in loop.body if s not in moved))
    if not names:
        yield loop
    elif isinstance(loop, Map):
        yield replace(rewrite_map(loop, Rewriter(names)), length=loop.length)
    else:
        yield rewrite_iteration(loop, Rewriter(names))


def _hoisted(block: Block) -> Block:
    statements: list[Statement] = []
    for statement in (with_blocks(statement, _hoisted) for statement in block):
        if isinstance(statement, Loop | Map):
            statements += _with_invariants_first(statement)
        else:
            statements.append(statement)
    return tuple(statements)


def hoist_invariants(program: Program) -> Program:
    return replace(program, body=_hoisted(program.body))
