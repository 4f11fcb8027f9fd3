"""Pickling ops. An installed library's go by name, and a built one's carry its declaration."""

import sys
from types import ModuleType
from typing import Any, Protocol

from opsmith.runtime._core import Op
from opsmith.runtime.library import NativeOp, standard

# Another machine's compiler or CPU gives a library another module name than it was sent under.
_received: dict[str, ModuleType] = {}


class Buildable(Protocol):
    def build(self) -> ModuleType: ...


class BuiltLibrary(ModuleType):
    """The module that `opsmith.build` returns, which no other process could import by name."""

    __recipe__: Buildable

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_library, (self.__name__, self.__recipe__)


def restore_library(name: str, recipe: Buildable) -> ModuleType:
    library = sys.modules.get(name) or _received.get(name)
    return library or _received.setdefault(name, recipe.build())


def _private_standard_op(name: str) -> Any:
    return getattr(standard, name)


def _reduce(op: Op | NativeOp) -> str | tuple[Any, ...]:
    if op.__name__.startswith("_") and vars(standard).get(op.__name__) is op:
        return _private_standard_op, (op.__name__,)
    if hasattr(vars(op).get("_library"), "reduced"):  # a decorated function
        reduced: str | tuple[Any, ...] = vars(op)["_library"].reduced()
        return reduced
    library = sys.modules.get(op.__module__)
    return (getattr, (library, op.__name__)) if isinstance(library, BuiltLibrary) else op.__name__


Op.__reduce__ = _reduce  # type: ignore[assignment, method-assign]
NativeOp.__reduce__ = _reduce  # type: ignore[assignment, method-assign]
