"""torch's tracers and derivatives, which see only what goes through its dispatcher.

Work on a tensor's memory would become a constant of a traced graph, or have a derivative of zero.
Code that does such work asks here first."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch._C._dynamo import eval_frame
from torch._subclasses.fake_tensor import is_fake
from torch.autograd import forward_ad

Function = TypeVar("Function", bound=Callable[..., Any])

_SKIP = eval_frame._FrameAction.SKIP


def outside_compiler(function: Function) -> Function:
    """For one that torch calls, maybe between two graphs, where torch.compile would trace it too.

    It is `torch.compiler.disable`, less its seconds of importing the compiler."""
    eval_frame.set_code_exec_strategy(
        function.__code__, eval_frame._FrameExecStrategy(_SKIP, _SKIP)
    )
    return function


def constant(function: Function) -> Function:
    """`torch.compiler.assume_constant_result`, likewise."""
    vars(function)["_dynamo_marked_constant"] = True
    return function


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


def has_modes() -> bool:
    """Whether a tracer, or some other mode, is shown every operator."""
    return bool(
        torch._C._len_torch_function_stack()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_tracing()
    )


def is_idle() -> bool:
    """Whether nothing but autograd can want to see a call."""
    return not (torch._C._len_torch_function_stack() or is_active())


@constant
def _was_compiled_in_dual_level() -> bool:
    from torch._dynamo.symbolic_convert import InstructionTranslator

    return bool(InstructionTranslator.current_tx().output.dual_level >= 0)


def refuse_hidden_tangents(name: str) -> None:
    """torch.compile doesn't see its inputs' tangents. Our operator would carry one at run time,
    and the code after it would then change the result but not the tangent."""
    if forward_ad._current_level >= 0 and _was_compiled_in_dual_level():
        raise NotImplementedError(f"{name}: forward-mode differentiation can't enter a graph")


def has_tangent(tensor: torch.Tensor) -> bool:
    return forward_ad.unpack_dual(tensor).tangent is not None


def detached(x: Any) -> Any:
    if not isinstance(x, torch.Tensor):
        return x
    primal = forward_ad.unpack_dual(x).primal
    return primal.detach() if primal.requires_grad else primal


def is_followed(tensor: torch.Tensor) -> bool:
    return (tensor.requires_grad and torch.is_grad_enabled()) or follower_of(tensor) is not None


def follower_of(tensor: torch.Tensor) -> str | None:
    """What must see every use of this tensor. A constant of the traced function has nothing."""
    # torch.compile runs such code between its graphs, on tensors that its stand-ins don't show.
    is_compiling = torch.compiler.is_dynamo_compiling()
    follower: str | None = (_find_follower_eagerly if is_compiling else _find_follower)(tensor)
    return follower


def _find_follower(tensor: torch.Tensor) -> str | None:
    if type(tensor) is not torch.Tensor and is_fake(tensor):
        return "tracing with fake tensors, as in torch.export"
    if tensor.is_meta:
        return "work on the device 'meta'"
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


def readable(tensor: torch.Tensor, may_copy: bool) -> torch.Tensor:
    """A tensor whose memory may be read, since torch has no need to see what is done with it."""
    what = "this native op, or a conversion to a Tensor,"
    refuse_followed(tensor, what)
    if tensor.requires_grad and torch.is_grad_enabled():
        hint = "use torch's function, or call .detach() first"
        raise BufferError(f"{what} would drop the gradient of a torch tensor; {hint}")
    if tensor.is_neg() and not may_copy:
        raise BufferError("copy=False, but a negated view needs a copy")
    tensor = tensor.detach() if tensor.requires_grad else tensor
    return tensor.resolve_neg() if tensor.is_neg() else tensor
