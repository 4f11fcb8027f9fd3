"""Pickling ops. An installed library's go by name, and a built one's carry its declaration.

Unpickling compiles nothing, because a Dask scheduler unpickles tasks only to send them on. What
arrives is a stand-in, which builds the library when it is first used and pickles as it came."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from opsmith.runtime._core import Op, pending_op
from opsmith.runtime.library import NativeOp, live_ops, standard

# Another machine's compiler or CPU gives a library another module name than it was sent under.
_received: dict[str, "ReceivedLibrary"] = {}


class Buildable(Protocol):
    def build(self) -> ModuleType: ...
    def unpacked(self) -> Any: ...


class BuiltLibrary(ModuleType):
    """The module that `opsmith.build` returns, which no other process could import by name."""

    __recipe__: Buildable
    __all__: Sequence[str]

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_library, (self.__name__, self.__recipe__, self.__all__)


class ReceivedLibrary(BuiltLibrary):
    """Stands for a library that came in a pickle, and builds it when asked for one of its names."""

    def __init__(self, name: str, recipe: Buildable, names: Sequence[str]) -> None:
        super().__init__(name)
        self.__recipe__, self.__all__ = recipe, names
        self.__stand_ins__: dict[str, Any] = {}  # no op can have such a name

    def __getattr__(self, name: str) -> Any:
        if name not in (*self.__all__, "lib", "ffi"):
            raise AttributeError(f"module '{self.__name__}' has no attribute '{name}'")
        if "__built__" not in vars(self):
            vars(self).setdefault("__built__", self.__recipe__.build())
        return vars(self).setdefault(name, getattr(self.__built__, name))


class _ReceivedOp:
    """Serves a pending op that stands for one of a received library, as `Variants` does."""

    shipped_ops = None

    def __init__(self, op: Op, library: ReceivedLibrary) -> None:
        self._op, self._library = op, library
        self.module, self.recipe = library.__name__, library.__recipe__
        steps = ("_prepare", "_with_kernel", "_complete")
        vars(op).update({step: partial(self._follow, step) for step in steps}, _library=self)
        live_ops[id(op)] = op

    @property
    def _built(self) -> Op:
        built: Op = getattr(self._library, self._op.__name__)
        return built

    def _follow(self, step: str, /, *args: Any, **kwargs: Any) -> Any:
        """Have the built op take a step, unless it came compiled, and run as it then does."""
        built = self._built
        result = vars(built)[step](*args, **kwargs) if step in vars(built) else built
        self._op._adopt(built)
        return result

    @property
    def digests(self) -> Any:
        return vars(self._built)["_library"].digests

    @property
    def size_expressions(self) -> Any:
        return vars(self._built)["_library"].size_expressions

    @property
    def declaration(self) -> Any:
        return self.recipe.unpacked()

    def reduced(self) -> tuple[Any, ...]:
        return _by_recipe(self._op, self._library)


class _Deferred:
    """Stands for a function that only a built library has: a native op, or an op's ufunc."""

    def __init__(self, owner: object, name: str, reduced: tuple[Any, ...]) -> None:
        self._find: Callable[[], Any] = partial(getattr, owner, name)
        self._reduced = reduced

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._find()(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


class _DeferredUfunc(_Deferred):
    # `isinstance` also asks this attribute, and NumPy allows no subclass.
    __class__ = np.ufunc  # type: ignore[assignment]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ufunc, name):  # or each `hasattr` would compile
            raise AttributeError(f"'{vars(self).get('__name__')}' has no attribute '{name}'")
        return getattr(self._find(), name)


def restore_library(name: str, recipe: Buildable, names: Sequence[str] | None = None) -> ModuleType:
    if library := sys.modules.get(name):
        return library
    if name not in _received:
        # Version 0.1.0 sent no names.
        names = recipe.build().__all__ if names is None else names
        _received.setdefault(name, ReceivedLibrary(name, recipe, names))
    return _received[name]


def restore_op(library: ModuleType, members: Mapping[str, Any], is_native: bool) -> Any:
    name = members["__name__"]
    if not isinstance(library, ReceivedLibrary):
        return getattr(library, name)
    if name not in library.__stand_ins__:
        reduced = restore_op, (library, members, is_native)
        made = _Deferred(library, name, reduced) if is_native else pending_op()
        vars(made).update(members, __qualname__=name, __module__=library.__name__)
        if isinstance(made, Op):
            _ReceivedOp(made, library)
        library.__stand_ins__.setdefault(name, made)
    return library.__stand_ins__[name]


def restore_ufunc(op: Op, members: Mapping[str, Any]) -> Any:
    """NumPy needs every loop to make a ufunc, so that of an op which is pending must wait."""
    if "_ufunc" in vars(op) or "_complete" not in vars(op):
        return op.ufunc
    made = _DeferredUfunc(op, "ufunc", (restore_ufunc, (op, members)))
    vars(made).update(members)
    return made


def _private_standard_op(name: str) -> Any:
    return getattr(standard, name)


def _by_recipe(op: Op | NativeOp, library: BuiltLibrary) -> tuple[Any, ...]:
    signature = inspect.signature(op)
    members = {"__name__": op.__name__, "__doc__": op.__doc__, "__signature__": signature}
    return restore_op, (library, members, isinstance(op, NativeOp))


def _reduce(op: Op | NativeOp) -> str | tuple[Any, ...]:
    if op.__name__.startswith("_") and vars(standard).get(op.__name__) is op:
        return _private_standard_op, (op.__name__,)
    if hasattr(vars(op).get("_library"), "reduced"):  # a decorated function, or a stand-in
        reduced: str | tuple[Any, ...] = vars(op)["_library"].reduced()
        return reduced
    library = sys.modules.get(op.__module__)
    return _by_recipe(op, library) if isinstance(library, BuiltLibrary) else op.__name__


Op.__reduce__ = _reduce  # type: ignore[assignment, method-assign]
NativeOp.__reduce__ = _reduce  # type: ignore[assignment, method-assign]
