"""Calls of ops: how arguments choose T, and how a body runs on them."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, FLOAT64, INT64, DType, can_cast, choose_listed
from opsmith.codegen.model import PROMOTING, Formula, Input, Library, Op, Result, resolve_type
from opsmith.devtools.lookup import COMPARING_OPS
from opsmith.devtools.reach import what_is_beyond
from opsmith.devtools.reference import terms
from opsmith.devtools.reference.expressions import Expressions, checked_shape
from opsmith.devtools.reference.functions import is_elementary
from opsmith.devtools.reference.numbers import Arithmetic, HasCBody, Site, Unavailable, convert
from opsmith.devtools.reference.statements import Action, Statements
from opsmith.devtools.reference.terms import Frame, Term
from opsmith.devtools.reference.types import COUNT, Type, promoted, promoted_by_kind


@dataclass(frozen=True)
class Body:
    """An op's formula for one T."""

    op: Op
    argument_types: Mapping[str, Type]
    result_types: tuple[Type, ...]
    result_shapes: tuple[tuple[Term, ...], ...]
    action: Action
    returned: Term | None  # the unnamed result, once the action has run

    def sizes(self, arguments: Mapping[str, Any]) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for declared in self.op.signature.inputs:
            for dim, length in zip(declared.dims, np.shape(arguments[declared.name])):
                if length != (dim if isinstance(dim, int) else sizes.setdefault(dim, length)):
                    raise ValueError("sizes differ")
        return sizes

    def run(self, arguments: Mapping[str, Any], arithmetic: Arithmetic) -> tuple[Any, ...]:
        """`arguments` has a value of the right type, or None, for each input and parameter."""
        signature, sizes = self.op.signature, self.sizes(arguments)
        absent = frozenset(name for name, value in arguments.items() if value is None)
        frame = Frame(arithmetic, {**arguments, **sizes}, absent)
        for declared in signature.inputs:
            value = arguments[declared.name]
            if not isinstance(value, np.ndarray):
                shape = [d if isinstance(d, int) else sizes.get(d, -1) for d in declared.dims]
                zero = convert(0, self.argument_types[declared.name].dtype)
                value = terms.filled(shape, zero if value is None else value)
            frame.values[declared.name] = value.copy() if declared.dims else value
        for result, type, dims in zip(signature.results, self.result_types, self.result_shapes):
            lengths = checked_shape(frame, [dim.run(frame) for dim in dims])
            frame.values[result.name] = terms.filled(lengths, convert(0, type.dtype))
        self.action(frame)
        if self.returned:
            return (self.returned.run(frame),)
        return tuple(frame.values[result.name] for result in signature.results)


def _argument_types(op: Op, t: DType) -> dict[str, Type]:
    types = dict.fromkeys(op.signature.size_names, COUNT)
    for given in op.signature.inputs:
        adds_as_or = t is BOOL and given.type in PROMOTING
        types[given.name] = Type(
            resolve_type(given.type, t), ndim=len(given.dims), adds_as_or=adds_as_or
        )
    for parameter in op.signature.parameters:
        dtype = parameter.dtype
        is_count = dtype.is_integer
        types[parameter.name] = Type(
            INT64 if is_count and dtype.bits < 64 else dtype, True, is_count=is_count
        )
    return types


def _unnamed_result(returned: Mapping[ast.AST | None, Type], result: Result, type: Type) -> Term:
    """Each `return` casts from its own type, so that no other path costs it digits."""
    found = promoted(returned.values())
    type = Type(
        BOOL if found.dtype is BOOL and result.type is None else type.dtype, ndim=found.ndim
    )
    casts = {
        node: terms.converted(terms.variable("return", own), type) for node, own in returned.items()
    }
    return terms.whole(Term(type, lambda frame: casts[frame.ended_at].run(frame)))


def _result_shape(result: Result, library: Library, types: dict[str, Type]) -> tuple[Term, ...]:
    shape = []
    for dim in result.dims:
        (statement,) = dim.statements
        assert isinstance(statement, ast.Return) and statement.value
        shape.append(Expressions(dim, library, INT64, types, call).one(statement.value))
    return tuple(shape)


def _takes_dtype(op: Op, result: Result) -> bool:
    """Whether the call's `dtype=` is this result's type."""
    is_of_t = result.type in (None, "T")
    return is_of_t or any(given.type == "dtype" for given in op.signature.inputs)


@cache
def prepare(op: Op, t: DType, library: Library, dtype: DType | None = None) -> Body:
    """With a `dtype`, an unnamed result goes straight to that type, and not by way of T."""
    formula, signature = op.bodies[t], op.signature
    if not isinstance(formula, Formula):
        raise HasCBody(f"'{op.name}' has a C body")
    if beyond := what_is_beyond(op, formula, library):
        raise Unavailable(f"it doesn't evaluate {beyond}")
    given = _argument_types(op, t)
    results = [Type(resolve_type(r.type or "T", t), ndim=len(r.dims)) for r in signature.results]
    types = dict(given)
    if signature.results_are_named:
        types |= {result.name: type for result, type in zip(signature.results, results)}
    statements = Statements(Expressions(formula, library, t, types, call), signature)
    try:
        action = statements.body(formula.statements)
    except (ValueError, IndexError):  # the compiler checks only code that can run
        raise Unavailable(f"'{op.name}' has a mistake in code that never runs") from None
    returned = None
    if not signature.results_are_named:
        (result,) = signature.results
        wanted = Type(dtype) if dtype and _takes_dtype(op, result) else results[0]
        returned = _unnamed_result(statements.returned, result, wanted)
        results = [returned.type]
    shapes = tuple(_result_shape(result, library, given) for result in signature.results)
    return Body(op, given, tuple(results), shapes, action, returned)


def _choose_t(op: Op, inputs: Mapping[Input, Term | None]) -> DType:
    types = [term.type for i, term in inputs.items() if term and i.type in PROMOTING]
    t = choose_listed(promoted_by_kind(types).dtype if types else FLOAT64, op.dtypes)
    if types and promoted(types).dtype in op.dtypes:
        return promoted(types).dtype
    if t is None and all(type.weak for type in types):
        return op.dtypes[-1]
    if t is None:
        raise Unavailable(f"it finds no dtype for a call of '{op.name}'")
    return t


def _over_leading_dims(body: Body, arguments: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
    """Run the body on each element or row that broadcasting gives it."""
    leading = {
        name: value.shape[: value.ndim - body.argument_types[name].ndim]
        for name, value in arguments.items()
        if isinstance(value, np.ndarray) and value.ndim > body.argument_types[name].ndim
    }
    if not leading:
        return body.run(arguments, arithmetic)
    shape = max(leading.values(), key=len)
    for own in leading.values():
        terms.check_lengths(own, shape)
    outcomes = []
    for index in np.ndindex(shape):
        parts = {name: arguments[name][index[-len(own) :]] for name, own in leading.items()}
        outcomes.append(body.run({**arguments, **parts}, arithmetic))
    columns = [[outcome[k] for outcome in outcomes] for k in range(len(body.result_types))]
    return [np.array(c, object).reshape(shape + (np.shape(c[0]) if c else ())) for c in columns]


def _inline(body: Body, given: Mapping[str, Term | None], site: Site | None) -> tuple[Term, ...]:
    """With a `site`, the body's operations count as written there."""
    wanted = body.argument_types
    arguments = {
        name: term and terms.converted(terms.whole(term), wanted[name])
        for name, term in given.items()
    }
    extra = max([0, *(term.type.ndim - wanted[name].ndim for name, term in given.items() if term)])
    is_weak = all(term.type.weak for term in given.values() if term)
    is_count = any(term.type.is_count for term in given.values() if term)

    def run(frame: Frame) -> Any:
        values = {name: term and term.run(frame) for name, term in arguments.items()}
        steps = frame.arithmetic.steps
        first = len(steps or ())
        results = _over_leading_dims(body, values, frame.arithmetic)
        if site and steps:
            steps[first:] = [step._replace(site=site) for step in steps[first:]]
        return results

    def result(position: int, type: Type) -> Term:
        stays_weak = is_weak and type.dtype in (BOOL, INT64, FLOAT64)
        type = Type(type.dtype, stays_weak, type.ndim + extra, is_count=stays_weak and is_count)
        return Term(type, lambda frame: run(frame)[position])

    return tuple(result(position, type) for position, type in enumerate(body.result_types))


def _flattened(term: Term) -> Term:
    return replace(term, type=term.type._replace(ndim=1), run=lambda f: term.run(f).ravel())


def _saturated(term: Term, t: DType) -> Term:
    """A weak integer that lies beyond 64 bits of T's kind stops at that end, and doesn't wrap."""
    dtype = t if t.bits == 64 else INT64
    if not term.type.weak or not term.type.dtype.is_integer or term.type.dtype is dtype:
        return term
    least, greatest = dtype.limits
    return terms.mapped(Type(dtype, weak=True), lambda _, x: min(max(x, least), greatest), term)


def call(
    op: Op,
    home: Library,
    positional: Sequence[Term | None],
    named: Mapping[str, Term | None],
    site: Site,
    dtype: DType | None = None,
) -> tuple[Term, ...]:
    signature = op.signature
    dtype = dtype or signature.default_dtype
    defaults = signature.defaults
    if unknown := named.keys() - defaults.keys():
        raise Unavailable(f"it doesn't pass '{min(unknown)}' in a call")
    if len(positional) > len(signature.inputs):
        raise Unavailable(f"it doesn't pass {len(positional)} arguments to '{op.name}'")
    given = dict(zip(defaults, positional)) | dict(named)
    for name, default in defaults.items():
        given.setdefault(name, None if default is None else terms.literal(default))
    if home.is_standard and (test := COMPARING_OPS.get(op.name)):
        return (terms.compare(test, *filter(None, given.values())),)
    if signature.axis is None:
        given = {n: _flattened(t) if t and t.type.ndim == 2 else t for n, t in given.items()}
    for declared in signature.inputs:
        if dtype and declared.type == "dtype" and (term := given[declared.name]):
            given[declared.name] = terms.cast(term, dtype, is_meant=True)
    t = _choose_t(op, {declared: given[declared.name] for declared in signature.inputs})
    if dtype in op.dtypes and t.is_inexact and t.kind == dtype.kind and can_cast(t, dtype):
        t = dtype  # a wider float result gets the digits that it has room for
    if op.saturates and t.is_integer:
        given = {name: term and _saturated(term, t) for name, term in given.items()}
    if home.is_standard and is_elementary(op.name, t.is_inexact):
        operands = list(filter(None, (given[declared.name] for declared in signature.inputs)))
        return (terms.folded(terms.apply_in(t, op.name, operands, site)),)
    results = _inline(prepare(op, t, home, dtype), given, site if home.is_standard else None)
    return tuple(
        terms.cast(term, dtype, is_meant=False) if dtype and _takes_dtype(op, result) else term
        for term, result in zip(results, signature.results)
    )
