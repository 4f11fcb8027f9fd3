"""Distinct values and membership. Values come out sorted, and no NaN equals another."""

from opsmith.runtime._core import Tensor, asarray, empty, reshape
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import BOOL, INT64, array_op, filled, names_errors
from opsmith.stdlib.native.indexing import take
from opsmith.stdlib.native.joining import diff
from opsmith.stdlib.native.moving import compress, true_positions
from opsmith.stdlib.native.sorting import argsort, searchsorted, sort
from opsmith.stdlib.native.types import (
    ArrayLike,
    UniqueAllResult,
    UniqueCountsResult,
    UniqueInverseResult,
)


def _flat(x: ArrayLike) -> Tensor:
    x = asarray(x)
    return reshape(x, x.size)


def _run_starts(ordered: Tensor) -> Tensor:
    starts = empty(ordered.shape, dtype=BOOL)
    starts[:1] = True
    standard.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def _run_lengths(starts: Tensor) -> Tensor:
    return diff(true_positions(starts), append=starts.size)


@array_op
def unique_values(x: ArrayLike, /) -> Tensor:
    ordered = sort(_flat(x))
    return compress(ordered, _run_starts(ordered))


@array_op
def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    ordered = sort(_flat(x))
    starts = _run_starts(ordered)
    return UniqueCountsResult(compress(ordered, starts), _run_lengths(starts))


@array_op
def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    x = asarray(x)
    flat = _flat(x)
    order = argsort(flat)
    ordered = take(flat, order)
    starts = _run_starts(ordered)
    inverse = empty(x.size, dtype=INT64)
    inverse[order] = standard.cumulative_sum(starts) - 1
    values, firsts = compress(ordered, starts), compress(order, starts)
    return UniqueAllResult(values, firsts, reshape(inverse, x.shape), _run_lengths(starts))


@names_errors
def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    found = unique_all(x)
    return UniqueInverseResult(found.values, found.inverse_indices)


@array_op
def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> Tensor:
    # A Python number takes the dtype of the array, as it does in `==`.
    if isinstance(x2, float | complex):
        return asarray(x1) != x2 if invert else asarray(x1) == x2
    if isinstance(x1, float | complex):
        is_found: Tensor = standard.any(_flat(x2) == x1)
        return ~is_found if invert else is_found
    x1, members = asarray(x1), sort(_flat(x2), stable=False)
    if members.size == 0:
        return filled(x1.shape, bool(invert), BOOL)
    # Without the last member, no place is past the end.
    nearest = take(members, searchsorted(members[:-1], x1))
    return nearest != x1 if invert else nearest == x1
