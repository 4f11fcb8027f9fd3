"""Turns a loop of independent iterations into maps, one for each statement, before it is reversed.

    for j in 0..m:                          for k in 0..w:
        for k in 0..w:                          map j in 0..m:
            y[j] += x[j + k] * h[k]                 y[j] += x[j + k] * h[k]

The iterations of the loop's own reverse would meet, in the gradients of x and h, and stay scalar.
The reverse of a map is vector code.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from ..dtypes import FLOAT64
from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter, add
from ..ir.lengths import distance, pieces
from ..ir.nodes import POSITION, Array, Expr, symbol
from ..ir.statements import Block, Carried, Check, Let, Loop, Map, Reduction, Statement, Store
from ..ir.traversal import (
    descend,
    reads,
    rewrite_statement,
    stores_in,
    with_blocks,
    writes,
    written_arrays,
)
from ..transforms.independent import why_in_order
from ..transforms.versions import nested_variables
from .computation import Item, filled, new_array
from .slopes import negated

_STRIP = algebra.integer(128)


def _term(carried: Carried) -> Expr | None:
    """What an iteration adds to it, if it is a wide running total."""
    total, following = carried.symbol, carried.next
    if total.dtype is not FLOAT64 or following.op not in ("add", "subtract"):
        return None
    left, term = following.args
    if left is not total or total in term.free:
        return None
    return term if following.op == "add" else negated(term)


def _can_distribute(loop: Loop) -> bool:
    inside = list(descend(loop.body))
    if not all(isinstance(each, Let | Store | Check | Loop) for each in inside):
        return False
    if any(isinstance(each, Let) and each.value.op in ("rule", "detached") for each in inside):
        return False
    inner = [each for each in inside if isinstance(each, Loop)]
    varying = writes([loop]) - {each.counter for each in inner}
    if any(
        each.leave is not FALSE or not varying.isdisjoint(each.start.free | each.stop.free)
        for each in inner
    ):
        return False
    terms = [term for each in loop.carried if (term := _term(each))]
    totals = {each.symbol for each in loop.carried}
    lets = [Let(symbol("term", term.dtype), term) for term in terms]
    if len(terms) < len(totals) or not totals.isdisjoint(reads([*loop.body, *lets])):
        return False
    return why_in_order(replace(loop, body=(*loop.body, *lets), carried=())) is None


class _Distribution:
    def __init__(self, counter: Expr, start: Expr, length: Expr) -> None:
        self._length = length
        self._values = {counter: add(start, POSITION)}  # of the symbols, as rows

    def _rows(self, expr: Expr) -> Expr:
        return algebra.substitute(expr, self._values)

    def _stored(self, name: Expr, value: Expr) -> Block:
        allocation, row = new_array(name.label or "value", name.dtype, [self._length])
        self._values[name] = row.expr
        return allocation, filled(allocation.array, self._length, value)

    def _saved_from(self, changed: Set[Array], needed: Set[Item]) -> Iterator[Statement]:
        for name, value in list(self._values.items()):
            if name in needed and not changed.isdisjoint(value.free):
                yield from self._stored(name, value)

    def _inner_loop(self, loop: Loop) -> Iterator[Statement]:
        for each in loop.carried:
            yield from self._stored(each.symbol, self._rows(each.initial))
        rows = [self._values[each.symbol] for each in loop.carried]
        outer, following = dict(self._values), [each.next for each in loop.carried]
        body = [*self.block(loop.body, {item for value in following for item in value.free})]
        stores = [Store(r.detail, POSITION, self._rows(v)) for r, v in zip(rows, following)]
        body += [Map(self._length, stores=tuple(stores))] * bool(stores)
        self._values = outer | {each.final: row for each, row in zip(loop.carried, rows)}
        yield replace(loop, body=tuple(body), carried=(), disjoint=())

    def block(self, block: Block, needed_after: Set[Item]) -> Iterator[Statement]:
        for place, statement in enumerate(block):
            needed = reads(block[place + isinstance(statement, Store) :]) | needed_after
            yield from self._saved_from(written_arrays([statement]), needed)
            match statement:
                case Let(name, value):
                    self._values[name] = self._rows(value)
                case Loop():
                    yield from self._inner_loop(statement)
                case _:
                    each = rewrite_statement(statement, Rewriter(self._values))
                    yield (
                        Map(self._length, stores=(each,))
                        if isinstance(each, Store)
                        else Map(self._length, (each,))
                    )

    def totals(self, carried: Sequence[Carried]) -> Iterator[Statement]:
        for each in carried:
            total, term = symbol(each.symbol.label, FLOAT64), _term(each)
            assert term
            yield Map(self._length, reductions=(Reduction("sum", total, self._rows(term)),))
            yield Let(each.final, add(each.initial, total))


def _as_maps(loop: Loop) -> Block:
    def maps(start: Expr, length: Expr, carried: Sequence[Carried]) -> Block:
        made = _Distribution(loop.counter, start, length)
        needed = {item for each in carried for item in each.next.free}
        return *made.block(loop.body, needed), *made.totals(carried)

    length = distance(loop.start, loop.stop)
    if not any(isinstance(each, Loop) and each.carried for each in descend(loop.body)):
        return maps(loop.start, length, loop.carried)
    # Each variable of an inner loop becomes a row, and the tape holds many of those.
    strips = pieces(length, _STRIP)
    strip, (outer, inner) = algebra.counter("strip", ZERO, strips), nested_variables(loop)
    first = algebra.multiply(strip, _STRIP)
    body = maps(add(loop.start, first), distance(first, length, _STRIP), inner)
    disjoint = tuple(dict.fromkeys(store.array for store in stores_in(loop.body)))
    return (Loop(strip, ZERO, strips, body, tuple(outer), where=loop.where, disjoint=disjoint),)


def distributed(block: Block, outputs: Set[Item]) -> Block:
    """Takes the innermost loop that it can; one with a total only if it lies in no other loop."""
    used = reads(block) | outputs

    def changed(statement: Statement, is_nested: bool) -> Block:
        if isinstance(statement, Map):
            return (statement,)
        is_loop = isinstance(statement, Loop)
        statement = with_blocks(statement, lambda inner: each_of(inner, is_nested or is_loop))
        if not isinstance(statement, Loop):
            return (statement,)
        carried = tuple(c for c in statement.carried if c.symbol in used or c.final in used)
        loop = replace(statement, carried=carried)
        if (carried and is_nested) or not _can_distribute(loop):
            return (loop,)
        return _as_maps(loop)

    def each_of(inner: Block, is_nested: bool) -> Block:
        return tuple(made for statement in inner for made in changed(statement, is_nested))

    return each_of(block, is_nested=False)
