"""Reading and writing chosen elements. The kernels move bits, so a few dtypes serve for all."""

from collections.abc import Sequence

import numpy as np

from opsmith.runtime._core import DType, Tensor, asarray, dtypes, empty, reshape
from opsmith.runtime.library import standard
from opsmith.runtime.native.common import INT64, UINT64, as_dtype, copied, filled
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


def take_from_rows(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    """From each row of `x`, the elements at the indices of that row."""
    if indices.dtype is UINT64:  # the cast would wrap these
        check_bounds(indices, x.shape[axis], axis)
    try:
        return _viewed_as(standard._take(as_bits(x), as_dtype(indices, INT64), axis=axis), x.dtype)
    except IndexError:
        check_bounds(indices, x.shape[axis], axis)  # for a message in the caller's terms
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
        result = empty(self.shape, dtype=self.x.dtype)
        self._transfer(result, back=False)
        return result

    def write(self, value: ArrayLike) -> None:
        self._transfer(filled(self.shape, value, self.x.dtype), back=True)

    def _transfer(self, values: Tensor, back: bool) -> None:
        x, first = self.x, self.first
        end, width = self._contiguous_tail()
        is_plain = end == first + 1 and self.indices[0].dtype is not UINT64
        if back or not is_plain or values.size == 0:
            self._check_indices()
        if values.size == 0:
            return
        if is_plain:  # one array, which the kernel can check and scale itself
            indices, length, stride = self.indices[0], x.shape[first], x.strides[first]
            if back and np.may_share_memory(_memory(x), _memory(indices)):
                indices = copied(indices)
        else:
            indices, length, stride = self._offsets(end), x.storage.nbytes - width + 1, 1
        starts = self._spread(asarray(x.offset if is_plain else 0), range(first))
        arrays = _memory(x), starts, reshape(indices, indices.size), _memory(values)
        if not standard._transfer(*arrays, length=length, stride=stride, width=width, back=back):
            self._check_indices()
            raise IndexError("the indices changed while they were in use")

    def _check_indices(self) -> None:
        for indices, length, axis in zip(self.indices, self.x.shape[self.first :], self.named_axes):
            if indices.ndim == 0 or 0 not in self.index_shape:  # unused ones don't count
                check_bounds(indices, length, axis)

    def _contiguous_tail(self) -> tuple[int, int]:
        """The axis from which on all that is selected is one run of bytes, and its length."""
        x = self.x
        end, width = x.ndim, x.dtype.itemsize
        while end > self.rest and (x.strides[end - 1] == width or x.shape[end - 1] == 1):
            end -= 1
            width *= x.shape[end]
        return end, width

    def _offsets(self, end: int) -> Tensor:
        """Where each run starts in the storage, with the axes before `first` at index 0."""
        offsets = asarray(self.x.offset)
        for axis, indices in enumerate(self.indices, self.first):
            offsets = self._advance(offsets, as_dtype(indices, INT64), axis)
        return self._spread(offsets, range(self.rest, end))

    def _spread(self, offsets: Tensor, axes: range) -> Tensor:
        """The offsets, each moved to every index of these axes."""
        for axis in axes:
            every_index = standard._progression(0, 1, count=self.x.shape[axis])
            offsets = self._advance(reshape(offsets, (-1, 1)), every_index, axis)
        return reshape(offsets, -1)

    def _advance(self, offsets: Tensor, indices: Tensor, axis: int) -> Tensor:
        length, stride = self.x.shape[axis], self.x.strides[axis]
        advanced: Tensor = standard._advance(offsets, indices, length=length, stride=stride)
        return advanced
