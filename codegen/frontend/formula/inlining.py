"""Lowers the body of an op, as a kernel of its own or inlined in another formula."""

import ast
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, DType, promote
from ...errors import DeclarationError, Location, counted
from ...ir import algebra
from ...ir.algebra import ZERO, negation
from ...ir.nodes import Array, Expr, symbol, walk
from ...ir.statements import CallC, CFunction, Check, CVariable
from ...model import CBody, Dialect, Formula, Function, Library, Op, Result, resolve_type
from . import operators
from .aliases import Giving, check_aliases
from .binding import Argument, Bound, bind
from .builder import Builder
from .control import Executor, Returning
from .expressions import Evaluator
from .forms import Context
from .items import Item, Selection, as_value, frozen
from .loop_facts import LoopFacts
from .names import is_read, standard_of
from .shapes import Shape, view
from .uses import updated_names, uses_of
from .values import NONE, Mistake, Type, Value, convert, count, literal, rank_name
from .variables import RETURNED_VALUE, Variables

_UNNAMED = Returning()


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
        is_weak = self.t.weak and not isinstance(result.type, DType)
        return Type(dtype, is_weak, is_weak and self.t.counts and dtype.is_integer)


def _as_asked(value: Value, declared: Result, bound: Bound) -> Value:
    """A result of an op that has a `dtype` parameter."""
    if bound.dtype and declared.type in (None, "T", "accumulated"):
        return operators.cast(value, bound.dtype)
    follows_t = declared.type in (None, "T") and value.dtype is not BOOL
    return convert(value, bound.t) if follows_t else value


def _returned(variables: Variables, formula: Formula) -> Item:
    try:
        return variables.read_item(RETURNED_VALUE)
    except Mistake:
        cause = "the formula returns a row on some paths, and a single value on others"
        if formula.dialect is not Dialect.YAML:
            cause = (
                "the function must return the same kind of thing, of the same rank, on each path"
            )
        raise DeclarationError(formula.where, cause) from None


def _values_in(item: Item) -> list[Value]:
    if isinstance(item, tuple):
        return [value for part in item for value in _values_in(part)]
    return [item] if isinstance(item, Value) else []


def _kind_of(item: Item) -> Hashable:
    if isinstance(item, tuple):
        return tuple(map(_kind_of, item))
    return (item.type, len(item.shape)) if isinstance(item, Value) else item


def _inferred_type(value: Value, declared: Result, t: DType) -> DType:
    """Of a result of a Python function."""
    if declared.type is not None:
        return resolve_type(declared.type, t)
    if not value.dtype.is_inexact or not t.is_inexact:
        return value.dtype
    if value.dtype.kind == "floating":
        return t.real
    return COMPLEX128 if t.real is FLOAT64 else promote(t, DTYPES["complex64"])


class Inliner:
    def __init__(self, library: Library) -> None:
        self.builder = Builder()
        self._library = library  # the one that a user is building
        # What one call learns of its loops serves the next, or each level would double the work.
        self._loops: dict[Hashable, dict[ast.For, LoopFacts]] = {}
        self._giving = Giving()
        # What `Formula.updated_arrays` should have, for each Python function by its place.
        self.updated_arrays: set[tuple[Location, str]] = set()

    def using(self, builder: Builder) -> "Inliner":
        """A plain one with another builder. It shares what is known of loops."""
        other = Inliner(self._library)
        other.builder, other._loops = builder, self._loops
        other.updated_arrays = self.updated_arrays
        return other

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
            if owner is self._library or not is_standard:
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
                raise Mistake(f"{cause}, not {value.rank_name}")
            for dim, length in zip(declared.dims, value.shape, strict=False):
                wanted = (
                    algebra.integer(dim) if isinstance(dim, int) else sizes.setdefault(dim, length)
                )
                message = f"rows given to {op.name} have unequal lengths"
                valid = algebra.both(valid, self.builder.require_equal(wanted, length, message))
        values = {name: count(sizes.get(name, ZERO)) for name in signature.size_names}
        for declared, value in pairs:
            dims = (
                algebra.integer(d) if isinstance(d, int) else values[d].expr for d in declared.dims
            )
            values[declared.name] = replace(value, shape=tuple(dims), valid=valid)
        values |= {p.name: value for p, value in zip(signature.parameters, parameters, strict=True)}
        frame = Frame(op, library, t, values)
        for text, formula in signature.computed_sizes.items():
            given, length = values[text].expr, self._size(frame, text, formula)
            test = algebra.compare("equal", given, length)
            message, detail = f"an input's size is not {text}", "%lld, in place of %lld"
            self.builder.check(Check(test, "value", message, detail, (given, length), True, True))
            for declared in (each for each in signature.inputs if text in each.dims):
                value = values[declared.name]
                shape = (length if d == text else own for d, own in zip(declared.dims, value.shape))
                values[declared.name] = replace(
                    value, shape=tuple(shape), valid=algebra.both(value.valid, test)
                )
        return frame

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
        """The results of the op, and then the inputs that it updates.

        A row is built in its array of `arrays`, where it can be."""
        signature, body = frame.op.signature, frame.op.bodies[frame.t.dtype]
        updated = {declared.name: frame.values[declared.name] for declared in signature.updates}
        if signature.infers_results:
            assert isinstance(body, Formula)
            variables = self.run(frame, body, updated)
            return [
                *self._inferred(frame, body, variables, shapes),
                *map(variables.read_result, updated),
            ]
        results = {
            declared.name: self.zeros(frame, declared, shape, (arrays or {}).get(declared.name))
            for declared, shape in zip(signature.results, shapes, strict=True)
        }
        if isinstance(body, CBody):
            return self._call_c(frame, body, results)
        if signature.results_are_named:
            variables = self.run(frame, body, results | updated, Returning(list(results)))
            finished = list(map(variables.read_result, results))
        else:
            (declared,) = signature.results
            type = frame.result_type(declared)
            # If another path returns a float, an integer must not go through that type on its way.
            is_exact = type.dtype.is_integer and not frame.may_outgrow_t(declared)
            variables = self.run(frame, body, updated, Returning(type=type if is_exact else None))
            finished = [self._typed(frame, _returned(variables, body))]
        self.builder.mutable -= {array for value in results.values() for array in value.expr.arrays}
        return [*finished, *map(variables.read_result, updated)]

    def returned_items(self, frame: Frame, body: Formula, variables: Variables) -> Sequence[Item]:
        """A Python function's results."""
        item = _returned(variables, body)
        if item is NONE and not frame.op.signature.updates:
            raise DeclarationError(
                body.where, "the function returns nothing", "end it with 'return ...'"
            )
        return () if item is NONE else item if type(item) is tuple else [item]

    def _inferred(
        self, frame: Frame, body: Formula, variables: Variables, shapes: Sequence[Shape]
    ) -> list[Value]:
        declared, items = frame.op.signature.results, self.returned_items(frame, body, variables)
        found = []
        try:
            if len(items) != len(declared):
                raise Mistake(
                    f"the op has {counted(len(declared), 'result')}, but returns {len(items)}"
                )
            for result, item, shape in zip(declared, items, shapes, strict=True):
                value = replace(as_value(self.builder, item, "the result"), filled=None)
                if frame.op.signature.results_are_named:
                    if len(value.shape) != len(shape):
                        wanted = rank_name(len(shape))
                        raise Mistake(f"it returns {value.rank_name}, in place of {wanted}")
                    for lengths in zip(value.shape, shape, strict=True):
                        self.builder.require_equal(
                            *lengths, "a result's length is not the signature's"
                        )
                    value = replace(value, shape=shape)
                found.append(convert(value, Type(_inferred_type(value, result, frame.t.dtype))))
        except Mistake as mistake:
            raise DeclarationError(body.where, mistake.cause, mistake.hint) from None
        return found

    def _typed(self, frame: Frame, item: Item) -> Value:
        """The one result of an op that doesn't name it."""
        (declared,) = frame.op.signature.results
        assert isinstance(item, Value)
        value, type = item, frame.result_type(declared)
        if value.dtype is BOOL and declared.type in (None, BOOL):
            return replace(value, type=Type(BOOL, frame.t.weak), absent=None)
        if frame.may_outgrow_t(declared) and value.dtype is not BOOL:
            return convert(value, value.type)
        return convert(value, type)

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

    def run(
        self,
        frame: Frame,
        formula: Formula,
        results: Mapping[str, Value],
        returning: Returning = _UNNAMED,
    ) -> Variables:
        """Traces a formula that sees the frame's values, and may assign `results`."""
        t = frame.t.dtype
        makes_t = formula.dialect is Dialect.YAML or t.kind == "floating"
        types = frame.t, t if makes_t else FLOAT64
        hidden = frame.op.signature.size_names if formula.dialect is Dialect.PYTHON else ()
        values = {name: value for name, value in frame.values.items() if name not in hidden}
        return self._run(formula, frame.library, *types, values, results, returning)

    def _run(
        self,
        formula: Formula,
        library: Library,
        t: Type,
        default_dtype: DType,
        arguments: Mapping[str, Item],
        results: Mapping[str, Value],
        returning: Returning,
    ) -> Variables:
        values = [value for item in arguments.values() for value in _values_in(item)]
        known = frozenset[Expr | Array]().union(
            *(part.free for v in values for part in (v.expr, *v.shape))
        )
        uses = uses_of(formula, frozenset(arguments))
        variables = Variables(self.builder, known, uses, formula.dialect)
        for name, item in arguments.items():
            variables.declare_argument(name, item)
        for name, value in results.items():
            variables.declare_result(name, value)
        loops = self._loops.setdefault((formula, t, tuple(map(_kind_of, arguments.values()))), {})
        evaluator = Evaluator(self, formula, library, t.dtype, default_dtype, variables)
        Executor(evaluator, loops, returning).run()
        if formula.dialect is Dialect.PYTHON:
            arrays = {
                n: n in results
                for n, item in arguments.items()
                if any(v.shape for v in _values_in(item))
            }
            self.updated_arrays |= {
                (formula.where, name.id)
                for name in updated_names(formula.statements)
                if name.id in uses.unsure and name in evaluator.observed.arrays
            }
            views = {name: uses.views[name] for name in variables.views}
            check_aliases(formula, evaluator.observed, views, arrays, self._giving)
        return variables

    def call_function(
        self, function: Function, arguments: Mapping[str, Item], caller: Context
    ) -> Item:
        builder, formula = self.builder, function.formula
        is_ours = formula.dialect is Dialect.PRELUDE
        library = standard_of(self._library) if is_ours else self._library
        types = caller.t, caller.default_dtype
        nothing = Variables(
            builder, frozenset(), uses_of(formula, frozenset(function.parameters)), formula.dialect
        )
        default = Evaluator(self, formula, library, *types, nothing).item
        given = {
            n: arguments[n] if n in arguments else default(function.defaults[n])
            for n in function.parameters
        }
        given = {
            n: as_value(builder, i) if isinstance(i, Selection) else i for n, i in given.items()
        }
        changed = self._to_change(function, given)
        try:
            variables = self._run(
                formula, library, Type(types[0]), types[1], given, changed, Returning()
            )
            return _returned(variables, formula)
        except DeclarationError as error:
            if not is_ours:
                raise
            prefix = "" if function.name.startswith("_") else f"{function.name}: "
            raise Mistake(prefix + re.sub(r"^\w+: ", "", error.cause), error.hint) from None

    def _to_change(self, function: Function, given: dict[str, Item]) -> dict[str, Value]:
        """The arrays that a function stores to. Its other arguments are fixed before it does."""
        builder, changed = self.builder, dict[str, Value]()
        for name in (name for name in given if name in function.changes):
            value = as_value(builder, given[name])
            is_in_memory = value.expr.op == "load" and value.expr.detail in builder.mutable
            if value.shape:
                given[name] = changed[name] = value if is_in_memory else builder.copy(value, name)
        for name, item in given.items() if changed else ():
            for value in _values_in(item):
                shared = (
                    n
                    for n, own in changed.items()
                    if n != name and own.expr.detail is value.expr.detail
                )
                if value.shape and (other := next(shared, None)):
                    cause = (
                        f"{function.name} changes '{other}', which shares its memory with '{name}'"
                    )
                    raise Mistake(cause, "pass the whole array and indices, or a .copy()")
            given[name] = item if name in changed else frozen(builder, item)
        return changed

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
        self.builder.emit(CallC(function, tuple(arguments)))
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
