"""Replacing a file so that a crash leaves either the old one or the new one."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# How FAT, network shares and mounted buckets answer a call that they don't offer.
_REFUSALS = {errno.EACCES, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM}


@contextmanager
def replacing(path: str) -> Iterator[Path]:
    """Give the path of an empty file, which takes the place of `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    temporary = target.with_name(f".opsmith-{os.urandom(8).hex()}.tmp")
    try:
        old_mode = _mode_to_keep(target)
        temporary.touch(0o666 if old_mode is None else old_mode & 0o777 | 0o600, exist_ok=False)
        try:
            mode = temporary.stat().st_mode if old_mode is None else old_mode
            yield temporary
            _flush(temporary)
            with _unless_refused():
                temporary.chmod(stat.S_IMODE(mode))
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
        with _unless_refused():
            _flush(target.parent)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, path) from None  # not the temporary's name


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _REFUSALS:
            raise


def _mode_to_keep(target: Path) -> int | None:
    """Renaming would replace anything, so this refuses what is not ours to write over."""
    if not target.exists():
        return None
    if not target.is_file():
        raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "Not a regular file")
    if not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return target.stat().st_mode


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
