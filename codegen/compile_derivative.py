"""Compiles the derivatives of an op, or says why it has none."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from .autodiff.computation import NotDerivable
from .autodiff.retry import with_plain_arithmetic
from .compile import compile_traces
from .compiled import CompiledOp
from .derivative import Derivative
from .dtypes import DType
from .errors import DeclarationError
from .frontend.derivatives.declaration import DerivedOp, declare, float_inputs
from .frontend.derivatives.recording import is_float, results_read
from .frontend.derivatives.tracing import trace_derivative
from .frontend.formula.names import check_names
from .frontend.formula.tracing import Traced
from .frontend.syntax import nodes_of
from .ir.lengths import element_count
from .ir.traversal import contracts
from .model import MAX_RANK, Formula, Library, Op

_MAX_OPERANDS = 64  # OPSMITH_MAX_OPERANDS, and OPSMITH_MAX_SIZES


@dataclass(frozen=True)
class Derivatives:
    """With neither kernels nor a refusal, they are zero."""

    compiled: tuple[CompiledOp, ...] = ()
    refusals: dict[str, str] = field(default_factory=dict)  # messages, by the name of T


def is_zero(grad: Formula | None) -> bool:
    return grad is not None and all(isinstance(s, ast.Pass) for s in grad.statements)


def trace(derived: DerivedOp, library: Library, t: DType) -> Traced:
    traced, derivative = trace_derivative(derived, library, t), derived.derivative
    program = traced.program
    first = len(derived.op.signature.inputs) + len(derived.results) * derivative.with_values
    lengths = {
        array: program.count or element_count(shape)
        for array, shape in zip(program.operands[first:], traced.shapes[first:], strict=True)
        if is_float(array.dtype)
    }
    has_tables = bool(derivative.shared) and not contracts(program.body)
    program, fallback = with_plain_arithmetic(program, lengths, has_tables=has_tables)
    is_lean = bool(derivative.shared) or (library.is_standard and derivative.wrt is None)
    return replace(traced, program=program, fallback=fallback, is_lean=is_lean)


def _check_grad_names(op: Op, grad: Formula, library: Library) -> None:
    signature = op.signature
    gradients = [f"d_{declared.name}" for declared in signature.inputs]
    cotangents = [f"d_{declared.name}" for declared in signature.results]
    given = [*signature.defaults, *signature.size_names]
    for name in {*gradients, *cotangents}.intersection(given):
        cause = f"in `grad`, '{name}' would be both an argument and a gradient"
        raise DeclarationError(grad.where, cause, "rename the argument")
    check_names(grad, [*given, *gradients, *cotangents, *results_read(op, grad, library)], library)
    nodes = nodes_of(grad.statements)
    mentions = any(isinstance(node, ast.Name) and node.id in gradients for node in nodes)
    if not mentions and not any(isinstance(node, ast.Return) for node in nodes):
        cause = f"`grad` assigns no gradient: {', '.join(gradients)}"
        raise DeclarationError(grad.where, cause, "write 'grad: pass' for one that is zero")


def gradient_of(compiled: CompiledOp) -> Derivative:
    return Derivative(wrt=float_inputs(compiled))


def check_grad(compiled: CompiledOp, library: Library) -> None:
    """Finds the mistakes in an op's `grad`, without the cost of compiling it."""
    op = compiled.op
    if op.grad and not is_zero(op.grad):
        _check_grad_names(op, op.grad, library)
        if derived := declare(compiled, gradient_of(compiled)):
            trace_derivative(derived, library, derived.op.dtypes[-1])


def _message(op: Op, derivative: Derivative, refusal: NotDerivable) -> str:
    where, order = refusal.where or op.where, derivative.order
    what = "gradient" if order == 1 and derivative.wrt is not None else "derivative"
    what = (
        "second derivative" if order == 2 else f"derivative of order {order}" if order > 2 else what
    )
    hint = "give the op a `grad`" if not op.grad else "give the ops that its `grad` calls a `grad`"
    return (
        f"{op.name} has no {what}: none can be derived through {refusal.obstacle}, at line "
        f"{where.line} ({Path(where.file).name}:{where.line}:{where.column})\n"
        f"  {where.text.strip()[:300]}\n  hint: {hint}"
    )


def _limit_passed(op: Op) -> str | None:
    signature = op.signature
    if max(len(signature.operands), len(signature.size_names)) > _MAX_OPERANDS:
        return f"with its inputs and results, it would pass the limit of {_MAX_OPERANDS} operands"
    if any(len(each.dims) > MAX_RANK for each in signature.operands):
        return f"with many rows, it would pass the limit of {MAX_RANK} dimensions"
    return None


def compile_derivative(
    compiled: CompiledOp, library: Library, derivative: Derivative, only: DType | None = None
) -> Derivatives:
    """For each T that it has, or `only` for one of the op's own."""
    derived = None if is_zero(compiled.op.grad) else declare(compiled, derivative)
    dtypes = [t for t in derived.op.dtypes if not only or t is only.computed] if derived else []
    if not derived or not dtypes:
        return Derivatives()
    if cause := _limit_passed(derived.op):
        message = f"{compiled.op.name} has no gradient: {cause}"
        return Derivatives((), dict.fromkeys((t.name for t in dtypes), message))
    traces, refusals = {}, {}
    for t in dtypes:
        try:
            traces[t] = trace(derived, library, t)
        except NotDerivable as refusal:
            refusals[t.name] = _message(compiled.op, derivative, refusal)
    if not traces:
        return Derivatives((), refusals)
    op = replace(derived.op, bodies={t: derived.op.bodies[t] for t in traces})
    return Derivatives((compile_traces(op, library, traces.__getitem__),), refusals)


def _shipped(compiled: CompiledOp) -> Iterator[Derivative]:
    gradient = gradient_of(compiled)
    yield gradient
    yield Derivative(directions=(float_inputs(compiled),))
    # The gradient of a shared matrix is then one product, and that of a table one table.
    shared = frozenset[int]().union(*(k.matrices | k.tables for k in compiled.kernels))
    has_rows = len(shared) < len(compiled.op.signature.inputs)
    if has_rows and not shared.isdisjoint(float_inputs(compiled)):
        yield gradient._replace(shared=tuple(sorted(shared)))


def compile_first_derivatives(compiled: CompiledOp, library: Library) -> Derivatives:
    """Those that a whole library has. The refusals are the gradient's."""
    gradient, *others = (compile_derivative(compiled, library, d) for d in _shipped(compiled))
    more = (each for other in others for each in other.compiled)
    return replace(gradient, compiled=(*gradient.compiled, *more))
