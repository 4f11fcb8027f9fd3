"""Compiles an op for each dtype when that is first called."""

import ast
import ctypes
import functools
from collections.abc import Callable
from typing import Any

from opsmith.codegen.locks import ThreadLock, generator_lock
from opsmith.codegen.toolchain.entries import (
    ALL_DTYPES,
    SHARED_LIBRARIES_FILE,
    Declaration,
    Part,
    found_or_built,
)
from opsmith.codegen.toolchain.errors import LoadError
from opsmith.codegen.toolchain.shared_libraries import loading, unpack_libraries
from opsmith.runtime import _core
from opsmith.runtime._core import Op

_switch_lock = ThreadLock()


def _guess_dtype(arguments: tuple[Any, ...]) -> str:
    """Integers beside floats are mostly indices. A wrong guess costs only time."""
    names = (str(getattr(x, "dtype", "")).rpartition(".")[2] for x in arguments)
    given = [name for name in names if name in _core.dtypes]
    floats = [name for name in given if "float" in name or "complex" in name]
    dtypes = [_core.dtypes[name] for name in floats or given]
    return _core.result_type(*dtypes).name if dtypes else "float64"


def load_part(declaration: Declaration, part: Part) -> tuple[Op | None, dict[str, Any]]:
    """The one op of a part, if it has any, and what the generator wrote beside it."""
    target = _core.cpu_target().replace("neon", "baseline")
    with found_or_built(declaration, target, part) as entry:
        with generator_lock:
            facts = ast.literal_eval((entry.package / "facts").read_text("utf-8"))
        if not facts["table"]:
            return None, facts
        with loading(unpack_libraries((entry.package / SHARED_LIBRARIES_FILE).read_bytes())):
            try:
                library = ctypes.CDLL(str(entry.package / "_kernels.so"))
            except OSError as error:
                raise LoadError(f"cannot load the kernels of {part.op}: {error}") from None
    table = ctypes.addressof(ctypes.c_char.in_dll(library, facts["table"]))
    (op,) = _core.load_ops(table, library).values()
    return op, facts


class Variants:
    """Serves a pending op. Each variant has the op's whole table, and the loops of one dtype."""

    def __init__(self, op: Op, name: str, declaration: Callable[[], Declaration]) -> None:
        self._op, self._name, self._declaration = op, name, declaration
        self._variants: dict[str, Op] = {}
        self._by_kernel: dict[int, Op] = {}
        self.size_expressions: dict[int, Any] = {}
        self.digests: dict[str, str] = {}
        complete = functools.partial(self._adopt, ALL_DTYPES)
        vars(op).update(_prepare=self._prepare, _with_kernel=self._with_kernel, _complete=complete)

    def _adopt(self, dtype: str) -> Op:
        if dtype not in self._variants:
            variant, facts = load_part(self._declaration(), Part("kernels", self._name, dtype))
            assert variant
            vars(variant)["_looked_up"] = facts["tables"]
            self.size_expressions.update(facts["sizes"])
            self.digests[self._name] = facts["digest"]
            self._variants.setdefault(dtype, variant)
        return self._switch_to(self._variants[dtype])

    def _switch_to(self, variant: Op) -> Op:
        """Once the op has every loop it must keep them, because a ufunc is made from it."""
        with _switch_lock:
            self._op._adopt(self._variants.get(ALL_DTYPES) or variant)
        return variant

    def _prepare(self, /, *args: Any, out: Any = None, **kwargs: Any) -> None:
        self._adopt(_guess_dtype((*args, *kwargs.values())))

    def _with_kernel(self, kernel: int) -> Op:
        if kernel not in self._by_kernel:
            dtype = self._op._entry()["kernels"][kernel][0]
            self._by_kernel[kernel] = self._adopt(dtype.name if dtype else ALL_DTYPES)
        return self._switch_to(self._by_kernel[kernel])
