"""Compiles an op for each dtype when that is first called."""

import ast
import ctypes
import functools
from collections.abc import Callable
from typing import Any

from opsmith.codegen.locks import ThreadLock
from opsmith.codegen.toolchain.entries import ALL_DTYPES, Declaration, Part, found_or_built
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


class Variants:
    """Serves a pending op. Each variant has the op's whole table, and the loops of one dtype."""

    def __init__(self, op: Op, name: str, declaration: Callable[[], Declaration]) -> None:
        self._op, self._name, self._declaration = op, name, declaration
        self._variants: dict[str, Op] = {}
        self._by_kernel: dict[int, Op] = {}
        self.size_expressions: dict[int, Any] = {}
        complete = functools.partial(self._adopt, ALL_DTYPES)
        vars(op).update(_prepare=self._prepare, _with_kernel=self._with_kernel, _complete=complete)

    def _adopt(self, dtype: str) -> Op:
        if dtype not in self._variants:
            target = _core.cpu_target().replace("neon", "baseline")
            part = Part("kernels", self._name, dtype)
            with found_or_built(self._declaration(), target, part) as entry:
                facts = ast.literal_eval((entry.package / "facts").read_text("utf-8"))
                library = ctypes.CDLL(str(entry.package / "_kernels.so"))
            table = ctypes.addressof(ctypes.c_char.in_dll(library, facts["table"]))
            (variant,) = _core.load_ops(table, library).values()
            self.size_expressions.update(facts["sizes"])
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
