"""The two files that a library's `__init__.py` loads: its kernels, and their cffi module.

Importing this needs no package, so that a fresh checkout can compile while pip installs them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .compiler import GENERATED_INCLUDE, RUNTIME_INCLUDE, Compiler
from .externs import Externs
from .plan import SharedObject, Unit
from .targets import once, per_target

KERNELS_FILE = "_kernels.so"
FFI_FILE = "_ffi.py"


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
        *once([*sorted(sources.glob("ops/*.c")), *sources.glob("table.c")], "-O1", targets),
        *(
            Unit(source, "-O2", ("-std=gnu11",), is_extern=True)
            for source in externs.source_paths()
        ),
    )
    # A sanitizer's functions are supplied by the program that loads the library.
    is_sanitized = any(flag.startswith("-fsanitize") for flag in compiler.cflags)
    checks = () if is_sanitized else ("-Wl,--no-undefined",)
    libraries = (f"-l{name}" for name in (*externs.libraries, "m"))
    return SharedObject(
        label,
        compiler,
        units,
        (RUNTIME_INCLUDE, GENERATED_INCLUDE),
        link_flags=(*checks, "-Wl,-Bsymbolic", *run_path(externs.library_path), *libraries),
        extern_include_dirs=externs.search_path,
        extern_library_dirs=externs.library_path,
    )


def run_path(folders: Iterable[str | Path]) -> list[str]:
    return [word for folder in folders for word in ("-Xlinker", "-rpath", "-Xlinker", str(folder))]


def write_ffi_module(cdef: str, output: Path) -> None:
    """An out-of-line module, because parsing the declarations at import is 20 times slower."""
    import cffi
    from cffi.recompiler import make_py_source

    ffi = cffi.FFI()
    ffi.cdef(cdef)
    make_py_source(ffi, output.stem, str(output))  # unlike emit_python_code, it prints nothing
