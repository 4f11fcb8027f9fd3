"""Traces an op for differentiation: calls of ops that have a `grad` leave `autodiff/marks.py`'s."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from ...autodiff.computation import Computation, Lazy, zero
from ...dtypes import BOOL, DType
from ...ir.algebra import FALSE, Rewriter
from ...ir.nodes import Array, Expr, node, symbol
from ...ir.statements import Block, Let
from ...ir.traversal import writes
from ...model import Formula, Library, Op, Result
from ..formula.builder import Builder
from ..formula.control import Returning
from ..formula.inlining import Frame, Inliner
from ..formula.items import Callee
from ..formula.names import resolve, standard_of
from ..formula.predication import limit_nesting
from ..formula.shapes import Shape
from ..formula.values import Type, Value, convert
from ..syntax import assigned_names, nodes_of

_MAX_LAZY_ROW_NODES = 20

Kind = tuple[Type, int]  # a value's type and rank


def is_float(dtype: DType) -> bool:
    return dtype.kind == "floating"


def as_lazy(value: Value) -> Lazy:
    return Lazy(value.expr, value.shape)


def results_read(op: Op, grad: Formula, library: Library) -> list[str]:
    """The results that its `grad` reads. A name that has another meaning there keeps it."""
    nodes = nodes_of(grad.statements)
    called = {each.func for each in nodes if isinstance(each, ast.Call)}
    names = [each for each in nodes if isinstance(each, ast.Name)]
    taken = {*assigned_names(grad.statements), *(n.id for n in names if n in called)}
    read = {name.id for name in names} - taken - {*op.signature.defaults, *op.signature.size_names}
    return [
        result.name
        for result in op.signature.results
        if result.name in read and isinstance(resolve(result.name, grad, library), Callee | None)
    ]


def _parts(value: Value) -> tuple[Expr, ...]:
    return (value.expr, value.valid, value.absent or FALSE, *value.shape)


def _joined(parts: Iterator[Expr], type: Type, rank: int) -> Value:
    expr, valid, absent, *shape = islice(parts, 3 + rank)
    return Value(expr, type, tuple(shape), valid, None if absent is FALSE else absent)


def _ruled(result: Value, rule: Expr, slot: int) -> Value:
    marked = node("ruled", (result.expr, rule), result.expr.dtype, slot)
    return result.holding(marked) if is_float(result.dtype) else result


@dataclass(frozen=True)
class _Grad:
    """A `Rule`. Its expression holds the parts of the frame's values, and then of the results."""

    op: Op
    owner: Library
    home: Library  # the library that a user is building
    t: Type
    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    is_expression: bool

    def _unpacked(self, rule: Expr) -> tuple[Frame, list[Value]]:
        parts = iter(rule.args)
        values = [_joined(parts, *kind) for kind in self.kinds]
        named = dict(zip(self.names, values, strict=False))
        return Frame(self.op, self.owner, self.t, named), values[len(named) :]

    def inputs(self, rule: Expr) -> list[Lazy]:
        values = self._unpacked(rule)[0].values
        return [as_lazy(values[declared.name]) for declared in self.op.signature.inputs]

    def results(self, rule: Expr) -> list[Lazy]:
        return list(map(as_lazy, self._unpacked(rule)[1]))

    def gradient(
        self, rule: Expr, cotangents: Sequence[Expr], assumed: frozenset[Op] = frozenset()
    ) -> Computation:
        frame, results = self._unpacked(rule)
        given = [Value(d, r.type, r.shape) for d, r in zip(cotangents, results, strict=True)]
        if self.is_expression:
            results = [_ruled(result, rule, slot) for slot, result in enumerate(results)]
        recorder = Recorder(self.home, assumed)
        return recorder.record(lambda: recorder.run_grad(frame, given, results))


def _rule(frame: Frame, results: Sequence[Value], home: Library, is_expression: bool) -> Expr:
    assert frame.op.grad
    if is_expression and not results_read(frame.op, frame.op.grad, frame.library):
        # Then the rule doesn't keep the op's own work alive.
        results = [result.holding(zero(result.expr.dtype)) for result in results]
    values = [*frame.values.values(), *results]
    kinds = tuple((value.type, len(value.shape)) for value in values)
    grad = _Grad(frame.op, frame.library, home, frame.t, tuple(frame.values), kinds, is_expression)
    return node("rule", tuple(part for value in values for part in _parts(value)), BOOL, grad)


@lru_cache(maxsize=256)
def _needs_no_statement(grad: _Grad, assumed: frozenset[Op]) -> bool:
    """Nor may the `grad` of any op that it calls, other than those that are `assumed` not to."""
    values = [Value(symbol("", type.dtype.computed), type) for type, _ in grad.kinds]
    rule = node("rule", tuple(part for value in values for part in _parts(value)), BOOL, grad)
    cotangents = [symbol("", result.expr.dtype) for result in grad.results(rule)]
    return not grad.gradient(rule, cotangents, assumed | {grad.op}).body


class _LazyBuilder(Builder):
    """Keeps costly rows lazy until they are differentiated: `sharing.py` then stores them."""

    is_recording = True

    def materialise(self, row: Value, is_costly: Callable[[Expr], bool] = bool) -> Value:
        return row

    def most_lazy_nodes(self, value: Value) -> int:
        """The reverse of each use of a row goes through all of its formula. A table is too large
        to be stored for that."""
        return _MAX_LAZY_ROW_NODES if len(value.shape) == 1 else super().most_lazy_nodes(value)

    def best_of(self, best: Value, candidates: Sequence[Value]) -> Value:
        if len(candidates) < 3 or not is_float(best.dtype):
            return best
        parts = (convert(value, best.type).expr for value in (best, *candidates))
        return best.holding(node("best", tuple(parts), best.expr.dtype))

    def fits_in_a_map(self, body: Block) -> bool:
        return not writes(body)  # so that only loops, and no maps, have a body to differentiate


class Recorder(Inliner):
    def __init__(self, library: Library, assumed: frozenset[Op] = frozenset()) -> None:
        super().__init__(library)
        self.builder = _LazyBuilder()
        self._assumed, self._marks_calls = assumed, True

    def record(self, trace: Callable[[], list[Value]]) -> Computation:
        results = tuple(map(as_lazy, trace()))
        recorded = Computation(limit_nesting(self.builder.region.block()), results)
        return recorded.rewritten(Rewriter({}, self._with_standard_rule))

    def _with_standard_rule(self, expr: Expr) -> Expr:
        """A builtin has the `grad` of the standard op of its name, which may be private."""
        if expr.op == "ruled" and expr.args[0].op == "ruled":
            return node("ruled", (expr.args[0].args[0], expr.args[1]), expr.dtype, expr.detail)
        if expr.op not in ("call", "abs", "sqrt"):
            return expr
        standard, name = standard_of(self._library), getattr(expr.detail, "name", expr.op)
        op = standard.ops.get(name) or standard.ops.get(f"_{name}")
        is_real = all(is_float(part.dtype) for part in (expr, *expr.args))
        if not (isinstance(op, Op) and op.grad and is_real):
            return expr
        result, *inputs = (Value(part, Type(part.dtype)) for part in (expr, *expr.args))
        frame = self.frame(op, standard, result.type, inputs, ())
        return _ruled(result, _rule(frame, [result], standard, is_expression=True), 0).expr

    def expand(
        self, frame: Frame, shapes: Sequence[Shape], arrays: Mapping[str, Array] | None = None
    ) -> list[Value]:
        inputs = [frame.values[declared.name] for declared in frame.op.signature.inputs]
        varies = any(is_float(value.dtype) and value.expr.free for value in inputs)
        is_real = all(value.dtype.kind != "complex" for value in inputs)
        if not (self._marks_calls and frame.op.grad and varies and is_real):
            return super().expand(frame, shapes, arrays)
        self._marks_calls = False
        try:
            results = super().expand(frame, shapes, arrays)
        finally:
            self._marks_calls = True
        home = frame.library if frame.library.is_standard else self._library
        if not any(value.shape for value in (*inputs, *results)):
            rule = _rule(frame, results, home, is_expression=True)
            is_known = frame.library.is_standard or frame.op in self._assumed
            if is_known or _needs_no_statement(rule.detail, self._assumed):
                return [_ruled(result, rule, slot) for slot, result in enumerate(results)]
        results = [self._detach(r) if is_float(r.dtype) else r for r in results]
        rule = _rule(frame, results, home, is_expression=False)
        self.builder.emit(Let(symbol("call", BOOL), rule))
        return results

    def _detach(self, result: Value) -> Value:
        detached = result.holding(node("detached", (result.expr,), result.expr.dtype))
        if result.shape:
            return self.builder.copy(detached)
        name = symbol(result.expr.label or "value", result.expr.dtype)
        self.builder.emit(Let(name, detached.expr))
        return result.holding(name)

    def run_grad(
        self, frame: Frame, cotangents: Sequence[Value], results: Sequence[Value]
    ) -> list[Value]:
        """The gradient of each input."""
        signature, grad = frame.op.signature, frame.op.grad
        assert grad
        names, read = (
            [r.name for r in signature.results],
            results_read(frame.op, grad, frame.library),
        )
        given = {f"d_{name}": d for name, d in zip(names, cotangents, strict=True)}
        given |= {name: result for name, result in zip(names, results, strict=True) if name in read}
        frame, zeros = replace(frame, values={**frame.values, **given}), {}
        for declared in signature.inputs:
            value = frame.values[declared.name]
            result = Result(f"d_{declared.name}", declared.where, type=value.dtype)
            zeros[result.name] = self.zeros(frame, result, value.shape, None)
        variables = self.run(frame, grad, zeros, Returning(list(zeros)))
        return list(map(variables.read_result, zeros))
