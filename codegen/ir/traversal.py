"""What statements hold, read and write, and how to rewrite them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from .nodes import POSITION, Array, Expr, walk
from .statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Contract,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Map,
    Merged,
    Poll,
    Range,
    Run,
    Statement,
    Store,
)

Change = Callable[[Expr], Expr]


class Region(NamedTuple):
    body: Block
    results: list[Expr]  # computed at its end


def regions(statement: Statement) -> list[Region]:
    match statement:
        case Loop():
            return [Region(statement.body, [statement.leave, *(c.next for c in statement.carried)])]
        case Map():
            values = [reduction.value for reduction in statement.reductions]
            return [Region(statement.body + statement.stores, values)]
        case Contract():
            ends = (*statement.columns[1:], *statement.depth[1:])
            return [Region(statement.stores, [statement.term, *ends])]
        case If():
            return [
                Region(statement.chosen, [merged.chosen for merged in statement.merged]),
                Region(statement.otherwise, [merged.otherwise for merged in statement.merged]),
            ]
        case Fold():
            return [Region(statement.body, [total.partial for total in statement.totals])]
    return []


def children(statement: Statement) -> Block:
    return tuple(inner for region in regions(statement) for inner in region.body)


def descend(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, at any depth."""
    for statement in block:
        yield statement
        if isinstance(statement, Loop | Map | Contract | If | Fold):
            yield from descend(children(statement))


def arguments(statement: Statement) -> list[Expr]:
    """The expressions that it computes outside its regions."""
    match statement:
        case Let():
            return [statement.value]
        case Store():
            return [statement.index, statement.value, statement.guard]
        case Check():
            return [statement.test, *statement.values]
        case Allocate() | Map() | Fold():
            return [statement.length]
        case Loop():
            initials = (carried.initial for carried in statement.carried)
            work = [statement.shared_work] if statement.shared_work else []
            return [statement.start, statement.stop, statement.step, *initials, *work]
        case Contract():
            return list(statement.rows[1:]) if statement.rows else []
        case If():
            return [statement.test]
        case CallC():
            given = statement.select(results=False)
            return [statement.guard, *(item for item in given if isinstance(item, Expr))]
        case Run():
            return [statement.call]
        case Poll():
            return [statement.work]
        case Fetch():
            return [statement.begin, statement.end]


def own_expressions(statement: Statement) -> list[Expr]:
    return arguments(statement) + [e for region in regions(statement) for e in region.results]


def expressions(block: Iterable[Statement]) -> list[Expr]:
    return [expr for statement in descend(block) for expr in own_expressions(statement)]


def results(statement: Statement) -> list[Expr]:
    """The symbols that it defines for the statements after it."""
    match statement:
        case Let():
            return [statement.symbol]
        case Loop():
            return [carried.final for carried in statement.carried]
        case If():
            return [merged.symbol for merged in statement.merged]
        case Map():
            return [reduction.symbol for reduction in statement.reductions]
        case Fold():
            return [total.symbol for total in statement.totals]
        case CallC():
            return [item for item in statement.select(results=True) if isinstance(item, Expr)]
    return []


def writes(block: Iterable[Statement]) -> set[Expr | Array]:
    """The symbols that the statements define, and the arrays that they change."""
    found: set[Expr | Array] = set()
    for statement in descend(block):
        found.update(results(statement))
        match statement:
            case Store() | Allocate():
                found.add(statement.array)
            case Loop():
                found.update((statement.counter, *(c.symbol for c in statement.carried)))
            case Contract():
                found.update(
                    (statement.depth.counter, statement.total, *(statement.rows or ())[:1])
                )
            case Fold():
                found.update((statement.begin, statement.end))
            case CallC():
                found.update(statement.select(results=True))
            case Run() if statement.call.detail.stores:
                found.add(statement.call.args[0].detail)
    return found


def stores_in(block: Iterable[Statement]) -> list[Store]:
    return [each for each in descend(block) if isinstance(each, Store)]


def written_arrays(block: Iterable[Statement]) -> set[Array]:
    return {item for item in writes(block) if isinstance(item, Array)}


def reads(block: Iterable[Statement]) -> set[Expr | Array]:
    """The symbols and arrays in its expressions, and the rows that C bodies are given."""
    found: set[Expr | Array] = set()
    for statement in descend(block):
        found.update(*(expr.free for expr in own_expressions(statement)))
        if isinstance(statement, CallC):
            found.update(item for item in statement.arguments if isinstance(item, Array))
    return found


def mentions(block: Iterable[Statement]) -> Counter[Array]:
    """In how many statements each array is allocated, stored to or read."""
    found = Counter[Array]()
    for statement in descend(block):
        found.update({array for expr in own_expressions(statement) for array in expr.arrays})
        if isinstance(statement, Store | Allocate | Fetch):
            found[statement.array] += 1
        elif isinstance(statement, CallC):
            found.update(item for item in statement.arguments if isinstance(item, Array))
    return found


def allocated_in(block: Iterable[Statement]) -> list[Array]:
    arrays = (statement.array for statement in descend(block) if isinstance(statement, Allocate))
    return list(dict.fromkeys(arrays))


def contracts(block: Iterable[Statement]) -> list[Contract]:
    return [statement for statement in descend(block) if isinstance(statement, Contract)]


def invariants(statement: Loop | Map) -> list[Expr]:
    """The largest expressions inside it that are the same in every iteration."""
    changing = writes([statement])
    (region,) = regions(statement)
    inside = expressions(region.body) + region.results
    # Below a map, POSITION is bound outside the loop and so is invariant.
    if any(isinstance(inner, Map | Contract) for inner in descend([statement])):
        changing.add(POSITION)
    return largest_without(changing, inside)


def largest_without(changing: set[Expr | Array], roots: list[Expr]) -> list[Expr]:
    """The largest parts of the expressions that hold none of these, other than constants."""
    varying = walk(roots, lambda expr: not changing.isdisjoint(expr.free))
    used = [*roots, *(arg for expr in varying for arg in expr.args)]
    fixed = (expr for expr in used if changing.isdisjoint(expr.free) and not expr.is_constant)
    return list(dict.fromkeys(fixed))


def with_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    """The statement with the body of each region changed. A map keeps its stores."""
    match statement:
        case Loop() | Map() | Fold():
            return replace(statement, body=change(statement.body))
        case If():
            arms = change(statement.chosen), change(statement.otherwise)
            return replace(statement, chosen=arms[0], otherwise=arms[1])
    return statement


def with_stores(block: Block, change: Callable[[Store], Store]) -> Block:
    """With every store changed, at any depth."""

    def changed(statement: Statement) -> Statement:
        if isinstance(statement, Store):
            return change(statement)
        if isinstance(statement, Map | Contract):
            statement = replace(statement, stores=tuple(map(change, statement.stores)))
        return with_blocks(statement, lambda inner: with_stores(inner, change))

    return tuple(map(changed, block))


def rewrite_store(store: Store, change: Change) -> Store:
    return Store(store.array, change(store.index), change(store.value), change(store.guard))


def rewrite_statement(statement: Statement, change: Change) -> Statement:
    """The statement with every expression that it uses changed, at any depth."""
    match statement:
        case Let():
            return replace(statement, value=change(statement.value))
        case Store():
            return rewrite_store(statement, change)
        case Check():
            values = tuple(map(change, statement.values))
            return replace(statement, test=change(statement.test), values=values)
        case Allocate():
            return replace(statement, length=change(statement.length))
        case Loop():
            return rewrite_loop(statement, change)
        case Map():
            return rewrite_map(statement, change)
        case Contract():
            return rewrite_contract(statement, change)
        case If():
            merged = (
                Merged(m.symbol, change(m.chosen), change(m.otherwise)) for m in statement.merged
            )
            arms = rewrite(statement.chosen, change), rewrite(statement.otherwise, change)
            return If(change(statement.test), *arms, tuple(merged), statement.is_rare)
        case Fold():
            totals = tuple(replace(t, partial=change(t.partial)) for t in statement.totals)
            body = rewrite(statement.body, change)
            return replace(statement, length=change(statement.length), body=body, totals=totals)
        case CallC():
            given = tuple(change(a) if isinstance(a, Expr) else a for a in statement.arguments)
            return CallC(statement.function, given, change(statement.guard))
        case Run():
            return Run(change(statement.call))
        case Poll():
            return Poll(change(statement.work))
        case Fetch():
            return Fetch(statement.array, change(statement.begin), change(statement.end))


def rewrite_loop(loop: Loop, change: Change) -> Loop:
    loop = rewrite_iteration(loop, change)
    carried = tuple(replace(c, initial=change(c.initial)) for c in loop.carried)
    return replace(loop, start=change(loop.start), stop=change(loop.stop), carried=carried)


def rewrite_map(each: Map, change: Change) -> Map:
    return Map(
        change(each.length),
        rewrite(each.body, change),
        tuple(rewrite_store(store, change) for store in each.stores),
        tuple(replace(r, value=change(r.value)) for r in each.reductions),
        each.streamed,
        each.places,
    )


def rewrite_contract(contract: Contract, change: Change) -> Contract:
    def changed(old: Range) -> Range:
        return Range(old.counter, change(old.start), change(old.stop))

    return replace(
        contract,
        columns=changed(contract.columns),
        depth=changed(contract.depth),
        term=change(contract.term),
        stores=tuple(rewrite_store(store, change) for store in contract.stores),
        rows=contract.rows and changed(contract.rows),
    )


def rewrite_iteration(loop: Loop, change: Change) -> Loop:
    """Changes only what is computed inside it, for facts that hold only when it runs."""
    carried = tuple(replace(c, next=change(c.next)) for c in loop.carried)
    return replace(loop, body=rewrite(loop.body, change), carried=carried, leave=change(loop.leave))


def rewrite(block: Iterable[Statement], change: Change) -> Block:
    return tuple(rewrite_statement(statement, change) for statement in block)
