"""What a file of any format holds, and how that becomes tensors."""

import math
import mmap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from opsmith.runtime._core import DType, Storage, Tensor
from opsmith.runtime.container.file_objects import is_on_disk

MAX_DIMS = 64
MAX_NBYTES = 2**63 - 1
# Without it, Linux refuses a private mapping that memory couldn't hold if every page were written.
_MAP_NORESERVE = 0x4000  # on x86-64 and aarch64; `mmap` names it only from Python 3.13


class Record(NamedTuple):
    """Where one block of data lies in a file."""

    name: str
    offset: int
    nbytes: int


@dataclass(frozen=True)
class Source:
    """A record, and the way to read it."""

    record: Record
    read_into: Callable[[memoryview], None]
    mappable: bool = True  # the bytes in the file are those wanted in memory


@dataclass(frozen=True)
class View:
    """A tensor, as a layout of the bytes of a record."""

    name: str
    record: int  # its position among the records
    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    def check(self, nbytes: int) -> None:
        """Raise `ValueError` unless it lies in a record of this size."""
        if len(self.shape) > MAX_DIMS:
            raise ValueError(f"{self.name!r} has more than {MAX_DIMS} dimensions")
        if len(self.strides) != len(self.shape) or min(self.shape, default=0) < 0:
            raise ValueError(f"{self.name!r} has shape {self.shape} and strides {self.strides}")
        filled_nbytes = math.prod(filter(None, self.shape)) * self.dtype.itemsize
        if max([filled_nbytes, *map(abs, self.strides)]) > MAX_NBYTES:
            raise ValueError(f"the size of {self.name!r} overflows")
        low, high = extent(self.shape, self.strides, self.dtype.itemsize)
        if self.offset + low < 0 or self.offset + high > nbytes:
            raise ValueError(f"the view {self.name!r} leaves its record of {nbytes} bytes")


@dataclass(frozen=True)
class Contents:
    """An open file. All its views are checked here, before any data is read."""

    file: IO[bytes]
    sources: Sequence[Source]
    views: Sequence[View]
    left_out: Mapping[str, str]  # the name of each member that is no tensor, and what it is
    verify_unused: Callable[[], None] = lambda: None  # the checksums of what no view reads

    def __post_init__(self) -> None:
        names = set()
        for view in self.views:
            if view.name in names:
                raise ValueError(f"the name {view.name!r} is repeated")
            view.check(self.sources[view.record].record.nbytes)
            names.add(view.name)


def extent(shape: Sequence[int], strides: Sequence[int], itemsize: int) -> tuple[int, int]:
    """The bounds of a layout's bytes, counted from its first element."""
    if 0 in shape:
        return 0, 0
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides)]
    return sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0) + itemsize


def c_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    if len(shape) > MAX_DIMS:
        raise ValueError(f"a tensor has at most {MAX_DIMS} dimensions, not {len(shape)}")
    return tuple(itemsize * math.prod(filter(None, shape[d + 1 :])) for d in range(len(shape)))


def in_order(views: Sequence[View], places: Mapping[str, int]) -> list[View]:
    """Sorted by the places of their names. Those that have none come last."""
    return sorted(views, key=lambda view: places.get(view.name, len(places)))


def read_exactly(file: Any, memory: memoryview) -> None:
    while memory:  # an unbuffered file gives at most 2 GiB a call
        if not (count := file.readinto(memory)):
            raise ValueError("the file is truncated")
        memory = memory[count:]


def read_at(file: IO[bytes], offset: int, memory: memoryview) -> None:
    file.seek(offset)
    read_exactly(file, memory)


def read_tensors(contents: Contents) -> dict[str, Tensor]:
    # Damage to a header can make a tensor look like something to leave out.
    contents.verify_unused()
    return _place_views(contents, _read)


def map_tensors(contents: Contents) -> dict[str, Tensor]:
    if not is_on_disk(contents.file):
        return read_tensors(contents)
    whole = memoryview(mmap.mmap(contents.file.fileno(), 0, mmap.MAP_PRIVATE | _MAP_NORESERVE))

    def storage_of(source: Source) -> Storage:
        _, offset, nbytes = source.record
        if not source.mappable:
            return _read(source)
        return Storage.from_buffer(whole[offset : offset + nbytes])

    return _place_views(contents, storage_of)


def _read(source: Source) -> Storage:
    storage = Storage(source.record.nbytes)
    source.read_into(memoryview(storage))
    return storage


def _place_views(contents: Contents, storage_of: Callable[[Source], Storage]) -> dict[str, Tensor]:
    used = sorted({view.record for view in contents.views})
    storages = {position: storage_of(contents.sources[position]) for position in used}
    return {
        view.name: Tensor.from_storage(
            storages[view.record], view.dtype, view.shape, view.strides, view.offset
        )
        for view in contents.views
    }
