"""Reading and writing chosen elements. The kernels move bits, so a few dtypes serve for all."""

import math
from collections.abc import Callable, Sequence

from opsmith.runtime._core import (
    DType,
    Tensor,
    asarray,
    broadcast_to,
    dtypes,
    empty,
    gather,
    reshape,
    scatter,
    scatter_masked,
)
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import INT64, UINT64, as_dtype
from opsmith.stdlib.native.types import ArrayLike

_BITS = {dtype.itemsize: dtype for dtype in dtypes.values() if dtype.kind == "unsigned"}


def _viewed_as(x: Tensor, dtype: DType) -> Tensor:
    if x.dtype is dtype:
        return x
    return Tensor.from_storage(x.storage, dtype, x.shape, x.strides, x.offset)


def _as_bits(x: Tensor) -> Tensor:
    """A view as unsigned integers. Complex dtypes stay, since they are aligned as their parts."""
    return x if x.dtype.kind == "complex" else _viewed_as(x, _BITS[x.dtype.itemsize])


def _read_values(value: ArrayLike, dtype: DType, shape: tuple[int, ...]) -> Tensor:
    """What is assigned, cast and broadcast. As in NumPy, it may have extra axes of length 1."""
    values = asarray(value, dtype=dtype)
    while values.ndim > len(shape) and values.shape[0] == 1:
        values = values[0]
    return values if values.shape == shape else broadcast_to(values, shape)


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
    row, flags = _as_bits(reshape(x, x.size)), reshape(mask, x.size)
    return _viewed_as(standard._compress(row, flags, count=count_true(flags)), x.dtype)


def assign_masked(x: Tensor, mask: Tensor, value: ArrayLike) -> None:
    """The inverse of `compress`."""
    values = asarray(value, dtype=x.dtype)
    shape = () if values.size == 1 else (count_true(mask),)
    scatter_masked(x, mask, _read_values(values, x.dtype, shape))


def take_from_rows(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    """From each row of `x`, the elements at the indices of that row."""
    if indices.dtype is UINT64:  # the cast would wrap these
        check_bounds(indices, x.shape[axis], axis)
    try:
        return _viewed_as(standard._take(_as_bits(x), as_dtype(indices, INT64), axis=axis), x.dtype)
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
        # `gather` checks the indices that it uses, but sees only the sum of several arrays, and
        # uint64 after it has wrapped.
        if result.size == 0 or len(self.indices) > 1 or self.indices[0].dtype is UINT64:
            self._check_indices()
        try:
            self._move(gather, result)
        except IndexError:
            self._check_indices()  # for a message in the caller's terms
            raise
        return result

    def write(self, value: ArrayLike) -> None:
        values = _read_values(value, self.x.dtype, self.shape)
        self._check_indices()  # first, so that a bad index changes nothing
        self._move(scatter, values)

    def _move(self, move: Callable[[Tensor, int, Tensor, Tensor], None], values: Tensor) -> None:
        if values.size == 0:
            return
        x, indices = (self.x, self.indices[0]) if len(self.indices) == 1 else self._as_one_axis()
        row = reshape(as_dtype(indices, INT64), -1)
        shape = (*x.shape[: self.first], row.size, *x.shape[self.first + 1 :])
        move(x, self.first, row, reshape(values, shape))

    def _check_indices(self) -> None:
        for indices, length, axis in zip(self.indices, self.x.shape[self.first :], self.named_axes):
            if indices.ndim == 0 or 0 not in self.index_shape:  # unused ones don't count
                check_bounds(indices, length, axis)

    def _as_one_axis(self) -> tuple[Tensor, Tensor]:
        """A view in which one axis spans the memory of the indexed ones, and the indices in it."""
        x, first, rest = self.x, self.first, self.rest
        lengths = x.shape[first:rest]
        strides = [stride * (n > 1) for n, stride in zip(lengths, x.strides[first:rest])]
        unit = math.gcd(*strides) or 1
        reaches = [(n - 1) * stride // unit for n, stride in zip(lengths, strides)]
        origin = -sum(reach for reach in reaches if reach < 0)  # where all indices are 0
        flat = asarray(origin)
        for indices, n, stride in zip(self.indices, lengths, strides):
            flat = standard._advance(
                flat, as_dtype(indices, INT64), length=n, stride=stride // unit
            )
        view = Tensor.from_storage(
            x.storage,
            x.dtype,
            (*x.shape[:first], sum(map(abs, reaches)) + 1, *x.shape[rest:]),
            (*x.strides[:first], unit, *x.strides[rest:]),
            x.offset - origin * unit,
        )
        return view, flat
