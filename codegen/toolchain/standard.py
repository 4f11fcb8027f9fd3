"""Compiles opsmith itself: the standard library and the CPython extension."""

import sysconfig
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy

from .cache import digest
from .compiler import GENERATED_INCLUDE, ROOT, RUNTIME_INCLUDE, Compiler
from .driver import SharedObject, build_shared_object
from .library import FFI_FILE, KERNELS_FILE, plan_kernels, write_ffi_module
from .targets import once, per_target, shipped_targets

GENERATED = ROOT / "generated"
RUNTIME = ROOT / "runtime"


def plan_extension(compiler: Compiler, targets: Sequence[str]) -> SharedObject:
    sources = [*sorted(RUNTIME.glob("extension/*.c")), *sorted(RUNTIME.glob("c/*.c"))]
    paths = sysconfig.get_paths()
    system_headers = (paths["include"], paths["platinclude"], numpy.get_include())
    return SharedObject(
        "the runtime",
        compiler,
        (*once(sources, "-O3", targets), *per_target([GENERATED / "c" / "casts.c"], targets)),
        (RUNTIME_INCLUDE, GENERATED_INCLUDE, RUNTIME / "c"),
        tuple(map(Path, system_headers)),
        ("-Wl,-Bsymbolic", "-pthread", "-lm"),
    )


def compile_standard(package: Path, cache: Path) -> list[Path]:
    """Bring the compiled files of the package folder up to date, and list them."""
    compiler = Compiler.from_environment()
    targets = shipped_targets(compiler)
    extension_file = f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"
    plans = {
        package / "runtime" / extension_file: plan_extension(compiler, targets),
        package / "generated" / KERNELS_FILE: plan_kernels("opsmith", GENERATED, compiler, targets),
    }
    for output, plan in plans.items():
        _refresh(output, plan.key, partial(build_shared_object, plan, cache=cache))
    cdef = (GENERATED / "cdef.h").read_text(encoding="utf-8")
    ffi_module = package / "generated" / FFI_FILE
    _refresh(ffi_module, digest([cdef, version("cffi")]), partial(write_ffi_module, cdef))
    return [*plans, ffi_module]


def _refresh(output: Path, key: str, make: Callable[[Path], None]) -> None:
    stamp = output.with_name(f".{output.name}.key")
    if output.exists() and stamp.exists() and stamp.read_text() == key:
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    make(output)
    stamp.write_text(key)
