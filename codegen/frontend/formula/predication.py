"""Where a guard on each statement takes the place of an `If`: for small arms and for deep nests."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from ...ir import algebra
from ...ir.algebra import TRUE, Rewriter, both, negation
from ...ir.nodes import Expr, symbol
from ...ir.statements import Block, Check, If, Let, Merged, Statement, Store
from ...ir.traversal import results, rewrite, with_blocks

_MAX_PREDICATED = 4  # statements; with no limit, each link of a chain would guard all later ones
# `elif` and `and` chain up to 1,000 deep. clang takes 256 brackets, and a pass may go over a
# statement once for each region around it.
_MAX_NESTED_IFS = 16


def placeholder(expr: Expr) -> Expr:
    """A constant for a path that doesn't use the value. It keeps the value's span true."""
    low, high = (0, 0) if expr.dtype.is_inexact else expr.span
    return algebra.constant(min(max(low, 0), high), expr.dtype)


def new_result(chosen: Expr, otherwise: Expr) -> Merged:
    span = min(chosen.span[0], otherwise.span[0]), max(chosen.span[1], otherwise.span[1])
    label = chosen.label or otherwise.label
    return Merged(symbol(label, chosen.dtype, span), chosen, otherwise)


def is_predicable(statement: Statement) -> bool:
    """Whether it is cheap, and makes nothing else safe."""
    if isinstance(statement, Check):
        return statement.error != "index" and not statement.protects_rows
    return isinstance(statement, Store)


def _predicated(statement: Statement, guard: Expr) -> Statement:
    if isinstance(statement, Check):
        return replace(statement, test=algebra.implies(guard, statement.test))
    assert isinstance(statement, Store)
    return replace(statement, guard=both(guard, statement.guard))


def conditional(test: Expr, chosen: Block, otherwise: Block, merged: tuple[Merged, ...]) -> Block:
    """An `If`, unless its arms have no more than a few asserts and one store."""
    statements = chosen + otherwise
    is_small = len(statements) <= _MAX_PREDICATED and all(map(is_predicable, statements))
    if merged or not is_small or sum(isinstance(s, Store) for s in statements) > 1:
        return (If(test, chosen, otherwise, merged),)
    guards = [test] * len(chosen) + [negation(test)] * len(otherwise)
    return tuple(map(_predicated, statements, guards))


def limit_nesting(block: Block, depth: int = 0) -> Block:
    """Turns the `If`s that lie too deep into a sequence.

    if a: A                    if a: A
    else:                      if not a: B
        B                      if not a and b: C
        if b: C
    """
    limited: list[Statement] = []
    for statement in block:
        if isinstance(statement, If) and depth >= _MAX_NESTED_IFS:
            limited += _flattened((statement,), TRUE, {})
        else:
            below = depth + isinstance(statement, If)
            limited.append(with_blocks(statement, partial(limit_nesting, depth=below)))
    return tuple(limited)


def _flattened(block: Block, guard: Expr, exported: dict[Expr, Expr]) -> Iterator[Statement]:
    """`exported` gains a result of an `If` for each symbol that is now defined inside one."""
    for are_branches, group in groupby(block, lambda statement: isinstance(statement, If)):
        if not are_branches:
            run = limit_nesting(rewrite(group, Rewriter(exported)), _MAX_NESTED_IFS)
            merged = [new_result(name, placeholder(name)) for s in run for name in results(s)]
            exported.update((result.chosen, result.symbol) for result in merged)
            yield from conditional(guard, run, (), tuple(merged))
            continue
        for branch in (statement for statement in group if isinstance(statement, If)):
            test = algebra.substitute(branch.test, exported)
            yield from _flattened(branch.chosen, both(guard, test), exported)
            yield from _flattened(branch.otherwise, both(guard, negation(test)), exported)
            outside = Rewriter(exported)
            for m in branch.merged:
                yield Let(m.symbol, algebra.select(test, outside(m.chosen), outside(m.otherwise)))
