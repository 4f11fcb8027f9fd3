"""Calls of ops: how arguments choose T, and how a body runs on them."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, FLOAT64, INT64, DType, choose_listed
from opsmith.codegen.model import PROMOTING, Formula, Input, Library, Op, Result, resolve_type
from opsmith.runtime.tools.reference import terms
from opsmith.runtime.tools.reference.expressions import Expressions, checked_shape
from opsmith.runtime.tools.reference.functions import is_elementary
from opsmith.runtime.tools.reference.numbers import (
    Arithmetic,
    Site,
    Type,
    Unavailable,
    convert,
    promoted,
)
from opsmith.runtime.tools.reference.statements import Action, Statements
from opsmith.runtime.tools.reference.terms import Frame, Term


@dataclass(frozen=True)
class Body:
    """An op's formula for one T."""

    op: Op
    argument_types: Mapping[str, Type]
    result_types: tuple[Type, ...]
    widen: Mapping[str, Term]  # each argument in the type of its variable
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
        frame.values |= {name: term.run(frame) for name, term in self.widen.items()}
        self.action(frame)
        if self.returned:
            return (self.returned.run(frame),)
        return tuple(frame.values[result.name] for result in signature.results)


def _variable(name: str, type: Type) -> Term:
    return Term(type, lambda frame: frame.values[name])


def _argument_types(op: Op, t: DType) -> dict[str, Type]:
    signature = op.signature
    return {
        **dict.fromkeys(signature.size_names, Type(INT64, weak=True)),
        **{i.name: Type(resolve_type(i.type, t), ndim=len(i.dims)) for i in signature.inputs},
        **{
            p.name: Type(INT64 if p.dtype.is_integer and p.dtype.bits < 64 else p.dtype, weak=True)
            for p in signature.parameters
        },
    }


def _result_shape(result: Result, library: Library, types: dict[str, Type]) -> tuple[Term, ...]:
    shape = []
    for dim in result.dims:
        (statement,) = dim.statements
        assert isinstance(statement, ast.Return) and statement.value
        shape.append(Expressions(dim, library, INT64, types, call).one(statement.value))
    return tuple(shape)


@cache
def prepare(op: Op, t: DType, library: Library) -> Body:
    formula, signature = op.bodies[t], op.signature
    if not isinstance(formula, Formula):
        raise Unavailable(f"'{op.name}' has a C body")
    given = _argument_types(op, t)
    results = [Type(resolve_type(r.type or "T", t), ndim=len(r.dims)) for r in signature.results]
    types = dict(given)
    if signature.results_are_named:
        types |= {result.name: type for result, type in zip(signature.results, results)}
    # A variable has the promotion of all that is assigned to it, even further down.
    settled = None
    while types != settled:
        settled = dict(types)
        types |= {name: types[name]._replace(ndim=type.ndim) for name, type in given.items()}
        statements = Statements(Expressions(formula, library, t, types, call), signature)
        try:
            action = statements.body(formula.statements)
        except (ValueError, IndexError):  # the compiler checks only code that can run
            raise Unavailable(f"'{op.name}' has a mistake in code that never runs") from None
    returned = None
    if not signature.results_are_named:
        found = _variable("return", promoted(statements.returned))
        is_test = found.type.dtype is BOOL and signature.results[0].type is None
        returned = terms.converted(found, Type(BOOL) if is_test else results[0])
        results = [returned.type]
    widen = {name: terms.converted(_variable(name, given[name]), types[name]) for name in given}
    shapes = tuple(_result_shape(result, library, given) for result in signature.results)
    return Body(op, given, tuple(results), widen, shapes, action, returned)


def _choose_t(op: Op, inputs: Mapping[Input, Term | None]) -> DType:
    types = [term.type for i, term in inputs.items() if term and i.type in PROMOTING]
    t = choose_listed(promoted(types).dtype if types else FLOAT64, op.dtypes)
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
    arguments = {name: term and terms.converted(term, wanted[name]) for name, term in given.items()}
    extra = max([0, *(term.type.ndim - wanted[name].ndim for name, term in given.items() if term)])
    is_weak = all(term.type.weak for term in given.values() if term)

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
        return Term(Type(type.dtype, stays_weak, type.ndim + extra), lambda f: run(f)[position])

    return tuple(result(position, type) for position, type in enumerate(body.result_types))


def _flattened(term: Term) -> Term:
    return replace(term, type=term.type._replace(ndim=1), run=lambda f: term.run(f).ravel())


def call(
    op: Op,
    home: Library,
    positional: Sequence[Term | None],
    named: Mapping[str, Term | None],
    site: Site,
) -> tuple[Term, ...]:
    signature = op.signature
    defaults = signature.defaults
    if unknown := named.keys() - defaults.keys():
        raise Unavailable(f"it doesn't pass '{min(unknown)}' in a call")
    given = dict(zip(defaults, positional)) | dict(named)
    for name, default in defaults.items():
        given.setdefault(name, None if default is None else terms.literal(default))
    if signature.axis is None:
        given = {n: _flattened(t) if t and t.type.ndim == 2 else t for n, t in given.items()}
    t = _choose_t(op, {declared: given[declared.name] for declared in signature.inputs})
    if home.is_standard and is_elementary(op.name, t.is_inexact):
        operands = list(filter(None, (given[declared.name] for declared in signature.inputs)))
        return (terms.apply_in(t, op.name, operands, site),)
    return _inline(prepare(op, t, home), given, site if home.is_standard else None)
