"""Compiles the rendered files of a library into what its `__init__.py` loads."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..model import Library
from .compiled_files import FFI_FILE, KERNELS_FILE, plan_kernels, run_path, write_ffi_module
from .compiler import Compiler
from .diagnostics import mistake_behind
from .driver import Inputs, build_shared_object
from .errors import ToolError
from .externs import Externs, library_candidates
from .plan import SharedObject


def externs_of(library: Library) -> Externs:
    lists = (getattr(library.extern, field) for field in Externs._fields[1:])
    return Externs(library.folder, *lists)


def _pin_libraries(plan: SharedObject) -> SharedObject:
    """Have the dynamic loader look where the linker does, even before LD_LIBRARY_PATH."""
    found = filter(os.path.isfile, library_candidates(plan.library_names, plan.library_dirs))
    folders = dict.fromkeys(Path(path).parent.absolute() for path in found)
    flags = ("-Wl,--disable-new-dtags", *run_path(folders)) if folders else ()
    return replace(plan, link_flags=(*flags, *plan.link_flags))


def compile_package(
    library: Library,
    files: Mapping[str, str],
    folder: Path,
    compiler: Compiler,
    targets: Sequence[str],
    cache: Path,
    *,
    is_shipped: bool,
) -> Inputs:
    """Fill an empty folder with the rendered `files` and what is compiled from them."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    kernels = plan_kernels(library.name, folder, compiler, targets, externs_of(library))
    if not is_shipped:
        kernels = _pin_libraries(kernels)
    try:
        inputs = build_shared_object(kernels, folder / KERNELS_FILE, cache)
    except ToolError as error:
        raise mistake_behind(library, error.output) or error from None
    if "cdef.h" in files:
        write_ffi_module(files["cdef.h"], folder / FFI_FILE)
    return inputs
