"""The signature of a derivative's op, as `Derivative` describes it."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...compiled import CompiledOp, Kernel
from ...derivative import Derivative, Places
from ...dtypes import DType
from ...errors import Location
from ...model import Formula, Input, Op, Result, Signature, TypeRule
from .recording import is_float


@dataclass(frozen=True)
class DerivedOp:
    op: Op
    forward: Op
    derivative: Derivative
    results: Places  # those of the forward op that are floats for some T
    forward_dtypes: dict[DType, DType]  # for each of its own T, the T that it is traced with


def _float_places(kernels: Sequence[Kernel], slots: range) -> Places:
    found = (k for k in slots if any(is_float(kernel.operands[k]) for kernel in kernels))
    return tuple(slot - slots.start for slot in found)


def float_inputs(compiled: CompiledOp) -> Places:
    return _float_places(compiled.kernels, range(len(compiled.op.signature.inputs)))


def _size_formula(dim: str | int, where: Location) -> Formula:
    size = ast.Name(dim, ast.Load()) if isinstance(dim, str) else ast.Constant(dim)
    return Formula(str(dim), (ast.Return(size),), where, lambda _: where)


class _Operands:
    def __init__(self, compiled: CompiledOp, kernels: Sequence[Kernel], shared: Places) -> None:
        self._compiled, self._kernels, self._shared = compiled, kernels, shared
        self._signature = signature = compiled.op.signature
        self._taken = {*signature.defaults, *signature.size_names}
        self._rows = (self._unused("rows"),) if shared else ()

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _type(self, operand: int) -> TypeRule:
        """Halves are widened on their way in, and rounded only after the sum over broadcasts."""
        rule = self._signature.operands[operand].type
        pairs = [
            (k.operands[operand].computed, k.dtype and k.dtype.computed) for k in self._kernels
        ]
        if isinstance(rule, DType) or rule == "truth":
            return pairs[0][0] if isinstance(rule, DType) else rule
        if all(own is t for own, t in pairs):
            return "T"
        return pairs[0][0] if len({own for own, _ in pairs}) == 1 else rule or "T"

    def input(self, place: int) -> Input:
        given = self._signature.inputs[place]
        dims = given.dims if place in self._shared else (*self._rows, *given.dims)
        return replace(given, dims=dims, type=self._type(place))

    def tangent(self, place: int) -> Input:
        given = self.input(place)
        return replace(given, name=self._unused(f"d{given.name}"), required=False, default=0)

    def gradient(self, place: int) -> Result:
        given = self.input(place)
        dims = tuple(_size_formula(dim, given.where) for dim in given.dims)
        return Result(self._unused(f"d_{given.name}"), given.where, dims, given.type)

    def cotangent(self, place: int) -> Input:
        result, operand = self._signature.results[place], len(self._signature.inputs) + place
        sizes = (self._compiled.sizes[size] for size in self._compiled.dims[operand])
        dims = [
            self._unused(f"{result.name}_length")
            if s.computed
            else s.name
            if s.fixed is None
            else s.fixed
            for s in sizes
        ]
        name = self._unused(f"d_{result.name}")
        return Input(name, result.where, (*self._rows, *dims), self._type(operand))

    def like_result(self, place: int, prefix: str) -> Result:
        result = self._signature.results[place]
        rows = [_size_formula(name, result.where) for name in self._rows if result.dims]
        type = self._type(len(self._signature.inputs) + place)
        return Result(self._unused(prefix + result.name), result.where, (*rows, *result.dims), type)


def declare(compiled: CompiledOp, derivative: Derivative) -> DerivedOp | None:
    """None if no float result depends on a float input."""
    forward, signature = compiled.op, compiled.op.signature
    count = len(signature.inputs)
    sides = range(count), range(count, len(signature.operands))
    kernels = {
        kernel.dtype.computed: kernel
        for kernel in compiled.kernels
        if kernel.dtype and kernel.dtype.kind != "complex"
        if all(_float_places([kernel], side) for side in sides)
    }
    if signature.updates or not kernels:
        return None
    results = _float_places(compiled.kernels, sides[1])
    operands, wrt = _Operands(compiled, list(kernels.values()), derivative.shared), derivative.wrt
    inputs = (
        *map(operands.cotangent, () if wrt is None else results),
        *map(operands.input, range(count)),
        *(operands.tangent(place) for places in derivative.directions for place in places),
    )
    values = [operands.like_result(place, "") for place in results if derivative.with_values]
    found = (
        [operands.like_result(place, "d") for place in results]
        if wrt is None
        else map(operands.gradient, wrt)
    )
    declared = Signature(
        signature.text,
        inputs,
        signature.parameters,
        (*values, *found),
        results_are_named=True,
        computed_sizes=signature.computed_sizes,
    )
    dtypes = {t: kernel.dtype for t, kernel in kernels.items() if kernel.dtype}
    bodies = {t: forward.bodies[own] for t, own in dtypes.items()}
    op = Op(
        f"{forward.name}.{derivative.kind}", forward.where, declared, bodies, derivative=derivative
    )
    return DerivedOp(op, forward, derivative, results, dtypes)
