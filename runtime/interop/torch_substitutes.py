"""What `torch.compile` traces in place of the native ops that are written in C.

This is imported while torch's compiler is, so the rest of our torch code waits for a trace."""

from contextlib import suppress
from typing import Any

import torch

from opsmith.runtime import _core
from opsmith.runtime.interop.natives import by_own_library


def _traced(result: Any) -> Any:
    """A break in a substitute makes the compiler call the original, between two graphs."""
    if result is NotImplemented:
        torch._dynamo.graph_break()
    return result


def reshape(x: Any, /, shape: Any, *, copy: bool | None = None) -> Any:
    return _traced(by_own_library("reshape", (x, shape), {"copy": copy}))


def permute_dims(x: Any, /, axes: Any) -> Any:
    return _traced(by_own_library("permute_dims", (x, axes), {}))


def broadcast_to(x: Any, /, shape: Any) -> Any:
    return _traced(by_own_library("broadcast_to", (x, shape), {}))


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None, out: Any = None) -> Any:
    from opsmith.runtime.interop import torch_natives

    is_usual = isinstance(x, torch.Tensor) and device in (None, "cpu") and out is None
    return _traced(torch_natives.astype(x, dtype, copy) if is_usual else NotImplemented)


def register() -> None:
    # A torch whose compiler is laid out otherwise must still import. It then breaks its graphs.
    with suppress(ImportError, AttributeError, TypeError, ValueError):
        from torch._dynamo.decorators import substitute_in_graph

        for substitute in (reshape, permute_dims, broadcast_to, astype):
            substitute_in_graph(getattr(_core, substitute.__name__))(substitute)
