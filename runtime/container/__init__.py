"""A dict of tensors in one file. docs/container.md specifies the format."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from opsmith.runtime._core import Tensor, asarray
from opsmith.runtime.container import safetensors_files
from opsmith.runtime.container.atomic import replacing
from opsmith.runtime.container.contents import Contents, Record, map_tensors, read_tensors
from opsmith.runtime.container.reader import read_archive
from opsmith.runtime.container.writer import write_archive

__all__ = ["load", "records", "save"]


def save(path: str | os.PathLike[str], tensors: Mapping[str, Any]) -> None:
    """Write a dict of tensors or arrays to one file, which is replaced whole or not at all.

    Tensors that share a storage are stored once. A path that ends in `.safetensors` gets that
    format; any other gets opsmith's own, which `numpy.load` also opens.
    """
    path = os.fsdecode(path)
    if not isinstance(tensors, Mapping):
        raise TypeError(f"save: expected a dict of tensors, not {type(tensors).__name__}")
    admitted = {name: _admit(name, value) for name, value in tensors.items()}
    write = safetensors_files.write if _is_safetensors(path) else write_archive
    with replacing(path) as temporary:
        write(temporary, admitted)


def load(path: str | os.PathLike[str], mmap: bool = False) -> dict[str, Tensor]:
    """Read a file that `save` wrote, a `.npz` file or a `.safetensors` file.

    With `mmap`, the tensors are mapped copy-on-write and no checksum is verified. A damaged file
    raises `ValueError`.
    """
    with _opened(os.fsdecode(path)) as contents:
        return map_tensors(contents) if mmap else read_tensors(contents)


def records(path: str | os.PathLike[str]) -> list[Record]:
    """The `(name, offset, nbytes)` of the data of each record in the file, in file order."""
    with _opened(os.fsdecode(path)) as contents:
        found = (source.record for source in contents.sources)
        return sorted(found, key=lambda record: record.offset)


def _admit(name: object, value: Any) -> Tensor:
    if not isinstance(name, str):
        raise TypeError(f"save: a name must be a string, not {type(name).__name__}: {name!r}")
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"save: {name!r} would lose its mask; save its data and its mask apart")
    try:
        return asarray(value)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"save: can't store {name!r}: {error}") from None


def _is_safetensors(path: str) -> bool:
    return path.lower().endswith(".safetensors")


@contextmanager
def _opened(path: str) -> Iterator[Contents]:
    read = safetensors_files.read if _is_safetensors(path) else read_archive
    with open(path, "rb") as file:
        try:
            yield read(file)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
