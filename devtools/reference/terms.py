"""Expressions whose types are known, and the operations that combine them.

A row or matrix is a NumPy array of objects, which lends it NumPy's indexing.
"""

import ast
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, DType, promote
from opsmith.devtools.reference.functions import elementary, error_scale
from opsmith.devtools.reference.numbers import (
    Arithmetic,
    Site,
    Unavailable,
    Undecided,
    convert,
    exact,
)
from opsmith.devtools.reference.types import Type, joined, promoted, promoted_by_kind, type_of

# What a kernel raises. The evaluator raises the same.
KERNEL_ERRORS = (ValueError, IndexError)
REDUCTIONS = ("sum", "min", "max", "argmin", "argmax", "any", "all")


@dataclass
class Frame:
    arithmetic: Arithmetic
    values: dict[str, Any]
    absent: frozenset[str] = frozenset()
    ended_at: ast.AST | None = None  # the `return` that gave the unnamed result

    def read(self, name: str) -> Any:
        if name in self.absent:
            raise ValueError(f"'{name}' is None")
        return self.values[name]


@dataclass(frozen=True)
class Term:
    type: Type
    run: Callable[[Frame], Any]
    is_literal: bool = False


def variable(name: str, type: Type) -> Term:
    return Term(type, lambda frame: frame.values[name])


def whole(term: Term) -> Term:
    """For a use that needs a row's length, which is unknown where this path has one number."""

    def run(frame: Frame) -> Any:
        value = term.run(frame)
        if value is not None and np.ndim(value) < term.type.ndim:
            raise Undecided
        return value

    return Term(term.type, run) if term.type.ndim else term


def filled(shape: Sequence[int], value: Any) -> Any:
    return np.full(shape, value, object) if shape else value


def check_lengths(left: Sequence[int], right: Sequence[int]) -> None:
    if any(a != b for a, b in zip(reversed(left), reversed(right))):
        raise ValueError("rows of unequal length")


def each(function: Callable[..., Any], *values: Any) -> Any:
    """Apply a function of numbers element by element."""
    shapes = [value.shape for value in values if isinstance(value, np.ndarray)]
    if not shapes:
        return function(*values)
    for shape in shapes:
        check_lengths(shape, max(shapes, key=len))
    with np.errstate(all="ignore"):
        return np.frompyfunc(function, len(values), 1)(*(np.asarray(v, object) for v in values))


def mapped(type: Type, function: Callable[..., Any], *terms: Term) -> Term:
    """`function` takes the arithmetic, and then one number of each term."""

    def run(frame: Frame) -> Any:
        values = [term.run(frame) for term in terms]
        if any(value is None for value in values):
            raise Undecided  # an absent input is passed on
        return each(lambda *numbers: function(frame.arithmetic, *numbers), *values)

    ndim = max(term.type.ndim for term in terms)
    return Term(type._replace(ndim=ndim), run, all(term.is_literal for term in terms))


def literal(number: complex) -> Term:
    type = type_of(number)
    value = exact(number) if type.dtype.is_inexact else number
    return Term(type, lambda _: value, is_literal=True)


def folded(term: Term) -> Term:
    """A function of integer literals, such as `abs(-300)`, is a literal too."""
    if term.is_literal and term.type.weak and term.type.dtype.is_integer:
        with suppress(*KERNEL_ERRORS):
            return literal(term.run(Frame(Arithmetic(), {})))
    return term


def cast(term: Term, dtype: DType, is_meant: bool) -> Term:
    """A user's cast means to round. The standard library's are only how it computes."""
    method = Arithmetic.cast if is_meant else Arithmetic.store
    return mapped(Type(dtype), partial(method, dtype=dtype), term)


def converted(term: Term, type: Type) -> Term:
    """As a promotion does it: a weak number is rounded once, and a typed float keeps its digits."""
    dtype, source = type.dtype, term.type
    if source.dtype is dtype:
        return Term(type._replace(ndim=source.ndim), term.run, term.is_literal)
    if source.dtype.is_inexact and not source.weak:
        return mapped(type, lambda arithmetic, x: arithmetic.store(x, dtype.computed), term)
    return mapped(type, lambda arithmetic, x: arithmetic.cast(x, dtype.computed), term)


def truth(term: Term) -> Term:
    return converted(term, Type(BOOL, term.type.weak))


def apply(name: str, terms: Sequence[Term], site: Site) -> Term:
    """An operator or an elementary function, in the promotion of its operands."""
    type = promoted(term.type for term in terms)
    usual = promoted_by_kind(term.type for term in terms)
    if name == "bitwise_and" and usual.dtype.kind == "unsigned":
        type = usual  # clearing bits can't wrap, so `h & ~3` keeps a hash in its own type
    elif name == "divide" and not type.dtype.is_inexact:
        type = type._replace(dtype=FLOAT64)
    elif all(term.type.adds_as_or for term in terms) and name == "add":
        type = type._replace(adds_as_or=True)
    elif type.dtype is BOOL and name in ("add", "subtract", "negative"):
        type = Type(INT64, weak=True)
    elif type.dtype is BOOL and type.weak and name == "multiply":
        type = type._replace(dtype=INT64)
    function, dtype = elementary(name, type.dtype.is_inexact), type.dtype
    if name in ("abs", "real", "imag"):
        dtype = dtype.real
    elif name == "complex":
        dtype = COMPLEX128 if type.weak else promote(dtype, DTYPES["complex64"])
    elif name == "signbit":
        dtype = BOOL

    def evaluate(arithmetic: Arithmetic, *numbers: Any) -> Any:
        value = function(*numbers)
        scale = error_scale(name, numbers, value, dtype) if arithmetic.jitter else 0
        return arithmetic.finish(value, dtype, site, scale)

    return mapped(type._replace(dtype=dtype), evaluate, *(converted(term, type) for term in terms))


def apply_in(t: DType, name: str, terms: Sequence[Term], site: Site) -> Term:
    """An elementary op. It sees all of a weak integer, as in `x // n`; its result wraps."""
    common = promoted(term.type for term in terms)
    type = Type(t, common.weak, is_count=common.is_count, adds_as_or=t is BOOL)
    working = Type(INT64) if t.is_integer and t.bits < 64 else type
    result = apply(name, [converted(term, working) for term in terms], site)
    return result if working is type else converted(result, type)


def compare(test: Callable[[Any, Any], Any], left: Term, right: Term) -> Term:
    type = promoted([left.type, right.type])
    if left.type.dtype.is_inexact or right.type.dtype.is_inexact:
        left, right = converted(left, type), converted(right, type)

    def decide(_: Arithmetic, a: Any, b: Any) -> bool:
        return test is operator.ne if a != a or b != b else bool(test(a, b))

    return mapped(Type(BOOL, type.weak), decide, left, right)


def select(test: Term, chosen: Term, otherwise: Term) -> Term:
    """An operand that isn't selected never raises."""
    type = joined([chosen.type, otherwise.type])
    type = type._replace(ndim=max(type.ndim, test.type.ndim), constant=None)
    holds, arms = truth(test), (converted(otherwise, type), converted(chosen, type))

    def run_arm(index: int, decisions: Any, frame: Frame) -> Any:
        try:
            return arms[index].run(frame)
        except KERNEL_ERRORS:
            if np.size(decisions) and np.all(decisions == index):
                raise
            raise Undecided from None  # it may have failed only where it isn't selected

    def run(frame: Frame) -> Any:
        decisions = holds.run(frame)
        if not test.type.ndim and arms[decisions].type.ndim == type.ndim:
            return arms[decisions].run(frame)
        values = [run_arm(index, decisions, frame) for index in (0, 1)]
        return each(lambda decision, *both: both[decision], decisions, *values)

    return Term(type, run)


def wide(term: Term) -> Term:
    dtype = term.type.dtype
    return converted(term, Type(promote(dtype, FLOAT64) if dtype.is_inexact else dtype.accumulated))


def _sum(row: Any, dtype: DType, arithmetic: Arithmetic, site: Site) -> Any:
    add, total = elementary("add", dtype.is_inexact), convert(0, dtype)
    for value in row:
        total = arithmetic.finish(add(total, value), dtype, site)
    return total


def _position_of_extreme(row: Any, is_max: bool) -> int:
    if not len(row):
        raise ValueError("an empty row")
    nans = (position for position, value in enumerate(row) if value != value)
    position = next(nans, None)
    return (max if is_max else min)(range(len(row)), key=row.item) if position is None else position


def reduction(name: str, row: Term, site: Site) -> Term:
    if row.type.ndim != 1:
        raise Unavailable(f"it reduces only rows with '{name}'")
    if name in ("any", "all"):
        tests, combine = truth(row), any if name == "any" else all
        return Term(Type(BOOL), lambda frame: combine(tests.run(frame)))
    if name == "sum":
        dtype = wide(row).type.dtype
        # Sums accumulate wide, but a kernel may first add a few values in their own type.
        adds_in = row.type.dtype if dtype.is_inexact else dtype
        return Term(Type(dtype), lambda f: _sum(row.run(f), adds_in, f.arithmetic, site))

    def run(frame: Frame) -> Any:
        values = row.run(frame)
        position = _position_of_extreme(values, name.endswith("max"))
        return position if name.startswith("arg") else values[position]

    return Term(Type(INT64) if name.startswith("arg") else row.type._replace(ndim=0), run)


def matrix_product(left: Term, right: Term, site: Site) -> Term:
    type = promoted([left.type, right.type])._replace(ndim=left.type.ndim + right.type.ndim - 2)
    factors, dtype = (converted(left, type), converted(right, type)), type.dtype
    multiply = elementary("multiply", dtype.is_inexact)

    def run(frame: Frame) -> Any:
        a, b = (factor.run(frame) for factor in factors)
        check_lengths(a.shape[-1:], b.shape[:1])
        result = np.empty(a.shape[:-1] + b.shape[1:], object)
        for index in np.ndindex(result.shape):
            pairs = zip(a[index[: a.ndim - 1]], b.T[index[a.ndim - 1 :]])
            products = [frame.arithmetic.finish(multiply(*pair), dtype, site) for pair in pairs]
            result[index] = _sum(products, dtype, frame.arithmetic, site)
        return result[()]

    return Term(type, run)
