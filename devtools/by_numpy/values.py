"""The values of a formula. Python's numbers are weak, and NumPy's are typed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.devtools.samples import rounded

NumPyType = np.dtype[Any]


class Count(int):
    """A weak integer that is made from a size, a counter or a parameter."""


class WeakArray(np.ndarray[Any, Any]):
    """An array of literals, such as a constant of the file."""


class CountArray(WeakArray):
    """An array of counts, such as `arange` gives."""


class Absent(np.ndarray[Any, Any]):
    """An input that is None. It has a shape, to which the other arm of a test on it is filled."""


def is_weak(value: Any) -> bool:
    return type(value) in (bool, int, Count, float, complex, WeakArray, CountArray)


def is_count(value: Any) -> bool:
    return isinstance(value, Count | CountArray)


def kind_of(value: Any) -> str:
    """NumPy's letter for it. An integer beyond 64 bits is used as a float."""
    return np.asarray(value).dtype.kind.replace("O", "f")


def weakened(value: Any, counts: bool = False) -> Any:
    values = np.asarray(value)
    counts = counts and values.dtype.kind in "iu"
    if values.ndim:
        return values.view(CountArray if counts else WeakArray)
    return Count(values.item()) if counts else values.item()


def like(result: Any, operands: Sequence[Any]) -> Any:
    """The result, which is weak if all that it was made of is."""
    if all(map(is_weak, operands)):
        return weakened(result, any(map(is_count, operands)))
    return np.asarray(result)[()]


def _would_wrap(value: Any, dtype: NumPyType) -> bool:
    if is_count(value) or not is_weak(value) or kind_of(value) == "b":
        return is_count(value) and dtype.itemsize <= 2
    limits = np.iinfo(dtype)
    return not np.all((limits.min <= value) & (value <= limits.max))


def promoted(values: Sequence[Any]) -> NumPyType:
    """NumPy 2's promotion, or 64 bits where a weak integer would wrap in that."""
    zeros = {"b": False, "i": 0, "u": 0, "f": 0.0, "c": 0j}
    dtype = np.result_type(*(zeros[kind_of(v)] if is_weak(v) else v.dtype for v in values))
    if dtype.kind not in "iu":
        return dtype
    is_narrow = dtype.itemsize < 8 and any(_would_wrap(value, dtype) for value in values)
    if is_narrow or all(map(is_weak, values)):
        is_huge = any(is_weak(value) and kind_of(value) == "u" for value in values)
        return np.dtype(np.uint64 if is_huge else np.int64)
    return dtype


def converted(value: Any, dtype: NumPyType) -> Any:
    """Integers wrap. A float becomes one by truncating and saturating, and NaN becomes 0."""
    if isinstance(value, int) and dtype.kind in "iu":
        value = np.uint64(value % 2**64)
    values = np.asarray(value)
    if values.dtype.kind == "c" and dtype.kind not in "cb":
        values = values.real
    if values.dtype.kind == "f" and dtype.kind in "iu":
        limits, wide = np.iinfo(dtype), np.nan_to_num(values.astype(np.float64))
        inside = np.clip(wide, limits.min, np.nextafter(limits.max + 1.0, 0)).astype(dtype)
        values = np.where(wide >= limits.max, dtype.type(limits.max), inside)
    return values.astype(dtype, copy=False)[()]


def as_value(item: Any) -> Any:
    """A list or a tuple becomes an array."""
    if not isinstance(item, list | tuple):
        return item
    parts = list(map(as_value, item))
    dtype = promoted(parts) if parts else np.dtype(float)
    return like(np.array([converted(part, dtype) for part in parts], dtype), parts)


def computed(dtype: DType) -> NumPyType:
    return np.dtype(dtype.computed.name)


def held_as(value: Any, dtype: DType) -> Any:
    """As a variable of that dtype holds it, which for the half types is in float32."""
    return converted(as_value(value), computed(dtype))


def cast(value: Any, dtype: DType) -> Any:
    if not dtype.is_half:
        return held_as(value, dtype)
    wide = np.asarray(converted(as_value(value), np.dtype(float)))
    return held_as(rounded(wide, dtype), dtype)
