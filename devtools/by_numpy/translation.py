"""Rewrites a formula as a Python function, whose first argument has its operations.

    row = y[i]                     row = do.copy(do.part(y, do.keys[i]))
    row[0] = a + 1                 value = do.operate("add", a, 1)
                                   row = do.with_room(row, value)
                                   row[do.keys[0]] = do.fitted(row, value)

A function that is to be timed keeps Python's own operators and indexing.
"""

import ast
import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

from opsmith.codegen.dtypes import BOOL, DType
from opsmith.codegen.frontend.syntax import assigned_names, changed_names, dotted_name, indexed_name
from opsmith.codegen.model import Declared, Formula, Signature
from opsmith.devtools import lookup
from opsmith.devtools.by_numpy.functions import Builtin
from opsmith.devtools.reference.numbers import Unavailable

Resolve = Callable[[str], Any]  # raises KeyError for a name that it doesn't know

# No formula can write a name with a `#`.
_DO = "#do"


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _operation(name: str) -> ast.expr:
    return ast.Attribute(_load(_DO), name, ast.Load())


def _do(name: str, *given: ast.expr | str) -> ast.Call:
    arguments = [ast.Constant(each) if isinstance(each, str) else each for each in given]
    return ast.Call(_operation(name), arguments, [])


def _arguments(names: Sequence[str] = ()) -> ast.arguments:
    return ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])


def _later(value: ast.expr) -> ast.expr:
    return ast.Lambda(_arguments(), value)


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


class _Translator:
    """It makes new nodes, since the formula's own are shared."""

    def __init__(
        self, formula: Formula, signature: Signature, t: DType, resolve: Resolve, is_timed: bool
    ) -> None:
        self.t, self.resolve, self.is_timed = t, resolve, is_timed
        self.named = [result.name for result in signature.results if signature.results_are_named]
        self.results = [*self.named, *(given.name for given in signature.updates)]
        self.given = [*signature.defaults, *signature.size_names, *self.named]
        self.variables = {*self.given, *assigned_names(formula.statements)}
        arrays = {each.name for each in signature.operands if each.dims or is_timed}
        self.changed = changed_names(formula.statements) | (arrays & {*self.results})
        self.scope: dict[str, Any] = {"__builtins__": {}}
        self.totals: dict[str, ast.expr] = {}  # whether each is a running total in this loop
        self.numbers = itertools.count()

    def _outside(self, path: str) -> ast.expr:
        self.scope[f"#{path}"] = self.resolve(path)
        return _load(f"#{path}")

    def _required(self, path: str) -> ast.expr:
        try:
            return self._outside(path)
        except KeyError:
            raise Unavailable(f"it has no '{path}'") from None

    def _dotted(self, node: ast.Attribute) -> ast.expr | None:
        path = dotted_name(node) or ""
        if path and path.partition(".")[0] not in self.variables - {"builtin"}:
            with suppress(KeyError):
                return self._outside(path)
        return None

    def _key(self, node: ast.expr) -> ast.expr:
        key = self.expression(node)
        return key if self.is_timed else ast.Subscript(_operation("keys"), key, ast.Load())

    def expression(self, node: ast.expr) -> ast.expr:
        of = self.expression
        match node:
            case ast.Constant(value):
                return ast.Constant(value)
            case ast.Name(name):
                return _load(name) if name in self.variables else self._required(name)
            case ast.Attribute(whole, name):
                return self._dotted(node) or _do("attribute", of(whole), name)
            case ast.Tuple(parts) | ast.List(parts):
                return type(node)(list(map(of, parts)), ast.Load())
            case ast.Starred(value):
                return ast.Starred(of(value), ast.Load())
            case ast.Slice(lower, upper, step):
                return ast.Slice(*(end and of(end) for end in (lower, upper, step)))
            case ast.Subscript(whole, key) if self.is_timed:
                return ast.Subscript(of(whole), of(key), ast.Load())
            case ast.Subscript(whole, key):
                return _do("part", of(whole), self._key(key))
            case ast.UnaryOp(ast.Not(), operand):
                return _do("negate", of(operand))
            case ast.UnaryOp(sign, operand) if self.is_timed:
                return ast.UnaryOp(sign, of(operand))
            case ast.UnaryOp(sign, operand):
                return _do("operate", lookup.OPERATOR_NAMES[type(sign)], of(operand))
            case ast.BinOp(left, sign, right):
                return self._binary(node, sign, of(left), of(right))
            case ast.BoolOp(sign, operands):
                return self._joined(isinstance(sign, ast.And), list(map(of, operands)))
            case ast.Compare(value, [ast.Is()]):
                return _do("is_none", of(value))
            case ast.Compare(value, [ast.IsNot()]):
                return ast.UnaryOp(ast.Not(), _do("is_none", of(value)))
            case ast.Compare(first, signs, others):
                tests = [
                    _do("compare", lookup.COMPARISON_NAMES[type(sign)], of(left), of(right))
                    for sign, left, right in zip(signs, [first, *others], others)
                ]
                return self._joined(True, tests)
            case ast.IfExp(test, chosen, otherwise):
                return _do("select", of(test), _later(of(chosen)), _later(of(otherwise)))
            case ast.Call():
                return self._call(node)
        raise Unavailable(f"it has no value for '{ast.unparse(node)}'")

    @staticmethod
    def _joined(is_and: bool, operands: Sequence[ast.expr]) -> ast.expr:
        name = "both" if is_and else "either"
        return reduce(lambda rest, first: _do(name, first, _later(rest)), operands[::-1])

    def _binary(
        self, node: ast.AST, sign: ast.operator, left: ast.expr, right: ast.expr
    ) -> ast.expr:
        if self.is_timed:
            return ast.BinOp(left, sign, right)
        if isinstance(sign, ast.MatMult):
            return _do("call", self._required("np.matmul"), left, right)
        compares = any(isinstance(each, ast.Compare) for each in ast.iter_child_nodes(node))
        if self.t is BOOL and isinstance(sign, ast.Add) and not compares:
            return _do("add_inputs", left, right)
        return _do("operate", lookup.OPERATOR_NAMES[type(sign)], left, right)

    def _is_function(self, node: ast.expr) -> bool:
        path = dotted_name(node)
        if not path or path.partition(".")[0] in self.variables:
            return False
        try:
            return isinstance(self.resolve(path), Builtin | Declared)
        except KeyError:
            return False

    def _call(self, node: ast.Call) -> ast.expr:
        given, callee = list(map(self.expression, node.args)), None
        if isinstance(node.func, ast.Attribute):
            callee = self._dotted(node.func)
            if not callee and node.func.attr == "outer" and self._is_function(node.func.value):
                callee = self.expression(node.func.value)
                given = [ast.Starred(_do("crossed", *given), ast.Load())]
            elif not callee:
                given.insert(0, self.expression(node.func.value))
                callee = self._required(f"np.{node.func.attr}")
        elif isinstance(node.func, ast.Name):
            # In `mean = mean(x)`, the variable doesn't hide the function yet.
            with suppress(KeyError):
                callee = self._outside(node.func.id)
        call = _do("call", callee or self.expression(node.func), *given)
        call.keywords = [ast.keyword(k.arg, self.expression(k.value)) for k in node.keywords]
        return call

    def block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        return [made for node in statements for made in self._statement(node)]

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Assign(targets, value):
                return self._assignment(targets, self.expression(value), self._is_view(value))
            case ast.AugAssign(target, sign, value):
                return self._update(target, sign, value, node)
            case ast.If(test, chosen, otherwise):
                return [ast.If(self.expression(test), self.block(chosen), self.block(otherwise))]
            case ast.For():
                return self._loop(node)
            case ast.Assert(test):
                # `python -O` would drop an `assert`.
                self.scope["#AssertionError"] = AssertionError
                refusal = ast.Raise(_load("#AssertionError"))
                return [ast.If(_do("holds", self.expression(test)), [ast.Pass()], [refusal])]
            case ast.Return(value):
                return self._return(value)
            case ast.Break() | ast.Continue() | ast.Pass():
                return [type(node)()]
        raise Unavailable(f"it can't run '{ast.unparse(node)}'")

    def _is_view(self, value: ast.expr) -> bool | None:
        """Whether it may share memory with an array that changes. None if it is a new array."""
        if isinstance(value, ast.BinOp | ast.Compare | ast.Constant):
            return None
        return not self.changed.isdisjoint(_names_in(value))

    def _update(
        self, target: ast.expr, sign: ast.operator, value: ast.expr, node: ast.stmt
    ) -> list[ast.stmt]:
        old, step = self.expression(target), self.expression(value)
        if self.is_timed and isinstance(old, ast.Name | ast.Subscript) and self._is_view(target):
            old.ctx = ast.Store()
            return [ast.AugAssign(old, sign, step)]
        if isinstance(target, ast.Name) and target.id in self.totals:
            step = _do("summand", self.totals[target.id], self.expression(target), step)
        return self._assignment([target], self._binary(node, sign, old, step), None)

    def _new_name(self) -> str:
        return f"#{next(self.numbers)}"

    def _assignment(
        self, targets: Sequence[ast.expr], value: ast.expr, is_view: bool | None
    ) -> list[ast.stmt]:
        name, is_lone = self._new_name(), len(targets) == 1
        is_stored = is_lone and isinstance(targets[0], ast.Subscript)  # NumPy minds an overlap
        first = _assign(name, _do("copy", value) if is_view and not is_stored else value)
        is_new = is_lone and is_view is not False
        return [first, *(made for each in targets for made in self._store(each, name, is_new))]

    def _store(self, target: ast.expr, source: str, is_new: bool) -> list[ast.stmt]:
        value = _load(source)
        match target:
            case ast.Name(name) if name in self.results:
                return [_assign(name, _do("result", _load(name), value))]
            case ast.Name(name):
                needs_copy = name in self.changed and not is_new
                return [_assign(name, _do("copy", value) if needs_copy else value)]
            case ast.Tuple(parts) | ast.List(parts):
                names = [self._new_name() for _ in parts]
                each = ast.Tuple([ast.Name(name, ast.Store()) for name in names], ast.Store())
                stores = (self._store(*pair, is_new=False) for pair in zip(parts, names))
                return [ast.Assign([each], _do("unpack", value)), *itertools.chain(*stores)]
        assert isinstance(target, ast.Subscript)
        name = str(indexed_name(target))
        place = ast.Subscript(self.expression(target.value), self._key(target.slice), ast.Store())
        store = ast.Assign([place], _do("fitted", _load(name), value))
        if name in self.results:
            return [store]
        return [_assign(name, _do("with_room", _load(name), value)), store]

    def _loop(self, node: ast.For) -> list[ast.stmt]:
        (changed, summed), outer = lookup.changed_names(node), self.totals
        flags = {name: self._new_name() for name in sorted(summed - outer.keys())}
        before = [_assign(name, _do("counter", _load(name))) for name in sorted(changed)]
        before += [_assign(flag, _do("is_weak", _load(name))) for name, flag in flags.items()]
        self.totals = outer | {name: _load(flag) for name, flag in flags.items()}
        body, self.totals = self.block(node.body), outer
        assert isinstance(node.target, ast.Name) and isinstance(node.iter, ast.Call)
        steps = _do("call", self._required("range"), *map(self.expression, node.iter.args))
        return [*before, ast.For(ast.Name(node.target.id, ast.Store()), steps, body, [])]

    def _return(self, value: ast.expr | None) -> list[ast.stmt]:
        results: list[ast.expr] = list(map(_load, self.results))
        before: list[ast.stmt] = []
        if value and not self.named:
            results.insert(0, _do("value", self.expression(value)))
        elif value and self.is_timed:
            returned = self.expression(value)
            many = len(self.named) > 1
            results[: len(self.named)] = [ast.Starred(returned, ast.Load()) if many else returned]
        elif value:
            targets = results[: len(self.named)]
            target = ast.Tuple(targets, ast.Store()) if len(targets) > 1 else targets[0]
            before = self._assignment([target], self.expression(value), is_view=True)
        return [*before, ast.Return(ast.Tuple(results, ast.Load()))]

    def function(self, formula: Formula, has_unnamed_result: bool) -> Callable[..., Any]:
        # A variable is what its name means outside the formula, until it is assigned.
        start: list[ast.stmt] = []
        for name in sorted(self.variables - {*self.given}):
            start.append(_assign(name, ast.Constant(None)))
            with suppress(KeyError, Unavailable):
                start[-1] = _assign(name, self._outside(name))
        last = _load("result") if has_unnamed_result and "result" in self.variables else None
        body = [*start, *self.block(formula.statements), *self._return(last)]
        definition = ast.parse("def formula(): pass").body[0]
        assert isinstance(definition, ast.FunctionDef)
        definition.args, definition.body = _arguments([_DO, *self.given]), body
        module = ast.fix_missing_locations(ast.Module([definition], []))
        try:
            exec(compile(module, formula.where.file, "exec"), self.scope)
        except SyntaxError as error:
            raise Unavailable(f"Python refuses it: {error.msg}") from None
        function: Callable[..., Any] = self.scope["formula"]
        return function


def translate(
    formula: Formula, signature: Signature, t: DType, resolve: Resolve, is_timed: bool
) -> Callable[..., Any]:
    """The function takes the operations, and by name the arguments, sizes and named results.

    It gives a tuple of the results, and then the inputs that it updates."""
    has_unnamed_result = bool(signature.results) and not signature.results_are_named
    return _Translator(formula, signature, t, resolve, is_timed).function(
        formula, has_unnamed_result
    )
