"""Indexing with masks and integer arrays, by NumPy's rules."""

import operator
from types import EllipsisType
from typing import Any, TypeAlias

from numpy.lib.array_utils import normalize_axis_index

from opsmith.runtime._core import Tensor, asarray, bind_indexing, empty, permute_dims, reshape
from opsmith.runtime.interop.overrides import check_assigned
from opsmith.stdlib.native.common import (
    BOOL,
    EVERYTHING,
    INT64,
    INTEGER_KINDS,
    along,
    array_op,
    as_dtype,
)
from opsmith.stdlib.native.moving import (
    Selection,
    assign_masked,
    compress,
    take_from_rows,
    true_positions,
)
from opsmith.stdlib.native.types import ArrayLike
from opsmith.stdlib.native.views import broadcast_shapes

_Item: TypeAlias = Tensor | slice | EllipsisType | None


def read_indices(value: ArrayLike) -> Tensor:
    indices = _read_array(value)
    if indices.dtype.kind not in INTEGER_KINDS:
        raise TypeError(f"needs integers, not {indices.dtype.name}")
    return indices


def _read_array(value: Any) -> Tensor:
    array = asarray(value)
    is_empty_list = array.size == 0 and isinstance(value, list | tuple | range)
    return as_dtype(array, INT64) if is_empty_list else array


def _read_item(item: Any) -> _Item:
    if item is None or item is Ellipsis or isinstance(item, slice):
        return item
    if hasattr(item, "__index__") and not hasattr(item, "shape") and not isinstance(item, bool):
        item = operator.index(item)
    try:
        array = _read_array(item)
    except (TypeError, OverflowError) as error:
        raise IndexError(f"can't index with this {type(item).__name__}: {error}") from None
    if array.dtype.kind not in ("bool", *INTEGER_KINDS):
        raise IndexError(f"an index array must hold integers or bools, not {array.dtype.name}")
    return array


def _axes_used(item: _Item) -> int:
    if isinstance(item, Tensor):
        return item.ndim if item.dtype is BOOL else 1
    return int(isinstance(item, slice))


def true_indices(mask: Tensor) -> list[Tensor]:
    """For each axis, the indices of the true elements."""
    positions, later = true_positions(mask), []
    for length in reversed(mask.shape[1:]):
        earlier = positions // length
        later.append(positions - earlier * length)
        positions = earlier
    return [positions, *reversed(later)]


def _check_mask(mask: Tensor, x: Tensor, axis: int) -> None:
    lengths = x.shape[axis : axis + mask.ndim]
    if any(length not in (0, wanted) for length, wanted in zip(mask.shape, lengths)):
        raise IndexError(f"a mask of shape {mask.shape} doesn't match axes of lengths {lengths}")


def _select(x: Tensor, items: list[_Item]) -> Selection:
    spare = x.ndim - sum(map(_axes_used, items))
    if spare < 0:
        raise IndexError(f"too many indices for the shape {x.shape}")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("an index may hold only one '...'")
    basic: list[slice | None] = []
    picked: list[int] = []  # the axes of x[basic] that arrays index
    named_axes: list[int] = []
    indices: list[Tensor] = []
    for item in items:
        axis = len(basic) - basic.count(None)
        if not isinstance(item, Tensor):
            basic += [EVERYTHING] * spare if item is Ellipsis else [item]
            continue
        if item.dtype is BOOL:
            _check_mask(item, x, axis)
        arrays = true_indices(item) if item.dtype is BOOL else [item]
        indices += arrays
        picked += range(len(basic), len(basic) + len(arrays))
        named_axes += range(axis, axis + len(arrays))
        basic += [EVERYTHING if _axes_used(item) else None] * len(arrays)  # a bool masks a new axis
    view = x[tuple(basic)]
    # The arrays' axes stay in place if they are adjacent in the key, and come first otherwise.
    places = [place for place, item in enumerate(items) if isinstance(item, Tensor)]
    first = picked[0] if places[-1] - places[0] < len(places) else 0
    others = [axis for axis in range(view.ndim) if axis not in picked]
    view = permute_dims(view, others[:first] + picked + others[first:])
    return Selection(view, first, indices, _index_shape(indices), named_axes)


def _index_shape(indices: list[Tensor]) -> tuple[int, ...]:
    shapes = [each.shape for each in indices]
    try:
        return broadcast_shapes(*shapes)
    except ValueError:
        listed = ", ".join(map(str, shapes))
        raise IndexError(f"index arrays of shapes {listed} don't broadcast") from None


def _whole_mask(x: Tensor, items: list[_Item]) -> Tensor | None:
    match items:
        case [Tensor() as mask] if mask.dtype is BOOL and mask.shape == x.shape:
            return mask
    return None


def _get(x: Tensor, key: tuple[Any, ...]) -> Tensor:
    items = [_read_item(item) for item in key]
    mask = _whole_mask(x, items)
    return _select(x, items).read() if mask is None else compress(x, mask)


def _put(x: Tensor, key: tuple[Any, ...], value: Any) -> None:
    if x.readonly:
        raise ValueError("setitem: the tensor is read-only")
    check_assigned(value)
    items = [_read_item(item) for item in key]
    mask = _whole_mask(x, items)
    if mask is None:
        _select(x, items).write(value)
    else:
        assign_masked(x, mask, value)


bind_indexing(_get, _put)


@array_op
def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Tensor:
    x, indices = asarray(x), read_indices(indices)
    if axis is None:
        x, axis = reshape(x, x.size), 0
    axis = normalize_axis_index(axis, x.ndim, "take")
    return Selection(x, axis, [indices], indices.shape, [axis]).read()


@array_op
def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Tensor:
    x, indices = asarray(x), read_indices(indices)
    axis = normalize_axis_index(axis, x.ndim, "take_along_axis")
    if x.ndim != indices.ndim:
        raise ValueError(f"x has {x.ndim} dimensions, but indices has {indices.ndim}")
    shape = _index_shape([x[along(axis, slice(0))], indices[along(axis, slice(0))]])
    if indices.size == 0:  # the kernel would still visit each of the empty rows
        return empty(
            shape[:axis] + indices.shape[axis : axis + 1] + shape[axis + 1 :], dtype=x.dtype
        )
    return take_from_rows(x, indices, axis)
