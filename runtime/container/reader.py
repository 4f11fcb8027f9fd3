"""Reads a container or a `.npz` file, and trusts no size or offset in it."""

import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from opsmith.runtime.container import manifest, npy_files, resaved
from opsmith.runtime.container.contents import Contents, Record, Source, View, read_exactly

_READ_NBYTES = 1 << 18  # stays in cache from its read to its checksum
_MAX_DEFLATE_RATIO = 1032
_MAX_TRAILER_NBYTES = 24  # a member that was written to a pipe has its sizes after it
_MANIFEST_SLACK_NBYTES = 1 << 20
_MANIFEST_RATIO = 64  # how many times the file's size it may have, once NumPy has compressed it
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field


@dataclass(frozen=True)
class _Member:
    archive: zipfile.ZipFile
    file: IO[bytes]
    info: zipfile.ZipInfo
    start: int  # of the member's contents, in the file
    header: npy_files.Header

    def source(self, name: str) -> Source:
        offset = self.start + self.header.nbytes if self.is_stored else self.start
        mappable = self.is_stored and self.header.dtype.isnative
        return Source(Record(name, offset, self.header.data_nbytes), self.read_into, mappable)

    @property
    def is_stored(self) -> bool:
        return self.info.compress_type == zipfile.ZIP_STORED

    def read_into(self, memory: memoryview) -> None:
        pieces = (memory[i : i + _READ_NBYTES] for i in range(0, len(memory), _READ_NBYTES))
        (self._read_stored if self.is_stored else self._inflate)(pieces)
        self.header.make_native(memory)

    def _read_stored(self, pieces: Iterator[memoryview]) -> None:
        """Going round `zipfile` saves a copy of every byte."""
        self.file.seek(self.start)
        checksum = zlib.crc32(self.file.read(self.header.nbytes))
        for piece in pieces:
            read_exactly(self.file, piece)
            checksum = zlib.crc32(piece, checksum)
        if checksum != self.info.CRC:
            raise ValueError(f"{self.info.filename!r} is corrupt: its CRC checksum doesn't match")

    def _inflate(self, pieces: Iterator[memoryview]) -> None:
        with _zip_errors(), self.archive.open(self.info) as stream:
            stream.read(self.header.nbytes)
            for piece in pieces:
                read_exactly(stream, piece)


def read_archive(file: IO[bytes]) -> Contents:
    origin = file.tell()
    with _zip_errors():
        archive = zipfile.ZipFile(file)
    infos = {info.filename: info for info in archive.infolist()}
    if len(infos) != len(archive.infolist()):
        raise ValueError("two members of the archive have the same name")
    starts = _locate_members(archive, file, origin)
    listed = _read_manifest(archive, infos.pop(manifest.MEMBER, None))
    members, others = {}, {}
    for name, info in infos.items():
        if header := _read_header(archive, info):
            members[name] = _Member(archive, file, info, starts[name], header)
        else:
            others[name] = "a folder" if name.endswith("/") else "not an array"
    if listed:
        _check_members(listed, members, others)
        named = [(name, members[member]) for member, name in listed.names.items()]
        views, left_out = listed.views, others
    else:
        named, views, left_out = _npz_layout(members)
        left_out |= others
    used = {named[view.record][1].info.filename for view in views}
    verify = partial(_verify, archive, [info for name, info in infos.items() if name not in used])
    return Contents(file, [member.source(name) for name, member in named], views, left_out, verify)


def _check_members(
    listed: manifest.Manifest, members: Mapping[str, _Member], others: Mapping[str, str]
) -> None:
    """A container holds just the arrays that it lists. A ZIP tool may have added folders."""
    strays = {name for name in others if not name.endswith("/")}
    if odd := (listed.names.keys() ^ members.keys()) | strays:
        raise ValueError(f"the manifest and the archive disagree about the member {min(odd)!r}")
    for name, member in members.items():
        if member.header.dtype.hasobject:
            raise ValueError(f"{name!r} holds pickled objects, which are never loaded")


def _npz_layout(
    members: Mapping[str, _Member],
) -> tuple[list[tuple[str, _Member]], list[View], dict[str, str]]:
    """The name and member of each record, the views, and what is left out."""
    named = []
    listed = None
    for name, member in members.items():
        # `numpy.load` gives a manifest as bytes, which `numpy.savez` stores as a string.
        if name == f"{manifest.MEMBER}.npy" and member.header.dtype.kind == "S":
            skip_nbytes = member.header.nbytes
            listed = _read_manifest(member.archive, member.info, skip_nbytes, _MANIFEST_RATIO)
        else:
            named.append((name.removesuffix(".npy"), member))
    arrays = {i: (name, member.header) for i, (name, member) in enumerate(named)}
    return named, *(resaved.restore(listed, arrays) if listed else npy_files.sort_out(arrays))


def _verify(archive: zipfile.ZipFile, infos: Sequence[zipfile.ZipInfo]) -> None:
    for info in infos:
        with _zip_errors(), archive.open(info) as stream:
            while stream.read(_READ_NBYTES):  # `zipfile` compares the checksum at the end
                pass


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise ValueError(f"it is truncated, corrupt or not a tensor file: {error}") from None


def _locate_members(archive: zipfile.ZipFile, file: IO[bytes], origin: int) -> dict[str, int]:
    """Where each member's contents start.

    They must fill the file from `origin` to the directory. Then their sizes are real, and a damaged
    directory has not lost any of them.
    """
    starts = {}
    end = origin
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
    archive: zipfile.ZipFile, info: zipfile.ZipInfo | None, skip_nbytes: int = 0, ratio: int = 1
) -> manifest.Manifest | None:
    if info is None:
        return None
    if info.file_size > ratio * archive.start_dir + _MANIFEST_SLACK_NBYTES:
        raise ValueError(f"the manifest's size, {info.file_size} bytes, is far over the file's")
    with _zip_errors(), archive.open(info) as stream:
        return manifest.decode(stream.read(info.file_size)[skip_nbytes:])


def _read_header(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> npy_files.Header | None:
    """None for a member that is no `.npy` file, by its name and by its content."""
    with _zip_errors(), archive.open(info) as stream:
        head = stream.read(npy_files.HEAD_NBYTES)
    name = info.filename
    # macOS keeps the attributes of each file that it zips under that file's name, in this folder.
    is_named_npy = name.endswith(".npy") and not name.startswith("__MACOSX/")
    if is_named_npy or head.startswith(npy_files.MAGIC):
        return npy_files.parse_header(name, head, info.file_size, fills=True)
    return None
