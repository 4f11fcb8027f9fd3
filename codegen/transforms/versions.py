"""What the passes that make several versions of a loop share. Versions share their symbols."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..ir.algebra import FALSE, ONE, Rewriter, add, counter, substitute
from ..ir.nodes import Expr, symbol, symbol_like
from ..ir.statements import Block, Carried, Contract, If, Let, Loop, Map, Merged, Range, Statement
from ..ir.traversal import children, descend, regions, rewrite, rewrite_iteration, with_blocks


def _with_new_finals(loop: Loop) -> tuple[Loop, list[Expr]]:
    finals = [symbol_like(c.final) for c in loop.carried]
    carried = (replace(c, final=final) for c, final in zip(loop.carried, finals, strict=True))
    return replace(loop, carried=tuple(carried)), finals


def in_turn(first: Loop, second: Loop) -> tuple[Loop, Loop]:
    """The second goes on from where the first ends."""
    first, between = _with_new_finals(first)
    late = (replace(c, initial=value) for c, value in zip(second.carried, between, strict=True))
    return first, replace(second, carried=tuple(late))


def nested_variables(loop: Loop) -> tuple[list[Carried], list[Carried]]:
    """For a loop that is cut into pieces: the variables of the loop over those, and of one."""
    outer, inner = [], []
    for carried in loop.carried:
        before, after = (symbol(carried.symbol.label, carried.symbol.dtype) for _ in range(2))
        outer.append(Carried(before, carried.initial, after, carried.final))
        inner.append(replace(carried, initial=before, final=after))
    return outer, inner


def either_version(test: Expr, chosen: Loop, otherwise: Loop) -> If:
    names = [carried.final for carried in chosen.carried]
    (chosen, firsts), (otherwise, seconds) = map(_with_new_finals, (chosen, otherwise))
    return If(test, (chosen,), (otherwise,), tuple(map(Merged, names, firsts, seconds)))


def with_counter(loop: Loop, index: Expr) -> Loop:
    """With another value for its counter. An `If` that this decides gives way to its arm."""
    values = {loop.counter: index}

    def taken(block: Block) -> Block:
        statements: list[Statement] = []
        for statement in (with_blocks(statement, taken) for statement in block):
            if not isinstance(statement, If) or not statement.test.is_constant:
                statements.append(statement)
                continue
            arm = regions(statement)[statement.test is FALSE]
            statements += arm.body
            for merged, value in zip(statement.merged, arm.results, strict=True):
                if all(array.role == "input" for array in value.arrays):
                    values[merged.symbol] = substitute(value, values)
                else:  # a later store may change what it reads
                    statements.append(Let(merged.symbol, value))
        return tuple(statements)

    while values:
        loop = rewrite_iteration(loop, Rewriter(values))
        values.clear()
        loop = replace(loop, body=taken(loop.body))
    return loop


def with_new_counters(block: Block, replacements: Mapping[Expr, Expr]) -> Block:
    """Rewrites a block, and gives its loops counters that know their new bounds."""
    changed = dict(replacements)
    for inner in descend(block):
        if isinstance(inner, Loop) and inner.counter.detail and inner.counter not in changed:
            least, greatest = map(Rewriter(changed), inner.counter.detail)
            changed[inner.counter] = counter(inner.counter.label, least, add(greatest, ONE))

    def with_new(old: Range) -> Range:
        return old._replace(counter=changed.get(old.counter, old.counter))

    def renamed(statement: Statement) -> Statement:
        statement = with_blocks(statement, lambda inner: tuple(map(renamed, inner)))
        if isinstance(statement, Contract):  # it may share a counter with a loop
            depth, rows = statement.depth, statement.rows
            return replace(statement, depth=with_new(depth), rows=rows and with_new(rows))
        if not isinstance(statement, Loop):
            return statement
        return replace(statement, counter=changed.get(statement.counter, statement.counter))

    return tuple(map(renamed, rewrite(block, Rewriter(changed))))


def with_usual_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    """As `with_blocks`, but leaves alone an arm that is too rare to be worth more code."""
    if isinstance(statement, If) and statement.is_rare:
        return replace(statement, otherwise=change(statement.otherwise))
    return with_blocks(statement, change)


def with_innermost_loops(block: Block, change: Callable[[Loop], Block]) -> Block:
    """Replaces each loop that holds no other, and lies in no map."""

    def changed(statement: Statement) -> Block:
        if isinstance(statement, Map):
            return (statement,)
        inside = descend(children(statement))
        if isinstance(statement, Loop) and not any(isinstance(s, Loop | Contract) for s in inside):
            return change(statement)
        return (with_usual_blocks(statement, lambda inner: with_innermost_loops(inner, change)),)

    return tuple(made for statement in block for made in changed(statement))
