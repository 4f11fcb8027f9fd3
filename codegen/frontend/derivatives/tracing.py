"""Traces a derivative's op: records the forward op, and runs the passes of `autodiff` on that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...autodiff.composition import differentiate
from ...autodiff.computation import zero
from ...dtypes import DType
from ...ir.nodes import Array
from ...ir.statements import Block, Contract, Map
from ...ir.traversal import descend
from ...model import Library, resolve_type
from ..formula.builder import Builder
from ..formula.inlining import Frame, Inliner
from ..formula.leading import over_leading_axes
from ..formula.shapes import Shape, view
from ..formula.tracing import Traced, Tracer
from ..formula.values import Type, Value, convert
from .declaration import DerivedOp
from .recording import Recorder, as_lazy, is_float


class _TapingBuilder(Builder):
    def fits_in_a_map(self, body: Block) -> bool:
        """An element's tapes can lie side by side with those of the others."""
        return not any(isinstance(each, Map | Contract) for each in descend(body))


class _Deriver(Inliner):
    """Expands `derived.op`, which has no body of its own, for the forward op's `t`."""

    def __init__(self, derived: DerivedOp, library: Library, t: DType) -> None:
        super().__init__(library)
        self.builder = _TapingBuilder()
        self._derived, self._t = derived, t

    def expand(
        self, frame: Frame, shapes: Sequence[Shape], arrays: Mapping[str, Array] | None = None
    ) -> list[Value]:
        derived, derivative = self._derived, self._derived.derivative
        operands = iter([frame.values[declared.name] for declared in frame.op.signature.inputs])
        cotangents = [next(operands) for _ in derived.results if derivative.wrt is not None]
        inputs = [
            replace(next(operands), type=Type(resolve_type(declared.type, self._t)))
            for declared in derived.forward.signature.inputs
        ]
        directions = [
            [
                (inputs[k].expr, tangent.expr)
                for k, tangent in zip(places, operands)
                if is_float(inputs[k].dtype)
            ]
            for places in derivative.directions
        ]
        recorder = Recorder(self._library)
        recorded = recorder.record(lambda: self._results(recorder, frame, inputs, cotangents))
        wrt = None if derivative.wrt is None else [as_lazy(inputs[k]) for k in derivative.wrt]
        seeds = [
            zero(result.dtype)
            if not is_float(result.dtype)
            else view(given.expr.detail, shape, given.type).expr
            if shape
            else given.expr
            for given, (result, shape) in zip(cotangents, recorded.results)
        ]
        made = differentiate(
            recorded,
            directions,
            seeds,
            wrt,
            with_values=derivative.with_values,
            takes_rows=bool(derivative.shared),
        )
        self.builder.emit(*made.body)
        return [
            convert(Value(expr, Type(expr.dtype), shape), frame.result_type(declared))
            for (expr, shape), declared in zip(
                made.results, frame.op.signature.results, strict=True
            )
        ]

    def _results(
        self, recorder: Recorder, frame: Frame, inputs: Sequence[Value], cotangents: Sequence[Value]
    ) -> list[Value]:
        """The forward op's that may be floats; for each row, if the derivative takes many."""
        op = self._derived.forward
        signature = op.signature
        given = {name: frame.values[name] for name in (*signature.size_names, *signature.defaults)}

        def expand(parts: list[Value]) -> list[Value]:
            own = {d.name: p.standing_for(v) for d, p, v in zip(signature.inputs, parts, inputs)}
            row = Frame(op, frame.library, Type(self._t), given | own)
            results = recorder.expand(row, recorder.result_shapes(row))
            return [results[place] for place in self._derived.results]

        ranks = [len(declared.dims) for declared in signature.inputs]
        results = over_leading_axes(recorder.builder, inputs, ranks, expand)
        for cotangent, result in zip(cotangents, results):
            for lengths in zip(cotangent.shape, result.shape, strict=True):
                self.builder.require_equal(*lengths, "the cotangent's rows have the wrong length")
        return results


def trace_derivative(derived: DerivedOp, library: Library, t: DType) -> Traced:
    """Its products of a derivative and a slope are still those of `autodiff/scaling.py`."""
    inliner = _Deriver(derived, library, derived.forward_dtypes[t])
    return Tracer(derived.op, library, t, inliner=inliner).trace()
