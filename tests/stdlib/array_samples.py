"""Seeded arrays of any dtype and layout, and comparisons with NumPy's answers."""

import ml_dtypes
import numpy as np

import opsmith as xp

INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
HALVES = [np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)]
FLOATS = [*HALVES, np.dtype(np.float32), np.dtype(np.float64)]
COMPLEX = [np.dtype(np.complex64), np.dtype(np.complex128)]
BOOL = np.dtype(bool)
DTYPES = [BOOL, *INTEGERS, *FLOATS, *COMPLEX]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_shape(rng, least_dims=0, least_length=0):
    ndim = rng.integers(least_dims, 5)
    return tuple(max(least_length, pick(rng, [0, 1, 1, 2, 2, 3, 3, 4, 5, 9])) for _ in range(ndim))


def small_values(rng, shape, dtype=None):
    """Small whole numbers, which every dtype holds, in a random memory layout."""
    dtype = pick(rng, DTYPES) if dtype is None else np.dtype(dtype)
    values = rng.integers(0, 2 if dtype == BOOL else 7, shape)
    if dtype in COMPLEX:
        values = values + 1j * rng.integers(0, 3, shape)
    return scattered(rng, np.asarray(values).astype(dtype))


def scattered(rng, values):
    """The same values, with permuted, stepped and reversed strides."""
    if rng.random() < 0.3:
        return values
    order = rng.permutation(values.ndim)
    steps = [pick(rng, [1, 1, -1, 2, -3]) for _ in order]
    room = np.zeros([values.shape[axis] * abs(s) for axis, s in zip(order, steps)], values.dtype)
    view = room[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(order))
    view[...] = values
    return view


def special_values(dtype):
    """The edges of a real dtype, and values at which functions change their behaviour."""
    if dtype == BOOL:
        return np.array([False, True])
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        values = [0, 1, 2, 3, 7, 100, info.bits - 1, info.bits, info.max - 1, info.max]
        values += [-1, -2, -7, info.min + 1, info.min] if info.min else [info.max // 2 + 1]
        return np.array(values, dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.smallest_normal, info.eps, 0.5, 1, 1.5, 2, 2.5, 3]
    sizes = np.array([*sizes, 2.0**info.nmant + 1, info.max, np.inf, np.nan], dtype)
    return np.concatenate([sizes, -sizes])


def wide_values(rng, count, dtype):
    """Special values, then values near 1, then random bits."""
    if dtype in COMPLEX:
        parts = [rng.permutation(wide_values(rng, count, np.finfo(dtype).dtype)) for _ in "xy"]
        return np.stack(parts, axis=-1).view(dtype)[:, 0]
    if dtype == BOOL:
        return rng.random(count) < 0.5
    ordinary = rng.normal(0, 3, count) if dtype in FLOATS else rng.integers(0, 12, count)
    bits = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)
    return np.concatenate([special_values(dtype), ordinary.astype(dtype), bits])


def comparable(array):
    """NumPy's testing functions don't know that bfloat16 has NaN."""
    return array.astype(np.float32) if array.dtype in HALVES else array


def assert_same(got, want, note=""):
    """A Tensor with this shape, dtype and values, signs of zero included."""
    assert isinstance(got, xp.Tensor), note
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype), note
    got, want = comparable(got), comparable(want)
    parts = (
        [(got.real, want.real), (got.imag, want.imag)] if got.dtype in COMPLEX else [(got, want)]
    )
    for ours, theirs in parts:
        np.testing.assert_array_equal(ours, theirs, err_msg=str(note))
        assert not ((np.signbit(ours) != np.signbit(theirs)) & (theirs == 0)).any(), note


def rounded(values, dtype):
    """Long doubles rounded once to a real float dtype. ml_dtypes would round twice."""
    info = ml_dtypes.finfo(dtype)
    exponent = np.maximum(np.frexp(values)[1] - 1, info.minexp) - info.nmant
    return np.ldexp(np.rint(np.ldexp(values, -exponent)), exponent).astype(np.float64).astype(dtype)


def ulp(sizes, dtype):
    info = ml_dtypes.finfo(dtype)
    exponent = np.where(sizes == 0, info.minexp, np.frexp(sizes)[1] - 1)
    return np.ldexp(np.longdouble(1), np.maximum(exponent, info.minexp) - info.nmant)
