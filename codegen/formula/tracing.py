"""Traces an op, for one T, into the program of its kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..dtypes import BOOL, INT64, DType
from ..errors import DeclarationError
from ..ir import algebra
from ..ir.algebra import ZERO
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol
from ..ir.statements import Block, Check, Program, reads, writes
from ..model import Library, Op, resolve_type
from . import operators
from .binding import parameter_type
from .builder import Shape, store_to, view
from .inlining import Inliner
from .values import Type, Value, weak


@dataclass(frozen=True)
class Traced:
    program: Program
    shapes: tuple[Shape, ...]  # of the operands
    sizing: Block = ()  # what must run, given the sizes alone, before the results' shapes hold


class Tracer:
    """Traces one kernel."""

    def __init__(
        self,
        op: Op,
        library: Library,
        t: DType,
        *,
        widened: bool = False,
        literals: Mapping[int, float] | None = None,
        inliner: Inliner | None = None,
    ) -> None:
        """With `widened`, half operands lie in memory as float32. `literals` fixes inputs."""
        self._op, self._library, self._t = op, library, Type(t)
        self._widened, self._literals = widened, literals or {}
        self._inliner = inliner or Inliner(library)
        self._builder = self._inliner.builder
        signature = op.signature
        self._sizes = {name: symbol(name, INT64, (0, MAX_SIZE)) for name in signature.size_names}
        self._parameters = [
            weak(
                symbol(
                    p.name, parameter_type(p).dtype, None if p.dtype.is_inexact else p.dtype.limits
                )
            )
            for p in signature.parameters
        ]
        self._absent = {
            place: symbol(f"{declared.name}_is_none", BOOL)
            for place, declared in enumerate(signature.inputs)
            if declared.may_be_none
        }
        self._input_dtypes = [resolve_type(declared.type, t) for declared in signature.inputs]

    def _array(self, name: str, dtype: DType, is_result: bool = False) -> Array:
        stored = dtype.computed if self._widened else dtype
        return Array(name, stored, "result" if is_result else "input")

    def _inputs(self, shapes: Sequence[Shape]) -> tuple[list[Array], list[Value]]:
        arrays, values = [], []
        for place, declared in enumerate(self._op.signature.inputs):
            dtype = self._input_dtypes[place]
            arrays.append(self._array(declared.name, dtype))
            value = view(arrays[-1], shapes[place], Type(dtype))
            if place in self._literals:
                value = Value(algebra.constant(self._literals[place], dtype.computed), value.type)
            values.append(replace(value, absent=self._absent.get(place)))
        return arrays, values

    def _program(self, operands: Sequence[Array], count: Expr | None = None) -> Program:
        return Program(
            tuple(self._builder.statements),
            tuple(operands),
            {size: place for place, size in enumerate(self._sizes.values())},
            tuple(parameter.expr for parameter in self._parameters),
            {absent: place for place, absent in self._absent.items()},
            count,
        )

    def trace(self) -> Traced:
        signature = self._op.signature
        has_rows = any(d.dims for d in signature.inputs) or any(r.dims for r in signature.results)
        return (None if has_rows else self._elementwise()) or self._rows()

    def trace_comparison(self, sign: str, left: DType, right: DType) -> Traced:
        """A comparison of two dtypes that no dtype holds together."""
        self._input_dtypes = [left, right]
        count = symbol("count", INT64, (0, MAX_SIZE))
        arrays, inputs = self._inputs([(count,)] * 2)
        test = operators.comparison(sign, *inputs)
        arrays.append(self._array("result", BOOL, is_result=True))
        self._builder.fill(view(arrays[-1], (count,), test.type), test.expr)
        return Traced(self._program(arrays, count), ((),) * 3)

    def _elementwise(self) -> Traced | None:
        """None if the formula turns out to make a row of each element."""
        inliner, count = self._inliner, symbol("count", INT64, (0, MAX_SIZE))
        arrays, inputs = self._inputs([(count,)] * len(self._input_dtypes))

        def element(values: Sequence[Value]) -> list[Value]:
            frame = inliner.frame(self._op, self._library, self._t, values, self._parameters)
            return inliner.expand(frame, inliner.result_shapes(frame))

        body, results, elements = self._builder.trace_element((count,), inputs, element)
        if any(result.shape for result in results):
            return None
        stores = []
        for declared, result in zip(self._op.signature.results, results, strict=True):
            arrays.append(self._array(declared.name, result.dtype, is_result=True))
            stores.append(store_to(algebra.load(arrays[-1], POSITION), result.expr))
        self._builder.run_elements((count,), body, stores, elements)
        return Traced(self._program(arrays, count), ((),) * len(arrays))

    def _rows(self) -> Traced:
        signature, inliner, builder = self._op.signature, self._inliner, self._builder
        shapes = [
            tuple(
                algebra.integer(d) if isinstance(d, int) else self._sizes[d] for d in declared.dims
            )
            for declared in signature.inputs
        ]
        arrays, inputs = self._inputs(shapes)
        frame = inliner.frame(self._op, self._library, self._t, inputs, self._parameters)
        result_shapes = inliner.result_shapes(frame)
        sizing = list(builder.statements)
        rows = {
            declared.name: self._array(declared.name, frame.result_type(declared).dtype, True)
            for declared in signature.results
            if declared.dims
        }
        results = inliner.expand(frame, result_shapes, rows)
        known = {*self._sizes.values(), *(p.expr for p in self._parameters), *writes(sizing)}
        for declared, result in zip(signature.results, results, strict=True):
            self._require_known(result, known)
            arrays.append(rows.get(declared.name) or self._array(declared.name, result.dtype, True))
            shapes.append(result.shape)
            target = view(arrays[-1], result.shape, result.type)
            if not result.shape:
                builder.statements.append(store_to(algebra.load(arrays[-1], ZERO), result.expr))
            elif target.expr is not result.expr:
                builder.fill(target, result.expr)
        checks = (s for s in builder.statements if isinstance(s, Check) and s.needs_no_data)
        sizing += (check for check in checks if reads([check]) <= known)
        return Traced(self._program(arrays), tuple(shapes), tuple(sizing))

    def _require_known(self, result: Value, known: set[Expr | Array]) -> None:
        if any(not length.free <= known for length in result.shape):
            raise DeclarationError(
                self._op.bodies[self._t.dtype].where,
                "the length of the result depends on more than the sizes and parameters",
                "declare it in the signature, as -> y[n]",
            )
