"""Runs a formula as NumPy code: each operation on all samples at once.

A branch that only some samples take is a mask, and a loop is a loop of Python's. The formula is
first turned into closures, so that timing it counts little but NumPy's own work.
"""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, DTYPES, DType
from opsmith.codegen.frontend.syntax import nodes_of
from opsmith.codegen.model import Formula, Library, Op, resolve_type
from opsmith.devtools.lookup import (
    COMPARISONS,
    OPERATOR_NAMES,
    augmented_value,
    changed_names,
    find_op,
)
from opsmith.devtools.numpy_functions import (
    FUNCTIONS,
    OPERATORS,
    NoEquivalent,
    aligned,
    elementwise,
    matrix_product,
)
from opsmith.devtools.numpy_types import (
    counting_bools,
    masked,
    widened,
    with_room_for,
    without_wrapping,
)
from opsmith.devtools.reach import what_is_beyond

_CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_where, _and, _or = elementwise(np.where), elementwise(np.logical_and), elementwise(np.logical_or)


@dataclass
class _State:
    values: dict[str, Any]
    count: int
    # Which samples are at the current statement, and which have jumped. Each is a bool or a mask.
    active: Any = True
    broken: Any = False
    returned: Any = False
    totals: frozenset[str] = frozenset()  # the running totals of the loops that it is in

    def assign(self, name: str, value: Any) -> None:
        is_everywhere = self.active is True or name not in self.values
        self.values[name] = (
            value if is_everywhere else _where(self.active, value, self.values[name])
        )


Run = Callable[[_State], Any]


def _mask(test: Any) -> Any:
    """A plain bool wherever all samples agree."""
    if not isinstance(test, np.ndarray):
        return bool(test)
    chosen = np.count_nonzero(test)
    return test.astype(bool, copy=False) if 0 < chosen < test.size else bool(chosen)


def _without(mask: Any, removed: Any) -> Any:
    return mask if removed is False else _mask(np.logical_and(mask, np.logical_not(removed)))


def _one_number(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        raise NoEquivalent("a loop or a slice has bounds that depend on the data")
    return value


def _applied(function: Callable[..., Any], *operands: Run) -> Run:
    return lambda state: function(*(operand(state) for operand in operands))


def _stored_name(target: ast.expr) -> str:
    return _stored_name(target.value) if isinstance(target, ast.Subscript) else ast.unparse(target)


def _cast(operand: Run, dtype: str) -> Run:
    return lambda state: np.asarray(operand(state), dtype)[()]


def _binary(function: Callable[[Any, Any], Any], left: Run, right: Run, has_rows: bool) -> Run:
    if has_rows:
        return _applied(elementwise(function), left, right)
    return lambda state: function(left(state), right(state))


class _Translator:
    def __init__(self, op: Op, t: DType, library: Library) -> None:
        self.op, self.t, self.library = op, t, library
        body = op.bodies[t]
        if not isinstance(body, Formula):
            raise NoEquivalent(f"'{op.name}' has a C body")
        if beyond := what_is_beyond(op, body, library):
            raise NoEquivalent(f"this command doesn't translate {beyond}")
        if any(isinstance(n, ast.Name) and "#" in n.id for n in nodes_of(body.statements)):
            raise NoEquivalent("this command translates only loops over a `range`")
        makes_rows = any(call.id in ("zeros", "arange") for call in body.calls)
        self.has_rows = makes_rows or any(operand.dims for operand in op.signature.operands)
        signature = op.signature
        self.counts = {"len", *signature.size_names, *(p.name for p in signature.parameters)}
        self.results = {r.name for r in signature.results if signature.results_are_named}
        self.run = self.block(body.statements)

    def _is_count(self, node: ast.expr) -> bool:
        """Whether its value, if that is a Python int, comes from sizes, counters or parameters."""
        return any(isinstance(each, ast.Name) and each.id in self.counts for each in ast.walk(node))

    def _on(self, function: Callable[..., Any], *operands: ast.expr) -> Callable[..., Any]:
        return without_wrapping(function, list(map(self._is_count, operands)))

    def _operator(self, node: ast.BinOp) -> Callable[..., Any]:
        if isinstance(node.op, ast.BitAnd):
            return masked
        function = OPERATORS[OPERATOR_NAMES[type(node.op)]]
        inputs = {given.name for given in self.op.signature.inputs}
        compares = any(
            isinstance(side, ast.Compare) or (isinstance(side, ast.Name) and side.id not in inputs)
            for side in (node.left, node.right)
        )
        is_or = isinstance(node.op, ast.Add) and self.t is BOOL and not compares
        if isinstance(node.op, ast.Add | ast.Sub) and not is_or:
            function = counting_bools(function)
        return self._on(function, node.left, node.right)

    def expression(self, node: ast.expr) -> Run:
        match node:
            case ast.Constant(value):
                return lambda _: value
            case ast.Name(name):
                return lambda state: state.values[name]
            case ast.Tuple(parts):
                return _applied(lambda *values: values, *map(self.expression, parts))
            case ast.UnaryOp(sign, operand):
                name = OPERATOR_NAMES.get(type(sign), "")
                return _applied(OPERATORS.get(name, np.logical_not), self.expression(operand))
            case ast.BinOp(left, ast.MatMult(), right):
                return _applied(matrix_product, self.expression(left), self.expression(right))
            case ast.BinOp(left, _, right):
                sides = [self.expression(left), self.expression(right)]
                return _binary(self._operator(node), sides[0], sides[1], self.has_rows)
            case ast.BoolOp(sign, operands):
                join = _and if isinstance(sign, ast.And) else _or
                return reduce(lambda a, b: _applied(join, a, b), map(self.expression, operands))
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as sign]):
                return lambda state: (state.values[name] is None) == isinstance(sign, ast.Is)
            case ast.Compare(first, signs, others):
                sides = [self.expression(side) for side in (first, *others)]
                tests = [
                    _binary(COMPARISONS[type(sign)], left, right, self.has_rows)
                    for sign, left, right in zip(signs, sides, sides[1:])
                ]
                return reduce(lambda a, b: _applied(_and, a, b), tests)
            case ast.IfExp(test, chosen, otherwise):
                where = self._on(_where, test, chosen, otherwise)
                return self._select(where, *map(self.expression, (test, chosen, otherwise)))
            case ast.Subscript(value, index):
                whole, key = self.expression(value), self._key(index)
                return lambda state: whole(state)[key(state)]
            case ast.Call():
                return self._call(node)
        raise NoEquivalent(f"it has no '{ast.unparse(node)}'")

    @staticmethod
    def _select(where: Callable[..., Any], test: Run, chosen: Run, otherwise: Run) -> Run:
        def run(state: _State) -> Any:
            holds = test(state)
            if isinstance(holds, np.ndarray):
                return where(holds, chosen(state), otherwise(state))
            return chosen(state) if holds else otherwise(state)

        return run

    def _key(self, node: ast.expr) -> Run:
        def part(node: ast.expr) -> Run:
            if not isinstance(node, ast.Slice):
                return self.expression(node)
            ends = [end or ast.Constant(None) for end in (node.lower, node.upper, node.step)]
            return _applied(lambda *b: slice(*map(_one_number, b)), *map(self.expression, ends))

        parts = [part(each) for each in getattr(node, "elts", [node])]

        def run(state: _State) -> tuple[Any, ...]:
            key = [each(state) for each in parts]
            gathers = any(isinstance(each, np.ndarray) for each in key)
            return (np.arange(state.count) if gathers else slice(None), *key)

        return run

    def _call(self, node: ast.Call) -> Run:
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
        arguments = [self.expression(argument) for argument in node.args]
        is_builtin = isinstance(node.func, ast.Attribute)
        found = None if is_builtin else find_op(name, len(arguments), self.library)
        if found and found[1].is_standard and found[0].name in FUNCTIONS and not node.keywords:
            name, found = found[0].name, None
        if found:
            return self._inlined(*found, node, arguments)
        if name in ("minimum", "maximum"):
            pick = self._on(lambda *values: reduce(FUNCTIONS[name], values), *node.args)
            return _applied(pick, *arguments)
        if name in FUNCTIONS:
            return _applied(self._on(FUNCTIONS[name], *node.args), *arguments)
        return self._of_the_language(name, node, arguments)

    def _inlined(self, op: Op, home: Library, node: ast.Call, positional: Sequence[Run]) -> Run:
        named = {str(keyword.arg): keyword.value for keyword in node.keywords}
        asked = ast.unparse(named.pop("dtype")) if "dtype" in named else "None"
        if len(positional) > len(op.signature.inputs) or named.keys() - op.signature.defaults:
            raise NoEquivalent(f"it has no '{ast.unparse(node)}'")
        dtype = op.signature.default_dtype if asked == "None" else DTYPES.get(asked, self.t)
        t = self.t if self.t in op.bodies else op.dtypes[-1]
        is_wider = dtype and t.is_inexact and dtype.kind == t.kind and dtype.bits > t.bits
        arguments = {name: self.expression(value) for name, value in named.items()}
        for given, argument in zip(op.signature.inputs, positional):
            is_cast = given.type == "dtype" or (is_wider and given.type == "T")
            arguments[given.name] = _cast(argument, dtype.name) if dtype and is_cast else argument
        function = numpy_function(op, dtype if dtype in op.bodies else t, home)

        def run(state: _State) -> Any:
            return function({name: each(state) for name, each in arguments.items()}, state.count)

        return _cast(run, dtype.name) if dtype and len(op.signature.results) == 1 else run

    def _of_the_language(self, name: str, node: ast.Call, arguments: Sequence[Run]) -> Run:
        named = [*node.args[1:], *(keyword.value for keyword in node.keywords), node.func]
        dtype = next((d for d in map(ast.unparse, named) if d in DTYPES), self.t.name)
        if name in ("T", "astype", *DTYPES):
            return _cast(arguments[0], dtype)
        if name == "zeros":
            return lambda state: np.zeros((state.count, *(a(state) for a in arguments)), dtype)
        if name == "arange":
            return lambda state: np.arange(_one_number(arguments[0](state)))[np.newaxis]
        if name == "len":
            return lambda state: arguments[0](state).shape[1]
        raise NoEquivalent(f"it has no '{name}'")

    def block(self, statements: Sequence[ast.stmt]) -> Run:
        actions = [self._statement(statement) for statement in statements]

        def run(state: _State) -> None:
            for action in actions:
                if state.active is not False:
                    action(state)

        return run

    def _statement(self, node: ast.stmt) -> Run:
        match node:
            case ast.Assign(targets, value):
                return self._assignment(targets, value)
            case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub()):
                return self._step(name, augmented_value(node))
            case ast.AugAssign(target):
                return self._assignment([target], augmented_value(node))
            case ast.If(test, chosen, otherwise):
                return self._branch(
                    self.expression(test), self.block(chosen), self.block(otherwise)
                )
            case ast.For(ast.Name(counter), ast.Call(args=bounds), body):
                self.counts.add(counter)
                loop = self._loop(counter, list(map(self.expression, bounds)), self.block(body))
                return self._with_totals(changed_names(node)[1], loop)
            case ast.Assert(test):
                return _applied(np.all, self.expression(test))
            case ast.Return(value):
                names: list[ast.expr] = [ast.Name(r.name) for r in self.op.signature.results]
                results = [ast.Tuple(names)] if len(names) > 1 else names
                return self._jump(node, self._assignment(results, value) if value else None)
            case ast.Break() | ast.Continue():
                return self._jump(node)
        return lambda _: None

    @staticmethod
    def _jump(node: ast.stmt, first: Run | None = None) -> Run:
        def run(state: _State) -> None:
            if first:
                first(state)
            if isinstance(node, ast.Return):
                state.returned = _mask(state.returned | state.active)
            elif isinstance(node, ast.Break):
                state.broken = _mask(state.broken | state.active)
            state.active = False

        return run

    @staticmethod
    def _branch(test: Run, chosen: Run, otherwise: Run) -> Run:
        def run(state: _State) -> None:
            skipping = _without(state.active, _mask(test(state)))
            state.active = _without(state.active, skipping)
            chosen(state)
            going_on, state.active = state.active, skipping
            otherwise(state)
            state.active = _mask(state.active | going_on)

        return run

    @staticmethod
    def _loop(counter: str, bounds: Sequence[Run], body: Run) -> Run:
        def run(state: _State) -> None:
            entering, outer, state.broken = state.active, state.broken, False
            for state.values[counter] in range(*(_one_number(bound(state)) for bound in bounds)):
                state.active = _without(_without(entering, state.broken), state.returned)
                if state.active is False:
                    break
                body(state)
            state.active, state.broken = _without(entering, state.returned), outer

        return run

    @staticmethod
    def _with_totals(summed: set[str], loop: Run) -> Run:
        def run(state: _State) -> None:
            outer = state.totals
            state.totals |= {
                n for n in summed if type(state.values.get(n)) in (int, float, complex)
            }
            loop(state)
            state.totals = outer

        return run

    def _step(self, name: str, change: ast.BinOp) -> Run:
        """`+=` or `-=`, which is wide if the variable is a running total."""
        combine, step = elementwise(self._operator(change)), self.expression(change.right)

        def run(state: _State) -> None:
            total = state.values[name]
            is_wide = name not in state.totals or np.result_type(total) == np.uint64
            state.assign(name, combine(total, step(state) if is_wide else widened(step(state))))

        self.counts.add(name)
        return run

    def _assignment(self, targets: Sequence[ast.expr], source: ast.expr) -> Run:
        value, is_count = self.expression(source), self._is_count(source)
        stores = [self._store(target, is_count) for target in targets]
        is_view = self.has_rows and isinstance(source, ast.Name | ast.Subscript)

        def run(state: _State) -> None:
            stored = value(state)
            for store in stores:
                store(state, stored.copy() if is_view and np.ndim(stored) else stored)

        return run

    def _store(self, target: ast.expr, is_count: bool) -> Callable[[_State, Any], Any]:
        if isinstance(target, ast.Tuple):
            parts = [self._store(part, is_count) for part in target.elts]
            return lambda state, values: [
                part(state, value)
                for part, value in zip(parts, values if isinstance(values, tuple) else values.T)
            ]
        if isinstance(target, ast.Name):
            self.counts |= {target.id} if is_count else set()
            return lambda state, value: state.assign(target.id, value)
        assert isinstance(target, ast.Subscript)
        whole, key = self.expression(target.value), self._key(target.slice)
        name = _stored_name(target)

        def store(state: _State, value: Any) -> None:
            if name not in self.results:
                state.values[name] = with_room_for(state.values[name], value)
            array, place = whole(state), key(state)
            old, value = aligned(array[place], value)
            array[place] = value if state.active is True else _where(state.active, value, old)

        return store


@cache
def numpy_function(op: Op, t: DType, library: Library) -> Callable[[Mapping[str, Any], int], Any]:
    """A function of the arguments by name, and of the number of samples in each."""
    translator, signature = _Translator(op, t, library), op.signature
    defaults = _CONSTANTS | signature.defaults
    dtypes = {r.name: resolve_type(r.type or "T", t).name for r in signature.results}
    sizes = {
        result.name: [
            translator.expression(ast.parse(d.text, mode="eval").body) for d in result.dims
        ]
        for result in signature.results
    }

    def run(arguments: Mapping[str, Any], count: int) -> Any:
        state = _State({**defaults, **arguments}, count)
        for given in signature.inputs:
            shape = getattr(arguments.get(given.name), "shape", ())
            state.values.update(zip(map(str, given.dims), shape[1:]))
        for name, dims in sizes.items() if signature.results_are_named else ():
            lengths = [dim(state) for dim in dims]
            state.values[name] = np.zeros((count, *lengths), dtypes[name]) if dims else 0
        translator.run(state)
        results = tuple(state.values[name] for name in dtypes)
        return results if len(results) > 1 else results[0]

    return run
