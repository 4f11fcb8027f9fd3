"""Lets `torch.ops.opsmith` register an operator when it is first asked for its name.

That is all that `torch.export.load` does to find one. Nothing here imports torch."""

import sys
from typing import NoReturn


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


class _Watcher:
    """A finder for `sys.meta_path` that finds nothing. It only sees torch import its own parts."""

    is_done = False

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if not self.is_done and name.startswith("torch."):
            self.is_done = _attach()


def serve() -> None:
    """Now if torch has been imported, and otherwise if it ever is."""
    if not _attach():
        sys.meta_path.insert(0, _Watcher())
