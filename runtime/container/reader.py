"""Reads a container or a `.npz` file, and trusts no size or offset in it."""

import io
import math
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from opsmith.runtime._core import dtypes
from opsmith.runtime.container import manifest
from opsmith.runtime.container.contents import (
    MAX_DIMS,
    Contents,
    Record,
    Source,
    View,
    c_strides,
    read_exactly,
)

_READ_NBYTES = 1 << 18  # stays in cache from its read to its checksum
_MAX_HEADER_NBYTES = 10_240  # NumPy refuses longer ones
_MAX_DEFLATE_RATIO = 1032
_MAX_TRAILER_NBYTES = 24  # a member that was written to a pipe has its sizes after it
_MANIFEST_SLACK_NBYTES = 1 << 20
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field


@dataclass(frozen=True)
class _Array:
    """A member in `.npy` format."""

    archive: zipfile.ZipFile
    file: IO[bytes]
    info: zipfile.ZipInfo
    start: int  # of the member's contents, in the file
    header_nbytes: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    column_major: bool

    def source(self, name: str) -> Source:
        offset = self.start + self.header_nbytes if self.is_stored else self.start
        record = Record(name, offset, self.info.file_size - self.header_nbytes)
        return Source(record, self.read_into, self.is_stored and self.dtype.isnative)

    def view(self, name: str, record: int) -> View:
        if self.dtype.kind not in "biufc" or self.dtype.name not in dtypes:
            raise ValueError(f"{name!r} has the dtype {self.dtype}, which a tensor can't have")
        step = -1 if self.column_major else 1
        strides = c_strides(self.shape[::step], self.dtype.itemsize)[::step]
        return View(name, record, dtypes[self.dtype.name], self.shape, strides)

    @property
    def is_stored(self) -> bool:
        return self.info.compress_type == zipfile.ZIP_STORED

    def read_into(self, memory: memoryview) -> None:
        pieces = (memory[i : i + _READ_NBYTES] for i in range(0, len(memory), _READ_NBYTES))
        (self._read_stored if self.is_stored else self._inflate)(pieces)
        if not self.dtype.isnative:
            np.frombuffer(memory, self.dtype).byteswap(inplace=True)

    def _read_stored(self, pieces: Iterator[memoryview]) -> None:
        """Going round `zipfile` saves a copy of every byte."""
        self.file.seek(self.start)
        checksum = zlib.crc32(self.file.read(self.header_nbytes))
        for piece in pieces:
            read_exactly(self.file, piece)
            checksum = zlib.crc32(piece, checksum)
        if checksum != self.info.CRC:
            raise ValueError(f"{self.info.filename!r} is corrupt: its CRC checksum doesn't match")

    def _inflate(self, pieces: Iterator[memoryview]) -> None:
        with _zip_errors(), self.archive.open(self.info) as stream:
            stream.read(self.header_nbytes)
            for piece in pieces:
                read_exactly(stream, piece)


def read_archive(file: IO[bytes]) -> Contents:
    with _zip_errors():
        archive = zipfile.ZipFile(file)
    members = {info.filename: info for info in archive.infolist()}
    if len(members) != len(archive.infolist()):
        raise ValueError("two members of the archive have the same name")
    starts = _locate_members(archive, file)
    listed = _read_manifest(archive, members.pop(manifest.MEMBER, None))
    if listed and listed.names.keys() != members.keys():
        odd = min(listed.names.keys() ^ members.keys())
        raise ValueError(f"the manifest and the archive disagree about the member {odd!r}")
    names = listed.names if listed else {member: member.removesuffix(".npy") for member in members}
    arrays = [_read_header(archive, file, members[member], starts[member]) for member in names]
    named = list(zip(arrays, names.values()))
    views = listed.views if listed else [a.view(name, i) for i, (a, name) in enumerate(named)]
    return Contents(file, [array.source(name) for array, name in named], views)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise ValueError(f"it is truncated, corrupt or not a tensor file: {error}") from None


def _locate_members(archive: zipfile.ZipFile, file: IO[bytes]) -> dict[str, int]:
    """Where each member's contents start.

    They must fill the file up to the directory. Then their sizes are real, and a damaged
    directory has not lost any of them.
    """
    starts = {}
    end = 0
    for info in sorted(archive.infolist(), key=lambda info: info.header_offset):
        _check_sizes(info)
        _check_gap(end, info.header_offset)
        if info.header_offset + _LOCAL_HEADER.size > archive.start_dir:
            raise ValueError(f"it is corrupt: {info.filename!r} lies outside the file")
        file.seek(info.header_offset)
        lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
        starts[info.filename] = info.header_offset + _LOCAL_HEADER.size + sum(lengths)
        end = starts[info.filename] + info.compress_size
    _check_gap(end, archive.start_dir)
    return starts


def _check_gap(end: int, following: int) -> None:
    if not 0 <= following - end <= _MAX_TRAILER_NBYTES:
        raise ValueError(
            "it is truncated or corrupt: the sizes of its members don't fit the file, "
            f"for one ends at byte {end} and the next part starts at {following}"
        )


def _check_sizes(info: zipfile.ZipInfo) -> None:
    ratio = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: _MAX_DEFLATE_RATIO}
    if info.compress_type not in ratio:
        raise ValueError(f"{info.filename!r} has the unsupported compression {info.compress_type}")
    if info.file_size > info.compress_size * ratio[info.compress_type]:
        raise ValueError(
            f"{info.filename!r} claims a size of {info.file_size} bytes, which the file can't hold"
        )


def _read_manifest(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo | None
) -> manifest.Manifest | None:
    if info is None:
        return None
    if info.file_size > archive.start_dir + _MANIFEST_SLACK_NBYTES:
        raise ValueError(f"the manifest's size, {info.file_size} bytes, is far over the file's")
    with _zip_errors(), archive.open(info) as stream:
        return manifest.decode(stream.read(info.file_size))


def _read_header(
    archive: zipfile.ZipFile, file: IO[bytes], info: zipfile.ZipInfo, start: int
) -> _Array:
    name = info.filename
    with _zip_errors(), archive.open(info) as stream:
        head = io.BytesIO(stream.read(_MAX_HEADER_NBYTES))
    try:
        is_short = npy.read_magic(head) == (1, 0)
        parse = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, column_major, dtype = parse(head)
    except Exception as error:  # NumPy lets through whatever Python's own parser raises
        raise ValueError(f"the member {name!r} has no valid .npy header: {error}") from None
    if dtype.hasobject:
        raise ValueError(f"{name!r} holds pickled objects, which are never loaded")
    if len(shape) > MAX_DIMS or any(type(length) is not int or length < 0 for length in shape):
        raise ValueError(f"{name!r} has the impossible shape {shape}")
    held = info.file_size - head.tell()
    if math.prod(shape) * dtype.itemsize != held:
        raise ValueError(
            f"the size of {name!r}, of shape {shape} and dtype {dtype}, is not the {held} bytes "
            "that the file holds for it"
        )
    return _Array(archive, file, info, start, head.tell(), dtype, shape, column_major)
