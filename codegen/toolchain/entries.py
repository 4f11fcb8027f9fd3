"""The cache of `opsmith.build`. Finding an entry imports neither YAML nor Jinja, and runs nothing.

The key has three steps, because each learns from an earlier build what the next must hash:

1. The declaration and the toolchain name a note, which holds the parsed `extern` section.
2. That section and its folder name a list of the paths that the compiler and linker depended on.
3. What those paths hold now names the entry."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

from ..derivative import Derivative
from .cache import cache_folder, digest, digest_folder, in_use
from .compiler import Compiler
from .externs import Externs
from .fingerprints import Fingerprints, digest_fingerprints, take_fingerprints, unpack_paths
from .toolkit import toolkit_digest

CHECKSUM_FILE = "checksum"
SHARED_LIBRARIES_FILE = "shared-libraries"
_MAX_FILE_BYTES = 4 * 2**20  # as in the loader, which is too slow to import here


class Declaration(NamedTuple):
    """A file as it was read, or text that has none."""

    data: bytes
    file: str | None  # as messages name it
    folder: Path  # absolute; `extern` paths are relative to it
    is_python: bool = False  # then the data is what runtime/capture.py makes of decorated functions

    @classmethod
    def from_file(cls, file: str) -> Self:
        with open(file, "rb") as stream:
            # One byte past the limit is enough for the loader to refuse the file.
            return cls(stream.read(_MAX_FILE_BYTES + 1), file, Path(file).parent.resolve())


ALL_DTYPES = "all"


class Part(NamedTuple):
    """What to build of a declaration.

    An outline is the library's Python alone, where its kernels can wait for their first call."""

    kind: Literal["library", "outline", "kernels", "derivative"] = "library"
    op: str = ""
    dtype: str = ALL_DTYPES
    derivative: Derivative | None = None


WHOLE = Part()


class Entry(NamedTuple):
    package: Path
    extern_files: dict[Path, bytes]


class Request(NamedTuple):
    declaration: Declaration
    target: str
    compiler: Compiler
    cache: Path
    part: Part = WHOLE

    @property
    def note(self) -> Path:
        name = os.path.basename(self.declaration.file or "")
        setup = [toolkit_digest(self.cache), self.compiler.identity, self.target]
        setup += map(str, (*self.part, self.declaration.is_python))
        bytecode = f"{sys.implementation.cache_tag} {sys.flags.optimize} {sys.pycache_prefix}"
        key = digest([self.declaration.data, name, *setup, bytecode])
        return self.cache / "libraries" / f"{key}.note"

    def input_list(self, externs: Externs) -> Path:
        folders = map(str, (*externs.search_path, *externs.library_path))
        key = digest([self.note.name, externs.note, *folders])
        return self.cache / "libraries" / f"{key}.inputs"

    def entry(self, externs: Externs, inputs: Fingerprints) -> Entry:
        files = externs.read_files()
        key = digest([self.input_list(externs).name, digest_fingerprints(inputs), *files.values()])
        return Entry(self.cache / "libraries" / key, files)


@contextmanager
def found_or_built(declaration: Declaration, target: str, part: Part = WHOLE) -> Iterator[Entry]:
    """The compiled package of a declaration, for one CPU target. It may be deleted afterwards."""
    request = Request(declaration, target, Compiler.from_environment(), cache_folder(), part)
    with in_use(request.cache):
        if entry := find_entry(request):
            yield entry
            return
        from .new_entry import build_entry
        from .pruning import limit_libraries

        yield build_entry(request)
    limit_libraries(request.cache)


def checksum(package: Path) -> str:
    return digest_folder(package, skip=CHECKSUM_FILE)


def find_entry(request: Request) -> Entry | None:
    """A whole entry, or None. Loading a damaged library would crash the process."""
    with suppress(OSError, ValueError, TypeError):
        note = request.note
        externs = Externs.from_note(request.declaration.folder, note.read_bytes())
        input_list = request.input_list(externs)
        entry = request.entry(externs, take_fingerprints(unpack_paths(input_list.read_bytes())))
        if (entry.package / CHECKSUM_FILE).read_text() == checksum(entry.package):
            _mark_as_used(entry.package, input_list, note)
            return entry
    return None


def _mark_as_used(*paths: Path) -> None:
    with suppress(OSError):  # a read-only cache still serves
        for path in paths:
            os.utime(path)
