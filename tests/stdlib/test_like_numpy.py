"""Cases on which the standard is silent, so that NumPy 2 decides."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import opsmith as xp


@pytest.mark.parametrize("dtype", [np.int8, np.int64])
@pytest.mark.parametrize("step", [1, 2])
def test_integers_take_no_exponent_of_minus_one(dtype, step):
    with pytest.raises(ValueError, match="negative"):
        xp.pow(np.arange(1, 9, dtype=dtype)[::step], -1)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
@pytest.mark.parametrize("name", ["var", "std"])
def test_spread_of_complex_numbers_is_real(name, dtype):
    z = (np.random.default_rng(3).normal(size=(5, 40, 2)) @ [1, 1j] + 30j).astype(dtype)
    for axis in (None, 0, 1):
        result = getattr(xp, name)(z, axis=axis, correction=1)
        assert result.dtype == z.real.dtype
        assert_allclose(result, getattr(np, name)(z.astype(complex), axis=axis, ddof=1), rtol=1e-6)


def test_short_ranges():
    ends = (-7, -1, 0, 1, 6, 2500)
    for bounds in itertools.product(ends, ends, (-(2**31), -3, -1, 1, 2, 2**31)):
        assert_array_equal(xp.arange(*bounds), np.arange(*bounds), strict=True)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "max", "argmax", "var", "any"])
def test_a_number_reduces_as_an_array_of_no_dimensions(name):
    for number in (2.5, 3):
        assert_array_equal(getattr(xp, name)(number), getattr(np, name)(number), strict=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int64, np.uint64])
def test_clip_ignores_a_bound_that_holds_for_the_whole_dtype(dtype):
    x = np.array([np.iinfo(dtype).min, 5, np.iinfo(dtype).max], dtype)
    for bounds in [(-1, 300), (-(2**70), 7), (3, 2**70), (-(2**63) - 1, 2**64)]:
        assert_array_equal(xp.clip(x, *bounds), np.clip(x, *bounds), strict=True)
    with pytest.raises(OverflowError):
        xp.clip(x, 2**64, None)


@pytest.mark.parametrize("condition", [[0, 256], [-0.0, np.nan], [0, 1j], [0, 1e-300], 0.5, 2**70])
def test_where_takes_the_truth_of_any_condition(condition):
    x = np.float32([1, 2])
    assert_array_equal(xp.where(condition, x, -1), np.where(condition, x, -1), strict=True)


def test_a_running_sum_starts_with_the_first_element():
    assert np.signbit(xp.cumulative_sum(np.array([-0.0, -0.0, 0.0]))).tolist() == [1, 1, 0]


def test_clip_keeps_bools():
    x = np.array([False, True])
    assert_array_equal(xp.clip(x, True, None), np.clip(x, True, None), strict=True)


@pytest.mark.parametrize(
    ("name", "argument"),
    [("reshape", (3, 2)), ("permute_dims", (1, 0)), ("broadcast_to", (2, 2, 3))],
)
def test_a_view_of_a_numpy_array_is_one(name, argument):
    x = np.arange(6).reshape(2, 3)
    view, expected = getattr(xp, name)(x, argument), getattr(np, name)(x, argument)
    assert type(view) is np.ndarray and np.shares_memory(view, x)
    assert view.flags.writeable == expected.flags.writeable
    assert_array_equal(view, expected, strict=True)
    with pytest.raises(TypeError, match=f"{name}: can't keep a mask"):
        getattr(xp, name)(np.ma.array(x), argument)
