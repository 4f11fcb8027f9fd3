"""Functions that build a tensor from copies of others."""

import itertools
from collections.abc import Sequence

from numpy.lib.array_utils import normalize_axis_index

from opsmith.runtime._core import (
    Tensor,
    asarray,
    broadcast_to,
    copy_into,
    empty,
    reshape,
    result_type,
)
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    BOOL,
    EVERYTHING,
    INT64,
    along,
    array_op,
    as_dtype,
    copied,
    read_count,
    read_integers,
)
from opsmith.stdlib.native.indexing import read_indices, take
from opsmith.stdlib.native.types import ArrayLike, Axes, ShapeLike


def _read_arrays(arrays: Sequence[ArrayLike]) -> list[Tensor]:
    tensors = list(map(asarray, arrays))
    if not tensors:
        raise ValueError("needs at least one array")
    return tensors


def _join(parts: list[Tensor], axis: int) -> Tensor:
    shapes = [part.shape for part in parts]
    first = shapes[0]
    axis = normalize_axis_index(axis, len(first))
    before, after = first[:axis], first[axis + 1 :]
    for shape in dict.fromkeys(shapes):
        if len(shape) != len(first) or shape[:axis] != before or shape[axis + 1 :] != after:
            raise ValueError(f"can't join the shapes {first} and {shape} along axis {axis}")
    length = sum([shape[axis] for shape in shapes])
    dtype = result_type(*dict.fromkeys([part.dtype for part in parts]))
    result = empty((*before, length, *after), dtype=dtype)
    leading, start = (EVERYTHING,) * axis, 0
    for part, shape in zip(parts, shapes):
        result[(*leading, slice(start, start := start + shape[axis]))] = part
    return result


@array_op
def concat(arrays: Sequence[ArrayLike], /, *, axis: int | None = 0) -> Tensor:
    parts = _read_arrays(arrays)
    if axis is None:
        parts, axis = [reshape(part, part.size) for part in parts], 0
    return _join(parts, axis)


@array_op
def stack(arrays: Sequence[ArrayLike], /, *, axis: int = 0) -> Tensor:
    parts = _read_arrays(arrays)
    first = parts[0].shape
    if other := [part.shape for part in parts if part.shape != first]:
        raise ValueError(f"the shapes {first} and {other[0]} differ")
    axis = normalize_axis_index(axis, len(first) + 1, "stack")
    return _join([part[along(axis, None)] for part in parts], axis)


@array_op
def roll(x: ArrayLike, /, shift: Axes, *, axis: Axes | None = None) -> Tensor:
    x, shifts = asarray(x), read_integers(shift)
    if axis is None:
        return reshape(roll(reshape(x, x.size), sum(shifts), axis=0), x.shape)
    axes = [normalize_axis_index(each, x.ndim, "roll") for each in read_integers(axis)]
    if len(shifts) != len(axes) and 1 not in (len(shifts), len(axes)):
        raise ValueError(f"the shifts {shift} don't pair up with the axes {axis}")
    result = x
    for each, by in zip(axes * len(shifts) if len(axes) == 1 else axes, itertools.cycle(shifts)):
        cut = -by % (x.shape[each] or 1)
        ends = [result[along(each, slice(cut, None))], result[along(each, slice(cut))]]
        result = _join(ends, each)
    return copied(x) if result is x else result


def _stretched(x: Tensor, shape: Sequence[int], lengths: Sequence[tuple[int, int]]) -> Tensor:
    """A copy of x, taken as having axes of the first lengths, and stretched to the second."""
    result = empty(shape, dtype=x.dtype)
    if result.size:
        kept = [pair for pair in lengths if pair[1] > 1]
        target = reshape(result, [stretched for _, stretched in kept])
        copy_into(target, reshape(x, [length for length, _ in kept]))
    return result


@array_op
def tile(x: ArrayLike, repetitions: ShapeLike, /) -> Tensor:
    x = asarray(x)
    counts = [read_count("a repetition", count) for count in read_integers(repetitions)]
    pairs = list(
        zip([1] * (x.ndim - len(counts)) + counts, (1,) * (len(counts) - x.ndim) + x.shape)
    )
    lengths = [pair for count, length in pairs for pair in ((1, count), (length, length))]
    return _stretched(x, [count * length for count, length in pairs], lengths)


@array_op
def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: int | None = None) -> Tensor:
    x, counts = asarray(x), read_indices(repeats)
    if axis is None:
        x, axis = reshape(x, x.size), 0
    axis = normalize_axis_index(axis, x.ndim, "repeat")
    length = x.shape[axis]
    if counts.shape not in ((), (1,), (length,)):
        raise ValueError(f"counts of shape {counts.shape} don't fit a length of {length}")
    least = read_count("a count", int(standard.min(counts)) if counts.size else 0)
    if counts.size <= 1:
        lengths = [(each, each) for each in x.shape]
        lengths.insert(axis + 1, (1, least))
        return _stretched(x, (*x.shape[:axis], length * least, *x.shape[axis + 1 :]), lengths)
    if float(standard.mean(counts)) * length > 2**62:  # where an integer sum could wrap
        raise ValueError("the counts add up to more elements than a tensor can have")
    sources = standard._repeated_positions(as_dtype(counts, INT64), total=int(standard.sum(counts)))
    return take(x, sources, axis=axis)


@array_op
def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Tensor:
    x, n = asarray(x), read_count("n", n)
    axis = normalize_axis_index(axis, x.ndim, "diff")
    if n == 0:
        return copied(x)
    if prepend is not None or append is not None:
        edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = [asarray(part) for part in (prepend, x, append) if part is not None]
        x = _join([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    difference = standard.not_equal if x.dtype is BOOL else standard.subtract
    result: Tensor = x
    for _ in range(min(n, x.shape[axis] + 1)):
        result = difference(result[along(axis, slice(1, None))], result[along(axis, slice(-1))])
    return result
