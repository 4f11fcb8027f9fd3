"""Deletes from the cache: what is beyond its limits, or all of it."""

import fcntl
import os
import re
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from . import zig
from .cache import folder_lock, locked, writing_to

LIBRARY_CACHE_NBYTES = 512 << 20
# An estimate of the size of `libraries`. Measuring thousands of folders would slow every build.
_TALLY_FILE = "libraries-size"
_FOLDERS = ("libraries", "objects", "sources")
# OPSMITH_CACHE_DIR may be a folder with other things in it, so we delete only names of our own.
_ENTRY = re.compile(r"[0-9a-f]{32}(\.\w+)?")
_BESIDE_FOLDERS = re.compile(rf"toolkit-[0-9a-f]{{32}}|{_TALLY_FILE}|{zig.CACHE_FOLDER}")
_BLOCK_NBYTES = 4096


def prune(folder: Path, limit_nbytes: int) -> int:
    """Delete the least recently used entries until the rest fit the limit. Returns their size."""
    entries = []
    for path in _named(folder, _ENTRY):
        with suppress(FileNotFoundError):  # another build is pruning too
            status = os.lstat(path)
            entries.append((status.st_mtime_ns, _nbytes(path, status), path))
    seen_nbytes = kept_nbytes = 0
    for _, nbytes, path in sorted(entries, reverse=True):
        seen_nbytes += nbytes
        if seen_nbytes > limit_nbytes:
            _remove(path)
        else:
            kept_nbytes = seen_nbytes
    return kept_nbytes


def count_new_files(cache: Path, *paths: Path) -> None:
    with locked(cache / _TALLY_FILE) as file:
        tally = file.read()
        if tally.isdigit():
            file.truncate(0)
            file.write(b"%d" % (int(tally) + _total_nbytes(paths)))


def limit_libraries(cache: Path) -> None:
    """While another build is running this does nothing, and the last to finish prunes."""
    only_if_idle = fcntl.LOCK_EX | fcntl.LOCK_NB
    with suppress(OSError), folder_lock(cache, only_if_idle), locked(cache / _TALLY_FILE) as file:
        tally = file.read()
        if not tally.isdigit() or int(tally) > LIBRARY_CACHE_NBYTES:
            # With room to spare, so that the next build needn't measure again.
            nbytes = prune(cache / "libraries", LIBRARY_CACHE_NBYTES * 3 // 4)
            file.truncate(0)
            file.write(b"%d" % nbytes)


def cache_nbytes(cache: Path) -> int:
    return _total_nbytes(_contents(cache))


def clear(cache: Path) -> int:
    """Waits for the builds that are running. Returns the size of what it deleted."""
    if not cache.exists():
        return 0
    with writing_to(cache), folder_lock(cache, fcntl.LOCK_EX):
        nbytes = cache_nbytes(cache)
        for path in _contents(cache):
            _remove(path)
        for name in _FOLDERS:
            with suppress(OSError):  # it is absent, or holds files of the user's
                (cache / name).rmdir()
    return nbytes


def size_text(nbytes: int) -> str:
    return f"{nbytes / 2**20:.1f} MiB"


def _named(folder: Path, pattern: re.Pattern[str]) -> list[str]:
    names = os.listdir(folder) if folder.is_dir() else []
    return [os.path.join(folder, name) for name in filter(pattern.fullmatch, names)]


def _contents(cache: Path) -> list[str]:
    entries = (path for name in _FOLDERS for path in _named(cache / name, _ENTRY))
    return [*entries, *_named(cache, _BESIDE_FOLDERS)]


def _nbytes(path: str | Path, status: os.stat_result) -> int:
    """In whole blocks, because most files of an entry are much smaller than one."""
    inside = _total_nbytes(Path(path).iterdir()) if stat.S_ISDIR(status.st_mode) else 0
    return inside + max(1, -(-status.st_size // _BLOCK_NBYTES)) * _BLOCK_NBYTES


def _total_nbytes(paths: Iterable[str | Path]) -> int:
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):  # a running build has moved it
            total += _nbytes(path, os.lstat(path))
    return total


def _remove(path: str) -> None:
    try:
        Path(path).unlink(missing_ok=True)
    except IsADirectoryError:
        shutil.rmtree(path)
