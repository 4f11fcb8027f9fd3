"""A hash of opsmith's own sources: the generator, the templates, the headers and the standard ops.

Reading them all would double the time of a cached build. So the cache remembers their hash for as
long as their sizes and times stay the same."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .cache import digest, digest_folder, writing_to
from .compiler import GENERATED_INCLUDE, ROOT, RUNTIME_INCLUDE
from .errors import BuildError

_BYTECODE = "__pycache__"
_SOURCES = (
    ROOT / "codegen",
    ROOT / "templates",
    ROOT / "stdlib/formulas",
    ROOT / "ops.yaml",
    RUNTIME_INCLUDE,
    GENERATED_INCLUDE,
)


def _files(folder: str | Path) -> Iterator[str]:
    for entry in os.scandir(folder):
        if not entry.is_dir():
            yield entry.path
        elif entry.name != _BYTECODE:
            yield from _files(entry.path)


def _stamp(path: str | Path) -> str:
    """No tool can set the time of a status change, so an edit can't be hidden from it."""
    status = os.stat(path)
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@cache
def toolkit_digest(cache_folder: Path, sources: tuple[Path, ...] = _SOURCES) -> str:
    """It is the same wherever the sources lie, so several installs can share a cache."""
    files = (file for each in sources for file in (_files(each) if each.is_dir() else [each]))
    stamps = "\0".join(sorted(map(_stamp, files)))
    memo = cache_folder / f"toolkit-{digest(map(os.fspath, sources))}"
    with suppress(OSError, ValueError):
        remembered, seal = memo.read_text().split()
        if seal == digest([stamps, remembered]):
            return remembered
    found = digest(
        digest_folder(each, skip=_BYTECODE) if each.is_dir() else each.read_bytes()
        for each in sources
    )
    with suppress(BuildError), writing_to(cache_folder):  # a read-only cache still serves
        memo.write_text(f"{found} {digest([stamps, found])}")
    return found
