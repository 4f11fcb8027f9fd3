"""Open files, pipes and buffers, which `save` and `load` take in place of a path."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

PATH_TYPES = (str, bytes, os.PathLike)
_SPOOL_NBYTES = 64 << 20
_SEND_NBYTES = 1 << 20


def check(function: str, file: object, method: str) -> None:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise TypeError(
            f"{function}: expected a path or a file opened in binary mode, "
            f"not {type(file).__name__}"
        )


def name_of(file: object) -> str:
    name = file if isinstance(file, PATH_TYPES) else getattr(file, "name", None)
    return os.fsdecode(name) if isinstance(name, PATH_TYPES) else f"<{type(file).__name__}>"


def is_on_disk(file: Any) -> bool:
    """Having a descriptor is not enough: that of a `gzip` file holds other bytes than it reads."""
    return isinstance(getattr(file, "raw", file), io.FileIO) and file.seekable()


def with_random_access(file: IO[bytes]) -> IO[bytes]:
    """A pipe can't seek, and a decompressor starts anew to seek back, so they are read whole."""
    return file if is_on_disk(file) or isinstance(file, io.BytesIO) else io.BytesIO(file.read())


@contextmanager
def sending_to(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give an empty file, whose bytes are written to `file` if the block succeeds.

    `zipfile` seeks back to fill in checksums, which fails on a compressor and corrupts a file that
    was opened to append.
    """
    with SpooledTemporaryFile(_SPOOL_NBYTES) as spool:
        yield spool
        spool.seek(0)
        while piece := spool.read(_SEND_NBYTES):
            # An unbuffered file may take only a part. Some other objects return no count.
            while piece:
                piece = piece[file.write(piece) or len(piece) :]
    if hasattr(file, "flush"):
        file.flush()
