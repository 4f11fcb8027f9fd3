"""Where a formula's types differ from NumPy's, the casts that a user of NumPy would add."""

import operator
from typing import Any

import numpy as np

from opsmith.devtools.numpy_functions import Function


def _kind(value: Any) -> str:
    return value.dtype.kind if isinstance(value, np.ndarray | np.generic) else ""


def widened(value: Any) -> Any:
    """In the type of a running total. A Python number is as wide already."""
    if _kind(value) in ("", "u") and getattr(value, "itemsize", 8) == 8:
        return value
    return value.astype(np.promote_types(value.dtype, np.int64), copy=False)


def _would_wrap(number: Any, other: Any, is_count: bool) -> bool:
    if type(number) is not int or _kind(other) not in ("i", "u") or other.itemsize == 8:
        return False
    limits = np.iinfo(other.dtype)
    return (is_count and limits.bits <= 16) or not limits.min <= number <= limits.max


def without_wrapping(function: Function, are_counts: list[bool]) -> Function:
    """Computes in 64 bits where a Python int would wrap into a narrow operand.

    `are_counts` says which operands are made from sizes, counters or parameters.
    """

    def call(*values: Any) -> Any:
        for number, is_count in zip(values, are_counts):
            if type(number) is int:
                values = tuple(
                    widened(v) if _would_wrap(number, v, is_count) else v for v in values
                )
        return function(*values)

    return call


def masked(left: Any, right: Any) -> Any:
    """`&`. Clearing bits can't wrap, so an unsigned operand keeps its type."""
    for values, mask in ((left, right), (right, left)):
        if type(mask) is int and _kind(values) == "u":
            return values & mask % 2 ** (8 * values.itemsize)
    return without_wrapping(operator.and_, [False, False])(left, right)


def counting_bools(function: Function) -> Function:
    """For `+` and `-`. The count is narrow, so that it widens no float32 that it meets."""

    def call(left: Any, right: Any) -> Any:
        is_of_bools = _kind(left) == "b" and (_kind(right) == "b" or type(right) is bool)
        return function(left.astype(np.int16) if is_of_bools else left, right)

    return call


def with_room_for(row: Any, value: Any) -> Any:
    """The local row, in a type that also holds a value that is to be stored in it."""
    dtype = np.int64 if _would_wrap(value, row, False) else np.result_type(row, value)
    return row.astype(dtype, copy=False)
