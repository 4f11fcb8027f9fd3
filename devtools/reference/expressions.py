"""Turns the expressions of one body into terms."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, Protocol

import numpy as np

from opsmith.codegen.dtypes import BOOL, DTYPES, FLOAT64, INT64, DType
from opsmith.codegen.model import Formula, Library, Op
from opsmith.devtools.lookup import COMPARISONS, OPERATOR_NAMES, find_op
from opsmith.devtools.reference import terms
from opsmith.devtools.reference.numbers import Site, Unavailable, convert
from opsmith.devtools.reference.terms import Frame, Term, literal, truth
from opsmith.devtools.reference.types import COUNT, Type, promoted

_CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_WRITTEN_OUT = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.BitAnd, ast.BitOr, ast.BitXor)
_EXACT: dict[type[ast.AST], Callable[..., int | float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_MOST_EXACT_BITS = 1024  # no float64 is larger


class Caller(Protocol):
    def __call__(
        self,
        op: Op,
        home: Library,
        positional: Sequence[Term | None],
        named: Mapping[str, Term | None],
        site: Site,
        dtype: DType | None = None,
    ) -> tuple[Term, ...]:
        """A term for each result of a call of the op."""


def checked_shape(frame: Frame, lengths: Sequence[int]) -> tuple[int, ...]:
    if any(length < 0 for length in lengths):
        raise ValueError("a negative size")
    frame.arithmetic.spend(math.prod(lengths))
    return tuple(map(int, lengths))


def _folded(sign: ast.AST, *operands: Term) -> Term | None:
    """Python's own result, for an operator on integer constants."""
    numbers = [term.type.constant for term in operands if term.type.constant is not None]
    if len(numbers) < len(operands) or type(sign) not in _EXACT:
        return None
    if isinstance(sign, ast.Pow | ast.LShift) and abs(numbers[1]) > _MOST_EXACT_BITS:
        return None
    try:
        number = _EXACT[type(sign)](*numbers)
    except (ValueError, ArithmeticError):
        return None
    return literal(number) if abs(number) < 2**_MOST_EXACT_BITS else None


class Expressions:
    def __init__(
        self, formula: Formula, library: Library, t: DType, types: dict[str, Type], call: Caller
    ) -> None:
        self.formula, self.library, self.t, self.types, self.call = formula, library, t, types, call

    def site(self, node: ast.AST) -> Site:
        return Site(self.formula, node)

    def one(self, node: ast.expr) -> Term:
        (term,) = self.several(node)
        return term

    def several(self, node: ast.expr) -> tuple[Term, ...]:
        match node:
            case ast.Tuple(parts):
                return tuple(map(self.one, parts))
            case ast.Call():
                return self._call(node)
            case ast.IfExp(test, chosen, otherwise):
                pairs = zip(self.several(chosen), self.several(otherwise), strict=True)
                return tuple(terms.select(self.one(test), *pair) for pair in pairs)
        return (self._single(node),)

    def _single(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                return literal(number)
            case ast.Name(name) if name in self.types:
                return self._variable(name, lambda frame: frame.read(name))
            case ast.Name(name) if name in _CONSTANTS:
                return literal(_CONSTANTS[name])
            case ast.UnaryOp(ast.Not(), operand):
                test = truth(self.one(operand))
                return terms.mapped(test.type, lambda _, holds: not holds, test)
            case ast.UnaryOp(sign, operand):
                term, name = self.one(operand), OPERATOR_NAMES[type(sign)]
                return _folded(sign, term) or terms.apply(name, [term], self.site(node))
            case ast.BinOp():
                return self._binary(node)
            case ast.BoolOp(sign, operands):
                join = self._both if isinstance(sign, ast.And) else self._either
                return reduce(lambda rest, first: join(first, rest), map(self.one, operands[::-1]))
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot() as sign]):
                wanted = isinstance(sign, ast.Is)
                return Term(Type(BOOL, weak=True), lambda frame: (name in frame.absent) == wanted)
            case ast.Compare(first, signs, others):
                sides = [self.one(side) for side in (first, *others)]
                tests = map(terms.compare, [COMPARISONS[type(s)] for s in signs], sides, sides[1:])
                return reduce(self._both, tests)
            case ast.Subscript(value, index):
                whole = self.one(value)
                key, dropped = self.index(index)
                part = whole.type._replace(ndim=whole.type.ndim - dropped)
                return Term(part, lambda frame: whole.run(frame)[key(frame)])
        raise Unavailable(f"it has no value for '{ast.unparse(node)}'")

    def _variable(self, name: str, read: Callable[[Frame], Any]) -> Term:
        type = self.types[name]
        return Term(type, read) if type.constant is None else literal(type.constant)

    @staticmethod
    def _both(first: Term, second: Term) -> Term:
        return terms.select(first, second, first)

    @staticmethod
    def _either(first: Term, second: Term) -> Term:
        return terms.select(first, first, second)

    def _binary(self, node: ast.BinOp) -> Term:
        operands, site = [self.one(node.left), self.one(node.right)], self.site(node)
        folded = _folded(node.op, *operands)
        is_named = any(isinstance(part, ast.Name) for part in ast.walk(node))
        if folded and not (is_named and self.t.kind == "unsigned" and folded.type.dtype is FLOAT64):
            return folded
        if isinstance(node.op, ast.MatMult):
            return terms.matrix_product(operands[0], operands[1], site)
        match node:
            case ast.BinOp(_, ast.Pow(), ast.UnaryOp(ast.USub())):
                if all(x.type.weak and x.type.dtype.is_integer for x in operands):
                    operands[0] = terms.converted(operands[0], Type(FLOAT64, weak=True))
        name = OPERATOR_NAMES[type(node.op)]
        standard = self.library.standard or self.library
        found = None if isinstance(node.op, _WRITTEN_OUT) else find_op(name, 2, standard)
        if found:
            return self.call(*found, operands, {}, site)[0]
        return terms.apply(name, operands, site)

    def index(self, node: ast.expr) -> tuple[Callable[[Frame], tuple[Any, ...]], int]:
        """What gives the key at run time, and how many dimensions it drops."""
        parts = node.elts if isinstance(node, ast.Tuple) else [node]
        makers = [self._index_part(part) for part in parts]
        dropped = sum(not isinstance(part, ast.Slice) for part in parts)
        return lambda frame: tuple(make(frame) for make in makers), dropped

    def _index_part(self, node: ast.expr) -> Callable[[Frame], Any]:
        if isinstance(node, ast.Slice):
            bounds = [part and self.one(part) for part in (node.lower, node.upper, node.step)]
            return lambda frame: slice(*(bound and int(bound.run(frame)) for bound in bounds))
        position = self.one(node)
        if position.type.ndim:
            raise Unavailable("it doesn't index with a row")
        return lambda frame: min(int(position.run(frame)), INT64.limits[1])

    def _argument(self, node: ast.expr) -> Term | None:
        if isinstance(node, ast.Constant) and node.value is None:
            return None
        if isinstance(node, ast.Name) and node.id in self.types:  # the callee may take None
            name = node.id
            return self._variable(name, lambda f: None if name in f.absent else f.values[name])
        return self.one(node)

    def _call(self, node: ast.Call) -> tuple[Term, ...]:
        site = self.site(node)
        if isinstance(node.func, ast.Attribute):
            return (self._builtin(node.func.attr, list(map(self.one, node.args)), site),)
        assert isinstance(node.func, ast.Name)
        name = node.func.id
        found = find_op(name, len(node.args), self.library)
        if not found:
            return (self._of_the_language(name, node),)
        op, home = found
        positional = [self._argument(argument) for argument in node.args]
        if op.name != name == "dot" and any(term and term.type.ndim != 1 for term in positional):
            raise Unavailable("it has 'dot' only for rows")
        keywords = {str(keyword.arg): keyword.value for keyword in node.keywords}
        asked = keywords.pop("dtype", None) if op.signature.has_dtype else None
        dtype = None if asked is None or isinstance(asked, ast.Constant) else self._dtype(asked)
        named = {key: self._argument(value) for key, value in keywords.items()}
        if op.name in ("minimum", "maximum") and len(positional) > 2:
            given = list(map(self.one, node.args))
            joint = promoted(term.type for term in given)
            positional = [t if t.type.weak else terms.converted(t, joint) for t in given]
            while len(positional) > 2:
                positional[:2] = self.call(op, home, positional[:2], {}, site)
        return self.call(op, home, positional, named, site, dtype)

    def _dtype(self, node: ast.expr) -> DType:
        return DTYPES.get(ast.unparse(node), self.t)

    def _of_the_language(self, name: str, node: ast.Call) -> Term:
        if name in ("T", "astype", *DTYPES):
            target = node.args[1] if name == "astype" else node.func
            return terms.cast(
                self.one(node.args[0]), self._dtype(target), not self.library.is_standard
            )
        arguments = list(map(self.one, node.args))
        dtype = self._dtype(node.keywords[0].value) if node.keywords else self.t
        if name == "len":
            return Term(COUNT, lambda frame: len(arguments[0].run(frame)))

        def zeros(frame: Frame) -> Any:
            shape = checked_shape(frame, [argument.run(frame) for argument in arguments])
            return terms.filled(shape, convert(0, dtype))

        def positions(frame: Frame) -> Any:
            numbers = range(*(argument.run(frame) for argument in arguments))
            frame.arithmetic.spend(len(numbers[: frame.arithmetic.work_limit + 1]))
            return np.array(numbers, object)

        if name == "zeros":
            return Term(Type(dtype, ndim=len(arguments)), zeros)
        if name == "arange":
            return Term(COUNT._replace(ndim=1), positions)
        raise Unavailable(f"it has no '{name}'")

    @staticmethod
    def _builtin(name: str, arguments: Sequence[Term], site: Site) -> Term:
        if name in terms.REDUCTIONS:
            return terms.reduction(name, arguments[0], site)
        if name == "wide":
            return terms.wide(arguments[0])
        if name == "is_literal":
            return literal(arguments[0].is_literal)
        return terms.apply(name, arguments, site)
