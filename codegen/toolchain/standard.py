"""Compiles opsmith itself: the standard library and the CPython extension."""

import sysconfig
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from .cache import digest
from .compiled_files import FFI_FILE, KERNELS_FILE, plan_kernels, write_ffi_module
from .compiler import GENERATED_INCLUDE, KERNEL_LEVEL, ROOT, RUNTIME_INCLUDE, Compiler
from .driver import build_shared_object
from .plan import SharedObject, Unit
from .targets import once, per_target, shipped_targets

GENERATED = ROOT / "generated"
RUNTIME = ROOT / "runtime"
_CHOOSES_TARGET = RUNTIME / "c" / "target.c"


def plan_extension(compiler: Compiler, targets: Sequence[str]) -> SharedObject:
    import numpy  # not at the top, because `compile_kernels` runs before it is installed

    sources = [*sorted(RUNTIME.glob("extension/*.c")), *sorted(RUNTIME.glob("c/*.c"))]
    paths = sysconfig.get_paths()
    system_headers = (paths["include"], paths["platinclude"], numpy.get_include())
    # Only one file needs to know the targets. The others' objects serve any choice of them.
    units = (
        *(Unit(source, KERNEL_LEVEL) for source in sources if source != _CHOOSES_TARGET),
        *once([_CHOOSES_TARGET], KERNEL_LEVEL, targets),
        *per_target([GENERATED / "c" / "casts.c"], targets),
    )
    return SharedObject(
        "the runtime",
        compiler,
        units,
        (RUNTIME_INCLUDE, GENERATED_INCLUDE, RUNTIME / "c"),
        tuple(map(Path, system_headers)),
        ("-Wl,-Bsymbolic", "-pthread", "-lm"),
    )


def compile_standard(package: Path, cache: Path) -> list[Path]:
    """Bring the compiled files of the package folder up to date, and list them."""
    compiler = Compiler.from_environment()
    targets = shipped_targets(compiler)
    extension = package / "runtime" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"
    plan = plan_extension(compiler, targets)
    _refresh(extension, plan.key, partial(build_shared_object, plan, cache=cache))
    kernels = compile_kernels(package, cache, compiler, targets)
    cdef = (GENERATED / "cdef.h").read_text(encoding="utf-8")
    ffi_module = package / "generated" / FFI_FILE
    _refresh(ffi_module, digest([cdef, version("cffi")]), partial(write_ffi_module, cdef))
    return [extension, kernels, ffi_module]


def compile_kernels(package: Path, cache: Path, compiler: Compiler, targets: Sequence[str]) -> Path:
    output = package / "generated" / KERNELS_FILE
    plan = plan_kernels("opsmith", GENERATED, compiler, targets)
    _refresh(output, plan.key, partial(build_shared_object, plan, cache=cache))
    return output


def _refresh(output: Path, key: str, make: Callable[[Path], object]) -> None:
    stamp = output.with_name(f".{output.name}.key")
    if output.exists() and stamp.exists() and stamp.read_text() == key:
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    stamp.unlink(missing_ok=True)
    make(output)
    stamp.write_text(key)
