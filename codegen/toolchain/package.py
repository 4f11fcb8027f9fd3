"""`opsmith build`: a package for every CPU target, which imports with no compiler."""

import os
import shutil
import tempfile
from pathlib import Path

from ..generate import render_library
from ..model import Library
from ..shipped_names import check_shipped_name
from .cache import cache_folder
from .compiled_files import KERNELS_FILE
from .compiler import Compiler
from .entries import Declaration
from .errors import BuildError
from .library import compile_package, externs_of
from .sources import write_archive
from .targets import shipped_targets


def build_package(library: Library, out_dir: Path, declaration: Declaration | None = None) -> Path:
    """Write `out_dir/<library>`. An earlier build there is replaced only on success.

    A library of decorated functions has no text of its own, and needs its `declaration`."""
    check_shipped_name(library)
    if library.is_standard:
        raise BuildError("the standard library is built with opsmith itself, by pip or make")
    package = out_dir.absolute() / library.name
    if package.exists() and not _is_replaceable(package):
        raise BuildError(
            f"{package} exists and was not written by 'opsmith build'; "
            "remove it, or choose another folder"
        )
    files = render_library(library, processes=len(os.sched_getaffinity(0)))
    compiler = Compiler.from_environment()
    package.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".opsmith-", dir=package.parent) as scratch:
        fresh = Path(scratch, "new")
        targets = shipped_targets(compiler)
        compile_package(library, files, fresh, compiler, targets, cache_folder(), is_shipped=True)
        shutil.rmtree(fresh / "c")
        (fresh / "py.typed").touch()
        declaration = declaration or Declaration(
            library.text.encode(), library.file, library.folder
        )
        write_archive(declaration, externs_of(library), fresh)
        if package.exists():
            _keep_added_files(package, fresh)
            package.rename(Path(scratch, "old"))
        fresh.rename(package)
    return package


def _is_replaceable(package: Path) -> bool:
    return package.is_dir() and ((package / KERNELS_FILE).exists() or not any(package.iterdir()))


def _keep_added_files(old: Path, fresh: Path) -> None:
    """An author may have put modules or data of their own beside ours."""
    for path in old.rglob("*"):
        kept = fresh / path.relative_to(old)
        if path.is_file() and not kept.exists() and "__pycache__" not in path.parts[-2:]:
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, kept, follow_symlinks=False)
