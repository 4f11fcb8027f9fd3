"""Adds a library to the cache of `opsmith.build`."""

import compileall
import shutil
from dataclasses import replace
from pathlib import Path
from py_compile import PycInvalidationMode

from ..derivative import Derivative
from ..frontend.loader import load_bytes
from ..frontend.python import load_functions
from ..generate import (
    render_library,
    render_lone_derivative,
    render_lone_op,
    render_outline,
    write_files,
)
from ..locks import generator_lock
from ..model import CBody, Extern, Library, Op
from .cache import locked, writing_to
from .entries import (
    CHECKSUM_FILE,
    SHARED_LIBRARIES_FILE,
    Declaration,
    Entry,
    Part,
    Request,
    checksum,
    find_entry,
)
from .fingerprints import Fingerprints, pack_paths
from .library import compile_package, externs_of
from .pruning import count_new_files
from .shared_libraries import pack_libraries


def load_declaration(declaration: Declaration) -> Library:
    load = load_functions if declaration.is_python else load_bytes
    with generator_lock:
        return load(declaration.data, declaration.file, declaration.folder)


def build_entry(request: Request) -> Entry:
    library = load_declaration(request.declaration)
    externs = externs_of(library)
    with writing_to(request.cache):
        request.note.parent.mkdir(exist_ok=True)
        # Of several processes that want one library, the first builds it and the rest find it.
        with locked(request.note.with_suffix(".lock")):
            request.note.write_bytes(externs.note)
            if entry := find_entry(request):
                return entry
            partial = request.note.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)  # left by a build that was killed
            try:
                inputs = _fill(partial, library, request)
                request.input_list(externs).write_bytes(pack_paths(inputs))
                if entry := find_entry(request):
                    return entry  # an edit was undone, and another process may be using this one
                entry = request.entry(externs, inputs)
                shutil.rmtree(entry.package, ignore_errors=True)  # damaged, if it is there
                partial.rename(entry.package)
                lists = request.note, request.note.with_suffix(".lock"), request.input_list(externs)
                count_new_files(request.cache, entry.package, *lists)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return entry


def _can_wait(library: Library) -> bool:
    """Only a compiler finds the mistakes in C, and other files may change before a first call."""
    kernels = [op for op in library.ops.values() if isinstance(op, Op)]
    if sum(len(op.dtypes) for op in kernels if not op.is_private) == 1:
        return False  # its only kernel is sure to be wanted
    has_c = any(isinstance(body, CBody) for op in kernels for body in op.bodies.values())
    return not (has_c or library.is_standard) and replace(library.extern, where=None) == Extern()


def _render(library: Library, request: Request) -> dict[str, str]:
    match request.part:
        case Part("kernels", name, dtype):
            return render_lone_op(library, name, dtype, request.target)
        case Part("derivative", name, dtype, Derivative() as derivative):
            return render_lone_derivative(library, name, derivative, dtype, request.target)
    return render_library(library, gradients=False)


def _compile(folder: Path, library: Library, request: Request) -> Fingerprints:
    with generator_lock:
        files = _render(library, request)
    if not any(name.startswith("c/") for name in files):  # a derivative that is zero, or refused
        write_files(files, folder)
        return {}
    inputs = compile_package(
        library, files, folder, request.compiler, [request.target], request.cache, is_shipped=False
    )
    (folder / SHARED_LIBRARIES_FILE).write_bytes(pack_libraries(inputs.shared_libraries))
    shutil.rmtree(folder / "c")
    return inputs.fingerprints


def _fill(folder: Path, library: Library, request: Request) -> Fingerprints:
    fingerprints: Fingerprints = {}
    if request.part.kind == "outline" and _can_wait(library):
        with generator_lock:
            write_files(render_outline(library), folder)
        (folder / SHARED_LIBRARIES_FILE).write_bytes(pack_libraries([]))
    else:
        fingerprints = _compile(folder, library, request)
    # Importing would add the bytecode later, outside the checksum.
    compileall.compile_dir(folder, quiet=2, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
    (folder / CHECKSUM_FILE).write_text(checksum(folder))
    return fingerprints
