"""The signature of an op's gradient: cotangents and inputs in, and the inputs' gradients out."""

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ...compiled import CompiledOp, Kernel
from ...dtypes import DType
from ...errors import Location
from ...model import Formula, Input, Op, Result, Signature, TypeRule, resolve_type
from .rules import is_float


@dataclass(frozen=True)
class GradientOp:
    op: Op
    forward: Op
    inputs: tuple[int, ...]  # the indices of the forward op's inputs that are floats for some T
    results: tuple[int, ...]  # and of its results
    forward_dtypes: dict[DType, DType]  # for each T of the gradient, the T that it is traced with
    takes_rows: bool = False  # whether all but the inputs that are matrices have one more axis


def _float_slots(kernels: Sequence[Kernel], slots: range) -> tuple[int, ...]:
    found = (k for k in slots if any(is_float(kernel.operands[k]) for kernel in kernels))
    return tuple(slot - slots.start for slot in found)


def _computed(rule: TypeRule | None, dtypes: Iterable[DType]) -> TypeRule:
    """Half types are widened on their way in, and rounded only after the sum over broadcasts."""
    if isinstance(rule, DType):
        return rule.computed
    return "T" if rule is None or all(resolve_type(rule, t) is t for t in dtypes) else rule


def _size_formula(dim: str | int, where: Location) -> Formula:
    size = ast.Name(dim, ast.Load()) if isinstance(dim, str) else ast.Constant(dim)
    return Formula(str(dim), (ast.Return(size),), where, lambda _: where)


def declare_gradient(compiled: CompiledOp, matrices: Collection[int] = ()) -> GradientOp | None:
    """None if no float result depends on a float input.

    With the places of some `matrices`, it takes many rows that share those inputs, and gives the
    sum of their gradients.
    """
    forward, signature = compiled.op, compiled.op.signature
    if signature.updates:
        return None
    count = len(signature.inputs)
    sides = range(count), range(count, len(signature.operands))
    inputs, results = (_float_slots(compiled.kernels, side) for side in sides)
    dtypes: dict[DType, DType] = {}
    for kernel in compiled.kernels:
        is_real = kernel.dtype and kernel.dtype.kind != "complex"
        if kernel.dtype and is_real and all(_float_slots([kernel], side) for side in sides):
            dtypes[kernel.dtype.computed] = kernel.dtype
    if not dtypes:
        return None
    taken = {*signature.defaults, *signature.size_names}

    def unused(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    rows = (unused("rows"),) if matrices else ()

    def cotangent(slot: int) -> Input:
        result = signature.results[slot]
        sizes = (compiled.sizes[size] for size in compiled.dims[count + slot])
        dims = tuple(
            unused(f"{result.name}_length")
            if s.computed
            else s.name
            if s.fixed is None
            else s.fixed
            for s in sizes
        )
        return Input(
            unused(f"d_{result.name}"), result.where, (*rows, *dims), _computed(result.type, dtypes)
        )

    def gradient(given: Input) -> Result:
        dims = tuple(_size_formula(dim, given.where) for dim in given.dims)
        return Result(unused(f"d_{given.name}"), given.where, dims, _computed(given.type, dtypes))

    own = [
        given if slot in matrices else replace(given, dims=(*rows, *given.dims))
        for slot, given in enumerate(signature.inputs)
    ]
    widened = [replace(given, type=_computed(given.type, dtypes)) for given in own]
    reverse = Signature(
        signature.text,
        (*map(cotangent, results), *widened),
        signature.parameters,
        tuple(gradient(own[slot]) for slot in inputs),
        results_are_named=True,
        computed_sizes=signature.computed_sizes,
    )
    bodies = {t: forward.bodies[own] for t, own in dtypes.items()}
    op = Op(f"{forward.name}.{'rows_vjp' if rows else 'vjp'}", forward.where, reverse, bodies)
    return GradientOp(op, forward, inputs, results, dtypes, bool(rows))
