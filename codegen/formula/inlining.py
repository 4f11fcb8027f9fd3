"""Traces the body of an op in place, for a kernel of its own or for a call in another formula."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..dtypes import BOOL, FLOAT64, INT64, DType, promote
from ..errors import DeclarationError
from ..ir import algebra
from ..ir.algebra import ZERO, negation
from ..ir.nodes import Array, Expr, symbol, walk
from ..ir.statements import CallC, CFunction, Check, CVariable
from ..model import CBody, Formula, Library, Op, Result, resolve_type
from . import operators
from .binding import Bound, bind
from .builder import Builder, Shape, view
from .control import Executor
from .expressions import Argument, Evaluator
from .names import is_read
from .values import Mistake, Type, Value, convert, literal, rank_name, weak
from .variables import RETURNED_VALUE, Facts, Retrace, Variables


@dataclass(frozen=True)
class Frame:
    """An op with its T, and a value for each input, parameter and size."""

    op: Op
    library: Library
    t: Type
    values: Mapping[str, Value]

    def may_outgrow_t(self, result: Result) -> bool:
        """Whether `dtype=` may ask for what a cast to an integer T would already have lost."""
        follows_t = result.type in (None, "T")
        return follows_t and self.op.signature.has_dtype and not self.t.dtype.is_inexact

    def result_type(self, result: Result) -> Type:
        dtype = resolve_type(result.type or "T", self.t.dtype)
        if self.may_outgrow_t(result):
            dtype = promote(dtype, self.op.signature.default_dtype or dtype)
        return Type(dtype, self.t.weak and not isinstance(result.type, DType))


def _as_asked(value: Value, declared: Result, bound: Bound) -> Value:
    """A result of an op that has a `dtype` parameter."""
    if bound.dtype and declared.type in (None, "T", "accumulated"):
        return operators.cast(value, bound.dtype)
    follows_t = declared.type in (None, "T") and value.dtype is not BOOL
    return convert(value, bound.t) if follows_t else value


class Inliner:
    def __init__(self, library: Library) -> None:
        self.builder = Builder()
        self._library = library  # the one that a user is building
        self._types: dict[Hashable, dict[str, Type]] = {}

    def call(
        self, op: Op, owner: Library, given: Sequence[Argument], named: Mapping[str, Argument]
    ) -> list[Value]:
        is_standard = owner.standard is None
        values = [argument for argument in given if isinstance(argument, Value)]
        if is_standard and op.operator in operators.COMPARISONS and len(values) == len(given) == 2:
            sign = str(op.operator)  # by value, so with no promotion to T
            return self.builder.elementwise(values, lambda v: [operators.comparison(sign, *v)])
        bound = bind(op, is_standard, given, named)
        try:
            results = self._call(op, owner, bound)
        except DeclarationError as error:
            if owner is self._library:
                raise
            raise Mistake(f"{op.name}: {error.cause}", error.hint) from None
        typed = zip(op.signature.results, results, strict=True)
        if op.signature.has_dtype:
            return [_as_asked(value, declared, bound) for declared, value in typed]
        if bound.dtype is None:
            return results
        follows_t = (None, "T", "accumulated")
        return [
            operators.cast(value, bound.dtype)
            if declared.type in follows_t and (declared.type or value.dtype is bound.t.dtype)
            else value
            for declared, value in typed
        ]

    def _call(self, op: Op, owner: Library, bound: Bound) -> list[Value]:
        signature = op.signature
        inputs = []
        for declared, value in zip(signature.inputs, bound.inputs, strict=True):
            if value.absent is not None and not declared.may_be_none:
                test = negation(value.absent)
                self.builder.check(Check(test, "type", f"'{declared.name}' of {op.name} is None"))
                value = replace(value, absent=None)
            inputs.append(value)

        def expand(inputs: Sequence[Value]) -> list[Value]:
            frame = self.frame(op, owner, bound.t, inputs, bound.parameters)
            return self.expand(frame, self.result_shapes(frame))

        def expand_element(elements: Sequence[Value]) -> list[Value]:
            results = expand(elements)
            if any(result.shape for result in results):
                raise Mistake(f"{op.name} gives a row for each element, so it cannot take a row")
            return results

        if any(declared.dims for declared in signature.inputs) or not any(v.shape for v in inputs):
            return expand(inputs)
        return self.builder.elementwise(inputs, expand_element)

    def frame(
        self,
        op: Op,
        library: Library,
        t: Type,
        inputs: Sequence[Value],
        parameters: Sequence[Value],
    ) -> Frame:
        """Binds the op's sizes to the lengths of its inputs."""
        signature, sizes = op.signature, dict[str, Expr]()
        pairs = list(zip(signature.inputs, inputs, strict=True))
        valid = algebra.both(*(value.valid for value in inputs))
        for declared, value in pairs:
            is_default = not value.shape and not declared.required and value.expr.is_constant
            if len(value.shape) != len(declared.dims) and not is_default:
                cause = f"'{declared.name}' of {op.name} must be {rank_name(len(declared.dims))}"
                hint = "take one row of a matrix with m[i]" if len(value.shape) == 2 else ""
                raise Mistake(f"{cause}, not {value.rank_name}", hint)
            for dim, length in zip(declared.dims, value.shape, strict=False):
                wanted = (
                    algebra.integer(dim) if isinstance(dim, int) else sizes.setdefault(dim, length)
                )
                message = f"rows given to {op.name} have unequal lengths"
                valid = algebra.both(valid, self.builder.require_equal(wanted, length, message))
        values = {name: weak(sizes.get(name, ZERO)) for name in signature.size_names}
        for declared, value in pairs:
            dims = (
                algebra.integer(d) if isinstance(d, int) else values[d].expr for d in declared.dims
            )
            values[declared.name] = replace(value, shape=tuple(dims), valid=valid)
        values |= {p.name: value for p, value in zip(signature.parameters, parameters, strict=True)}
        return Frame(op, library, t, values)

    def result_shapes(self, frame: Frame) -> list[Shape]:
        results = frame.op.signature.results
        return [tuple(self._size(frame, r.name, dim) for dim in r.dims) for r in results]

    def _size(self, frame: Frame, name: str, formula: Formula) -> Expr:
        size = self.run(frame, formula, {}).read(RETURNED_VALUE)
        if size.shape or not (size.dtype.is_integer or size.dtype is BOOL):
            raise DeclarationError(formula.where, f"the size of '{name}' is not an integer")
        length, what = algebra.cast(size.expr, INT64), f"the size of '{name}'"
        for part in walk([length]):
            if part.op in ("add", "subtract", "multiply") and part.span == INT64.limits:
                rough = algebra.binary(part.op, *(algebra.cast(a, FLOAT64) for a in part.args))
                limit = algebra.constant(2.0**62, FLOAT64)
                test = algebra.compare("less", algebra.unary("abs", rough), limit)
                self.builder.check(Check(test, "value", f"{what} is too large", protects_rows=True))
        return self.builder.require_length(length, f"{what}, {formula.text},")

    def expand(
        self, frame: Frame, shapes: Sequence[Shape], arrays: Mapping[str, Array] | None = None
    ) -> list[Value]:
        """The results of the op. A row is built in its array of `arrays`, where it can be."""
        signature, body = frame.op.signature, frame.op.bodies[frame.t.dtype]
        results = {
            declared.name: self.zeros(frame, declared, shape, (arrays or {}).get(declared.name))
            for declared, shape in zip(signature.results, shapes, strict=True)
        }
        if isinstance(body, CBody):
            return self._call_c(frame, body, results)
        if signature.results_are_named:
            variables = self.run(frame, body, results)
            finished = [variables.read(name) for name in results]
        else:
            finished = [self._returned(frame, body)]
        self.builder.mutable -= {array for value in results.values() for array in value.expr.arrays}
        return finished

    def _returned(self, frame: Frame, body: Formula) -> Value:
        (declared,) = frame.op.signature.results
        try:
            value = self.run(frame, body, {}).read(RETURNED_VALUE)
        except Mistake:
            cause = "the formula returns a row on some paths, and a single value on others"
            raise DeclarationError(body.where, cause) from None
        if value.dtype is BOOL and declared.type in (None, BOOL):
            return replace(value, type=Type(BOOL, frame.t.weak), absent=None)
        if frame.may_outgrow_t(declared) and value.dtype is not BOOL:
            return convert(value, value.type)
        return convert(value, frame.result_type(declared))

    def zeros(self, frame: Frame, declared: Result, shape: Shape, array: Array | None) -> Value:
        zero = convert(literal(0), frame.result_type(declared))
        if not shape:
            return zero
        body = frame.op.bodies[frame.t.dtype]
        # A half result that is read again would round more than once.
        if array is None or (
            array.dtype.is_half and (isinstance(body, CBody) or is_read(declared.name, body))
        ):
            array = self.builder.scratch(declared.name, zero.dtype, shape)
        row = view(array, shape, zero.type)
        self.builder.fill(row, zero.expr)
        return row

    def run(self, frame: Frame, formula: Formula, results: Mapping[str, Value]) -> Variables:
        """Traces a formula that sees the frame's values, and assigns `results` or returns one."""
        key = (formula, frame.t, tuple(value.type for value in frame.values.values()))
        facts = Facts(self._types.setdefault(key, {}))
        known = frozenset[Expr | Array]().union(
            *(part.free for value in frame.values.values() for part in (value.expr, *value.shape))
        )
        undo = self.builder.checkpoint()
        while True:
            variables = Variables(self.builder, facts, known)
            try:
                for name, value in frame.values.items():
                    variables.write(name, value, is_argument=True)
                for name, value in results.items():
                    variables.declare_result(name, value)
                evaluator = Evaluator(self, formula, frame.library, frame.t.dtype, variables)
                Executor(evaluator, list(results)).run()
                variables.require_current()
                return variables
            except Retrace:
                undo()
            except DeclarationError:
                if not variables.is_outdated:
                    raise
                undo()

    def _call_c(self, frame: Frame, body: CBody, results: Mapping[str, Value]) -> list[Value]:
        mentioned = set(re.findall(r"\w+", body.text))
        variables: list[CVariable] = []
        arguments: list[Expr | Array] = []
        for name, value in frame.values.items():
            if name in mentioned:
                variables.append(CVariable(name, value.dtype.computed, bool(value.shape)))
                arguments.append(self._contiguous(value, name) if value.shape else value.expr)
        finished = []
        for name, zeros in results.items():
            if name not in mentioned:
                raise DeclarationError(body.where, f"the C body never assigns its result '{name}'")
            variables.append(CVariable(name, zeros.expr.dtype, bool(zeros.shape), is_result=True))
            value = zeros if zeros.shape else zeros.holding(symbol(name, zeros.expr.dtype))
            arguments.append(zeros.expr.detail if zeros.shape else value.expr)
            finished.append(value)
        function = CFunction(frame.op.name, frame.t.dtype.computed, body, tuple(variables))
        self.builder.statements.append(CallC(function, tuple(arguments), self.builder.guard))
        return finished

    def _contiguous(self, row: Value, name: str) -> Array:
        array = row.expr.detail if row.expr.op == "load" else None
        if (
            array is None
            or array.dtype.is_half
            or view(array, row.shape, row.type).expr is not row.expr
        ):
            array = self.builder.copy(row, name).expr.detail
        assert isinstance(array, Array)
        return array
