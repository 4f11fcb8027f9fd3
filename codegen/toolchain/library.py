"""Compiles the rendered files of a library into what its `__init__.py` loads."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import cffi
from cffi.recompiler import make_py_source

from ..model import Library
from .compiler import GENERATED_INCLUDE, RUNTIME_INCLUDE, Compiler
from .diagnostics import mistake_behind
from .driver import SharedObject, Unit, build_shared_object
from .errors import ToolError
from .externs import Externs
from .targets import once, per_target

KERNELS_FILE = "_kernels.so"
FFI_FILE = "_ffi.py"


def externs_of(library: Library) -> Externs:
    lists = (getattr(library.extern, field) for field in Externs._fields[1:])
    return Externs(library.folder, *lists)


def plan_kernels(
    label: str,
    rendered: Path,
    compiler: Compiler,
    targets: Sequence[str],
    externs: Externs | None = None,
) -> SharedObject:
    externs = externs or Externs(rendered)
    sources = rendered / "c"
    units = (
        *per_target(sorted(sources.glob("kernels/*.c")), targets),
        *once([*sorted(sources.glob("ops/*.c")), sources / "table.c"], "-O1", targets),
        *(Unit(source, "-O2", ("-std=gnu11",)) for source in externs.source_paths()),
    )
    includes = (RUNTIME_INCLUDE, GENERATED_INCLUDE, *externs.search_path)
    # A sanitizer's functions are supplied by the program that loads the library.
    is_sanitized = any(flag.startswith("-fsanitize") for flag in compiler.cflags)
    checks = () if is_sanitized else ("-Wl,--no-undefined",)
    link_flags = (*checks, "-Wl,-Bsymbolic", *externs.link_flags, "-lm")
    return SharedObject(label, compiler, units, includes, link_flags=link_flags)


def write_ffi_module(cdef: str, output: Path) -> None:
    """An out-of-line module, because parsing the declarations at import is 20 times slower."""
    ffi = cffi.FFI()
    ffi.cdef(cdef)
    make_py_source(ffi, output.stem, str(output))  # unlike emit_python_code, it prints nothing


def compile_package(
    library: Library,
    files: Mapping[str, str],
    folder: Path,
    compiler: Compiler,
    targets: Sequence[str],
    cache: Path,
) -> None:
    """Fill an empty folder with the rendered `files` and what is compiled from them."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    kernels = plan_kernels(library.name, folder, compiler, targets, externs_of(library))
    try:
        build_shared_object(kernels, folder / KERNELS_FILE, cache)
    except ToolError as error:
        raise mistake_behind(library, error.output) or error from None
    write_ffi_module(files["cdef.h"], folder / FFI_FILE)
