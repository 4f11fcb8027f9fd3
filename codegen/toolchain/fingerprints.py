"""Tells whether the files that a build depended on are still as they were."""

import os
import stat
from collections.abc import Iterable

from .cache import digest

# Every link reads megabytes of the C library, and hashing those would double a cached build's time.
_MAX_HASHED_NBYTES = 256 << 10

# By path. It includes paths that held nothing, where a new file would now be found first.
Fingerprints = dict[str, str]


def fingerprint(path: str) -> str:
    """A text that changes when the file does. It is empty if there is none."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return "not a file"
        if status.st_size > _MAX_HASHED_NBYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        with open(path, "rb", buffering=0) as file:
            return digest([file.read()])
    except OSError:
        return ""


def take_fingerprints(paths: Iterable[str]) -> Fingerprints:
    return {path: fingerprint(path) for path in paths}


def digest_fingerprints(fingerprints: Fingerprints) -> str:
    return digest(["\0".join(map("\0".join, sorted(fingerprints.items())))])


def pack_paths(paths: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(paths))


def unpack_paths(packed: bytes) -> list[str]:
    return os.fsdecode(packed).split("\0") if packed else []
