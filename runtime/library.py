"""What generated bindings call to load their compiled library and to make its ops."""

import functools
import importlib
import inspect
import os
import pkgutil
import sys
import textwrap
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from opsmith.runtime import _core

if TYPE_CHECKING:
    from opsmith.codegen.toolchain.entries import Declaration

Function = Callable[..., Any]

# The standard library's ops, private ones too, for native functions to call. It is filled as that
# library is imported, so look a name up at the time of the call.
standard = SimpleNamespace()

# Every kernel op that has been imported, built, decorated or received, by its id. torch finds one
# here when it has only a saved program's name for it, or its compiler's stand-in.
live_ops: WeakValueDictionary[int, _core.Op] = WeakValueDictionary()


def entry_of(op: _core.Op) -> "_core._Entry":
    entry: _core._Entry = vars(op).get("_table") or vars(op).setdefault("_table", op._entry())
    return entry


def home_of(op: _core.Op) -> str:
    """The name of its module, which for a built or a decorated op comes from its content."""
    return getattr(vars(op).get("_library"), "module", op.__module__)


def _docstring(declaration: Function) -> str:
    first, newline, rest = (declaration.__doc__ or "").partition("\n")
    return first + newline + textwrap.dedent(rest).rstrip()


def _find_function(dotted_name: str) -> Function:
    function: Function = pkgutil.resolve_name(dotted_name)
    if not callable(function):
        raise TypeError(f"it is a {type(function).__name__}, not a function")
    return function


class NativeOp:
    """A user's function under its declared signature. Unlike a function, it can pickle by value."""

    __name__: str

    def __init__(self, function: Function, declaration: Function) -> None:
        functools.update_wrapper(self, declaration)
        self.__doc__ = _docstring(declaration)
        self._function, self._signature = function, inspect.signature(declaration)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return self._function(*bound.args, **bound.kwargs)


class Library:
    """The compiled files beside a generated `__init__.py`.

    Its methods decorate a `def` that has an op's signature and docstring, and no body.
    """

    def __init__(self, module: str, file: str, table_symbol: str) -> None:
        self._start(module)
        self._load(file, table_symbol)

    def _start(self, module: str) -> None:
        self.module = module
        self.refusals: dict[str, dict[str, str]] = {}  # why an op has no gradient, by T
        self.tables: dict[str, tuple[int, ...]] = {}  # the inputs that an op looks values up in
        self.digests: dict[str, str] = {}  # of each op's declaration; version 0.1.0 wrote none
        self.size_expressions: dict[str, dict[int, Any]] = {}  # by op, then by a size's position
        self._recipe: Any = getattr(sys.modules.get(module), "__dict__", {}).get("__recipe__")

    def _load(self, file: str, table_symbol: str) -> None:
        module, self._folder = self.module, os.path.abspath(os.path.dirname(file))
        try:
            self.ffi = importlib.import_module(f"{module}._ffi").ffi
            self.lib = self.ffi.dlopen(os.path.join(os.path.dirname(file), "_kernels.so"))
        except ModuleNotFoundError as error:
            if error.name != f"{module}._ffi":
                raise
            raise ImportError(f"{module} is not compiled; write it with 'opsmith build'") from None
        except OSError as error:
            raise ImportError(f"cannot load the kernels of {module}: {error}") from None
        table = self.ffi.cast("uintptr_t", getattr(self.lib, table_symbol))
        self.ops = _core.load_ops(int(table), self.lib)
        bridges = {"bridge": _core.runtime_address(), "deriver": _core.derivatives_address()}
        for role, address in bridges.items():
            symbol = table_symbol.removesuffix("table") + role
            if hasattr(self.lib, symbol):  # only a library with derivatives has the second
                setattr(self.lib, symbol, self.ffi.cast("void *", address))

    def kernel(self, declaration: Function) -> _core.Op:
        op = self.ops[declaration.__name__]
        vars(op).update(
            __doc__=_docstring(declaration), __module__=self.module, __wrapped__=declaration
        )
        vars(op).update(_library=self, _looked_up=self.tables.get(declaration.__name__, ()))
        live_ops[id(op)] = op
        return op

    @property
    def shipped_ops(self) -> dict[str, _core.Op] | None:
        """With their first derivatives, which `opsmith.build` compiles only when wanted."""
        return None if self._recipe else self.ops

    @property
    def declaration(self) -> "Declaration | None":
        """From which to compile a derivative. A package of opsmith 0.1 has none."""
        from opsmith.codegen.toolchain.sources import read_archive

        return self._recipe.unpacked() if self._recipe else read_archive(self._folder)

    def native(
        self, dotted_name: str, where: tuple[str, int, int, str]
    ) -> Callable[[Function], Function]:
        try:
            function = _find_function(dotted_name)
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            from opsmith.codegen.errors import DeclarationError, Location

            cause = f"cannot use the native function '{dotted_name}': {error}"
            raise DeclarationError(Location(*where), cause) from None

        return functools.partial(NativeOp, function)


class PendingLibrary(Library):
    """From `opsmith.build`, with nothing compiled yet."""

    def __init__(self, module: str) -> None:
        self._start(module)
        self.ops = {}

    def kernel(self, declaration: Function) -> _core.Op:
        from opsmith.runtime.variants import Variants  # `import opsmith` has no need of it

        name = declaration.__name__
        op = self.ops[name] = _core.pending_op()
        vars(op).update(__name__=name, __qualname__=name)
        Variants(op, name, lambda: self._recipe.declaration)
        return super().kernel(declaration)

    def c_interface(self, name: str) -> Any:
        """The module's `lib` and `ffi`, for which the whole library is compiled."""
        if name not in ("lib", "ffi"):
            raise AttributeError(f"module '{self.module}' has no attribute '{name}'")
        whole = self._recipe.build(is_whole=True)
        vars(sys.modules[self.module]).update(lib=whole.lib, ffi=whole.ffi)
        return getattr(whole, name)


class StandardLibrary(Library):
    """The library that also gives `Tensor` its methods and operators."""

    def __init__(self, module: str, file: str, table_symbol: str) -> None:
        super().__init__(module, file, table_symbol)
        self.module = "opsmith"
        vars(standard).update(self.ops)

    @property
    def declaration(self) -> "Declaration":
        from opsmith.codegen.toolchain.compiler import ROOT
        from opsmith.codegen.toolchain.entries import Declaration

        return Declaration((ROOT / "ops.yaml").read_bytes(), "ops.yaml", ROOT)

    def handwritten(self, dotted_name: str) -> Callable[[Function], Function]:
        """As `native`, but with no wrapper to slow the call: the function has the signature."""
        module, _, name = dotted_name.rpartition(".")
        function: Function = getattr(importlib.import_module(module), name)

        def decorate(declaration: Function) -> Function:
            if isinstance(function, FunctionType) and not function.__doc__:
                function.__doc__ = _docstring(declaration)
            if declaration.__module__.endswith(".generated"):
                setattr(standard, declaration.__name__, function)
            return function

        return decorate

    def method(self, name: str) -> Callable[[Function], Function]:
        return functools.partial(_bound, _core.bind_method, name)

    def operator(self, symbol: str) -> Callable[[Function], Function]:
        return functools.partial(_bound, _core.bind_operator, symbol.removeprefix("unary "))


def _bound(bind: Callable[[str, Function], None], name: str, function: Function) -> Function:
    bind(name, function)
    return function
