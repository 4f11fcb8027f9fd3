"""The cache of `opsmith.build`. Finding an entry imports neither YAML nor Jinja, and runs nothing.

The key has two steps, because only the parsed file says which `extern` files it has. The first
step names a note that holds them, and the second adds their contents."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from .cache import cache_folder, digest, digest_folder
from .compiler import GENERATED_INCLUDE, ROOT, RUNTIME_INCLUDE, Compiler
from .externs import Externs

CHECKSUM_FILE = "checksum"
_MAX_FILE_BYTES = 4 * 2**20  # as in the loader, which is too slow to import here


class Declaration(NamedTuple):
    """A file as it was read, or text that has none."""

    data: bytes
    file: str | None  # as messages name it
    folder: Path  # absolute; `extern` paths are relative to it

    @classmethod
    def from_file(cls, file: str) -> Self:
        with open(file, "rb") as stream:
            # One byte past the limit is enough for the loader to refuse the file.
            return cls(stream.read(_MAX_FILE_BYTES + 1), file, Path(file).parent.resolve())


class Entry(NamedTuple):
    package: Path
    extern_files: dict[Path, bytes]


class Request(NamedTuple):
    declaration: Declaration
    target: str
    compiler: Compiler
    cache: Path
    gradient_of: str | None = None  # an op, whose gradient is wanted in place of the library

    @property
    def note(self) -> Path:
        name = os.path.basename(self.declaration.file or "")
        setup = [toolkit_digest(), self.compiler.identity, self.target, self.gradient_of or ""]
        bytecode = f"{sys.implementation.cache_tag} {sys.flags.optimize} {sys.pycache_prefix}"
        key = digest([self.declaration.data, name, *setup, bytecode])
        return self.cache / "libraries" / f"{key}.note"

    def entry(self, externs: Externs) -> Entry:
        files = externs.read_files(self.compiler.include_dirs)
        key = digest([self.note.name, externs.note, *externs.link_flags, *files.values()])
        return Entry(self.cache / "libraries" / key, files)


def find_or_build(declaration: Declaration, target: str, gradient_of: str | None = None) -> Entry:
    """The compiled package of a declaration, for one CPU target."""
    request = Request(declaration, target, Compiler.from_environment(), cache_folder(), gradient_of)
    if entry := find_entry(request):
        return entry
    from .new_entry import build_entry

    return build_entry(request)


@cache
def toolkit_digest() -> str:
    """A hash of the generator, the templates, the headers and the standard library."""
    folders = (ROOT / "codegen", ROOT / "templates", RUNTIME_INCLUDE, GENERATED_INCLUDE)
    digests = [digest_folder(folder, skip="__pycache__") for folder in folders]
    return digest([*digests, (ROOT / "ops.yaml").read_bytes()])


def checksum(package: Path) -> str:
    return digest_folder(package, skip=CHECKSUM_FILE)


def find_entry(request: Request) -> Entry | None:
    """A whole entry, or None. Loading a damaged library would crash the process."""
    with suppress(OSError, ValueError, TypeError):
        externs = Externs.from_note(request.declaration.folder, request.note.read_bytes())
        entry = request.entry(externs)
        if (entry.package / CHECKSUM_FILE).read_text() == checksum(entry.package):
            return entry
    return None
