"""The cache folder, and the hashes and locks that its users share."""

import fcntl
import os
from _blake2 import blake2b  # hashlib's own, without the 6 ms that it takes to load OpenSSL
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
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
    with path.open("a+b") as file, _flock(file.fileno(), fcntl.LOCK_EX):
        file.seek(0)
        yield file
        file.flush()


@contextmanager
def in_use(cache: Path) -> Iterator[None]:
    """Keep others from deleting entries meanwhile. Any number of threads may hold this."""
    with ExitStack() as stack:
        with suppress(OSError):  # whoever writes there will report it
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(folder_lock(cache, fcntl.LOCK_SH))
        yield


@contextmanager
def folder_lock(folder: Path, mode: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with _flock(descriptor, mode):
            yield
    finally:
        os.close(descriptor)


@contextmanager
def _flock(descriptor: int, mode: int) -> Iterator[None]:
    fcntl.flock(descriptor, mode)
    try:
        yield
    finally:
        # A child that was forked meanwhile shares the descriptor, so closing isn't enough.
        fcntl.flock(descriptor, fcntl.LOCK_UN)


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
