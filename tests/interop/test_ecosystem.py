"""Ops on pandas, xarray, masked and Dask arrays. NumPy's own ufuncs show how labels align."""

import pickle
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

import opsmith as xp

OPS = """
ops:
  power:  # not what pandas means by that name
    signature: (x, y=1, *, scale=1.0)
    dtypes: [float32, float64]
    formula: scale * (x - y)
  split:
    signature: (x) -> (whole, part)
    dtypes: float64
    types: {whole: int64}
    formula: |
      assert x >= 0, "x is negative"
      whole = floor(x)
      part = x - floor(x)
  centre:
    signature: (x[n], weight[n]=1) -> (y[n], level)
    dtypes: float64
    formula: |
      level = mean(x * weight)
      y[:] = x - level
  steps:
    signature: (x[n], *, lag=1) -> d[n - lag]
    dtypes: float64
    formula: d[:] = x[lag:] - x[:n - lag]
  transform:
    signature: (m[r, k], x[k]) -> y[r]
    dtypes: float64
    formula: y[:] = m @ x
"""
CUBE = np.random.default_rng(0).integers(0, 50, (4, 6, 5)).astype(float)


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def never_computed(block):
    raise AssertionError("a block was computed")


def assert_lazy_and_equal(got, want):
    assert isinstance(got, da.Array)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_allclose(got.compute(), want, rtol=1e-14, atol=1e-13, strict=True)


def test_no_other_library_is_imported():
    code = """
import sys, numpy, opsmith
opsmith.add(memoryview(numpy.ones(2)), 1), opsmith.add(numpy.ma.ones(2), 1), opsmith.add.ufunc
assert not {"torch", "pandas", "xarray", "dask"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


# pandas


def test_series_keep_their_labels_and_align(lib):
    a = pd.Series([1, 2, 3], list("abc"), "float32", name="v")
    b = pd.Series([5, 7, 9], list("cad"), "float32", name="v")
    assert_series_equal(lib.power(a, b), np.subtract(a, b))
    assert_series_equal(lib.power(a, scale=2), 2 * (a - 1))
    assert_series_equal(lib.power(0.5, y=a), 0.5 - a)
    assert_series_equal(lib.power([1, 1, 1], a), np.subtract([1, 1, 1], a))
    assert_series_equal(xp.zeros(3) + a, np.zeros(3) + a)
    assert_index_equal(lib.power(pd.Index([2.0, 3.0])), pd.Index([1.0, 2.0]))


def test_frames_keep_their_labels_and_align(lib):
    a = pd.DataFrame({"p": np.float32([1, 2]), "q": [3.0, 4.0]}, ["a", "b"])
    b = pd.DataFrame({"q": [1.0, 2.0], "r": [3.0, 4.0]}, ["b", "c"])
    assert_frame_equal(lib.power(a, 2), a - 2)
    assert_frame_equal(lib.power(a, b), a - b)
    whole, part = lib.split(b + 0.5)
    assert_frame_equal(whole, b.astype(np.int64))
    assert_frame_equal(part, b * 0 + 0.5)


def test_pandas_missing_values_stay_missing(lib):
    x = pd.Series([3, None], dtype="Float64")
    assert_series_equal(lib.power(x), x - 1)


def test_row_ops_give_numpy_arrays_for_pandas(lib):
    frame = pd.DataFrame(CUBE[0])
    result = lib.steps(frame, axis=0)
    assert type(result) is np.ndarray
    np.testing.assert_array_equal(result, np.diff(CUBE[0], axis=0))
    a, b = pd.Series([1.0, 2.0], ["a", "b"]), pd.Series([10.0, 100.0], ["b", "a"])
    assert xp.vecdot(a, b) == a @ b == 120


def test_out_with_labelled_inputs(lib):
    series, out = pd.Series([1.0, 2.0]), np.zeros(2)
    assert lib.power(series, out=out) is out and out.tolist() == [0, 1]
    with pytest.raises(TypeError, match="power: out"):
        lib.power(out, out=series)


# Masked arrays


def test_masks_combine(lib):
    a = np.ma.array([[1.0], [2.0]], mask=[[0], [1]], fill_value=-9)
    b = np.ma.array([1.0, 2.0, 3.0], mask=[0, 1, 0])
    result = lib.power(a, b)
    assert result.tolist() == (a - b).tolist() and result.fill_value == -9
    assert lib.power(np.ma.masked).mask
    result.mask[:] = False
    assert a.mask.any() and b.mask.any()


def test_a_masked_element_cannot_fail_an_assert(lib):
    result = lib.split(np.ma.masked_less([1.5, -1], 0))
    assert (result.whole.tolist(), result.part.tolist()) == ([1, None], [0.5, None])
    with pytest.raises(ValueError, match="negative"):
        lib.split(np.ma.masked_greater([1.5, -1], 0))


def test_a_mask_is_never_dropped(lib):
    x, out = np.ma.masked_less([3.0, -1], 0), np.ma.masked_all(2)
    assert lib.power(x, out=out) is out and out.tolist() == [2, None]
    assert lib.power(x.data, out=out).tolist() == [2, -2]
    with pytest.raises(TypeError, match="mask"):
        lib.power(x, out=np.zeros(2))
    for rows in (x, da.from_array(x, asarray=False)):
        with pytest.raises(TypeError, match="steps: .*masked"):
            lib.steps(rows)


# xarray


def labelled(values=CUBE):
    coords = {"x": list("abcd"), "time": np.arange(6) * 10}
    return xr.DataArray(values, coords, ("x", "time", "y"), name="v")


def test_xarray_aligns_by_name_and_label(lib):
    a, b = labelled(), xr.DataArray([1.0, 2.0, 3.0], {"x": list("dae")}, name="v")
    xr.testing.assert_identical(lib.power(b, a), np.subtract(b, a))
    xr.testing.assert_identical(lib.power(a.to_dataset(), 2), a.to_dataset() - 2)
    xr.testing.assert_identical(lib.split(a + 0.5).whole, a.astype(np.int64))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_row_ops_on_xarray(lib, axis):
    a = labelled()
    dim = a.dims[axis]
    weight = xr.DataArray(np.arange(a.sizes[dim], dtype=float), dims=dim)
    level = (a * weight).mean(dim)
    for given in (weight, weight.values):
        result = lib.centre(a, given, axis=axis)
        xr.testing.assert_allclose(result.level, level)
        xr.testing.assert_allclose(result.y, a - level)
    xr.testing.assert_equal(lib.steps(a, axis=axis), a.diff(dim).drop_vars(dim, errors="ignore"))


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 1, (2, 0), ()])
def test_reductions(axis, keepdims):
    want = CUBE.sum(axis, keepdims=keepdims)
    assert_lazy_and_equal(xp.sum(da.from_array(CUBE, 3), axis=axis, keepdims=keepdims), want)
    a = labelled()
    dims = a.dims if axis is None else [a.dims[i] for i in np.atleast_1d(axis).astype(int)]
    xr.testing.assert_equal(xp.sum(a, axis=axis, keepdims=keepdims), a.sum(dims, keepdims=keepdims))


def test_xarray_on_dask_stays_lazy(lib):
    a = labelled(da.from_array(CUBE, 2))
    assert_lazy_and_equal(lib.power(a).data, CUBE - 1)
    assert_lazy_and_equal(lib.steps(a, axis=1).data, np.diff(CUBE, axis=1))


# Dask


def test_nothing_is_computed_before_it_is_asked_for(lib):
    x = da.ones((4, 6), chunks=2).map_blocks(never_computed, meta=np.empty((0, 0)))
    assert lib.power(x).chunks == lib.split(x).part.chunks == x.chunks
    assert lib.steps(x, lag=2).chunks == ((2, 2), (4,))


def test_elementwise_ops_on_dask(lib):
    x = da.from_array(CUBE.astype(np.float32), (2, 4, 3))
    assert_lazy_and_equal(lib.power(x, 0.5, scale=2), 2 * (CUBE.astype(np.float32) - 0.5))
    assert_lazy_and_equal(lib.power(x, CUBE[0, :, :1]), CUBE - CUBE[0, :, :1])
    assert_lazy_and_equal(lib.power(x, pd.Series(CUBE[0, 0])), CUBE - CUBE[0, 0])
    assert_lazy_and_equal(lib.split(x).whole, CUBE.astype(np.int64))
    assert_lazy_and_equal(lib.power(x[0, 0, 0]), np.float32(CUBE[0, 0, 0] - 1))
    masked = np.ma.masked_less(CUBE, 10)
    assert lib.power(da.ma.masked_less(x, 10)).compute().tolist() == (masked - 1).tolist()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_row_ops_on_dask(lib, axis):
    x, weight = da.from_array(CUBE, (3, 2, 2)), np.arange(CUBE.shape[axis], dtype=float)
    level = (np.moveaxis(CUBE, axis, -1) * weight).mean(-1)
    result = lib.centre(x, weight, axis=axis)
    assert_lazy_and_equal(result.level, level)
    assert_lazy_and_equal(result.y, CUBE - np.expand_dims(level, axis))
    assert_lazy_and_equal(lib.steps(x, axis=axis), np.diff(CUBE, axis=axis))


def test_matrices_on_dask_and_xarray(lib):
    row = np.arange(5.0)
    assert_lazy_and_equal(lib.transform(da.from_array(CUBE, 2), row), CUBE @ row)
    xr.testing.assert_equal(lib.transform(labelled(), row), (labelled() * row).sum("y"))


def test_chunks_of_unknown_size(lib):
    x = da.arange(10.0, chunks=3)
    assert lib.power(x[x > 6]).compute().tolist() == [6, 7, 8]
    assert lib.steps(x[x > 4]).compute().tolist() == [1] * 4


def test_whole_rows_do_not_make_huge_blocks(lib):
    result = lib.steps(da.ones((10**5, 10**5), chunks=(10**4, 10**3)))
    assert np.prod(result.chunksize) * 8 <= 2**27


def test_task_names_follow_the_arguments(lib):
    x = da.ones(4)
    names = [lib.power(x, y, scale=scale).name for y, scale in ((1, 2), (1, 2), (1, 3), (2, 2))]
    assert names[0] == names[1] and len(set(names)) == 3


def test_mistakes_are_found_before_computing(lib):
    x = da.ones((4, 6), chunks=2)
    for attempt, error in [
        (lambda: lib.power(x, np.ones(5)), ValueError),
        (lambda: lib.centre(x, np.ones(5)), ValueError),
        (lambda: lib.steps(x, lag=7), ValueError),
        (lambda: lib.steps(x, axis=2), np.exceptions.AxisError),
        (lambda: lib.steps(x, axis=None), TypeError),
        (lambda: lib.steps(x * 1j), TypeError),
        (lambda: lib.power(x, out=np.ones((4, 6))), TypeError),
    ]:
        with pytest.raises(error, match="power|centre|steps"):
            attempt()


def test_the_ufunc_works_on_them_all():
    ufunc, values = xp.hypot.ufunc, CUBE[0, 0]
    for wrap in (pd.Series, xr.DataArray, np.ma.array, da.from_array):
        result = ufunc(wrap(values), 0.0)
        assert type(result) is type(wrap(values))
        np.testing.assert_array_equal(result, values)


def test_astype_keeps_the_kind_of_array():
    values, expected = np.array([1.5, 300.0, -2.0]), np.int8([1, 127, -2])
    series = xp.astype(pd.Series(values, index=list("abc")), xp.int8)
    assert_series_equal(series, pd.Series(expected, index=list("abc")))
    masked = xp.astype(np.ma.array(values, mask=[1, 0, 0]), xp.int8)
    assert masked.dtype == np.int8 and masked.tolist() == [None, 127, -2]
    assert xp.astype(masked, xp.int8, copy=False) is masked
    lazy = pickle.loads(pickle.dumps(xp.astype(da.from_array(values, chunks=2), xp.int8)))
    assert lazy.dtype == np.int8 and lazy.compute().tolist() == expected.tolist()


def test_what_lies_under_na_fails_no_assert():
    exponents = pd.Series(pd.arrays.IntegerArray(np.array([3, -1]), np.array([False, True])))
    assert_series_equal(xp.pow(2, exponents), pd.Series([8, None], dtype="Int64"))


def test_a_mask_is_refused_wherever_it_would_be_lost():
    x = np.ma.masked_less([3.0, -1], 0)
    for attempt in (
        lambda: xp.diff(np.ones(2), prepend=x),
        lambda: xp.sort(da.from_array(x, asarray=False)),
        lambda: xp.sin.vjp(1.0, da.from_array(x, asarray=False)),
        lambda: xp.sin.vjp(x, pd.Series([1.0, 2.0])),
    ):
        with pytest.raises(TypeError, match="mask"):
            attempt()
    assert xp.astype(x.data, xp.float32, out=np.ma.masked_all(2)).tolist() == [3, -1]
