"""The native ops that torch has too, by its own operators, which autograd and every tracer see.

Each has the arguments of ours, and promotes as ours does."""

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor

from opsmith.runtime._core import Tensor as OurTensor
from opsmith.runtime._core import result_type
from opsmith.runtime.interop import torch_memory, torch_transforms
from opsmith.runtime.interop.torch_calls import as_tensor, guarded_for_backward
from opsmith.runtime.library import standard


@torch_transforms.constant
def _promote(*dtypes: torch.dtype) -> torch.dtype:
    return torch_memory.torch_dtype(result_type(*map(torch_memory.our_dtype, dtypes)))


def _promoted(name: str, arrays: Sequence[Any]) -> list[Tensor]:
    tensors = guarded_for_backward(arrays, [as_tensor(name, x) for x in arrays])
    dtype = _promote(*[x.dtype for x in tensors])
    return [x.to(dtype) for x in tensors]


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, (tuple, list, range)) else [values]


def _axes(axes: Any, ndim: int) -> list[int]:
    """torch lets an array without dimensions have the axis 0, and some axes be repeated."""
    given = [operator.index(axis) for axis in _listed(axes)]
    found = [axis + ndim * (axis < 0) for axis in given]
    if any(not 0 <= axis < ndim for axis in found) or len(set(found)) < len(found):
        raise ValueError(f"an array of {ndim} dimensions doesn't have the axes {given}")
    return found


def _from_start(name: str, indices: Any, length: Any) -> Tensor:
    tensor = as_tensor(name, indices)
    if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool:
        raise TypeError(f"{name}: needs integers, not {tensor.dtype}")
    tensor = tensor.to(torch.int64)
    return torch.where(tensor < 0, tensor + length, tensor)


def _product(function: Callable[..., Tensor], *arguments: Any) -> Tensor:
    """Under autocast an op keeps its dtypes, whether or not torch follows its tensors."""
    if not torch.is_autocast_enabled("cpu"):
        return function(*arguments)
    with torch.autocast("cpu", enabled=False):
        return function(*arguments)


def reshape(x: Tensor, /, shape: Any, *, copy: bool | None = None) -> Tensor:
    if copy is None:
        return x.reshape(_listed(shape))
    return (x.clone(memory_format=torch.contiguous_format) if copy else x).view(_listed(shape))


def permute_dims(x: Tensor, /, axes: Any) -> Tensor:
    return x.permute(_axes(axes, x.ndim))


def broadcast_to(x: Tensor, /, shape: Any) -> Tensor:
    if any(isinstance(length, int) and length < 0 for length in _listed(shape)):
        raise ValueError(f"broadcast_to: the shape {shape} has a negative length")
    return x.expand(_listed(shape))


def broadcast_arrays(*arrays: Any) -> tuple[Tensor, ...]:
    return tuple(torch.broadcast_tensors(*[as_tensor("broadcast_arrays", x) for x in arrays]))


def astype(x: Tensor, dtype: Any, copy: bool) -> Any:
    if not copy and x.dtype == torch_memory.torch_dtype(dtype):
        return x
    return standard._astype(x, dtype=dtype)


def expand_dims(x: Tensor, /, axis: Any = 0) -> Tensor:
    for each in sorted(_axes(axis, x.ndim + len(_listed(axis)))):
        x = x.unsqueeze(each)
    return x


def squeeze(x: Tensor, /, axis: Any) -> Tensor:
    axes = _axes(axis, x.ndim)
    if any(x.shape[each] != 1 for each in axes):
        raise ValueError(f"squeeze: the axes {axes} of {tuple(x.shape)} don't all have length 1")
    return x.squeeze(axes)


def moveaxis(x: Tensor, source: Any, destination: Any, /) -> Tensor:
    return x.movedim(_axes(source, x.ndim), _axes(destination, x.ndim))


def unstack(x: Tensor, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    (axis,) = _axes(axis, x.ndim)
    return tuple([x.select(axis, index) for index in range(x.shape[axis])])


def matrix_transpose(x: Tensor, /) -> Tensor:
    return x.transpose(*_axes((-2, -1), x.ndim))


def diagonal(x: Tensor, /, *, offset: int = 0) -> Tensor:
    return x.diagonal(offset, -2, -1)


def flip(x: Tensor, /, *, axis: Any = None) -> Tensor:
    return x.flip(_axes(range(x.ndim) if axis is None else axis, x.ndim))


def concat(arrays: Sequence[Any], /, *, axis: int | None = 0) -> Tensor:
    parts = _promoted("concat", arrays)
    return torch.cat([x.flatten() for x in parts]) if axis is None else torch.cat(parts, axis)


def stack(arrays: Sequence[Any], /, *, axis: int = 0) -> Tensor:
    return torch.stack(_promoted("stack", arrays), axis)


def roll(x: Tensor, /, shift: Any, *, axis: Any = None) -> Tensor:
    shifts = _listed(shift)
    if axis is None:
        return x.roll(sum(shifts))
    axes = _listed(axis)
    if len(shifts) != len(axes) and 1 in (len(shifts), len(axes)):
        shifts, axes = shifts * len(axes), axes * len(shifts)
    return x.roll(shifts, axes)


def tile(x: Tensor, repetitions: Any, /) -> Tensor:
    return x.tile(_listed(repetitions))


def take(x: Any, indices: Any, /, *, axis: int | None = None) -> Tensor:
    x = as_tensor("take", x) if axis is not None else as_tensor("take", x).flatten()
    (axis,) = _axes(axis or 0, x.ndim)
    places = _from_start("take", indices, x.shape[axis])
    taken = x.index_select(axis, places.flatten())
    return taken.reshape([*x.shape[:axis], *places.shape, *x.shape[axis + 1 :]])


def take_along_axis(x: Any, indices: Any, /, *, axis: int = -1) -> Tensor:
    x = as_tensor("take_along_axis", x)
    (axis,) = _axes(axis, x.ndim)
    places = _from_start("take_along_axis", indices, x.shape[axis])
    if places.ndim != x.ndim:
        raise ValueError(
            f"take_along_axis: x has {x.ndim} dimensions, but indices has {places.ndim}"
        )
    rows, places = x.movedim(axis, -1), places.movedim(axis, -1)
    outer = torch.broadcast_shapes(rows.shape[:-1], places.shape[:-1])
    # `take_along_dim` would wrap an index that is out of range.
    return rows.expand(*outer, -1).gather(-1, places.expand(*outer, -1)).movedim(-1, axis)


def zeros_like(x: Tensor, /, *, dtype: Any = None, device: str | None = None) -> Any:
    return standard.full_like(x, 0, dtype=dtype, device=device)


def tril(x: Tensor, /, *, k: int = 0) -> Tensor:
    return x.tril(k)


def triu(x: Tensor, /, *, k: int = 0) -> Tensor:
    return x.triu(k)


def sort(x: Tensor, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    return x.sort(stable=True, dim=_axes(axis, x.ndim)[0], descending=bool(descending))[0]


def argsort(
    x: Tensor, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    return x.sort(stable=True, dim=_axes(axis, x.ndim)[0], descending=bool(descending))[1]


def matmul(x1: Any, x2: Any, /) -> Tensor:
    return _product(torch.matmul, *_promoted("matmul", (x1, x2)))


def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> Tensor:
    a, b = _promoted("tensordot", (x1, x2))
    if isinstance(axes, int) and axes < 0:
        raise ValueError(f"tensordot: axes must not be negative, but is {axes}")
    left, right = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    left, right = _axes(left, a.ndim), _axes(right, b.ndim)
    if [a.shape[k] for k in left] != [b.shape[k] for k in right]:  # torch would broadcast them
        raise ValueError(f"tensordot: the axes {left} and {right} differ in length")
    return _product(torch.tensordot, a, b, (left, right))


def outer(x1: Any, x2: Any, /) -> Tensor:
    return torch.outer(*_promoted("outer", (x1, x2)))


def trace(x: Tensor, /, *, offset: int = 0, dtype: Any = None) -> Any:
    return standard.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    return standard.vecdot(x1, x2, axis=axis)


# A view of ours would have a version of its own, so autograd would miss a write through it.
_VIEWS = (
    *(reshape, permute_dims, broadcast_to, broadcast_arrays, expand_dims, squeeze, moveaxis),
    *(unstack, matrix_transpose, diagonal),
)
_COPIES = (
    *(flip, concat, stack, roll, tile, take, take_along_axis, tril, triu, sort, argsort),
    *(zeros_like, matmul, tensordot, outer, trace, vecdot),
)
_BY_NAME: dict[str, Callable[..., Any]] = {each.__name__: each for each in (*_VIEWS, *_COPIES)}
_BY_NAME["empty_like"] = zeros_like
_VIEW_NAMES = frozenset(each.__name__ for each in _VIEWS)
_SELDOM_SUPPORTED = (torch.bool, torch.uint16, torch.uint32, torch.uint64)


def apply(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """NotImplemented where our own function, which works on memory, should run."""
    given = [x for each in (*args, *kwargs.values()) for x in _listed(each)]
    tensors = [x for x in given if isinstance(x, Tensor)]
    if name not in _BY_NAME or not tensors or any(_has_own_rules(x) for x in given):
        return NotImplemented
    if _needs_torch(name, tensors):
        for x in tensors:
            torch_memory.check(name, x)
        return _BY_NAME[name](*args, **kwargs)
    if name in _VIEW_NAMES and torch_memory.are_plain(tensors):
        with suppress(Exception):  # ours says what is wrong, as it does for any array
            return _BY_NAME[name](*args, **kwargs)
    return NotImplemented


def _has_own_rules(x: Any) -> bool:
    """Whether it may have a mask, units or missing values, which only our function looks for."""
    if isinstance(x, (Tensor, int, torch.SymInt)) or type(x) is np.ndarray:
        return False
    return hasattr(x, "__array_ufunc__") and not isinstance(x, OurTensor)


def _needs_torch(name: str, tensors: Sequence[Tensor]) -> bool:
    if not torch.compiler.is_dynamo_compiling():
        return any(map(torch_transforms.is_followed, tensors))
    # Ours can run between two graphs, on dtypes for which torch may have no such operator.
    is_unusual = any(x.is_complex() or x.dtype in _SELDOM_SUPPORTED for x in tensors)
    return name in _VIEW_NAMES or name.endswith("_like") or not is_unusual
