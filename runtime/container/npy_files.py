"""NumPy's `.npy` format, as a file of its own or as a member of an archive."""

import io
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from opsmith.runtime._core import dtypes
from opsmith.runtime.container.contents import (
    MAX_DIMS,
    Contents,
    Record,
    Source,
    View,
    c_strides,
    read_at,
)

MAGIC = npy.MAGIC_PREFIX
_MAX_HEADER_NBYTES = 10_000  # NumPy refuses to parse longer ones
HEAD_NBYTES = _MAX_HEADER_NBYTES + 12  # with the magic, the version and the header's length
_RECORD_HEADER = re.compile(rb"\x93NUMPY(?:\x01\0(..)|[\x02\x03]\0(....))\{'descr': \[", re.DOTALL)


@dataclass(frozen=True)
class Header:
    nbytes: int
    data_nbytes: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    column_major: bool = False

    @property
    def obstacle(self) -> str | None:
        """What keeps the array from being a tensor."""
        if self.dtype.hasobject:
            return "pickled objects"
        if self.dtype.names is not None:
            return "records"
        is_numeric = self.dtype.kind in "biufc" and self.dtype.name in dtypes
        return None if is_numeric else f"dtype {self.dtype}"

    def view(self, name: str, record: int) -> View:
        step = -1 if self.column_major else 1
        strides = c_strides(self.shape[::step], self.dtype.itemsize)[::step]
        return View(name, record, dtypes[self.dtype.name], self.shape, strides)

    def make_native(self, memory: memoryview) -> None:
        if not self.dtype.isnative:
            np.frombuffer(memory, self.dtype).byteswap(inplace=True)


def parse_header(name: str, head: bytes, nbytes: int, fills: bool) -> Header:
    """The header of the array that starts with `head`, and lies in or `fills` `nbytes` bytes."""
    if found := _RECORD_HEADER.match(head):
        length = int.from_bytes(found[1] or found[2], "little")
        end = found.end(1 if found[1] else 2) + length
        if length > _MAX_HEADER_NBYTES and end <= nbytes:  # too many fields to parse safely
            return Header(end, nbytes - end, np.dtype([]), ())
    # NumPy writes this code for ml_dtypes' float8_e5m2, but can't read it.
    stream = io.BytesIO(head.replace(b"{'descr': '<f1'", b"{'descr': '|V1'", 1))
    try:
        is_short = npy.read_magic(stream) == (1, 0)
        parse = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, column_major, dtype = parse(stream)
    except Exception as error:  # NumPy lets through whatever Python's own parser raises
        raise ValueError(
            f"{name!r} is truncated or corrupt, for it has no valid .npy header: {error}"
        ) from None
    if len(shape) > MAX_DIMS or any(type(length) is not int or length < 0 for length in shape):
        raise ValueError(f"{name!r} has the impossible shape {shape}")
    held = nbytes - stream.tell()
    # The header doesn't tell how long a pickle is.
    wanted = held if dtype.hasobject else math.prod(shape) * dtype.itemsize
    if wanted > held or (fills and wanted < held):
        raise ValueError(
            f"it is truncated or corrupt: the size of {name!r}, of shape {shape} and dtype "
            f"{dtype}, is not the {held} bytes that the file holds for it"
        )
    return Header(stream.tell(), wanted, dtype, shape, column_major)


def sort_out(arrays: Mapping[int, tuple[str, Header]]) -> tuple[list[View], dict[str, str]]:
    """The views and what is left out, given the name and the header of some records by position."""
    views = [
        header.view(name, record)
        for record, (name, header) in arrays.items()
        if not header.obstacle
    ]
    return views, {name: header.obstacle for name, header in arrays.values() if header.obstacle}


def read(file: IO[bytes]) -> Contents:
    """Each call of `numpy.save` on an open file adds an array. They get `numpy.savez`'s names."""
    start, end = file.tell(), file.seek(0, os.SEEK_END)
    sources: list[Source] = []
    arrays = {}
    while start < end:
        name = f"arr_{len(sources)}"
        file.seek(start)
        header = parse_header(name, file.read(HEAD_NBYTES), end - start, fills=False)
        record = Record(name, start + header.nbytes, header.data_nbytes)
        arrays[len(sources)] = name, header
        read_into = partial(_read_data, file, record.offset, header)
        sources.append(Source(record, read_into, header.dtype.isnative))
        start = record.offset + record.nbytes
    return Contents(file, sources, *sort_out(arrays))


def _read_data(file: IO[bytes], offset: int, header: Header, memory: memoryview) -> None:
    read_at(file, offset, memory)
    header.make_native(memory)
