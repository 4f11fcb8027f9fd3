"""`opsmith.build`: from a declaration to an imported library."""

import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from opsmith.codegen.locks import ThreadLock
from opsmith.codegen.toolchain.entries import (
    SHARED_LIBRARIES_FILE,
    WHOLE,
    Declaration,
    Part,
    found_or_built,
)
from opsmith.codegen.toolchain.errors import LoadError
from opsmith.codegen.toolchain.shared_libraries import loading, unpack_libraries
from opsmith.codegen.toolchain.sources import with_files
from opsmith.runtime._core import cpu_target
from opsmith.runtime.pickling import BuiltLibrary

_OUTLINE = Part("outline")
_import_lock = ThreadLock()


class Recipe(NamedTuple):
    """All that another machine needs to build a library again. A built one has `__recipe__`."""

    declaration: Declaration
    extern_files: dict[Path, bytes]

    def build(self, *, is_whole: bool = False) -> ModuleType:
        return build_for_target(self.unpacked(), cpu_target(), WHOLE if is_whole else _OUTLINE)

    def unpacked(self) -> Declaration:
        return with_files(self.declaration, self.extern_files)


def build(path: str | os.PathLike[str] | None = None, *, text: str | None = None) -> ModuleType:
    """Check and import the ops of a YAML file, or of YAML `text`.

    Each dtype of an op is compiled for this CPU when it is first called, and cached by content, in
    `OPSMITH_CACHE_DIR` or else the user's cache folder. A file with C bodies, `extern` or `import`
    is compiled at once, as is a lone kernel. With `text`, paths are relative to the current folder.

    Raises `DeclarationError` for a mistake in the declaration, and `BuildError` if the compiler
    is missing or fails, if the cache cannot be written, or if a shared library under `extern`
    cannot be loaded.
    """
    if path is not None and text is None:
        file = os.fsdecode(path)
        if "\n" in file:
            raise ValueError("build: the path has several lines; pass YAML as build(text=...)")
        return _build(Declaration.from_file(file))
    if path is None and text is not None:
        if not isinstance(text, str):
            raise TypeError(f"build: text must be a str, not {type(text).__name__}")
        return _build(Declaration(text.encode(errors="surrogatepass"), None, Path.cwd()))
    raise TypeError("build: give either a path or text=, and not both")


def _build(declaration: Declaration) -> ModuleType:
    return build_for_target(declaration, cpu_target(), _OUTLINE)


def build_for_target(declaration: Declaration, target: str, part: Part = WHOLE) -> ModuleType:
    """`target` is this CPU's, or a lower one."""
    target = "baseline" if target == "neon" else target
    with found_or_built(declaration, target, part) as entry, _import_lock:
        # Named by its key, so it hides no other module, and an edited file gives a new one.
        name = f"_opsmith_{entry.package.name}"
        if name not in sys.modules:
            _import(name, entry.package, Recipe(declaration, entry.extern_files))
        return sys.modules[name]


def _import(name: str, package: Path, recipe: Recipe) -> None:
    spec = importlib.util.spec_from_file_location(name, package / "__init__.py")
    assert spec and spec.loader
    libraries = unpack_libraries((package / SHARED_LIBRARIES_FILE).read_bytes())
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    module.__class__ = BuiltLibrary
    vars(module)["__recipe__"] = recipe
    try:
        with loading(libraries):
            spec.loader.exec_module(module)
    except BaseException as error:
        del sys.modules[name]
        if isinstance(error, ImportError):
            raise LoadError(str(error)) from None
        raise
