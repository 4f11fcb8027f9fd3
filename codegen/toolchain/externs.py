"""The files of the user's own that a library's `extern` brings in."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from .elf import read_dynamic_names
from .includes import IncludeScanner


def library_candidates(names: Iterable[str], folders: Sequence[str | Path]) -> list[str]:
    """The files that `-l` could mean by these names, in the order of the search."""
    return [
        os.path.join(folder, file)
        for name in names
        for folder in folders
        for file in ([name[1:]] if name.startswith(":") else [f"lib{name}.so", f"lib{name}.a"])
    ]


class Externs(NamedTuple):
    """The fields of `model.Extern`, and the folder that they are relative to."""

    folder: Path
    headers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()

    @classmethod
    def from_note(cls, folder: Path, note: bytes) -> Self:
        lines = os.fsdecode(note).split("\n")
        return cls(folder, *(tuple(filter(None, line.split("\t"))) for line in lines))

    @property
    def note(self) -> bytes:
        """All but the folder. The loader lets no tab or newline into a name."""
        return os.fsencode("\n".join("\t".join(names) for names in self[1:]))

    @property
    def local(self) -> Self:
        """Without the absolute folders, which belong to the machine and not to the library."""
        include_dirs, library_dirs = (
            tuple(name for name in names if not os.path.isabs(name))
            for names in (self.include_dirs, self.library_dirs)
        )
        return self._replace(include_dirs=include_dirs, library_dirs=library_dirs)

    @property
    def search_path(self) -> tuple[Path, ...]:
        if not (self.headers or self.sources or self.include_dirs):
            return ()
        return (self.folder, *(self.folder / name for name in self.include_dirs))

    @property
    def library_path(self) -> tuple[Path, ...]:
        return tuple(self.folder / name for name in self.library_dirs)

    def source_paths(self) -> list[Path]:
        return [self.folder / name for name in self.sources]

    def read_files(self) -> dict[Path, bytes]:
        """The sources, the headers that they or the bodies include, the libraries and imports."""
        scanner = IncludeScanner(self.search_path)
        headers = (scanner.find(name, os.fspath(self.folder)) for name in self.headers)
        roots = [*self.source_paths(), *map(Path, filter(None, headers))]
        paths = [Path(path) for root in roots for path in scanner.closure(root)]
        paths += (self.folder / name for name in self.imports)
        candidates = library_candidates(self.libraries, self.library_path)
        for library in filter(Path.is_file, map(Path, candidates)):
            # The linker opens libx.so, but the dynamic loader asks for a name such as libx.so.1.
            names = read_dynamic_names(library)
            paths += [library, library.parent / names.soname] if names else [library]
        return {path: path.read_bytes() for path in filter(Path.is_file, paths)}
