"""Traces the body of a gradient op: the forward op, and then its reverse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...dtypes import DType
from ...ir.algebra import constant
from ...ir.nodes import Array
from ...ir.statements import Block, Loop
from ...model import Library, resolve_type
from ...transforms.prune import pruned
from ...transforms.row_dependence import with_uniform_first
from ...transforms.rows import with_rows_fused
from ..formula.inlining import Frame, Inliner
from ..formula.leading import over_leading_axes
from ..formula.shapes import Shape, view
from ..formula.values import Type, Value
from .activity import find_active
from .adjoints import Adjoint
from .declaration import GradientOp
from .refusal import require_derivable
from .rules import Call, Recorder, is_float, without_marks
from .sharing import store_expensive_rows
from .sweep import Sweep
from .tape import Tape


class GradientInliner(Recorder):
    """Expands `gradient.op`, which has no body of its own, for the forward op's `t`."""

    def __init__(self, gradient: GradientOp, library: Library, t: DType) -> None:
        super().__init__(library)
        self._gradient, self._t = gradient, t

    def expand(
        self, frame: Frame, shapes: Sequence[Shape], arrays: Mapping[str, Array] | None = None
    ) -> list[Value]:
        if frame.op is not self._gradient.op:
            return super().expand(frame, shapes, arrays)
        builder, start = self.builder, self.builder.mark()
        forward = self._forward_frame(frame)
        targets: list[Array | None] = [None] * len(forward.op.signature.inputs)
        for slot, declared in zip(self._gradient.inputs, frame.op.signature.results, strict=True):
            targets[slot] = (arrays or {}).get(declared.name)
        block, results = self.record(partial(self._expand_forward, forward))
        if self._gradient.takes_rows and isinstance(block[-1], Loop):
            block = (*block[:-1], *with_uniform_first(block[-1]))
        if forward.op.grad:
            builder.emit(*block)  # for its checks
            found = self.run_grad(forward, self._cotangents(frame, results), targets)
        else:
            found = self._derive(frame, forward, block, results, targets)
        wanted = [found[slot] for slot in self._gradient.inputs]
        block, exprs = without_marks(builder.take(start), [d.expr for d in wanted])
        # What is never read must go now, or an element would seem to need rows of its own.
        block = pruned(block, frozenset().union(*(expr.free for expr in exprs)))
        builder.emit(*store_expensive_rows(block))
        return [Value(e, Type(e.dtype), d.shape) for d, e in zip(wanted, exprs, strict=True)]

    def _expand_forward(self, frame: Frame) -> list[Value]:
        """For each row, if the gradient op takes many."""
        inputs, values = frame.op.signature.inputs, Call(frame).inputs

        def expand(parts: list[Value]) -> list[Value]:
            own = {d.name: p.standing_for(v) for d, p, v in zip(inputs, parts, values, strict=True)}
            row = replace(frame, values={**frame.values, **own})
            return Inliner.expand(self, row, self.result_shapes(row))

        return over_leading_axes(self.builder, values, [len(each.dims) for each in inputs], expand)

    def _forward_frame(self, frame: Frame) -> Frame:
        op = self._gradient.forward
        signature = op.signature
        values = {name: frame.values[name] for name in (*signature.size_names, *signature.defaults)}
        for declared in signature.inputs:
            type = Type(resolve_type(declared.type, self._t))
            values[declared.name] = replace(values[declared.name], type=type)
        return Frame(op, frame.library, Type(self._t), values)

    def _cotangents(self, frame: Frame, results: Sequence[Value]) -> list[Value]:
        """One for each result, which is zeros for a result that is not a float."""
        found = [Value(constant(0, r.expr.dtype), r.type, r.shape) for r in results]
        for slot, declared in zip(self._gradient.results, frame.op.signature.inputs, strict=False):
            given, result = frame.values[declared.name], results[slot]
            for lengths in zip(given.shape, result.shape, strict=True):
                self.builder.require_equal(*lengths, "the cotangent's rows have the wrong length")
            if is_float(result.dtype) and result.shape:
                found[slot] = view(given.expr.detail, result.shape, result.type)
            elif is_float(result.dtype):
                found[slot] = Value(given.expr, result.type)
        return found

    def _derive(
        self,
        frame: Frame,
        forward: Frame,
        block: Block,
        results: Sequence[Value],
        targets: Sequence[Array | None],
    ) -> list[Value]:
        inputs = Call(forward).inputs
        floats = [[v.expr for v in values if is_float(v.dtype)] for values in (inputs, results)]
        outputs = [array for result in results for array in result.expr.arrays]
        block = with_rows_fused(block, outputs)
        active = find_active(block, *floats)
        require_derivable(block, active)
        tape, sweep = Tape.of(block, outputs), Sweep(self, forward.library, active)
        seeds = []
        for result, cotangent in zip(results, self._cotangents(frame, results), strict=True):
            array = result.expr.detail
            is_whole = (
                result.expr.op == "load"
                and view(array, result.shape, result.type).expr is result.expr
            )
            if is_whole and tape.is_only_a_result(array) and cotangent.expr.op == "load":
                sweep.read_adjoint_from(array, cotangent.expr.detail)
            else:
                seeds.append((result, cotangent))
        sweep.run_forward(tape)
        found = list(inputs)
        for slot, (value, target) in enumerate(zip(inputs, targets, strict=True)):
            if target:
                found[slot] = view(target, value.shape, value.type)
                sweep.start_from_zero(value.expr.detail, found[slot])
        # With several results, one that the caller doesn't use comes with zeros.
        seed = Adjoint.stored if len(results) > 1 else Adjoint
        for result, cotangent in seeds:
            sweep.seed(result, seed(cotangent.expr))
        sweep.reverse(tape.steps)
        singles = iter(sweep.finish([value.expr for value in inputs if not value.shape]))
        return [value if value.shape else value.holding(next(singles)) for value in found]
