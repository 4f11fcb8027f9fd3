"""`opsmith.op`: a Python function as an op, compiled for each dtype when that is first called."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, overload

import numpy as np

from opsmith.codegen.locks import generator_lock
from opsmith.codegen.toolchain.cache import digest
from opsmith.codegen.toolchain.entries import Declaration
from opsmith.runtime import _core
from opsmith.runtime._core import Op
from opsmith.runtime.capture import Capture, Described, NoSource
from opsmith.runtime.library import live_ops
from opsmith.runtime.variants import Variants

Function = Callable[..., Any]
Document = dict[str, Any]

# So that a worker that is sent one op for each of its tasks loads it only once.
_received: dict[bytes, Op] = {}


def declaration_of(
    documents: Sequence[Document], file: str, library: str = "function"
) -> Declaration:
    data = json.dumps({"library": library, "ops": documents}).encode()
    return Declaration(data, file, Path("/"), is_python=True)


class Decorated:
    """Stands where a built op has its library."""

    shipped_ops = None

    def __init__(self, op: Op, document: Document, file: str, capture: Capture | None) -> None:
        self._op, self._document, self._file, self._capture = op, document, file, capture
        self._is_open = False
        variants = Variants(op, document["name"], lambda: self.declaration)
        self.size_expressions = {op.__name__: variants.size_expressions}
        self.digests = variants.digests
        vars(op)["_library"] = self
        live_ops[id(op)] = op

    @property
    def document(self) -> Document:
        if self._capture:
            with generator_lock:  # or another thread's first call would look like recursion
                self._is_open = True
                self._capture.finish()
                self._is_open = False
        return self._document

    def as_callee(self) -> Described:
        if self._is_open:
            return ["refused", "recursion is not supported", "use a loop"]
        functions = [
            each | {"file": each["file"] or self._file} for each in self.document["functions"]
        ]
        return ["op", self.document | {"functions": functions}]

    @functools.cached_property
    def declaration(self) -> Declaration:
        return declaration_of([self.document], self._file)

    @functools.cached_property
    def module(self) -> str:
        return f"_opsmith_{digest([self.declaration.data])}"

    def reduced(self) -> str | tuple[Any, ...]:
        """By name if another process can import it, and otherwise with all that builds it."""
        op = self._op
        module = None if op.__module__ == "__main__" else sys.modules.get(op.__module__)
        if getattr(module, op.__qualname__, None) is op and getattr(module, "__spec__", None):
            return str(op.__qualname__)
        members = {
            name: vars(op)[name]
            for name in ("__name__", "__qualname__", "__doc__", "__signature__")
        }
        return restore, (self.declaration.data, self._file, members)


def restore(data: bytes, file: str, members: Mapping[str, Any]) -> Op:
    if data not in _received:
        made = _core.pending_op()
        vars(made).update(members, __module__="__main__")
        Decorated(made, json.loads(data)["ops"][0], file, None)
        _received.setdefault(data, made)
    return _received[data]


def _dtype_name(dtype: Any) -> str:
    return (
        dtype
        if isinstance(dtype, str)
        else (dtype if isinstance(dtype, _core.DType) else np.dtype(dtype)).name
    )


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _plain(function: Any) -> FunctionType:
    plain = getattr(function, "py_func", function)
    if not isinstance(plain, FunctionType):
        raise TypeError(f"op: expected a function written in Python, not {type(function).__name__}")
    return plain


def _make(function: Function, signature: str | None, keys: Document, grad: Function | None) -> Op:
    plain = _plain(function)
    file = plain.__code__.co_filename
    capture = Capture(file)
    try:
        numbers = [each and capture.add(_plain(each)) for each in (plain, grad)]
    except NoSource:
        from opsmith.codegen.errors import DeclarationError, Location

        cause = f"the source of '{plain.__name__}' or of its grad cannot be found"
        hint = (
            "define it in a file or a notebook; Python keeps no text of `-c`, `exec` or its prompt"
        )
        raise DeclarationError(
            Location(file, plain.__code__.co_firstlineno, 1), cause, hint
        ) from None
    name = plain.__name__.lstrip("_") if plain.__name__.lstrip("_").isidentifier() else "anonymous"
    document = {
        "name": name + "_" * (name in ("lib", "ffi")),
        "signature": signature,
        "keys": keys | {"doc": inspect.getdoc(plain)},
        "grad": numbers[1],
        "functions": capture.functions,
    }
    made = _core.pending_op()
    vars(made).update(
        {key: getattr(plain, key) for key in ("__name__", "__qualname__", "__doc__", "__module__")}
    )
    own = inspect.signature(plain, follow_wrapped=False)
    bare = [each.replace(annotation=each.empty) for each in own.parameters.values()]
    vars(made).update(py_func=plain, __signature__=inspect.Signature(bare))
    Decorated(made, document, file, capture)
    return made


@overload
def op(function: Function, /) -> Op: ...
@overload
def op(
    signature: str | None = None,
    /,
    *,
    dtypes: Any = (),
    types: Mapping[str, Any] | None = None,
    updates: str | Sequence[str] = (),
    examples: str | Sequence[str] = (),
    grad: Function | None = None,
) -> Callable[[Function], Op]: ...
def op(
    signature: Any = None,
    /,
    *,
    dtypes: Any = (),
    types: Mapping[str, Any] | None = None,
    updates: str | Sequence[str] = (),
    examples: str | Sequence[str] = (),
    grad: Function | None = None,
) -> Any:
    """Make an op of a function that is written for NumPy or Numba.

    `signature` has a group of sizes for each input, as in "(n),(n, k)". Without it, every input is
    an element. The keywords are those of an op in YAML, and `op.py_func` is the function.

    Nothing is compiled until the first call, which raises `DeclarationError` for a mistake.
    """
    keys = {
        "dtypes": list(map(_dtype_name, _as_list(dtypes))),
        "types": {name: _dtype_name(dtype) for name, dtype in (types or {}).items()},
        "updates": _as_list(updates),
        "examples": _as_list(examples),
    }
    if signature is None or isinstance(signature, str):
        return functools.partial(_make, signature=signature, keys=keys, grad=grad)
    return _make(signature, None, keys, grad)
