"""The math headers on each CPU target, compiled alone. That needs no built library."""

import ctypes
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from codegen.dtypes import DTYPES, FLOAT32
from codegen.ir.functions import functions
from codegen.ir.vectors import VECTORS
from codegen.toolchain import compiler as flags
from codegen.toolchain.compiler import Compiler
from codegen.toolchain.processes import run_tool
from codegen.toolchain.targets import native_target

from .functions import Array, Function
from .targets import BLOCK_LENGTH, LOWER_TARGETS

_LOOPS = Path(__file__).with_name("loops.c")
_MOST_LANES = 16


def has_header(name: str) -> bool:
    """The operators have none."""
    return (name, FLOAT32) in functions()


@cache
def _compiled(name: str, dtype: str, target: str) -> ctypes.CDLL:
    function, compiler = functions()[name, DTYPES[dtype]], Compiler.from_environment()
    macros = {
        "HEADER": f'"{function.header}"',
        "TYPE": function.dtype.c,
        "VECTOR": VECTORS[function.dtype],
        "ARITY": function.arity,
        "VECTOR_FORM": function.vector_forms[0],
        "SCALAR_FORM": f"opsmith_{name}_{dtype}",
    }
    # The primitives of those methods are exact, so their portable definitions give the same bits.
    if target == "avx512" and native_target(compiler) != target:
        macros["AVX512_METHODS"], target = 1, "avx2"
    command = [
        *compiler.command,
        *(*flags.LANGUAGE_FLAGS, "-O2", *compiler.cflags, *flags.ARITHMETIC_FLAGS),
        *flags.TARGET_FLAGS[target],
        *(f"-I{folder}" for folder in (flags.RUNTIME_INCLUDE, flags.GENERATED_INCLUDE)),
        *(f"-D{macro}={value}" for macro, value in macros.items()),
    ]
    with tempfile.TemporaryDirectory() as folder:
        library = str(Path(folder, "loops.so"))
        run_tool([*command, "-shared", str(_LOOPS), "-lm", "-o", library])
        return ctypes.CDLL(library)


class HeaderTarget:
    def __init__(self, name: str, loop: str = "vectors") -> None:
        self.name, self._loop = name, loop
        self._block = np.empty(BLOCK_LENGTH, np.float32)

    def call(self, function: Function, arguments: Sequence[Array]) -> Array:
        """A 16-bit float is computed in float32, as a kernel does."""
        dtype, count = arguments[0].dtype, len(arguments[0])
        computed = np.float32 if dtype.itemsize == 2 else dtype
        padded = [np.pad(x.astype(computed), (0, -count % _MOST_LANES)) for x in arguments]
        return self.run(function, np.empty_like(padded[0]), padded)[:count].astype(dtype)

    def call_on_block(self, function: Function, x: Array) -> Array:
        return self.run(function, self._block, [x])

    def run(self, function: Function, results: Array, arguments: Sequence[Array]) -> Array:
        """The arrays are contiguous, and fill whole vectors."""
        loop = getattr(_compiled(function.name, results.dtype.name, self.name), self._loop)
        arrays = [results, *arguments, *[results] * (3 - len(arguments))]
        loop(ctypes.c_int64(len(results)), *(ctypes.c_void_p(x.ctypes.data) for x in arrays))
        return results


def header_targets() -> list[HeaderTarget]:
    """Those that this CPU can run, best first. One with AVX2 can run the methods of AVX-512."""
    best = native_target(Compiler.from_environment()).replace("avx2", "avx512")
    return [HeaderTarget(name) for name in (best, *LOWER_TARGETS.get(best, []))]
