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
from typing import Any

from opsmith.runtime import _core

Function = Callable[..., Any]

# The standard library's ops, private ones too, for native functions to call. It is filled as that
# library is imported, so look a name up at the time of the call.
standard = SimpleNamespace()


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
        self.module = module
        self.refusals: dict[str, dict[str, str]] = {}  # why an op has no gradient, by T
        self._gradients: dict[str, Library] = {}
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
        bridge_symbol = table_symbol.removesuffix("table") + "bridge"
        setattr(self.lib, bridge_symbol, self.ffi.cast("void *", _core.runtime_address()))

    def kernel(self, declaration: Function) -> _core.Op:
        op = self.ops[declaration.__name__]
        vars(op).update(
            __doc__=_docstring(declaration), __module__=self.module, __wrapped__=declaration
        )
        vars(op)["_library"] = self
        return op

    def gradient(self, name: str, t: str) -> _core.Op | None:
        """The op that computes an op's gradient for this T, or None if that is zero."""
        if name not in self._gradients:
            # `opsmith.build` leaves each gradient to a library of its own, for when it is wanted.
            recipe = vars(sys.modules[self.module]).get("__recipe__")
            self._gradients[name] = recipe.build(gradient_of=name)._library if recipe else self
        holder = self._gradients[name]
        if refusal := holder.refusals.get(name, {}).get(t):
            raise NotImplementedError(refusal)
        return holder.ops.get(f"{name}.vjp")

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


class StandardLibrary(Library):
    """The library that also gives `Tensor` its methods and operators."""

    def __init__(self, module: str, file: str, table_symbol: str) -> None:
        super().__init__(module, file, table_symbol)
        self.module = "opsmith"
        vars(standard).update(self.ops)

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


def vjp(op: _core.Op, cotangent: Any, /, *inputs: Any, **parameters: Any) -> tuple[Any, ...]:
    """The gradient of `sum(cotangent * op(*inputs, **parameters))` for each input given.

    Each has its input's shape and dtype, and is None for an input that is not a float.
    With several results the cotangent is a tuple, with None for those that are not floats.
    """
    from opsmith.runtime import gradient

    return gradient.vjp(op, cotangent, inputs, parameters)


_core.Op.vjp = vjp  # type: ignore[attr-defined]


def _bound(bind: Callable[[str, Function], None], name: str, function: Function) -> Function:
    bind(name, function)
    return function
