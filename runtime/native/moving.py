"""Reading and writing chosen elements. The kernels move bits, so a few dtypes serve for all."""

from collections.abc import Sequence

from opsmith.runtime._core import DType, Tensor, dtypes, empty, reshape
from opsmith.runtime.library import standard
from opsmith.runtime.native.common import INT64, UINT64, as_dtype, filled
from opsmith.runtime.native.types import ArrayLike

_BYTE = dtypes["uint8"]
_BITS = {dtype.itemsize: dtype for dtype in dtypes.values() if dtype.kind == "unsigned"}


def _viewed_as(x: Tensor, dtype: DType) -> Tensor:
    if x.dtype is dtype:
        return x
    return Tensor.from_storage(x.storage, dtype, x.shape, x.strides, x.offset)


def as_bits(x: Tensor) -> Tensor:
    """A view as unsigned integers. Complex dtypes stay, since they are aligned as their parts."""
    return x if x.dtype.kind == "complex" else _viewed_as(x, _BITS[x.dtype.itemsize])


def _memory(x: Tensor) -> Tensor:
    return Tensor.from_storage(x.storage, _BYTE, x.storage.nbytes)


def check_bounds(indices: Tensor, length: int, axis: int) -> None:
    for extreme in (standard.max, standard.min) if indices.size else ():
        if not -length <= (index := int(extreme(indices))) < length:
            raise IndexError(
                f"index {index} is out of range for axis {axis} of length {length}"
            ) from None


def count_true(mask: Tensor) -> int:
    return int(standard.count_nonzero(mask))


def true_positions(mask: Tensor) -> Tensor:
    """The positions in the flattened mask."""
    positions: Tensor = standard._positions(reshape(mask, mask.size), count=count_true(mask))
    return positions


def compress(x: Tensor, mask: Tensor) -> Tensor:
    """The elements under a mask of the same shape."""
    row, flags = as_bits(reshape(x, x.size)), reshape(mask, x.size)
    return _viewed_as(standard._compress(row, flags, count=count_true(flags)), x.dtype)


def take_from_rows(x: Tensor, indices: Tensor, axis: int, named_axis: int) -> Tensor:
    """From each row of `x`, the elements at the indices of that row."""
    if indices.dtype is UINT64 or x.size == 0:  # the kernel would miss these
        check_bounds(indices, x.shape[axis], named_axis)
    try:
        return _viewed_as(standard._take(as_bits(x), as_dtype(indices, INT64), axis=axis), x.dtype)
    except IndexError:
        check_bounds(indices, x.shape[axis], named_axis)  # for a message in the caller's terms
        raise


class Selection:
    """Index arrays, which broadcast, applied to adjacent axes of a tensor from `first` on.

    `named_axes` are those axes as the caller knows them, for messages.
    """

    def __init__(
        self,
        x: Tensor,
        first: int,
        indices: Sequence[Tensor],
        index_shape: tuple[int, ...],
        named_axes: Sequence[int],
    ) -> None:
        self.x, self.first, self.indices, self.named_axes = x, first, indices, named_axes
        self.index_shape = index_shape
        self.rest = first + len(indices)
        self.shape = x.shape[:first] + index_shape + x.shape[self.rest :]

    def read(self) -> Tensor:
        x = self.x
        if self.first == x.ndim - 1 and self._rows_are_cheap():
            indices = reshape(self.indices[0], self.indices[0].size)
            return reshape(take_from_rows(x, indices, -1, self.named_axes[0]), self.shape)
        result = empty(self.shape, dtype=x.dtype)
        if self._check():
            offsets, width = self._runs()
            standard._gather(_memory(x), offsets, width=width, out=_memory(result))
        return result

    def write(self, value: ArrayLike) -> None:
        values = filled(self.shape, value, self.x.dtype)
        if self._check():
            offsets, width = self._runs()
            standard._scatter(_memory(self.x), offsets, _memory(values), width=width)

    def _rows_are_cheap(self) -> bool:
        """A strided row is copied for the kernel, which pays only if much of it is wanted."""
        x = self.x
        return x.strides[-1] == x.dtype.itemsize or 4 * self.indices[0].size >= x.shape[-1]

    def _check(self) -> bool:
        """Check the indices, and say whether they select anything."""
        for indices, length, axis in zip(self.indices, self.x.shape[self.first :], self.named_axes):
            if indices.ndim == 0 or 0 not in self.index_shape:  # unused ones don't count
                check_bounds(indices, length, axis)
        return 0 not in self.shape

    def _runs(self) -> tuple[Tensor, int]:
        """The selection as runs of adjacent bytes: where each starts, and their common length."""
        x = self.x
        end, width = x.ndim, x.dtype.itemsize
        while end > self.rest and (x.strides[end - 1] == width or x.shape[end - 1] == 1):
            end -= 1
            width *= x.shape[end]
        offsets = filled((), x.offset, INT64)
        for axis, indices in enumerate(self.indices, self.first):
            offsets = self._advance(offsets, as_dtype(indices, INT64), axis)
        offsets = reshape(offsets, offsets.size)
        for axis in reversed(range(self.first)):
            offsets = self._advance(offsets, self._every_index(axis)[:, None], axis)
            offsets = reshape(offsets, offsets.size)
        for axis in range(self.rest, end):
            offsets = self._advance(offsets[:, None], self._every_index(axis), axis)
            offsets = reshape(offsets, offsets.size)
        return offsets, width

    def _every_index(self, axis: int) -> Tensor:
        indices: Tensor = standard._progression(0, 1, count=self.x.shape[axis])
        return indices

    def _advance(self, offsets: Tensor, indices: Tensor, axis: int) -> Tensor:
        length, stride = self.x.shape[axis], self.x.strides[axis]
        advanced: Tensor = standard._advance(offsets, indices, length=length, stride=stride)
        return advanced
