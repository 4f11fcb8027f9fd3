"""Walks the forward statements from last to first, and writes the code that passes on adjoints.

That code reads the forward program's own symbols and arrays, as if time could be turned back.
`tape.py` then makes it so.
"""

from collections.abc import Mapping, Sequence

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ZERO, Rewriter, cast, load
from ..ir.contractions import is_along_depth
from ..ir.nodes import POSITION, Array, Expr, symbol, walk
from ..ir.statements import (
    Allocate,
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
)
from ..ir.traversal import expressions, mentions, regions, results, written_arrays
from .adjoints import Adjoints, Pending, Seeds, adjoint_symbol, totals_of
from .computation import Lazy, companion, filled, zero
from .marks import called_rule, rule_of
from .products import is_plain_product, reversed_product
from .rules import declared_gradient
from .scopes import Scope, Step
from .slopes import Differential, is_best


def _source(store: Store) -> Expr:
    return load(store.array, store.index, store.guard)


class Sweep:
    def __init__(self, adjoints: Adjoints, lengths: Mapping[Array, Expr]) -> None:
        self._adjoints, self._lengths = adjoints, lengths

    def start_from_zero(self, array: Array) -> None:
        """Makes its adjoint."""
        adjoints, length = self._adjoints, self._lengths[array]
        if array in adjoints.active and array not in adjoints.arrays:
            adjoint = adjoints.arrays[array] = companion(array, "d_")
            adjoints.changing.add(adjoint)
            adjoints.code += Allocate(adjoint, length), filled(adjoint, length, zero(adjoint.dtype))

    def scope(self, scope: Scope, seeds: Seeds = ()) -> None:
        adjoints = self._adjoints
        adjoints.code = scope.adjoints[-1]
        for value, adjoint in seeds:
            adjoints.add(value, adjoint)
        for place in reversed(range(len(scope.steps))):
            step = scope.steps[place]
            used = mentions([step.statement])
            adjoints.close({*adjoints.changing, *results(step.statement)})
            if step.scopes:
                self._start(scope, used)
            before = scope.adjoints[place]
            match step.statement:
                case Loop() as loop:
                    self._loop(loop, step, before)
                case If() as branch:
                    self._branch(branch, step, before)
                case _:
                    adjoints.code = before
                    self._start(scope, used)
                    self._plain(step)
        adjoints.close(set(adjoints.changing))

    def _start(self, scope: Scope, used: Mapping[Array, int]) -> None:
        """An adjoint is made as late as can be, so that fusion may drop its zeros."""
        for array in (array for array in scope.locals if array in used):
            self.start_from_zero(array)

    def _plain(self, step: Step) -> None:
        adjoints = self._adjoints
        match statement := step.statement:
            case Let() if rule := called_rule(statement):
                if rule in adjoints.active:
                    self._call(rule)
            case Let(name, value):
                adjoints.add(value, adjoints.take(name))
            case Store(array) if array in adjoints.arrays:
                place = adjoints.place_of(_source(statement))
                adjoints.add(statement.value, Differential(place))
                if array in step.was_active:
                    cleared = zero(place.dtype)
                    adjoints.code.append(
                        Store(adjoints.arrays[array], statement.index, cleared, statement.guard)
                    )
            case Map(length, reductions=reductions) if reductions:
                wanted = [each for each in reductions if each.symbol in adjoints.pending]
                adjoints.along(length, [self._element(each, length) for each in wanted])
            case Map():
                self._map(statement, step)
            case Contract():
                self._contract(statement, step)

    # ---- Rows ----

    def _element(self, reduction: Reduction, length: Expr) -> tuple[Expr, Differential]:
        adjoint, element = self._adjoints.take(reduction.symbol), reduction.value
        if reduction.kind == "sum":
            return element, adjoint
        wins = is_best(element, reduction.symbol)
        ties = self._adjoints.reduce("sum", cast(wins, INT64), length)
        share = algebra.binary("divide", adjoint.value, cast(ties, element.dtype))
        return element, Differential(share, algebra.both(adjoint.live, wins))

    def _map(self, each: Map, step: Step) -> None:
        """What the map overwrites gets only the adjoint that it passes to it."""
        adjoints, length = self._adjoints, each.length
        stores = [
            store
            for store in each.stores
            if store.array in adjoints.arrays and store.guard is not FALSE
        ]
        targets = {_source(store) for store in stores}
        loads = (expr for expr in walk(expressions([each])) if expr.op == "load")
        read_elsewhere = {expr.detail for expr in loads if expr not in targets}
        taken = {store: adjoints.place_of(_source(store)) for store in stores}
        for store in (store for store in stores if store.array in read_elsewhere):
            taken[store] = adjoints.copy(taken[store], length)
        self._replace(length, [s for s in stores if s.array in read_elsewhere], step, {})
        in_place = [store for store in stores if store.array not in read_elsewhere]
        seeds = [(store.value, Differential(adjoint)) for store, adjoint in taken.items()]
        shares = adjoints.along(length, seeds, set(map(_source, in_place)))
        self._replace(length, in_place, step, shares)

    def _replace(self, length: Expr, stores: Sequence[Store], step: Step, shares: Pending) -> None:
        """Sets the adjoints of the elements that were there before these stores."""
        changes = []
        for store in (store for store in stores if store.array in step.was_active):
            place = self._adjoints.place_of(_source(store))
            share = shares.get(_source(store), Differential.none(place.dtype)).masked
            if share is not place:
                changes.append(Store(place.detail, store.index, share, store.guard))
        if changes:
            self._adjoints.code.append(Map(length, stores=tuple(changes)))

    def _contract(self, contract: Contract, step: Step) -> None:
        adjoints, (store,) = self._adjoints, contract.stores
        if store.array not in adjoints.arrays:
            return
        d_total = cast(adjoints.place_of(_source(store)), contract.term.dtype)
        if is_plain_product(contract):
            adjoints.code += reversed_product(contract, d_total, adjoints.arrays)
        else:
            # Any other term is reversed as a map in a loop, along the matrix's dense axis.
            (outer, _, count), length, at = contract.depth, contract.columns.stop, Rewriter({})
            if is_along_depth(contract):
                outer, count, length = algebra.counter("column", ZERO, length), length, count
                at = Rewriter({POSITION: outer, contract.depth.counter: POSITION})
            with adjoints.looping(outer, count):
                term = adjoints.moved(contract.term, at)
                adjoints.along(length, [(term, Differential(at(d_total)))])
        if store.array not in store.value.free:  # or it only adds to what was there
            self._replace(contract.columns.stop, [store], step, {})

    def _call(self, rule: Expr) -> None:
        """Runs a `grad` that is more than an expression."""
        adjoints, cotangents = self._adjoints, []
        given = rule_of(rule).results(rule)
        adjoints.close({expr for expr, shape in given if not shape})
        for expr, shape in given:
            if shape and expr.detail in adjoints.arrays:
                cotangents.append(Lazy(adjoints.place_of(expr), shape))
            elif not shape and expr in adjoints.pending:
                adjoints.code.append(Let(name := adjoint_symbol(expr), adjoints.take(expr).masked))
                cotangents.append(Lazy(name))
            else:
                cotangents.append(Lazy(zero(expr.dtype), shape))
        gradient = declared_gradient(rule, cotangents)
        adjoints.code += gradient.body
        adjoints.changing |= written_arrays(gradient.body)
        for value, (d, _) in zip(rule_of(rule).inputs(rule), gradient.results, strict=True):
            adjoints.seed(value, Differential.of(d))

    # ---- Regions ----

    def _branch(self, branch: If, step: Step, before: list[Statement]) -> None:
        """An `If` on the same test. Its results are the adjoints of what the arms read outside."""
        adjoints = self._adjoints
        given = [adjoints.take(merged.symbol) for merged in branch.merged]
        arms = []
        for scope, region in zip(step.scopes, regions(branch), strict=True):
            with adjoints.apart() as shared:
                self.scope(scope, list(zip(region.results, given, strict=True)))
            arms.append(shared)
        adjoints.code, merged = before, []

        def merge(chosen: Expr, otherwise: Expr, label: str) -> Expr:
            if chosen.is_constant and otherwise.is_constant:
                return algebra.select(branch.test, chosen, otherwise)
            merged.append(Merged(symbol(label, chosen.dtype), chosen, otherwise))
            return merged[-1].symbol

        for expr in arms[0] | arms[1]:
            first, second = (arm.get(expr, Differential.none(expr.dtype)) for arm in arms)
            value = merge(first.value, second.value, f"d_{expr.label or 'value'}")
            adjoints.add(expr, Differential(value, merge(first.live, second.live, "is_live")))
        step.merged = tuple(merged)

    def _loop(self, loop: Loop, step: Step, before: list[Statement]) -> None:
        adjoints, (scope,) = self._adjoints, step.scopes
        variables = [each for each in loop.carried if each.symbol in adjoints.active]
        starts = [adjoints.take(each.final).masked for each in variables]
        names = [adjoint_symbol(each.symbol) for each in variables]
        with adjoints.apart() as shared:
            self.scope(scope, [(v.next, Differential(d)) for v, d in zip(variables, names)])
            adjoints.close({loop.counter, *(each.symbol for each in loop.carried)})
            carried = [
                Carried(name, start, adjoints.take(each.symbol).masked, adjoint_symbol(each.symbol))
                for each, name, start in zip(variables, names, starts, strict=True)
            ]
        totals = totals_of(shared)
        step.carried = (*carried, *totals.values())
        step.is_recurrent = any(each.next is not each.symbol for each in carried)
        adjoints.code = before
        for variable, each in zip(variables, carried, strict=True):
            adjoints.add(variable.initial, Differential(each.final))
        adjoints.add_totals(totals)
