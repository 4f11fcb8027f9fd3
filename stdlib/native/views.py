"""Functions whose results share the memory of their input."""

import operator

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from opsmith.runtime._core import Tensor, asarray, broadcast_to, permute_dims
from opsmith.runtime.interop.sizes import broadcast
from opsmith.stdlib.native.common import (
    EVERYTHING,
    along,
    array_op,
    names_errors,
    read_integers,
    read_matrices,
)
from opsmith.stdlib.native.types import ArrayLike, Axes, ShapeLike


@names_errors
def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    read = [read_integers(shape) for shape in shapes]
    result = broadcast(read)
    if result is None or min(result, default=0) < 0:
        raise ValueError(f"the shapes {', '.join(map(str, read))} don't broadcast")
    return tuple(result)


@array_op
def broadcast_arrays(*arrays: ArrayLike) -> tuple[Tensor, ...]:
    tensors = [asarray(x) for x in arrays]
    shape = broadcast_shapes(*(x.shape for x in tensors))
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in tensors)


@array_op
def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Tensor:
    x, axes = asarray(x), read_integers(axis)
    ndim = x.ndim + len(axes)
    axes = normalize_axis_tuple(axes, ndim, "expand_dims")
    return x[tuple(None if each in axes else EVERYTHING for each in range(ndim))]


@array_op
def squeeze(x: ArrayLike, /, axis: Axes) -> Tensor:
    x = asarray(x)
    axes = normalize_axis_tuple(read_integers(axis), x.ndim, "squeeze")
    for each in axes:
        if x.shape[each] != 1:
            raise ValueError(f"axis {each} of the shape {x.shape} doesn't have length 1")
    return x[tuple(0 if each in axes else EVERYTHING for each in range(x.ndim))]


@array_op
def flip(x: ArrayLike, /, *, axis: Axes | None = None) -> Tensor:
    x = asarray(x)
    axes = normalize_axis_tuple(
        read_integers(range(x.ndim) if axis is None else axis), x.ndim, "flip"
    )
    return x[tuple(slice(None, None, -1 if each in axes else 1) for each in range(x.ndim))]


@array_op
def moveaxis(x: ArrayLike, source: Axes, destination: Axes, /) -> Tensor:
    x = asarray(x)
    sources = normalize_axis_tuple(read_integers(source), x.ndim, "moveaxis")
    destinations = normalize_axis_tuple(read_integers(destination), x.ndim, "moveaxis")
    if len(sources) != len(destinations):
        raise ValueError(f"can't move the axes {source} to {destination}")
    moved = dict(zip(destinations, sources))
    others = (axis for axis in range(x.ndim) if axis not in sources)
    return permute_dims(x, [moved[at] if at in moved else next(others) for at in range(x.ndim)])


@array_op
def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    x = asarray(x)
    axis = normalize_axis_index(axis, x.ndim, "unstack")
    return tuple(x[along(axis, index)] for index in range(x.shape[axis]))


@array_op
def matrix_transpose(x: ArrayLike, /) -> Tensor:
    return read_matrices(x).mT


@array_op
def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Tensor:
    x, offset = read_matrices(x), operator.index(offset)
    x = x[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*x.shape[:-2], min(x.shape[-2:]))
    strides = (*x.strides[:-2], sum(x.strides[-2:]) if shape[-1] > 1 else 0)
    view = Tensor.from_storage(x.storage, x.dtype, shape, strides, x.offset if x.size else 0)
    return broadcast_to(view, shape) if x.readonly else view
