"""Matrix products. NumPy's BLAS multiplies floats, and a kernel multiplies integers."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from opsmith.runtime._core import (
    Tensor,
    asarray,
    dtypes,
    permute_dims,
    reshape,
    result_type,
)
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    BOOL,
    EVERYTHING,
    INT64,
    array_op,
    as_dtype,
    copied,
    read_count,
    read_integers,
    without_halves,
)
from opsmith.stdlib.native.types import ArrayLike, Axes


def _float_product(a: Tensor, b: Tensor) -> Tensor:
    with np.errstate(all="ignore"):
        return asarray(np.matmul(np.asarray(without_halves(a)), np.asarray(without_halves(b))))


def _integer_product(a: Tensor, b: Tensor) -> Tensor:
    # Integers wrap, so the low bits of a wider product are right, whatever the sign.
    wide = dtypes["int32"] if a.dtype.itemsize <= 4 and a.dtype is not BOOL else INT64
    left = as_dtype(a if a.ndim > 1 else a[None], wide)
    right = as_dtype(b if b.ndim > 1 else b[:, None], wide)
    product: Tensor = standard._row_times_matrix(left, copied(right)[..., None, :, :])
    return product[..., EVERYTHING if a.ndim > 1 else 0, EVERYTHING if b.ndim > 1 else 0]


@array_op
def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Tensor:
    a, b = asarray(x1), asarray(x2)
    if 0 in (a.ndim, b.ndim) or a.shape[-1] != b.shape[-min(b.ndim, 2)] or not _stacks_fit(a, b):
        raise ValueError(f"can't multiply the shapes {a.shape} and {b.shape}")
    dtype = result_type(a, b)
    product = _float_product if dtype.kind in ("floating", "complex") else _integer_product
    return as_dtype(product(as_dtype(a, dtype), as_dtype(b, dtype)), dtype)


def _stacks_fit(a: Tensor, b: Tensor) -> bool:
    return all(m == n or 1 in (m, n) for m, n in zip(a.shape[-3::-1], b.shape[-3::-1]))


def _contracted_axes(
    a: Tensor, b: Tensor, axes: int | Sequence[Axes]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if isinstance(axes, Sequence):
        left, right = axes
    else:
        count = read_count("axes", axes)
        if count > min(a.ndim, b.ndim):
            raise ValueError(f"can't contract {count} axes of {a.shape} and {b.shape}")
        left, right = range(-count, 0), range(count)
    return (
        normalize_axis_tuple(read_integers(left), a.ndim, "tensordot"),
        normalize_axis_tuple(read_integers(right), b.ndim, "tensordot"),
    )


def _as_matrix(x: Tensor, contracted: tuple[int, ...]) -> tuple[Tensor, list[int]]:
    """A matrix whose rows are contracted, and the lengths of the axes that are kept."""
    kept = [axis for axis in range(x.ndim) if axis not in contracted]
    shape = [math.prod(x.shape[axis] for axis in axes) for axes in (kept, contracted)]
    return reshape(permute_dims(x, [*kept, *contracted]), shape), [x.shape[axis] for axis in kept]


@array_op
def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: int | Sequence[Axes] = 2) -> Tensor:
    a, b = asarray(x1), asarray(x2)
    left, right = _contracted_axes(a, b, axes)
    if [a.shape[axis] for axis in left] != [b.shape[axis] for axis in right]:
        raise ValueError(f"the axes {left} of {a.shape} don't match the axes {right} of {b.shape}")
    (rows, row_shape), (columns, column_shape) = _as_matrix(a, left), _as_matrix(b, right)
    return reshape(matmul(rows, columns.mT), row_shape + column_shape)
