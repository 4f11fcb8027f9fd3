"""Compiles the gradient of an op, or says why it has none."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from .compile import compile_traces
from .compiled import CompiledOp
from .dtypes import DType
from .errors import DeclarationError
from .frontend.formula.names import check_names
from .frontend.formula.tracing import Traced, Tracer
from .frontend.gradient.declaration import GradientOp, declare_gradient
from .frontend.gradient.refusal import NotDerivable
from .frontend.gradient.tracing import GradientInliner
from .frontend.syntax import nodes_of
from .model import MAX_RANK, Formula, Library, Op

_MAX_OPERANDS = 64  # OPSMITH_MAX_OPERANDS, and OPSMITH_MAX_SIZES


@dataclass(frozen=True)
class Gradient:
    """With neither kernels nor a refusal, it is zero."""

    compiled: tuple[CompiledOp, ...] = ()  # for one row, and maybe for rows that share matrices
    refusals: dict[str, str] = field(default_factory=dict)  # messages, by the name of T


def is_zero(grad: Formula | None) -> bool:
    return grad is not None and all(isinstance(s, ast.Pass) for s in grad.statements)


def trace_gradient(gradient: GradientOp, library: Library, t: DType) -> Traced:
    inliner = GradientInliner(gradient, library, gradient.forward_dtypes[t])
    return Tracer(gradient.op, library, t, inliner=inliner).trace()


def _check_grad_names(op: Op, grad: Formula, library: Library) -> None:
    signature = op.signature
    gradients = [f"d_{declared.name}" for declared in signature.inputs]
    cotangents = [f"d_{declared.name}" for declared in signature.results]
    given = [*signature.defaults, *signature.size_names]
    for name in {*gradients, *cotangents}.intersection(given):
        cause = f"in `grad`, '{name}' would be both an argument and a gradient"
        raise DeclarationError(grad.where, cause, "rename the argument")
    check_names(grad, [*given, *gradients, *cotangents], library)
    nodes = nodes_of(grad.statements)
    mentions = any(isinstance(node, ast.Name) and node.id in gradients for node in nodes)
    if not mentions and not any(isinstance(node, ast.Return) for node in nodes):
        cause = f"`grad` assigns no gradient: {', '.join(gradients)}"
        raise DeclarationError(grad.where, cause, "write 'grad: pass' for one that is zero")


def check_grad(compiled: CompiledOp, library: Library) -> None:
    """Finds the mistakes in an op's `grad`, without the cost of compiling it."""
    op = compiled.op
    if op.grad and not is_zero(op.grad):
        _check_grad_names(op, op.grad, library)
        if gradient := declare_gradient(compiled):
            trace_gradient(gradient, library, gradient.op.dtypes[-1])


def _message(op: Op, refusal: NotDerivable) -> str:
    where = refusal.where or op.where
    return (
        f"{op.name} has no gradient: none can be derived through {refusal.obstacle}, at line "
        f"{where.line} ({Path(where.file).name}:{where.line}:{where.column})\n"
        f"  {where.text.strip()[:300]}\n  hint: give the op a `grad`"
    )


def _for_many_rows(
    compiled: CompiledOp, library: Library, dtypes: Collection[DType]
) -> Iterator[CompiledOp]:
    """The gradient of a shared matrix is then one product, and not a matrix for each row."""
    matrices = frozenset[int]().union(*(kernel.matrices for kernel in compiled.kernels))
    has_room = max(map(len, compiled.dims)) < MAX_RANK and len(compiled.sizes) < _MAX_OPERANDS
    if matrices and has_room and not compiled.op.grad:
        gradient = declare_gradient(compiled, matrices)
        assert gradient
        op = replace(gradient.op, bodies={t: gradient.op.bodies[t] for t in dtypes})
        yield compile_traces(op, library, partial(trace_gradient, gradient, library))


def compile_gradient(compiled: CompiledOp, library: Library) -> Gradient:
    gradient = declare_gradient(compiled)
    if gradient is None or is_zero(compiled.op.grad):
        return Gradient()
    op = gradient.op
    if max(len(op.signature.operands), len(op.signature.size_names)) > _MAX_OPERANDS:
        cause = f"with its inputs and results, it would pass the limit of {_MAX_OPERANDS} operands"
        return Gradient(
            (), {t.name: f"{compiled.op.name} has no gradient: {cause}" for t in op.dtypes}
        )
    traces, refusals = {}, {}
    for t in op.dtypes:
        try:
            traces[t] = trace_gradient(gradient, library, t)
        except NotDerivable as refusal:
            refusals[t.name] = _message(compiled.op, refusal)
    if not traces:
        return Gradient((), refusals)
    op = replace(op, bodies={t: op.bodies[t] for t in traces})
    for_one = compile_traces(op, library, traces.__getitem__)
    return Gradient((for_one, *_for_many_rows(compiled, library, traces)), refusals)
