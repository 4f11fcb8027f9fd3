"""Sorting, which NumPy does, and searching."""

import contextlib
from typing import Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from opsmith.runtime._core import Tensor, asarray, reshape, result_type
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    BOOL,
    UINT64,
    array_op,
    as_dtype,
    check_choice,
    copied,
    without_halves,
)
from opsmith.stdlib.native.indexing import take, true_indices
from opsmith.stdlib.native.moving import count_true
from opsmith.stdlib.native.types import ArrayLike
from opsmith.stdlib.native.views import flip


def _keys(x: Tensor) -> Tensor:
    """Values that NumPy orders as x should be. A true bool may be any nonzero byte."""
    return x != 0 if x.dtype is BOOL else without_halves(x)


@array_op
def sort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    x = asarray(x)
    axis = normalize_axis_index(axis, x.ndim, "sort")
    result = copied(_keys(x))
    # The unstable sort is many times faster, and equal numbers differ only in the signs of zeros.
    has_ties = x.dtype.kind == "complex" or (x.dtype.kind == "floating" and count_true(x) < x.size)
    view = flip(result, axis=axis) if descending else result
    np.asarray(view).sort(axis=axis, stable=bool(stable and has_ties))
    return as_dtype(result, x.dtype)


@array_op
def argsort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Tensor:
    x = asarray(x)
    axis = normalize_axis_index(axis, x.ndim, "argsort")
    # Reversing before and after an ascending sort leaves ties in their first order.
    keys = flip(_keys(x), axis=axis) if descending else _keys(x)
    order = asarray(np.asarray(keys).argsort(axis=axis, stable=bool(stable)))
    return x.shape[axis] - 1 - flip(order, axis=axis) if descending else order


@array_op
def nonzero(x: ArrayLike, /) -> tuple[Tensor, ...]:
    x = asarray(x)
    if x.ndim == 0:
        raise ValueError("needs at least one dimension")
    return tuple(true_indices(as_dtype(x, BOOL)))


def _read_needles(haystack: Tensor, needles: ArrayLike) -> Tensor:
    """A Python number is weak, unless it doesn't fit."""
    if type(needles) in (int, float):
        with contextlib.suppress(OverflowError):
            return asarray(needles, dtype=result_type(haystack, needles))
    return asarray(needles)


def _search(haystack: Tensor, needles: Tensor, right: bool) -> Tensor:
    if UINT64 in (haystack.dtype, needles.dtype):  # with signed integers, promotion would round
        if needles.dtype.kind == "signed":
            return _search(haystack, as_dtype(needles, UINT64), right) * (needles >= 0)
        if haystack.dtype.kind == "signed":
            negatives = count_true(haystack < 0)
            return _search(as_dtype(haystack[negatives:], UINT64), needles, right) + negatives
    places = standard._search(haystack, reshape(needles, needles.size), right=right)
    return reshape(places, needles.shape)


@array_op
def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Tensor:
    check_choice("side", side, ("left", "right"))
    haystack = asarray(x1)
    if haystack.ndim != 1:
        raise ValueError(f"x1 must have one dimension, not the shape {haystack.shape}")
    if sorter is not None:
        if (shape := asarray(sorter).shape) != haystack.shape:
            raise ValueError(f"sorter has the shape {shape}, not {haystack.shape}")
        haystack = take(haystack, sorter)
    return _search(haystack, _read_needles(haystack, x2), side == "right")
