"""Forward mode: beside each value that depends on the chosen inputs, computes its tangent.

for i in 0..n:                    for i in 0..n:
    next s = s * x[i]                 next s = s * x[i]
                                      next ds = ds * x[i] + dx[i] * s
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

from ..dtypes import FLOAT64, INT64
from ..ir import algebra
from ..ir.algebra import FALSE, cast, load
from ..ir.lengths import element_count
from ..ir.nodes import Array, Expr, symbol, walk
from ..ir.statements import (
    Allocate,
    Block,
    Carried,
    Contract,
    If,
    Let,
    Loop,
    Map,
    Merged,
    Reduction,
    Statement,
    Store,
    named,
)
from .activity import find_active, require_derivable
from .computation import Computation, Lazy, assignment, companion, filled, holder, new_array, zero
from .marks import called_rule, rule_of
from .reverse import reverse
from .rules import by_expression, declared_gradient
from .slopes import Differential, is_best, slopes


def forward(computation: Computation, tangents: Sequence[tuple[Expr, Expr]]) -> Computation:
    """Its body also computes all that the given one does. Its results are their tangents.

    `tangents` pairs each chosen input with its tangent: two symbols, or loads of two arrays."""
    tangent = _Tangents(computation, tangents)
    body = tangent.block(computation.body)
    return Computation(
        body, tuple(Lazy(tangent(expr), shape) for expr, shape in computation.results)
    )


class _Tangents:
    def __init__(self, computation: Computation, given: Sequence[tuple[Expr, Expr]]) -> None:
        self._active = find_active(computation, [value for value, _ in given])
        require_derivable(computation.body, self._active)
        self._arrays: dict[Array, Array] = {v.detail: t.detail for v, t in given if v.op == "load"}
        self._found = {value: Differential(t) for value, t in given if value.op != "load"}

    # ---- Expressions ----

    def __call__(self, root: Expr) -> Expr:
        for expr in walk([root], lambda e: e in self._active and e not in self._found):
            self._found[expr] = self._differentiate(expr)
        return self._of(root).masked

    def _of(self, expr: Expr) -> Differential:
        return self._found[expr] if expr in self._active else Differential.none(expr.dtype)

    def _array(self, array: Array) -> Array:
        if array not in self._arrays:
            self._arrays[array] = companion(array, "d")
        return self._arrays[array]

    def _differentiate(self, expr: Expr) -> Differential:
        if expr.op == "symbol":
            return Differential(symbol(f"d{expr.label or 'value'}", expr.dtype))
        if expr.op == "load":
            return Differential(load(self._array(expr.detail), *expr.args))
        if expr.op == "rule":
            return Differential.none(expr.dtype)
        return reduce(add, self._terms(expr), Differential.none(expr.dtype))

    def _terms(self, expr: Expr) -> Iterator[Differential]:
        """What each argument adds to the tangent."""
        if expr.op != "ruled":
            active = (slope for slope in slopes(expr) if slope.argument in self._active)
            yield from (slope.carry(self._of(slope.argument), expr.dtype) for slope in active)
            return
        rule = expr.args[1]
        for place, (argument, _) in enumerate(rule_of(rule).inputs(rule)):
            if self._of(argument).live is not FALSE:
                term = by_expression(rule, {expr.detail: self._of(argument)})[place]
                yield replace(term, value=cast(term.value, expr.dtype))

    # ---- Statements ----

    def block(self, block: Block) -> Block:
        return tuple(made for statement in block for made in self._statement(statement))

    def _stores(self, stores: Sequence[Store]) -> tuple[Store, ...]:
        active = (store for store in stores if store.array in self._active)
        return tuple(replace(s, array=self._array(s.array), value=self(s.value)) for s in active)

    def _statement(self, statement: Statement) -> Block:
        """A tangent is stored first, while what it reads is as the statement finds it."""
        match statement:
            case Let() if rule := called_rule(statement):
                return (statement, *self._call(rule)) if rule in self._active else (statement,)
            case Let(name, value) if name in self._active and value.op != "detached":
                return statement, Let(self(name), self(value))
            case Allocate(array) if array in self._active:
                return statement, replace(statement, array=self._array(array))
            case Store():
                return *self._stores([statement]), statement
            case Map(reductions=()):
                return (
                    replace(statement, stores=statement.stores + self._stores(statement.stores)),
                )
            case Map():
                active = (each for each in statement.reductions if each.symbol in self._active)
                return statement, *(s for each in active for s in self._reduction(statement, each))
            case Contract():
                return *self._contract(statement), statement
            case Loop():
                return (self._loop(statement),)
            case If():
                own = (m for m in statement.merged if m.symbol in self._active)
                merged = (Merged(self(m.symbol), self(m.chosen), self(m.otherwise)) for m in own)
                arms = self.block(statement.chosen), self.block(statement.otherwise)
                return (If(statement.test, *arms, (*statement.merged, *merged)),)
        return (statement,)

    def _loop(self, loop: Loop) -> Loop:
        carried = [
            Carried(
                self(c.symbol),
                self(c.initial),
                self(c.next),
                self(c.final) if c.final in self._active else symbol("unused", c.final.dtype),
            )
            for c in loop.carried
            if c.symbol in self._active
        ]
        disjoint = (*loop.disjoint, *(self._array(a) for a in loop.disjoint if a in self._active))
        return replace(
            loop, body=self.block(loop.body), carried=(*loop.carried, *carried), disjoint=disjoint
        )

    def _reduction(self, each: Map, reduction: Reduction) -> Block:
        name, element = self(reduction.symbol), self(reduction.value)
        if reduction.kind == "sum":
            return (replace(each, reductions=(Reduction("sum", name, element),)),)
        wins = is_best(reduction.value, reduction.symbol)
        total, ties = symbol("total", FLOAT64), symbol("ties", INT64)
        won = Reduction("sum", total, cast(Differential(element, wins).masked, FLOAT64))
        mean = algebra.binary("divide", total, cast(ties, FLOAT64))
        return (
            replace(each, reductions=(won, Reduction("sum", ties, cast(wins, INT64)))),
            Let(name, cast(mean, name.dtype)),
        )

    def _contract(self, contract: Contract) -> Iterator[Contract]:
        """The tangent of a product is two products, of which the second adds to the first."""
        term, total, stores = contract.term, contract.total, self._stores(contract.stores)
        if not stores:
            return
        if total not in self._active:
            yield replace(contract, term=zero(term.dtype), stores=stores)
            return
        whole = self(term)
        is_product = term.op in ("multiply", "scale")
        first, *others = [each.masked for each in self._terms(term)] if is_product else [whole]
        yield replace(contract, term=first, total=self(total), stores=stores)
        for other in others:
            more = symbol("total", total.dtype)
            added = (
                replace(s, value=algebra.add(load(s.array, s.index), cast(more, s.value.dtype)))
                for s in stores
            )
            yield replace(contract, term=other, total=more, stores=tuple(added))

    # ---- Ops with a `grad` ----

    def _call(self, rule: Expr) -> Block:
        inputs, results = rule_of(rule).inputs(rule), rule_of(rule).results(rule)
        tangents = [Lazy(self(expr), shape) for expr, shape in inputs]
        has_rows = any(value.shape for value in (*inputs, *results))
        places = [
            slot for slot, result in enumerate(results) if holder(result.expr) in self._active
        ]
        found = (_transposed if has_rows else _by_each_input)(rule, tangents, places)
        block = list(found.body)
        for slot, tangent in zip(places, found.results, strict=True):
            expr, shape = results[slot]
            if shape:
                block += assignment(
                    Lazy(load(self._array(expr.detail), *expr.args), shape), tangent.expr
                )
            else:
                block.append(Let(self(expr), tangent.expr))
        return tuple(block)


def _by_each_input(rule: Expr, tangents: Sequence[Lazy], places: Sequence[int]) -> Computation:
    """Among single values a slope is its own transpose, so a tangent may stand as a cotangent."""
    results = rule_of(rule).results(rule)
    block: list[Statement] = []
    totals = {slot: Differential.none(results[slot].expr.dtype) for slot in places}
    for place, (tangent, _) in enumerate(tangents):
        for slot in () if tangent.is_constant else places:
            cotangents = [Lazy(zero(result.expr.dtype)) for result in results]
            block.append(
                Let(given := symbol("d", results[slot].expr.dtype), cast(tangent, given.dtype))
            )
            cotangents[slot] = Lazy(given)
            gradient = declared_gradient(rule, cotangents)
            block += gradient.body
            term = cast(gradient.results[place].expr, given.dtype)
            totals[slot] += Differential(named("term", term, block))
    return Computation(tuple(block), tuple(Lazy(total.masked) for total in totals.values()))


def _transposed(rule: Expr, tangents: Sequence[Lazy], places: Sequence[int]) -> Computation:
    """A gradient is linear in its cotangents. So its own gradient by them, anywhere, is the jvp."""
    block: list[Statement] = []
    cotangents = []
    for expr, shape in rule_of(rule).results(rule):
        one = algebra.constant(1, expr.dtype)  # a `grad` may skip a cotangent of zero
        if shape:
            allocation, ones = new_array("cotangent", expr.dtype, shape)
            block += allocation, filled(allocation.array, element_count(shape), one)
            cotangents.append(ones)
        else:
            block.append(Let(name := symbol("cotangent", expr.dtype), one))
            cotangents.append(Lazy(name))
    gradient = declared_gradient(rule, cotangents)
    seeds = [cast(t.expr, d.expr.dtype) for t, d in zip(tangents, gradient.results, strict=True)]
    found = reverse(gradient, seeds, [cotangents[slot] for slot in places])
    return Computation((*block, *found.body), found.results)
