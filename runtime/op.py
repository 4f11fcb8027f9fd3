"""The members of Op that are Python. What they need is imported on first use."""

import sys
from typing import Any

from opsmith.runtime._core import Op, bind_call
from opsmith.runtime.library import entry_of

_call_in_c = Op.__call__


def _vjp(op: Op, cotangent: Any, /, *inputs: Any, **parameters: Any) -> tuple[Any, ...]:
    """The gradient of `sum(cotangent * op(*inputs, **parameters))` for each input given.

    Each has its input's shape and dtype, and is None for an input that is not a float.
    With several results the cotangent is a tuple, with None for those that are not floats.
    """
    from opsmith.runtime.interop.vjp import vjp

    if entry_of(op)["updates"]:
        raise NotImplementedError(f"{op.__name__} changes its inputs, so it has no gradient")
    return vjp(op, cotangent, inputs, parameters)


def _call_in_python(op: Op, /, *args: Any, **kwargs: Any) -> Any:
    """What `torch.compile` reads in place of the C function, which it can't trace."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.compiler.is_dynamo_compiling():
        from opsmith.runtime.interop import torch_calls

        if torch_calls.has_tensor(op, args, kwargs):
            return torch_calls.apply(op, args, kwargs)
    return _call_in_c(op, *args, **kwargs)


def _torch_op(op: Op) -> Any:
    """The op as an operator of `torch.library`."""
    from opsmith.runtime.interop import torch_library

    return torch_library.operator_of(op)


bind_call(_call_in_python)
Op.torch_op = property(_torch_op)  # type: ignore[assignment, method-assign]
Op.vjp = _vjp  # type: ignore[attr-defined]
