"""Traces the expressions of a formula."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

from ..dtypes import BOOL, DTYPES, FLOAT64, DType
from ..errors import DeclarationError
from ..ir import algebra
from ..ir.algebra import FALSE, TRUE, negation
from ..ir.nodes import POSITION, Expr
from ..ir.statements import Check
from ..model import Formula, Library, Op
from . import builtins, indexing, operators
from .builder import Builder
from .choice import choose
from .names import CONSTANTS, FORMS, assigned_names, find_op, standard_of
from .values import Mistake, Type, Value, as_index, convert, literal, truth, weak
from .variables import Variables

Argument = Value | DType | None

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Invert: "~",
}
_DECLARED_OPERATORS = {
    "//": "floor_divide",
    "%": "remainder",
    "**": "pow",
    "<<": "bitwise_left_shift",
    ">>": "bitwise_right_shift",
}
_EXACT: dict[type[ast.AST], Callable[[int, int], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_MAX_LITERAL_BITS = 1000


class Inliner(Protocol):
    builder: Builder

    def call(
        self, op: Op, owner: Library, given: Sequence[Argument], named: Mapping[str, Argument]
    ) -> list[Value]: ...


def _literal_integer(node: ast.expr, depth: int = 8) -> int | float | None:
    """The exact value of short arithmetic on integer literals, such as `2**64 - 1`."""
    match node:
        case ast.Constant(int() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), operand) if depth:
            number = _literal_integer(operand, depth - 1)
            return number and -number
        case ast.BinOp(left, sign, right) if depth and type(sign) in _EXACT:
            a, b = _literal_integer(left, depth - 1), _literal_integer(right, depth - 1)
            if not isinstance(a, int) or not isinstance(b, int):
                return None
            if isinstance(sign, ast.Pow | ast.LShift) and (
                abs(b) > _MAX_LITERAL_BITS or (b < 0 and (not a or isinstance(sign, ast.LShift)))
            ):
                return None
            exact: int | float = _EXACT[type(sign)](a, b)
            return exact if abs(exact) < 2**_MAX_LITERAL_BITS else None
    return None


class Evaluator:
    def __init__(
        self, inliner: Inliner, formula: Formula, library: Library, t: DType, variables: Variables
    ) -> None:
        self.inliner, self.builder, self.variables = inliner, inliner.builder, variables
        self.formula, self.library, self.t = formula, library, t

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            where = self.formula.locate(node)
            raise DeclarationError(where, mistake.cause, mistake.hint) from None

    def several(self, node: ast.expr) -> list[Value]:
        """A tuple, the results of a call, or one value."""
        with self.at(node):
            if isinstance(node, ast.Tuple):
                return [self.value(element) for element in node.elts]
            return self._call(node) if isinstance(node, ast.Call) else [self.value(node)]

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            return self._value(node)

    def integer(self, node: ast.expr, what: str) -> Expr:
        with self.at(node):
            return as_index(self.value(node), what)

    def _value(self, node: ast.expr) -> Value:
        exact = _literal_integer(node)
        if exact is not None:
            return literal(exact)
        match node:
            case ast.Constant(bool() | float() | complex() as number):
                return literal(number)
            case ast.Name(name):
                return self._present(name, self._name(name))
            case ast.BinOp(left, ast.Pow() as sign, ast.UnaryOp(ast.USub()) as right):
                base, exponent = self.value(left), self.value(right)
                if base.type.weak and exponent.type.weak and base.dtype.is_integer:
                    base = convert(base, Type(FLOAT64, weak=True))  # as Python has `2**-i`
                return self.binary(sign, base, exponent)
            case ast.BinOp(left, sign, right):
                return self.binary(sign, self.value(left), self.value(right))
            case ast.UnaryOp(sign, operand):
                return self._unary(sign, self.value(operand))
            case ast.Compare(left, signs, rights):
                return self._compare(left, signs, rights)
            case ast.BoolOp(sign, operands):
                return self._connect(isinstance(sign, ast.And), operands)
            case ast.IfExp(test, chosen, otherwise):
                arms = (lambda: self.value(chosen), lambda: self.value(otherwise))
                return choose(self.builder, self.value(test), *arms)
            case ast.Subscript(whole, key):
                return indexing.index(self.builder, self.value(whole), self.key(key))
            case ast.Call():
                results = self._call(node)
                if len(results) > 1:
                    hint = "assign them first, as in 'a, b = ...'"
                    raise Mistake(f"this call gives {len(results)} results, not one", hint)
                return results[0]
        raise Mistake(f"expected a number or a row, not '{ast.unparse(node)}'")

    def _name(self, name: str) -> Value:
        if name not in self.variables.bindings:
            if name in CONSTANTS:
                return literal(CONSTANTS[name])
            if name not in self.formula_variables and (
                name in FORMS or find_op(name, self.library)
            ):
                raise Mistake(f"'{name}' is a function, not a value", f"call it: {name}(...)")
        return self.variables.read(name)

    @property
    def formula_variables(self) -> list[str]:
        return assigned_names(self.formula.statements)

    def _present(self, name: str, value: Value) -> Value:
        if value.absent is not None:
            self.builder.check(Check(negation(value.absent), "type", f"'{name}' is None"))
        return replace(value, absent=None)

    def key(self, node: ast.expr) -> indexing.Key:
        def part(node: ast.expr) -> Expr | indexing.Slice:
            if not isinstance(node, ast.Slice):
                return self.integer(node, "an index")
            ends = (node.lower, node.upper, node.step)
            return indexing.Slice(
                *(self.integer(e, "a slice's bound") if e else None for e in ends)
            )

        return [part(each) for each in (node.elts if isinstance(node, ast.Tuple) else [node])]

    def _each(self, function: Callable[..., Value], *arguments: Value) -> Value:
        return self.builder.elementwise(arguments, lambda each: [function(*each)])[0]

    def _standard(self, name: str, *arguments: Argument) -> Value:
        standard = standard_of(self.library)
        op = standard.ops[name]
        assert isinstance(op, Op)
        return self.inliner.call(op, standard, arguments, {})[0]

    def binary(self, node: ast.operator, left: Value, right: Value) -> Value:
        sign = _SIGNS[type(node)]
        if sign == "@":
            return builtins.matrix_product(self.builder, left, right)
        if sign in _DECLARED_OPERATORS:
            return self._standard(_DECLARED_OPERATORS[sign], left, right)
        return self._each(lambda a, b: operators.binary(sign, a, b), left, right)

    def _unary(self, node: ast.unaryop, operand: Value) -> Value:
        if isinstance(node, ast.Not):
            return operand.holding(negation(truth(operand)), Type(BOOL, operand.type.weak))
        return operators.unary(_SIGNS[type(node)], operand)

    def _compare(
        self, left: ast.expr | Value, signs: Sequence[ast.cmpop], rights: Sequence[ast.expr]
    ) -> Value:
        if isinstance(signs[0], ast.Is | ast.IsNot):
            assert isinstance(left, ast.Name)  # the loader admits only `name is None`
            absent = self._name(left.id).absent or FALSE
            return weak(absent if isinstance(signs[0], ast.Is) else negation(absent))
        sign = _SIGNS[type(signs[0])]
        first = left if isinstance(left, Value) else self.value(left)
        second = self.value(rights[0])
        test = self._each(lambda a, b: operators.comparison(sign, a, b), first, second)
        if len(signs) == 1:
            return test
        return choose(
            self.builder,
            test,
            lambda: self._compare(second, signs[1:], rights[1:]),
            lambda: test.holding(FALSE),
        )

    def _connect(self, is_and: bool, operands: Sequence[ast.expr]) -> Value:
        """`and` and `or` give one of their operands, as in Python."""
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        decided = first.holding(FALSE if is_and else TRUE) if first.dtype is BOOL else first
        arms = [lambda: self._connect(is_and, operands[1:]), lambda: decided]
        return choose(self.builder, first, *(arms if is_and else arms[::-1]))

    def _argument(self, node: ast.expr) -> Argument:
        match node:
            case ast.Constant(None):
                return None
            case ast.Name(name) if name in self.variables.bindings:
                with self.at(node):
                    return self._name(name)  # the callee may take None
            case ast.Name(name) if name == "T" or name in DTYPES:
                return DTYPES.get(name, self.t)
        return self.value(node)

    def _call(self, node: ast.Call) -> list[Value]:
        if isinstance(node.func, ast.Attribute):
            if node.keywords:
                raise Mistake(f"builtin.{node.func.attr} takes no keyword arguments")
            arguments = [self.value(argument) for argument in node.args]
            return [builtins.call(self.builder, node.func.attr, arguments)]
        assert isinstance(node.func, ast.Name)
        name = node.func.id
        if name in self.variables.bindings or name in CONSTANTS:
            raise Mistake(f"'{name}' is a value here, and cannot be called", "rename the variable")
        given = [self._argument(argument) for argument in node.args]
        named = {str(keyword.arg): self._argument(keyword.value) for keyword in node.keywords}
        op, owner = find_op(name, self.library) or (None, self.library)
        if isinstance(op, Op):
            if (
                owner.standard is None
                and op.name in ("min", "max")
                and len(given) > 1
                and not named
            ):
                return [self._extreme(f"{op.name}imum", given)]
            return self.inliner.call(op, owner, given, named)
        if name in FORMS:
            return [self._form(name, given, named)]
        if op is None:
            self.variables.read(name)
        raise Mistake(f"'{name}' is not a kernel op, so a formula cannot call it")

    def _extreme(self, name: str, given: Sequence[Argument]) -> Value:
        best = self._standard(name, *given[:2])
        for argument in given[2:]:
            best = self._standard(name, best, argument)
        return self.builder.best_of(best, [value for value in given if isinstance(value, Value)])

    def _form(self, name: str, given: Sequence[Argument], named: Mapping[str, Argument]) -> Value:
        match name, given, dict(named):
            case "astype", [Value() as value, DType() as dtype], {} if not named:
                return operators.cast(self._present("x", value), dtype)
            case "len", [Value(shape=[length, *_])], {} if not named:
                return weak(length)
            case "arange", [Value() as stop], {} if not named:
                length = algebra.maximum(as_index(stop, "a length"), algebra.ZERO)
                return self._row(name, weak(POSITION), [weak(length)])
            case "zeros", [Value(), Value()] | [Value()], {"dtype": DType() as dtype, **rest} if (
                not rest
            ):
                return self._row(name, operators.cast(literal(0), dtype), given)
            case "zeros", [Value(), Value()] | [Value()], {} if not named:
                return self._row(name, operators.cast(literal(0), self.t), given)
            case _, [Value() as value], {} if not named and (name == "T" or name in DTYPES):
                return operators.cast(self._present("x", value), DTYPES.get(name, self.t))
        raise Mistake(f"'{name}' is written {_USAGE.get(name, f'{name}(x)')}")

    def _row(self, name: str, element: Value, lengths: Sequence[Argument]) -> Value:
        sizes = (as_index(length, "a length") for length in lengths if isinstance(length, Value))
        shape = (self.builder.require_length(size, f"the length of {name}()") for size in sizes)
        return replace(element, shape=tuple(shape))


_USAGE = {
    "astype": "astype(x, float32)",
    "len": "len(row)",
    "arange": "arange(n)",
    "zeros": "zeros(n), zeros(n, k) or zeros(n, dtype=int64)",
    "range": "only in 'for i in range(...)'",
}
