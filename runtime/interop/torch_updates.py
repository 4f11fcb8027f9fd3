"""What torch must know of an op that changes its inputs."""

from collections.abc import Sequence
from typing import Any

import torch
from torch._C._functorch import TransformType, peek_interpreter_stack
from torch._functorch.pyfunctorch import coerce_cinterpreter
from torch._subclasses.functional_tensor import FunctorchFunctionalizeAPI

from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.torch_tasks import Tensors
from opsmith.runtime.interop.torch_transforms import has_tangent


def mark(call: Call, tensors: Tensors) -> None:
    """So that autograd refuses to go back through their former values."""
    if places := call.entry["updates"]:
        given, inputs = dict(zip(call.names, tensors)), call.entry["inputs"]
        torch.autograd.graph.increment_version([given[inputs[k]["name"]] for k in places])


def refuse_derivatives(name: str, tensors: Tensors) -> None:
    cause = f"{name}: it changes its inputs, and so has no"
    if torch.is_grad_enabled() and any(x.requires_grad for x in tensors):
        raise RuntimeError(f"{cause} gradient; call it under torch.no_grad()")
    if not torch.compiler.is_dynamo_compiling() and any(map(has_tangent, tensors)):
        raise NotImplementedError(f"{cause} forward-mode derivative")


def call_operator(operator: Any, places: Sequence[int], arguments: Sequence[Any]) -> Any:
    """`torch.func.functionalize` has a rule for `copy_`, but none for such an operator.

    One can't be registered, since torch.compile would then use it in place of its own."""
    top = None if torch.compiler.is_dynamo_compiling() else peek_interpreter_stack()
    if top is None or top.key() != TransformType.Functionalize:
        return operator(*arguments)
    layer = FunctorchFunctionalizeAPI(coerce_cinterpreter(top))
    inner = layer.unwrap_tensors(list(arguments))
    with layer.redispatch_to_next():
        copies = [x.clone() if k in places else x for k, x in enumerate(inner)]
        results = operator(*copies)
    for k in places:
        arguments[k].copy_(layer.wrap_tensors(copies[k]))
    return layer.wrap_tensors(results)
