"""Which headers a C file depends on, found without running the compiler.

Conditions are not evaluated, so the answer may hold too much. The system's headers are left out."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from .cache import digest

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n\0]+)[">]')
# For `#include MACRO`: any name that the file's macros could stand for.
_NAMED_BY_MACRO = re.compile(rb'#[ \t]*define[ \t]+\w+[ \t]+["<]([^">\n\0]+\.(?:h|c|inc))[">]')


class IncludeScanner:
    """Follows `#include` through one list of folders, and reads each file once."""

    def __init__(self, include_dirs: Iterable[Path]) -> None:
        self._include_dirs = [os.fspath(folder) for folder in include_dirs]
        self._files: dict[str, tuple[str, list[str]]] = {}
        self._times: dict[str, int] = {}
        self._found: dict[tuple[str, str], str | None] = {}

    def closure(self, source: Path) -> list[str]:
        """`source` and all that it includes, in an order that doesn't depend on their paths."""
        paths = [os.fspath(source)]
        seen = set(paths)
        for path in paths:
            fresh = [header for header in self._read(path)[1] if header not in seen]
            seen.update(fresh)
            paths += fresh
        return paths

    def digest(self, source: Path) -> str:
        return digest(self._read(path)[0] for path in self.closure(source))

    def has_changed(self, source: Path) -> bool:
        """Whether any file of the closure was written after it was read."""
        return any(os.stat(path).st_mtime_ns != self._times[path] for path in self.closure(source))

    def find(self, name: str, folder: str) -> str | None:
        """The file that `#include "name"` means in a file of `folder`."""
        if (name, folder) not in self._found:
            candidates = (os.path.join(base, name) for base in (folder, *self._include_dirs))
            path = next(filter(os.path.isfile, candidates), None)
            # Resolving ".." ends the cycle of two headers that include each other through it.
            tidy = os.path.realpath if path and ".." in path else os.path.normpath
            self._found[name, folder] = path and tidy(path)
        return self._found[name, folder]

    def _read(self, path: str) -> tuple[str, list[str]]:
        if path not in self._files:
            self._times[path] = os.stat(path).st_mtime_ns
            text = Path(path).read_bytes()
            names = _INCLUDE.findall(text) + _NAMED_BY_MACRO.findall(text)
            found = (self.find(os.fsdecode(name), os.path.dirname(path)) for name in names)
            self._files[path] = digest([text]), list(dict.fromkeys(filter(None, found)))
        return self._files[path]
