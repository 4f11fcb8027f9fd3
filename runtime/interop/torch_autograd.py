"""Both modes of differentiation, for every task.

As with torch's own operators, this runs inside the dispatcher, once for each nested transform of
`torch.func`, and knows only that one's tensors. A derivative is a sum of further tasks, which go
through the dispatcher in turn, so they nest to any depth and every tracer sees them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled

from opsmith.runtime.gradient.calculus import Form, Term, jvp_terms, summed, vjp_terms
from opsmith.runtime.gradient.facts import complex_refusal
from opsmith.runtime.interop import torch_updates
from opsmith.runtime.interop.torch_tasks import Run, Task, Tensors
from opsmith.runtime.interop.torch_transforms import outside_compiler


def refuse_complex(name: str, tensors: Iterable[Any]) -> None:
    if any(x is not None and x.is_complex() for x in tensors):
        raise complex_refusal(name)


def refuse_parameter(name: str, parameters: Sequence[str]) -> TypeError:
    listed = " or ".join(f"'{each}'" for each in parameters)
    return TypeError(f"{name}: the parameter {listed} has no derivative; make it an input")


def _summed(run: Run, task: Task, floats: Tensors, terms: Iterable[Term], count: int) -> list[Any]:
    def run_term(form: Form, operands: Tensors) -> Tensors:
        return run(task._replace(form=form), [*operands, *floats])

    return summed(terms, count, run_term)


def gradients(
    run: Run, task: Task, tensors: Tensors, cotangents: Sequence[Any], wanted: Sequence[bool]
) -> list[Any]:
    """One for each tensor, or None."""
    refuse_complex(task.call.name, (*tensors, *cotangents))
    operands, floats = task.split(tensors)
    terms = vjp_terms(task.form, operands, cotangents, wanted)
    return _summed(run, task, floats, terms, len(tensors))


class OpsmithOperator(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    @outside_compiler
    def forward(ctx: Any, run: Run, task: Task, below: Callable[[], Tensors], *tensors: Any) -> Any:
        outputs = tuple(below())
        ctx.run, ctx.task, ctx.dtypes = run, task, [x.dtype for x in outputs]
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)
        return outputs

    @staticmethod
    @outside_compiler
    def backward(ctx: Any, *cotangents: Any) -> Any:
        wanted = ctx.needs_input_grad[3:]
        return (
            None,
            None,
            None,
            *gradients(ctx.run, ctx.task, ctx.saved_tensors, cotangents, wanted),
        )

    @staticmethod
    @outside_compiler
    def jvp(ctx: Any, *tangents: Any) -> Any:
        task, name = ctx.task, ctx.task.call.name
        is_float = [dtype.is_floating_point or dtype.is_complex for dtype in ctx.dtypes]
        tangents, of_floats = task.split(tangents[3:])
        if any(is_float):
            refuse_complex(name, ctx.saved_tensors)
            if any(x is not None for x in of_floats):
                raise refuse_parameter(name, task.float_names)
        # torch turns forward mode off here, and so would give an outer `jvp` zeros.
        with _set_fwd_grad_enabled(True):
            operands, floats = task.split([torch._unpack_dual(x, 0)[0] for x in ctx.saved_tensors])
            terms = jvp_terms(task.form, operands, tangents, is_float)
            return tuple(_summed(ctx.run, task, floats, terms, len(is_float)))


def bare_apply(function: type) -> Any:
    """`apply`, less its handing of the call to `torch.func`."""
    return super(torch.autograd.Function, function).apply


_apply = bare_apply(OpsmithOperator)


def record(run: Run, task: Task, tensors: Tensors, redispatch: Callable[[], Tensors]) -> Tensors:
    """`redispatch` gives the outputs, by way of any outer transforms."""
    records, is_dual = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()
    if records and task.float_names and tensors[-1].requires_grad:
        raise refuse_parameter(task.call.name, task.float_names)

    def below() -> Tensors:
        # A Function turns both modes off for its forward, but the outer transforms need them.
        with (
            torch.set_grad_enabled(records),
            _set_fwd_grad_enabled(is_dual),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            return redispatch()

    if task.call.entry["updates"]:
        torch_updates.refuse_derivatives(task.call.name, tensors)
        outputs = below()
        # The kernel sees only what a transform's tensors wrap.
        torch_updates.mark(task.call, tensors)
        return outputs
    with enable_single_level_autograd_function():
        recorded: Tensors = _apply(run, task, below, *tensors)
    return recorded
