"""A missing value or a mask shows in the result, or the call is refused."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal

import opsmith as xp

pytestmark = pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
LARGE = 2**62 + 1  # no float64


@pytest.fixture
def column(backend):
    def make(*values, index=None):
        return pd.Series(pd.array(values), index).convert_dtypes(dtype_backend=backend)

    return make


def test_they_stay_missing_in_every_dtype(column):
    x = column(4, None)
    assert_series_equal(xp.less(x, 5), column(True, None))
    assert_series_equal(xp.add(x, LARGE), column(LARGE + 4, None))
    assert_series_equal(xp.divide(x, 8), column(0.5, None))
    assert_series_equal(xp.where(column(None, True), 1, 2), column(None, 1))
    for dtype in (xp.int32, xp.float16, xp.bool, xp.complex64):
        assert xp.astype(x, dtype).isna().tolist() == [False, True]
    for other_kind in (x.array, pd.Index(x)):
        assert xp.less(other_kind, 5).isna().tolist() == [False, True]


def test_those_of_all_inputs_combine(column):
    a, b = column(1, None, 3, index=list("pqr")), column(5, 5, 7, index=list("rqs"))
    assert_series_equal(xp.less(a, b), column(None, None, True, None, index=list("pqrs")))
    mixed = xp.less(column(1, None, 3), pd.Series([2, 2, None], dtype="Int8"))
    assert mixed.isna().tolist() == [False, True, True]
    masked = np.ma.array([2, 2, 2], mask=[0, 0, 1])
    assert_series_equal(xp.less(column(1, None, 3), masked), column(True, None, None))


def test_what_is_missing_fails_no_assert(column):
    assert_series_equal(xp.pow(column(2, None), np.array([3, -1])), column(8, None))


def test_frames_keep_them(column):
    frame = pd.DataFrame({"a": column(LARGE, None), "b": column(None, 0.5), "c": [1.0, 2.0]})
    assert_frame_equal(xp.negative(frame), -frame)
    assert_frame_equal(xp.subtract(frame, frame[::-1]), frame - frame)
    offsets = column(None, 1, 2, index=list("cba"))
    assert xp.less(frame, offsets).isna().to_numpy().tolist() == [[0, 1, 1], [1, 0, 1]]
    with pytest.raises(ValueError, match="less: .*broadcast"):
        xp.less(frame, np.ones(2))


def test_a_mask_shows_in_a_frame_and_in_an_index(column):
    masked = np.ma.array([1.0, 2.0], mask=[0, 1])
    assert_array_equal(xp.add(pd.DataFrame([[1.0, 1.0]]), masked), [[2, np.nan]])
    assert_array_equal(xp.add(pd.Index([1.0, 1.0]), masked), [2, np.nan])
    assert xp.add(pd.Index(column(1, 1)), masked).isna().tolist() == [False, True]


def test_rows_and_native_ops_show_them_as_nan_or_refuse(column):
    x = column(4, None)
    assert_array_equal(xp.cumulative_sum(x), [4, np.nan])
    assert_array_equal(xp.sum(pd.DataFrame({"a": x, "b": column(1, 2)}), axis=0), [np.nan, 3])
    assert_array_equal(xp.sort(x), [4, np.nan])
    assert xp.sum(column(LARGE, 1)) == LARGE + 1
    for function in (xp.argmax, xp.any, xp.count_nonzero, xp.argsort, xp.nonzero):
        with pytest.raises(TypeError, match="missing values"):
            function(x)
    with pytest.raises(TypeError, match="isin: .*missing values"):
        xp.isin(np.arange(3), x)


def test_reading_them_as_nan_rounds_no_integer(column, tmp_path):
    x = column(LARGE, None)
    for attempt in (
        lambda: xp.cumulative_sum(x),
        lambda: xp.cumulative_sum(column(2**53, 1, 2, None)),
        lambda: xp.sort(x),
        lambda: xp.diff(column(LARGE, LARGE + 1, None)),
        lambda: xp.save(tmp_path / "x.npz", {"x": x}),
    ):
        with pytest.raises(TypeError, match=r"round those beyond 2\*\*53"):
            attempt()
    assert_array_equal(xp.sum(pd.DataFrame({"a": x, "b": column(1, 2)}), axis=0), [np.nan, 3])
    assert np.isnan(xp.mean(x))


def test_native_ops_read_nullable_frames_in_their_own_dtype(column):
    frame = pd.DataFrame({"a": column(LARGE, 1), "b": column(True, False)})
    assert xp.asarray(frame).tolist() == [[LARGE, 1], [1, 0]]
    assert xp.sort(frame).tolist() == [[1, LARGE], [0, 1]]
    assert_array_equal(xp.asarray(column(True, None)), [1, np.nan])


def test_a_conversion_to_integers_is_refused(column):
    x, target = column(4, None), xp.zeros(2, dtype=xp.int64)
    assert_array_equal(xp.asarray(x, dtype=xp.float32), [4, np.nan])
    with pytest.raises(TypeError, match="asarray: .*missing values"):
        xp.asarray(x, dtype=xp.int32)
    with pytest.raises(TypeError, match="missing values"):
        target[...] = x
    assert target.tolist() == [0, 0]


def test_other_libraries_keep_them(column):
    x = column(4, None)
    assert xp.less(x, da.full(2, 5)).compute(scheduler="synchronous").tolist() == [True, None]
    assert pd.isna(xp.less(xr.DataArray(x), 5).to_numpy()).tolist() == [False, True]
    with pytest.raises(TypeError, match="argmax: .*missing values"):
        xp.argmax(xr.DataArray(x))


def test_out_keeps_them_or_refuses(column):
    x = column(4, None)
    assert xp.less(x, 5, out=np.ma.zeros(2, bool)).tolist() == [True, None]
    assert_array_equal(xp.add(x, 1, out=np.zeros(2)), [5, np.nan])
    with pytest.raises(TypeError, match="less: .*mask"):
        xp.less(x, 5, out=np.zeros(2, bool))


def test_a_gradient_is_nan_where_the_result_is_missing(column):
    x = column(0.5, None)
    assert_array_equal(xp.add.vjp(1.0, x, np.ones(2)), [[1, np.nan]] * 2)
    assert_array_equal(xp.negative.vjp(x, np.ones(2)), [[-0.5, np.nan]])
