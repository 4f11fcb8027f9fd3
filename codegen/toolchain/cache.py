"""The cache folder, and the hashes and locks that its users share."""

import fcntl
import os
from _blake2 import blake2b  # hashlib's own, without the 6 ms that it takes to load OpenSSL
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import BuildError


def cache_folder() -> Path:
    # Not platformdirs: importing it takes 21 ms, longer than a whole cached build.
    base = os.environ.get("XDG_CACHE_HOME", "")
    default = Path(base if os.path.isabs(base) else "~/.cache", "opsmith")  # as XDG specifies
    folder = Path(os.environ.get("OPSMITH_CACHE_DIR") or default)
    try:
        return folder.expanduser().absolute()
    except RuntimeError:
        raise BuildError(
            f"there is no home folder to hold the cache {folder}; "
            "set OPSMITH_CACHE_DIR to a folder that can be written"
        ) from None


@contextmanager
def writing_to(cache: Path) -> Iterator[None]:
    """Make the cache folder, and explain any failure to write there."""
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BuildError(
            f"cannot write to the cache folder {cache}: {error}; "
            "set OPSMITH_CACHE_DIR to a folder that can be written"
        ) from None


@contextmanager
def locked(path: Path) -> Iterator[BinaryIO]:
    """Open or create a file, for this thread alone. The lock ends with a killed process."""
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            file.seek(0)
            yield file
            file.flush()
        finally:
            # A child that was forked meanwhile shares the descriptor, so closing isn't enough.
            fcntl.flock(file, fcntl.LOCK_UN)


def digest(parts: Iterable[str | bytes]) -> str:
    hasher = blake2b(digest_size=16)
    for part in parts:
        data = os.fsencode(part)
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()


def digest_folder(folder: Path, skip: str) -> str:
    """A hash of the names and contents of all files below `folder`, wherever it lies."""
    parts: list[str | bytes] = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name == skip:
            continue
        if entry.is_dir():
            parts += entry.name, digest_folder(Path(entry.path), skip)
        else:
            with open(entry.path, "rb", buffering=0) as file:
                parts += entry.name, file.read()
    return digest(parts)


def prune(folder: Path, limit_nbytes: int) -> None:
    """Delete the least recently used files until the rest fit the limit."""
    files = []
    for entry in os.scandir(folder):
        try:
            status = entry.stat()
        except FileNotFoundError:
            continue  # another build is pruning too
        files.append((status.st_mtime, status.st_size, entry.path))
    for _, nbytes, path in sorted(files, reverse=True):
        limit_nbytes -= nbytes
        if limit_nbytes < 0:
            Path(path).unlink(missing_ok=True)
