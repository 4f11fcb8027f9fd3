"""Turns selects back into a branch, in a sequential loop, where that skips slow work.

    for i in 0..n:                             for i in 0..n:
        held = cash / p[i] if buy else held        if buy: held, cash = cash / p[i], 0.0
        cash = 0.0 if buy else cash

With a select, the next iteration would wait for the division whether or not it is used.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..ir.algebra import FALSE, TRUE, Rewriter
from ..ir.cost import is_slow
from ..ir.nodes import Expr, symbol_like, walk
from ..ir.statements import Block, Check, If, Loop, Map, Merged, Program, Statement
from ..ir.traversal import arguments, descend, rewrite, writes
from .versions import with_usual_blocks

_MAX_NODES = 300  # since what both arms share is computed in each
_MAX_DEPTH = 3


def _always_computed(roots: Iterable[Expr]) -> list[Expr]:
    return list(walk(roots, arguments=lambda e: e.args[:1] if e.op == "select" else e.args))


def _slow_branch(roots: Sequence[Expr], first: Sequence[Expr]) -> list[Expr]:
    """All the selects on one test, which `first` reaches, if only their arms do something slow."""
    always = _always_computed(roots)
    for test in dict.fromkeys(e.args[0] for e in _always_computed(first) if e.op == "select"):
        group = [expr for expr in always if expr.op == "select" and expr.args[0] is test]
        arms = walk((arm for expr in group for arm in expr.args[1:]), lambda e: e not in always)
        if any(map(is_slow, arms)):
            return group
    return []


def _branch(group: Sequence[Expr], depth: int) -> If:
    test = group[0].args[0]
    chosen, otherwise = (
        _branched((), list(map(Rewriter({test: answer}), group)), depth - 1)
        for answer in (TRUE, FALSE)
    )
    names = (symbol_like(expr) for expr in group)
    return If(test, chosen[0], otherwise[0], tuple(map(Merged, names, chosen[1], otherwise[1])))


def _branched(block: Block, results: list[Expr], depth: int) -> tuple[Block, list[Expr]]:
    done: list[Statement] = []
    while depth:
        roots = [*(expr for statement in block for expr in arguments(statement)), *results]
        group = _slow_branch(roots, arguments(block[0]) if block else results)
        # A later select moves up to here only if nothing on the way defines or allows its value.
        changed = writes(block)
        is_checked = any(isinstance(statement, Check) for statement in descend(block))
        group = [e for e in group if changed.isdisjoint(e.free) and not (is_checked and e.arrays)]
        if group:
            branch = _branch(group, depth)
            merge = Rewriter({e: m.symbol for e, m in zip(group, branch.merged, strict=True)})
            done.append(branch)
            block, results = rewrite(block, merge), list(map(merge, results))
        elif block:
            done.append(block[0])
            block = block[1:]
        else:
            break
    return (*done, *block), results


def _statement(statement: Statement) -> Statement:
    if isinstance(statement, Map):
        return statement
    loop = with_usual_blocks(statement, lambda block: tuple(map(_statement, block)))
    if not isinstance(loop, Loop) or not loop.carried:
        return loop
    results = [carried.next for carried in loop.carried]
    if len(list(walk([*results, *(e for s in loop.body for e in arguments(s))]))) > _MAX_NODES:
        return loop
    body, results = _branched(loop.body, results, _MAX_DEPTH)
    carried = (replace(c, next=value) for c, value in zip(loop.carried, results, strict=True))
    return replace(loop, body=body, carried=tuple(carried))


def keep_branches(program: Program) -> Program:
    return replace(program, body=tuple(map(_statement, program.body)))
