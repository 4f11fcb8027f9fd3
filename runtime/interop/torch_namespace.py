"""What torch must be told before any op has met a tensor. Nothing here imports torch.

`torch.ops.opsmith` registers an operator when it is first asked for its name, which is all that
`torch.export.load` does to find one. And the compiler gets substitutes for our functions in C."""

import sys
from typing import NoReturn

# One of the compiler's own modules of substitutes. By the time it is imported, ours can be added.
_SUBSTITUTES = "torch._dynamo.polyfills.itertools"


def _register(name: str) -> NoReturn:
    """The namespace is a module, so this is asked first, and then torch's own lookup."""
    if not name.startswith("__"):
        from opsmith.runtime.interop import torch_library

        torch_library.register_by_name(name)
    raise AttributeError(name)


def _attach() -> bool:
    namespaces = getattr(sys.modules.get("torch._ops"), "ops", None)
    if namespaces is not None:
        vars(namespaces.opsmith)["__getattr__"] = _register
    return namespaces is not None


def _substitute() -> bool:
    from opsmith.runtime.interop import torch_substitutes

    torch_substitutes.register()
    return True


class _Watcher:
    """A finder for `sys.meta_path` that finds nothing. It only sees torch import its own parts."""

    def __init__(self) -> None:
        self.is_attached = _attach()
        self.has_substituted = _SUBSTITUTES in sys.modules and _substitute()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if not self.is_attached and name.startswith("torch."):
            self.is_attached = _attach()
        if not self.has_substituted and name == _SUBSTITUTES:
            self.has_substituted = _substitute()


def serve() -> None:
    """Now for the parts of torch that have been imported, and for the others if they ever are."""
    watcher = _Watcher()
    if not (watcher.is_attached and watcher.has_substituted):
        sys.meta_path.insert(0, watcher)
