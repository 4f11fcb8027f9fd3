"""Adds a library to the cache of `opsmith.build`."""

import compileall
import shutil
from pathlib import Path
from py_compile import PycInvalidationMode

from ..generate import render_gradient, render_library
from ..loader import load_bytes
from ..model import Library
from .cache import locked, writing_to
from .entries import CHECKSUM_FILE, Entry, Request, checksum, find_entry
from .errors import BuildError
from .library import compile_package, externs_of


def build_entry(request: Request) -> Entry:
    declaration = request.declaration
    library = load_bytes(declaration.data, declaration.file, declaration.folder)
    externs = externs_of(library)
    entry = request.entry(externs)
    with writing_to(request.cache):
        request.note.parent.mkdir(exist_ok=True)
        # Of several processes that want one library, the first builds it and the rest find it.
        with locked(request.note.with_suffix(".lock")):
            request.note.write_bytes(externs.note)
            if find_entry(request):
                return entry
            partial = request.note.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)  # left by a build that was killed
            try:
                _fill(partial, library, request)
                if request.entry(externs) != entry:
                    raise BuildError(f"an extern file of {library.file} changed during the build")
                shutil.rmtree(entry.package, ignore_errors=True)  # damaged, if it is there
                partial.rename(entry.package)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return entry


def _fill(folder: Path, library: Library, request: Request) -> None:
    name = request.gradient_of
    files = render_gradient(library, name) if name else render_library(library, gradients=False)
    compile_package(library, files, folder, request.compiler, [request.target], request.cache)
    shutil.rmtree(folder / "c")
    # Importing would add the bytecode later, outside the checksum.
    compileall.compile_dir(folder, quiet=2, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
    (folder / CHECKSUM_FILE).write_text(checksum(folder))
