"""Functions that make a new tensor."""

import math
import operator
import sys
from typing import Any, Literal, cast

from opsmith.runtime._core import (
    DType,
    Tensor,
    asarray,
    copy_into,
    empty,
    reshape,
    short_range,
    zeros,
)
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.natives import by_own_library, is_followed_by_torch
from opsmith.runtime.interop.overrides import check_assigned
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    FLOAT64,
    INT64,
    INTEGER_KINDS,
    array_op,
    as_dtype,
    check_choice,
    check_device,
    copied,
    filled,
    names_errors,
    read_count,
    read_matrices,
)
from opsmith.stdlib.native.datatypes import iinfo
from opsmith.stdlib.native.types import ArrayLike, DTypeLike, ShapeLike
from opsmith.stdlib.native.views import broadcast_arrays, diagonal


def _read_dtype(dtype: DTypeLike | None, default: DType) -> DType:
    return default if dtype is None else DType(dtype)


def _read_number(value: Any) -> Any:
    """A Python number, also from a NumPy scalar or a 0-dim array."""
    if type(value) in (int, float, complex):
        return value
    check_assigned(value)
    return asarray(value).item()


@names_errors
def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Tensor:
    check_device(device)
    return filled(shape, fill_value, asarray(fill_value).dtype if dtype is None else DType(dtype))


@names_errors
def ones(shape: ShapeLike, *, dtype: DTypeLike | None = None, device: str | None = None) -> Tensor:
    result = empty(shape, dtype=dtype, device=device)
    result[...] = 1
    return result


@array_op
def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Tensor:
    x = asarray(x)
    return empty(x.shape, dtype=x.dtype if dtype is None else dtype, device=device)


@array_op
def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Tensor:
    x = asarray(x)
    return zeros(x.shape, dtype=x.dtype if dtype is None else dtype, device=device)


@names_errors
def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Tensor:
    return full_like(x, 1, dtype=dtype, device=device)


@names_errors
def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Tensor:
    if type(x) is not Tensor and is_followed_by_torch(x):
        from opsmith.runtime.interop import torch_memory

        check_device(device)
        return cast(Tensor, torch_memory.full_like(x, fill_value, dtype))
    if has([x], "jax"):  # whose arrays can't be filled afterwards
        options = {"fill_value": fill_value, "dtype": dtype, "device": device}
        if (own := by_own_library("full_like", (x,), options)) is not NotImplemented:
            return cast(Tensor, own)
    result = empty_like(x, dtype=dtype, device=device)
    copy_into(result, fill_value)
    return result


def _progression(start: float, step: float, count: int) -> Tensor:
    """int64 from ints, and float64 if either is a float."""
    if count >= 2**63:
        raise ValueError(f"{count} elements are more than a tensor can have")
    values: Tensor = standard._progression(start, step, count=count)
    return values


def _signed(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def _integer_range(values: range, dtype: DType) -> Tensor:
    count = max(0, -((values.start - values.stop) // values.step))
    ends = (values[0], values[-1]) if count else (0,)
    if dtype.kind in INTEGER_KINDS:
        limits = iinfo(dtype)
        if outside := [end for end in ends if not limits.min <= end <= limits.max]:
            raise OverflowError(f"{outside[0]} is out of range for {dtype.name}")
    elif any(end != _signed(end) for end in ends):
        return _progression(float(values.start), float(values.step), count)
    # Integers wrap, so int64 arithmetic is right for every integer dtype.
    return _progression(_signed(values.start), _signed(values.step), count)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Tensor:
    if stop is None:
        start, stop = 0, start
    values = short_range(start, stop, step) if dtype is device is None else None
    return _arange(start, stop, step, dtype, device) if values is None else values


@names_errors
def _arange(
    start: float, stop: float, step: float, dtype: DTypeLike | None, device: str | None
) -> Tensor:
    check_device(device)
    first, last, stride = bounds = tuple(map(_read_number, (start, stop, step)))
    if stride == 0:
        raise ZeroDivisionError("step is 0")
    if all(isinstance(bound, int) for bound in bounds):
        dtype = _read_dtype(dtype, INT64)
        return as_dtype(_integer_range(range(first, last, stride), dtype), dtype)
    span = last - first
    steps = span / stride if math.isfinite(span) else last / stride - first / stride
    if not steps < 2**63:
        raise ValueError(f"can't count from {first} to {last} in steps of {stride}")
    # The quotient may underflow to 0 though the start is in range.
    count = math.ceil(max(steps, span != 0 and (span > 0) == (stride > 0)))
    values = _spaced(first, stride, count) if count > 1 else filled(count, first, FLOAT64)
    return as_dtype(values, _read_dtype(dtype, FLOAT64))


def _spaced(start: float, step: float, count: int) -> Tensor:
    if math.isfinite(step * float(count)):
        return _progression(float(start), float(step), count)
    return _progression(start / 2, step / 2, count) * 2


def _real_linspace(start: float, stop: float, num: int, intervals: int) -> Tensor:
    step = (stop - start) / intervals
    if not math.isfinite(step):
        return _spaced(start, stop / intervals - start / intervals, num)
    if abs(step) < sys.float_info.min:  # a subnormal step has too few bits to be multiplied
        return _spaced(0, 1 / intervals, num) * (stop - start) + start
    return _spaced(start, step, num)


@names_errors
def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    endpoint: bool = True,
) -> Tensor:
    check_device(device)
    start, stop = _read_number(start) * 1.0, _read_number(stop) * 1.0
    num = read_count("num", num)
    intervals = max(1, num - 1 if endpoint else num)
    points = _real_linspace(start.real, stop.real, num, intervals)
    if isinstance(start + stop, complex):
        points = points + 1j * _real_linspace(start.imag, stop.imag, num, intervals)
    if endpoint:
        points[-1:] = stop
    points[:1] = start
    dtype = _read_dtype(dtype, points.dtype)
    return as_dtype(standard.floor(points) if dtype.kind in INTEGER_KINDS else points, dtype)


@names_errors
def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Tensor:
    result = zeros((n_rows, n_rows if n_cols is None else n_cols), dtype=dtype, device=device)
    diagonal(result, offset=k)[...] = 1
    return result


@array_op
def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Tensor, ...]:
    check_choice("indexing", indexing, ("xy", "ij"))
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    lines = [
        reshape(asarray(x), (asarray(x).size,) + (1,) * (len(arrays) - 1 - axis))
        for x, axis in zip(arrays, axes)
    ]
    return tuple(map(copied, broadcast_arrays(*lines)))


def _triangle(x: ArrayLike, k: int, keeps: Any) -> Tensor:
    x = read_matrices(x)
    rows, columns = x.shape[-2:]
    if x.size == 0:
        return copied(x)
    k = max(-rows, min(operator.index(k), columns))
    kept = keeps(arange(columns), arange(k, k + rows)[:, None])
    result: Tensor = standard.where(kept, x, zeros((), dtype=x.dtype))
    return result


@array_op
def tril(x: ArrayLike, /, *, k: int = 0) -> Tensor:
    return _triangle(x, k, operator.le)


@array_op
def triu(x: ArrayLike, /, *, k: int = 0) -> Tensor:
    return _triangle(x, k, operator.ge)
