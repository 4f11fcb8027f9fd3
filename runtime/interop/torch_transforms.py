"""torch's tracers and derivatives, which see only what goes through its dispatcher.

Work on a tensor's memory would become a constant of a traced graph, or have a derivative of zero.
Code that does such work asks here first."""

import sys
from collections.abc import Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import is_fake
from torch.autograd import forward_ad


def _proxy_tracer() -> Any:
    module = sys.modules.get("torch.fx.experimental.proxy_tensor")
    mode = module and module.get_proxy_mode()
    return mode and mode.tracer


def is_active() -> bool:
    """Whether a tracer, a transform or forward mode may be following tensors."""
    return bool(
        forward_ad._current_level >= 0
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or (torch._C._len_torch_function_stack() and _proxy_tracer())
    )


def has_tangent(tensor: torch.Tensor) -> bool:
    return forward_ad.unpack_dual(tensor).tangent is not None


def without_tangent(x: Any) -> Any:
    return forward_ad.unpack_dual(x).primal if isinstance(x, torch.Tensor) else x


def follower_of(tensor: torch.Tensor) -> str | None:
    """What must see every use of this tensor. A constant of the traced function has nothing."""
    # torch.compile runs such code between its graphs, on tensors that its stand-ins don't show.
    is_compiling = torch.compiler.is_dynamo_compiling()
    follower: str | None = (_find_follower_eagerly if is_compiling else _find_follower)(tensor)
    return follower


def _find_follower(tensor: torch.Tensor) -> str | None:
    if type(tensor) is not torch.Tensor and is_fake(tensor):
        return "tracing with fake tensors, as in torch.export"
    if not is_active():
        return None
    if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
        return "a transform of torch.func"
    if has_tangent(tensor):
        return "forward-mode differentiation"
    if torch._C._is_tracing() and _is_traced_by_jit(tensor):
        return "torch.jit.trace"
    if (tracer := _proxy_tracer()) and tensor in tracer.tensor_tracker:
        return "make_fx"
    return None


_find_follower_eagerly = torch._disable_dynamo(_find_follower)


def _is_traced_by_jit(tensor: torch.Tensor) -> bool:
    kind: str = torch._C._get_value_trace(tensor).node().kind()
    return kind != "prim::Constant"


def refuse_followed(tensor: torch.Tensor, what: str) -> None:
    if follower := follower_of(tensor):
        raise NotImplementedError(f"{what} can't take part in {follower}")


class _NoDerivative(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, name: str, gradient: torch.Tensor, *sources: torch.Tensor) -> Any:
        ctx.op_name = name
        return gradient.detach()

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor) -> Any:
        raise NotImplementedError(f"{ctx.op_name}: there is no second derivative")


def without_derivative(
    name: str, gradients: Sequence[Any], arrays: Sequence[Any]
) -> tuple[Any, ...]:
    """The results of `vjp`, made to raise if autograd differentiates them by these arrays."""
    sources = [x for x in arrays if isinstance(x, torch.Tensor) and x.requires_grad]
    return tuple(
        _NoDerivative.apply(name, x, *sources) if sources and isinstance(x, torch.Tensor) else x
        for x in gradients
    )
