"""Writes a container: a ZIP of aligned `.npy` records, and then the manifest."""

import io
import os
import struct
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy

from opsmith.runtime._core import DType, Tensor, copy_into, dtypes, empty
from opsmith.runtime.container import manifest
from opsmith.runtime.container.contents import View, c_strides
from opsmith.runtime.container.sharing import address, bounds, group_by_memory

ALIGNMENT = 64
_COPY_NBYTES = 8 << 20  # how much of a strided tensor is put in order at a time
_WRITE_NBYTES = 1 << 18  # stays in cache from its checksum to its write
_SEND_NBYTES = 16 << 20
_LOCAL_HEADER_NBYTES = 30 + 20  # with its ZIP64 field, but not the name
_PADDING_HEADER = struct.Struct("<HH")
_PADDING_FIELD = 0x706F  # a kind of extra field that ZIP readers don't know, and so skip
_MAX_NAME_NBYTES = 2**16 - 1 - len(".npy")


@dataclass(frozen=True)
class _Block:
    """A record to be written."""

    name: str
    is_tensor: bool  # it is the tensor of that name, and not the bytes under several
    dtype: DType
    shape: tuple[int, ...]
    pieces: Iterator[memoryview]
    layouts: dict[str, tuple[tuple[int, ...], int]]  # each tensor's strides and offset


class _EagerFile(io.FileIO):
    """Keeps the disk busy while the file is written, which leaves the final flush little to do."""

    _sent = 0

    def write(self, data: Any, /) -> int:
        written = super().write(data)
        if (unsent := self.tell() - self._sent) >= _SEND_NBYTES:
            # On pages that are still dirty, this only starts writing them out.
            os.posix_fadvise(self.fileno(), self._sent, unsent, os.POSIX_FADV_DONTNEED)
            self._sent += unsent
        return written


def write_path(path: Path, tensors: Mapping[str, Tensor]) -> None:
    with io.BufferedWriter(_EagerFile(path, "w")) as file:
        write_file(file, tensors)


def write_file(file: IO[bytes], tensors: Mapping[str, Tensor]) -> None:
    position = {name: index for index, name in enumerate(tensors)}
    blocks = [_plan_block(group, tensors) for group in group_by_memory(tensors)]
    blocks.sort(key=lambda block: position[block.name])
    names: dict[str, str] = {}
    views: dict[str, View] = {}
    with zipfile.ZipFile(file, "w") as archive:
        for index, block in enumerate(blocks):
            keeps_name = block.is_tensor and _is_ordinary(block.name, tensors)
            member = f"{block.name if keeps_name else f'{manifest.RESERVED_PREFIX}{index}'}.npy"
            names[member] = block.name
            with archive.open(_aligned(member, file.tell()), "w", force_zip64=True) as stream:
                _write_block(stream, block)
            for name, layout in block.layouts.items():
                views[name] = View(name, index, tensors[name].dtype, tensors[name].shape, *layout)
        encoded = manifest.Manifest(names, [views[name] for name in tensors]).encode()
        archive.writestr(_member(manifest.MEMBER), encoded)


def _plan_block(group: Sequence[str], tensors: Mapping[str, Tensor]) -> _Block:
    first = tensors[group[0]]
    if len(group) == 1:
        layout = {group[0]: (c_strides(first.shape, first.dtype.itemsize), 0)}
        return _Block(group[0], True, first.dtype, first.shape, _in_c_order(first), layout)
    shared = [tensors[name] for name in group]
    spans = [bounds(tensor) for tensor in shared]
    low, high = min(span[0] for span in spans), max(span[1] for span in spans)
    # Zeros in front keep the widest elements as well aligned as they are now.
    widest = max(shared, key=lambda tensor: tensor.dtype.itemsize)
    start = low - (low - address(widest)) % widest.dtype.itemsize
    layouts = {name: (t.strides, address(t) - start) for name, t in zip(group, shared)}
    for name, tensor, span in zip(group, shared, spans):
        if span == (start, high) and _is_contiguous(tensor):
            return _Block(name, True, tensor.dtype, tensor.shape, _in_c_order(tensor), layouts)
    pieces = _bytes_under(shared, start, low, high)
    return _Block(group[0], False, dtypes["uint8"], (high - start,), pieces, layouts)


def _is_contiguous(tensor: Tensor) -> bool:
    wanted = c_strides(tensor.shape, tensor.dtype.itemsize)
    return all(n == 1 or a == b for n, a, b in zip(tensor.shape, tensor.strides, wanted))


def _in_c_order(tensor: Tensor) -> Iterator[memoryview]:
    nbytes = tensor.size * tensor.dtype.itemsize
    if not nbytes or _is_contiguous(tensor):
        yield memoryview(tensor.storage)[tensor.offset : tensor.offset + nbytes]
    elif nbytes <= _COPY_NBYTES:
        copy = empty(tensor.shape, dtype=tensor.dtype)
        copy_into(copy, tensor)
        yield memoryview(copy.storage)
    else:
        rows = _COPY_NBYTES * len(tensor) // nbytes
        for start in range(0, len(tensor), rows or 1):
            yield from _in_c_order(tensor[start : start + rows] if rows else tensor[start])


def _bytes_under(shared: Sequence[Tensor], start: int, low: int, high: int) -> Iterator[memoryview]:
    """Zeros up to `low`, then memory up to `high`, which the storages cover between them."""
    yield memoryview(bytes(low - start))
    for storage in sorted((tensor.storage for tensor in shared), key=lambda s: s.address):
        piece = memoryview(storage)[low - storage.address : high - storage.address]
        low += len(piece)
        yield piece


def _is_ordinary(name: str, tensors: Mapping[str, Tensor]) -> bool:
    """Whether ZIP can hold the name, `unzip` would stay in its folder, and NumPy finds it."""
    try:
        nbytes = len(name.encode())
    except UnicodeEncodeError:
        return False
    return not (
        nbytes > _MAX_NAME_NBYTES
        or name.startswith(("/", manifest.RESERVED_PREFIX))
        or "\0" in name
        or "\\" in name
        or "/../" in f"/{name}"
        or (name.endswith(".npy") and name.removesuffix(".npy") in tensors)
    )


def _member(name: str) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name)  # dated 1980, so that the same tensors give the same file
    info.external_attr = 0o644 << 16
    return info


def _aligned(name: str, position: int) -> zipfile.ZipInfo:
    """A member whose contents start on a boundary, if its header is written at `position`."""
    end = position + _LOCAL_HEADER_NBYTES + len(name.encode()) + _PADDING_HEADER.size
    padding = -end % ALIGNMENT
    info = _member(name)
    info.extra = _PADDING_HEADER.pack(_PADDING_FIELD, padding) + bytes(padding)
    return info


def _write_block(stream: IO[bytes], block: _Block) -> None:
    item = manifest.npy_dtype(block.dtype)
    # NumPy pads this header to a multiple of 64 bytes.
    header = {"descr": item.str, "fortran_order": False, "shape": block.shape}
    npy.write_array_header_1_0(stream, header)
    for piece in block.pieces:
        for start in range(0, len(piece), _WRITE_NBYTES):
            stream.write(piece[start : start + _WRITE_NBYTES])
