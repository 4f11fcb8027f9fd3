"""The files of the user's own that a library's `extern` brings in."""

import os
from pathlib import Path
from typing import NamedTuple, Self

from .includes import IncludeScanner


class Externs(NamedTuple):
    """The fields of `model.Extern`, and the folder that they are relative to."""

    folder: Path
    headers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    library_dirs: tuple[str, ...] = ()

    @classmethod
    def from_note(cls, folder: Path, note: bytes) -> Self:
        lines = os.fsdecode(note).split("\n")
        return cls(folder, *(tuple(filter(None, line.split("\t"))) for line in lines))

    @property
    def note(self) -> bytes:
        """All but the folder. The loader lets no tab or newline into a name."""
        return os.fsencode("\n".join("\t".join(names) for names in self[1:]))

    @property
    def search_path(self) -> tuple[Path, ...]:
        if not (self.headers or self.sources or self.include_dirs):
            return ()
        return (self.folder, *(self.folder / name for name in self.include_dirs))

    @property
    def link_flags(self) -> tuple[str, ...]:
        flags: list[str] = []
        for folder in (self.folder / name for name in self.library_dirs):
            flags += f"-L{folder}", "-Xlinker", "-rpath", "-Xlinker", str(folder)
        return (*flags, *(f"-l{name}" for name in self.libraries))

    def source_paths(self) -> list[Path]:
        return [self.folder / name for name in self.sources]

    def read_files(self, more_include_dirs: tuple[Path, ...]) -> dict[Path, bytes]:
        """The sources, the headers that they or the bodies include, and the libraries."""
        scanner = IncludeScanner((*self.search_path, *more_include_dirs))
        headers = (scanner.find(name, os.fspath(self.folder)) for name in self.headers)
        roots = [*self.source_paths(), *map(Path, filter(None, headers))]
        paths = [Path(path) for root in roots for path in scanner.closure(root)]
        libraries = (
            self.folder / folder / f"lib{name}{suffix}"
            for folder in self.library_dirs
            for name in self.libraries
            for suffix in (".so", ".a")
        )
        return {path: path.read_bytes() for path in [*paths, *filter(Path.is_file, libraries)]}
