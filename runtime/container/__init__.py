"""A dict of tensors in one file. docs/container.md specifies the format."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import numpy as np

from opsmith.runtime._core import Tensor, asarray
from opsmith.runtime.container import file_objects, npy_files, safetensors_files, writer
from opsmith.runtime.container.atomic import replacing
from opsmith.runtime.container.contents import Contents, Record, map_tensors, read_tensors
from opsmith.runtime.container.reader import read_archive
from opsmith.runtime.interop import missing, overrides
from opsmith.runtime.interop.libraries import has

__all__ = ["load", "records", "save"]

_File = str | os.PathLike[str] | IO[bytes]


def save(path: _File, tensors: Mapping[str, Any]) -> None:
    """Write a dict of tensors or arrays to a binary file object, or to a path.

    A path is replaced whole or not at all. Tensors that share a storage are stored once. A file
    whose name ends in `.safetensors` gets that format; any other gets opsmith's own, which
    `numpy.load` also opens.
    """
    if not isinstance(tensors, Mapping):
        raise TypeError(f"save: expected a dict of tensors, not {type(tensors).__name__}")
    admitted = {name: _admit(name, value) for name, value in tensors.items()}
    name = file_objects.name_of(path)
    kind = safetensors_files if name.lower().endswith(".safetensors") else writer
    if isinstance(path, file_objects.PATH_TYPES):
        with replacing(name) as temporary:
            kind.write_path(temporary, admitted)
    else:
        file_objects.check("save", path, "write")
        with file_objects.sending_to(path) as spool:
            kind.write_file(spool, admitted)


def load(path: _File, mmap: bool = False) -> dict[str, Tensor]:
    """Read what `save` wrote, or a `.npz`, `.npy` or safetensors file, by path or file object.

    Members that are no tensors are left out, with a warning. With `mmap`, the tensors are mapped
    copy-on-write and no checksum is verified. A damaged file raises `ValueError`.
    """
    with _opened("load", path) as contents:
        tensors = map_tensors(contents) if mmap else read_tensors(contents)
        left_out = ", ".join(f"{name!r} ({what})" for name, what in contents.left_out.items())
        if left_out and not tensors:
            raise ValueError(f"it holds no tensor, only {left_out}")
    if left_out:
        name = file_objects.name_of(path)
        warnings.warn(f"{name}: left out what is no tensor: {left_out}", stacklevel=2)
    return tensors


def records(path: _File) -> list[Record]:
    """The `(name, offset, nbytes)` of the data of each record in the file, in file order."""
    with _opened("records", path) as contents:
        found = (source.record for source in contents.sources)
        return sorted(found, key=lambda record: record.offset)


def _admit(name: object, value: Any) -> Tensor:
    if not isinstance(name, str):
        raise TypeError(f"save: a name must be a string, not {type(name).__name__}: {name!r}")
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"save: {name!r} would lose its mask; save its data and its mask apart")
    overrides.refuse(f"save: {name!r}", [value], "a file holds only numbers")
    if has([value], "pandas", "polars"):
        value = missing.to_numpy(f"save: {name!r}", value)
        if missing.would_round(value):
            raise missing.rounding_error(f"save: {name!r}")
        value = missing.with_nan(value)
    if has([value], "torch"):
        value = value.detach().resolve_conj().resolve_neg()
    try:
        return asarray(value)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"save: can't store {name!r}: {error}") from None


@contextmanager
def _opened(function: str, path: _File) -> Iterator[Contents]:
    name = file_objects.name_of(path)
    with ExitStack() as stack:
        if isinstance(path, file_objects.PATH_TYPES):
            file: IO[bytes] = stack.enter_context(open(name, "rb"))
        else:
            file_objects.check(function, path, "read")
            file = path
        can_reopen = file is not path and file_objects.is_on_disk(file)
        try:
            yield _read_contents(
                file_objects.with_random_access(file), name if can_reopen else None
            )
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None


def _read_contents(file: IO[bytes], path: str | None) -> Contents:
    """The first bytes tell the format, whatever the file is called."""
    start, head = file.tell(), file.read(16)
    if start and not head:
        raise ValueError("the file object is at its end; seek to the start of the tensors first")
    file.seek(start)
    if head.startswith(npy_files.MAGIC):
        return npy_files.read(file)
    if safetensors_files.SIGNATURE.match(head):
        return safetensors_files.read(file, path)
    return read_archive(file)
