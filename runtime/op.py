"""The members of Op that are Python. What they need is imported on first use."""

import functools
import sys
from types import ModuleType
from typing import Any

from opsmith.runtime._core import Op, bind_call
from opsmith.runtime.interop import torch_namespace

_call_in_c = Op.__call__


def _vjp(op: Op, cotangent: Any, /, *inputs: Any, **parameters: Any) -> tuple[Any, ...]:
    """What `vjp`, which is in C, does with a call that needs a plan."""
    return _run("vjp", op, cotangent, inputs, parameters)  # type: ignore[no-any-return]


def jvp(op: Op, tangents: Any, /, *inputs: Any, **parameters: Any) -> Any:
    """The derivative of `op(*inputs, **parameters)` along the tangents, shaped as its results.

    `tangents` is a tuple with an entry for each input given, in which None is zero. A result that
    is not a float has None.
    """
    found = None if _is_compiling() else op._jvp(tangents, *inputs, **parameters)
    return _run("jvp", op, tangents, inputs, parameters) if found is None else found


def value_and_grad(op: Op, /, *inputs: Any, **parameters: Any) -> tuple[Any, Any]:
    """The sum of the op's one float result, and the tuple that `vjp` gives for that sum.

    If the keyword `wrt` is one name, that gradient stands alone, as `scipy.optimize` wants it.
    """
    found = None if _is_compiling() else op._value_and_grad(*inputs, **parameters)
    return found or _run("value_and_grad", op, inputs, parameters)


def hessian(op: Op, /, *inputs: Any, **parameters: Any) -> Any:
    """The second derivatives of the sum of the op's one float result, by the input x named `wrt`.

    Its shape is `x.shape + x.shape`. With only one float input, `wrt` may be left out.
    """
    return _run("hessian", op, inputs, parameters)


def _is_compiling() -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and torch.compiler.is_dynamo_compiling()


def _run(method: str, *arguments: Any) -> Any:
    """torch.compile runs a method between two graphs, and must not trace its insides."""
    if _is_compiling():
        return sys.modules["torch"].compiler.disable(_run)(method, *arguments)
    return getattr(_methods(), method)(*arguments)


@functools.cache
def _methods() -> ModuleType:
    from opsmith.runtime.interop import vjp

    return vjp


def _call_in_python(op: Op, /, *args: Any, **kwargs: Any) -> Any:
    """What `torch.compile` reads in place of the C function, which it can't trace."""
    if _is_compiling():
        from opsmith.runtime.interop import torch_calls

        if torch_calls.has_tensor(op, args, kwargs):
            return torch_calls.apply(op, args, kwargs)
    return _call_in_c(op, *args, **kwargs)


def _torch_op(op: Op) -> Any:
    """The op as an operator of `torch.library`."""
    from opsmith.runtime.interop import torch_library

    return torch_library.operator_of(op)


bind_call(_call_in_python)
torch_namespace.serve()
Op.torch_op = property(_torch_op)  # type: ignore[assignment, method-assign]
_vjp.__qualname__ = "vjp"  # as messages name it
for _method in (_vjp, jvp, value_and_grad, hessian):
    setattr(Op, _method.__name__, _method)
