"""Where an op's `grad` takes over: the marks that its calls leave in the IR, and their tracing.

A "rule" expression stands for one call, and its arguments are the parts of the call's values.
A result of an op on elements is "ruled": the value itself, and the rule. An op on rows has results
that are "detached" from its body, and then a `Let` of a rule that also holds them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from ...dtypes import BOOL, DType
from ...ir.algebra import FALSE, Rewriter
from ...ir.nodes import POSITION, Array, Expr, node, symbol
from ...ir.statements import Allocate, Block, Contract, Let, Loop, Map
from ...ir.traversal import descend, rewrite, writes
from ...model import Library, Op, Result
from ..formula.builder import Builder
from ..formula.control import Returning
from ..formula.inlining import Frame, Inliner
from ..formula.predication import limit_nesting
from ..formula.shapes import Shape
from ..formula.values import Type, Value, convert

# Each has the value of its first argument, and passes its gradient only to the others.
MARKS = ("ruled", "detached", "best")
_MAX_SHORT_TAPE = 2**16


def is_float(dtype: DType) -> bool:
    return dtype.kind == "floating"


def _parts(value: Value) -> tuple[Expr, ...]:
    return (value.expr, value.valid, value.absent or FALSE, *value.shape)


def _joined(parts: Iterator[Expr], type: Type, rank: int) -> Value:
    expr, valid, absent, *shape = islice(parts, 3 + rank)
    return Value(expr, type, tuple(shape), valid, None if absent is FALSE else absent)


@dataclass(frozen=True)
class Call:
    frame: Frame
    results: Sequence[Value] = ()

    @property
    def inputs(self) -> list[Value]:
        return [self.frame.values[declared.name] for declared in self.frame.op.signature.inputs]

    def as_rule(self) -> Expr:
        frame = self.frame
        values = [*frame.values.values(), *self.results]
        kinds = tuple((value.type, len(value.shape)) for value in values)
        layout = _Layout(frame.op, frame.library, frame.t, tuple(frame.values), kinds)
        return node("rule", tuple(part for v in values for part in _parts(v)), BOOL, layout)

    @classmethod
    def of(cls, rule: Expr, args: Sequence[Expr] | None = None) -> Self:
        """The call that a rule stands for, or the same with other arguments."""
        layout, parts = rule.detail, iter(args or rule.args)
        values = [_joined(parts, *kind) for kind in layout.kinds]
        named = dict(zip(layout.names, values, strict=False))
        return cls(Frame(layout.op, layout.library, layout.t, named), values[len(named) :])


@dataclass(frozen=True)
class _Layout:
    op: Op
    library: Library
    t: Type
    names: tuple[str, ...]
    kinds: tuple[tuple[Type, int], ...]  # each value's type and rank


def without_marks(block: Block, roots: Sequence[Expr]) -> tuple[Block, list[Expr]]:
    plain = Rewriter({}, lambda e: e.args[0] if e.op in MARKS else e)
    return rewrite(block, plain), list(map(plain, roots))


class _LazyBuilder(Builder):
    """Keeps rows out of memory, where they would hide which of their elements were selected."""

    def materialise(self, row: Value, is_costly: Callable[[Expr], bool] = bool) -> Value:
        return row

    def best_of(self, best: Value, candidates: Sequence[Value]) -> Value:
        if not self.is_recording or len(candidates) < 3 or not is_float(best.dtype):
            return best
        parts = (convert(value, best.type).expr for value in (best, *candidates))
        return best.holding(node("best", tuple(parts), best.expr.dtype))

    def fits_in_a_map(self, body: Block) -> bool:
        if self.is_recording:  # so that only loops, and no maps, have a body to reverse
            return not writes(body)
        return super().fits_in_a_map(body) or _has_only_short_tapes(body)


def _has_only_short_tapes(body: Block) -> bool:
    """Whether its arrays grow alike for every element, and so can lie side by side."""
    inside = list(descend(body))
    counters = {s.counter for s in inside if isinstance(s, Loop) and s.start.is_constant}
    return not any(isinstance(s, Map | Contract) for s in inside) and all(
        s.keeps and s.length.free <= counters and s.length.span[1] <= _MAX_SHORT_TAPE
        for s in inside
        if isinstance(s, Allocate)
    )


class Recorder(Inliner):
    """An inliner that can mark the calls of ops with a `grad`, and trace that."""

    builder: _LazyBuilder

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.builder = _LazyBuilder()
        self._marks_calls = False

    def record(self, trace: Callable[[], list[Value]]) -> tuple[Block, list[Value]]:
        """Traces an op, and takes its statements out of the builder."""
        builder, start = self.builder, self.builder.mark()
        builder.is_recording = self._marks_calls = True
        results = trace()
        builder.is_recording = self._marks_calls = False
        return limit_nesting(builder.take(start, stays_known=True)), results

    def expand(
        self, frame: Frame, shapes: Sequence[Shape], arrays: Mapping[str, Array] | None = None
    ) -> list[Value]:
        inputs = Call(frame).inputs
        varies = any(is_float(value.dtype) and value.expr.free for value in inputs)
        is_real = all(value.dtype.kind != "complex" for value in inputs)
        if not (self._marks_calls and frame.op.grad and varies and is_real):
            return super().expand(frame, shapes, arrays)
        self._marks_calls = False
        try:
            results = super().expand(frame, shapes, arrays)
        finally:
            self._marks_calls = True
        if any(value.shape for value in (*inputs, *results)):
            return self._mark_rows(frame, results)
        rule = Call(frame).as_rule()
        return [
            r.holding(node("ruled", (r.expr, rule), r.expr.dtype, slot)) if is_float(r.dtype) else r
            for slot, r in enumerate(results)
        ]

    def _mark_rows(self, frame: Frame, results: Sequence[Value]) -> list[Value]:
        marked = [self._detach(r) if is_float(r.dtype) else r for r in results]
        rule = Call(frame, marked).as_rule()
        self.builder.emit(Let(symbol("call", BOOL), rule))
        return marked

    def _detach(self, result: Value) -> Value:
        detached = result.holding(node("detached", (result.expr,), result.expr.dtype))
        if result.shape:
            return self.builder.copy(detached)
        name = symbol(result.expr.label or "value", result.expr.dtype)
        self.builder.emit(Let(name, detached.expr))
        return result.holding(name)

    def run_grad(
        self, frame: Frame, cotangents: Sequence[Value], arrays: Sequence[Array | None] = ()
    ) -> list[Value]:
        """The gradient of each input, by the op's `grad`. Rows are built in `arrays`, if given."""
        signature, inputs = frame.op.signature, Call(frame).inputs
        given = {f"d_{r.name}": d for r, d in zip(signature.results, cotangents, strict=True)}
        frame = replace(frame, values={**frame.values, **given})
        zeros = {}
        for declared, value, array in zip(
            signature.inputs, inputs, arrays or [None] * len(inputs), strict=True
        ):
            result = Result(f"d_{declared.name}", declared.where, type=value.dtype)
            zeros[result.name] = self.zeros(frame, result, value.shape, array)
        assert frame.op.grad
        variables = self.run(frame, frame.op.grad, zeros, Returning(list(zeros)))
        self.builder.mutable -= {array for value in zeros.values() for array in value.expr.arrays}
        return list(map(variables.read_result, zeros))


def as_value(expr: Expr, length: Expr | None) -> Value:
    """A row of this length if the expression has a POSITION, and else a single value."""
    shape = (length,) if length and POSITION in expr.free else ()
    return Value(expr, Type(expr.dtype), shape)
