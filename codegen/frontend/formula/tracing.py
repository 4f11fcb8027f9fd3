"""Traces an op, for one T, into the program of its kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...dtypes import BOOL, INT64, DType
from ...errors import DeclarationError
from ...ir import algebra
from ...ir.algebra import ZERO
from ...ir.lengths import element_count
from ...ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol
from ...ir.properties import early_checks
from ...ir.renaming import with_arrays
from ...ir.statements import Allocate, Block, CallC, Program
from ...ir.traversal import descend, writes
from ...model import Formula, Input, Library, Op, Parameter, Result, resolve_type
from . import operators
from .binding import parameter_type
from .builder import store_to
from .inlining import Frame, Inliner
from .predication import limit_nesting
from .shapes import Shape, view
from .values import Type, Value


@dataclass(frozen=True)
class Traced:
    program: Program
    shapes: tuple[Shape, ...]  # of the operands
    sizing: Block = ()  # what must run, given the sizes alone, before the results' shapes hold
    fallback: Program | None = None  # to run in its place if it fails
    is_lean: bool = False  # whether it is too seldom used to deserve a kernel for each layout


def _parameter(declared: Parameter) -> Value:
    type, dtype = parameter_type(declared), declared.dtype
    span = None if dtype.is_inexact else dtype.limits
    return Value(symbol(declared.name, type.dtype, span), type)


class Tracer:
    """Traces one kernel."""

    def __init__(
        self,
        op: Op,
        library: Library,
        t: DType,
        *,
        literals: Mapping[int, float] | None = None,
        inliner: Inliner | None = None,
    ) -> None:
        """`literals` fixes inputs."""
        self._op, self._library, self._t = op, library, Type(t)
        self._literals = literals or {}
        self._inliner = inliner or Inliner(library)
        self._builder = self._inliner.builder
        signature = op.signature
        self._sizes = {name: symbol(name, INT64, (0, MAX_SIZE)) for name in signature.size_names}
        self._parameters = [_parameter(parameter) for parameter in signature.parameters]
        self._absent = {
            slot: symbol(f"{declared.name}_is_none", BOOL)
            for slot, declared in enumerate(signature.inputs)
            if declared.may_be_none
        }
        self._input_dtypes = [resolve_type(declared.type, t) for declared in signature.inputs]
        # The runtime hands these over as results, which hold the inputs' elements.
        self._updated = {
            declared: self._array(declared.name, resolve_type(declared.type, t), is_result=True)
            for declared in signature.updates
        }

    def _array(self, name: str, dtype: DType, is_result: bool = False) -> Array:
        return Array(name, dtype, "result" if is_result else "input")

    def _inputs(self, shapes: Sequence[Shape]) -> tuple[list[Array], list[Value]]:
        arrays, values = [], []
        for slot, declared in enumerate(self._op.signature.inputs):
            dtype = self._input_dtypes[slot]
            capacity = None if shapes[slot] else 1
            arrays.append(replace(self._array(declared.name, dtype), capacity=capacity))
            value = view(self._updated.get(declared, arrays[-1]), shapes[slot], Type(dtype))
            value = value if value.shape else value.holding(self._builder.pin(value.expr))
            if slot in self._literals:
                value = Value(algebra.constant(self._literals[slot], dtype.computed), value.type)
            values.append(replace(value, absent=self._absent.get(slot)))
        return arrays, values

    def _program(self, operands: Sequence[Array], count: Expr | None = None) -> Program:
        return Program(
            limit_nesting(self._builder.region.block()),
            tuple(operands),
            {size: slot for slot, size in enumerate(self._sizes.values())},
            tuple(parameter.expr for parameter in self._parameters),
            {absent: slot for slot, absent in self._absent.items()},
            count,
            updates=bool(self._updated),
        )

    def count_results(self) -> int:
        """How many a Python function returns."""
        frame = self._frame(self._inputs(self._input_shapes())[1])
        body = self._op.bodies[self._t.dtype]
        assert isinstance(body, Formula)
        updated = {declared.name: frame.values[declared.name] for declared in self._updated}
        return len(
            self._inliner.returned_items(frame, body, self._inliner.run(frame, body, updated))
        )

    def _frame(self, inputs: Sequence[Value]) -> Frame:
        return self._inliner.frame(self._op, self._library, self._t, inputs, self._parameters)

    def _input_shapes(self) -> list[Shape]:
        return [
            tuple(
                algebra.integer(d) if isinstance(d, int) else self._sizes[d] for d in declared.dims
            )
            for declared in self._op.signature.inputs
        ]

    def _result_array(self, declared: Input | Result, value: Value) -> Array:
        if isinstance(declared, Input):
            return self._updated[declared]
        return self._array(declared.name, value.dtype, is_result=True)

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
            frame = self._frame(values)
            return inliner.expand(frame, inliner.result_shapes(frame))

        body, results, elements = self._builder.trace_element((count,), inputs, element)
        if any(result.shape for result in results):
            return None
        stores = []
        for declared, result in zip(
            self._op.signature.operands[len(arrays) :], results, strict=True
        ):
            arrays.append(self._result_array(declared, result))
            stores.append(store_to(algebra.load(arrays[-1], POSITION), result.expr))
        self._builder.run_elements((count,), body, stores, elements)
        return Traced(self._program(arrays, count), ((),) * len(arrays))

    def _rows(self) -> Traced:
        signature, inliner, builder = self._op.signature, self._inliner, self._builder
        shapes = self._input_shapes()
        arrays, inputs = self._inputs(shapes)
        start = builder.mark()
        frame = self._frame(inputs)
        result_shapes = inliner.result_shapes(frame)
        sizing = builder.region.block(start[0])
        rows = {
            declared.name: self._array(declared.name, frame.result_type(declared).dtype, True)
            for declared in signature.results
            if declared.dims and not signature.infers_results
        }
        results = inliner.expand(frame, result_shapes, rows)
        known = {*self._sizes.values(), *(p.expr for p in self._parameters), *writes(sizing)}
        built_in_place: dict[Array, Array] = {}
        for declared, result in zip(signature.operands[len(arrays) :], results, strict=True):
            self._require_known(result, known)
            arrays.append(rows.get(declared.name) or self._result_array(declared, result))
            shapes.append(result.shape)
            target = view(arrays[-1], result.shape, result.type)
            if not result.shape:
                builder.emit(store_to(algebra.load(arrays[-1], ZERO), result.expr))
            elif (
                self._can_be_result(result, arrays[-1]) and result.expr.detail not in built_in_place
            ):
                built_in_place[result.expr.detail] = arrays[-1]
            elif target.expr is not result.expr:
                builder.fill(target, result.expr)
        program = self._program(arrays)
        program = replace(program, body=with_arrays(program.body, built_in_place))
        return Traced(
            program, tuple(shapes), (*sizing, *early_checks(program.body, known).values())
        )

    def _can_be_result(self, value: Value, result: Array) -> bool:
        """Whether it is all of a scratch array that never has another length."""
        array = value.expr.detail
        if value.expr.op != "load" or (array.role, array.dtype) != ("scratch", result.dtype):
            return False
        statements = list(descend(self._builder.region.block()))
        lengths = {s.length for s in statements if isinstance(s, Allocate) and s.array is array}
        is_whole = view(array, value.shape, value.type).expr is value.expr
        has_c = any(isinstance(statement, CallC) for statement in statements)
        return is_whole and lengths == {element_count(value.shape)} and not has_c

    def _require_known(self, result: Value, known: set[Expr | Array]) -> None:
        if any(not length.free <= known for length in result.shape):
            example = "'->(n)'" if self._op.signature.infers_results else "-> y[n]"
            raise DeclarationError(
                self._op.bodies[self._t.dtype].where,
                "the length of the result depends on more than the sizes and parameters",
                f"declare it in the signature, as {example}, and store to a part of that",
            )
