"""Dask's Series and DataFrames stay lazy, and compute to what pandas' own operators give."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from support.declarations import build_op

import opsmith as xp

pytestmark = pytest.mark.filterwarnings("error")
FRAME = pd.DataFrame({"x": [1.0, 2, 4, 8], "y": [4.0, 3, 2, 1]})
X = FRAME.x


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def lazy():
    return dd.from_pandas(FRAME, npartitions=2)


def assert_computes_to(got, want, partitions):
    is_series = isinstance(want, pd.Series)
    assert type(got) is (dd.Series if is_series else dd.DataFrame)
    assert np.all(got.dtypes == want.dtypes) and got.npartitions == partitions
    (assert_series_equal if is_series else assert_frame_equal)(
        got.compute(), want, check_exact=True
    )


def never_computed(partition):
    raise AssertionError("a partition was computed")


def test_nothing_is_computed_at_the_call(lazy):
    frame = lazy.map_partitions(never_computed, meta=FRAME)
    for result in (xp.sqrt(frame.x), xp.subtract(frame.x, frame.y.mean()), xp.ones(1) + frame.x):
        assert type(result) is dd.Series and result.divisions == lazy.divisions
    assert type(xp.subtract(frame, frame.mean())) is dd.DataFrame
    assert type(xp.sum(frame.x)) is type(xp.softmax(frame)) is da.Array
    with pytest.raises(TypeError, match="sqrt: the column 'x' has the dtype"):
        xp.sqrt(frame.astype(str))


def test_an_elementwise_op_runs_on_each_partition(lazy):
    assert_computes_to(xp.subtract(1, lazy.x), 1 - X, 2)
    assert_computes_to(xp.subtract(lazy.x.mean(), lazy.x), X.mean() - X, 2)
    assert_computes_to(xp.subtract(lazy, lazy.mean()), FRAME - FRAME.mean(), 2)
    assert_computes_to(xp.subtract(lazy, FRAME.max()[::-1]), FRAME - FRAME.max(), 2)
    assert_computes_to(xp.subtract(lazy, [1, 2]).y, FRAME.y - 2, 2)
    repeated = lazy.reset_index(drop=True)  # each partition has the labels 0 and 1
    assert_computes_to(xp.add(repeated.x, repeated.y), (X + FRAME.y).set_axis([0, 1] * 2), 2)


def test_labels_align_wherever_they_lie(lazy):
    other = pd.Series([10.0, 20, 30], [1, 3, 5], name="x")
    assert_computes_to(xp.add(lazy.x, dd.from_pandas(other, npartitions=1)), X + other, 4)
    unsorted = dd.from_pandas(X[::-1], npartitions=2, sort=False)
    assert_computes_to(xp.add(lazy.x.clear_divisions(), unsorted), X + X, 1)
    assert_computes_to(xp.add(other, lazy.x), X + other, 1)
    for positional in (np.arange(4), da.arange(4, chunks=3)):
        assert_computes_to(xp.add(positional, lazy.x), X + np.arange(4), 1)


def test_several_results_with_missing_values_and_an_assert():
    formula = "assert x > 5\nlow, high = x - 1, x + 1"
    bounds = build_op("(x) -> (low, high)", formula, "int64")
    x = pd.Series([2**62, None, 6], dtype="Int64")
    result = bounds(dd.from_pandas(x, npartitions=2))
    assert_computes_to(result.low, x - 1, 2)
    assert_computes_to(result.high, x + 1, 2)


def test_an_op_on_rows_gives_a_dask_array(lazy):
    gapped = dd.from_pandas(pd.DataFrame({"n": [1, 2, None, 4]}, dtype="Int64"), npartitions=2)
    for got, want, blocks in [
        (xp.cumulative_sum(lazy.x), X.cumsum(), 1),
        (xp.sum(lazy, axis=0), FRAME.sum(), 1),
        (xp.sum(lazy, axis=1), FRAME.sum(axis=1), 2),
        (xp.vecdot(lazy, FRAME.max()[::-1]), FRAME @ FRAME.max(), 2),
        (xp.vecdot(lazy.x, FRAME.y[::-1]), X @ FRAME.y, 1),
        (xp.sum(gapped, axis=1), [1, 2, np.nan, 4], 1),
    ]:
        assert type(got) is da.Array and got.npartitions == blocks
        assert_allclose(got.compute(), want)


def test_out_computes_them(lazy):
    assert xp.negative(lazy.x, out=(out := np.zeros(4))) is out
    assert out.tolist() == (-X).tolist()
