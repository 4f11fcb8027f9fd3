"""Ops and their ufuncs on polars' Series and expressions, against polars' own."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from polars import col
from polars.testing import assert_frame_equal, assert_series_equal

import opsmith as xp

pytestmark = pytest.mark.filterwarnings("error")
FRAME = pl.DataFrame(
    {
        "x": [9.0, None, 4.0],
        "y": np.float32([1, 4, 16]),
        "large": [2**62 + 1, None, 2],
        "n": [1, None, 3],
        "key": [0, 1, 0],
    }
)


def assert_same(got, want):
    assert_frame_equal(FRAME.select(got), FRAME.select(want), check_exact=True)


@pytest.mark.parametrize("by_ufunc", [False, True])
def test_an_op_and_its_ufunc_work_in_an_expression(by_ufunc):
    sqrt, add, where = (op.ufunc if by_ufunc else op for op in (xp.sqrt, xp.add, xp.where))
    assert_same(sqrt(col("x")), col("x").sqrt())
    assert_same(sqrt(col("x", "y")), col("x", "y").sqrt())
    assert_same(add(col("large"), 1), col("large") + 1)
    assert_same(add(col("y"), col("x")), col("y") + col("x"))
    assert_same(where(col("key"), col("x"), 9.0).alias("x"), pl.Series("x", [9.0, None, 9.0]))


def test_an_op_gives_any_dtype_and_skips_nulls():
    assert_same(xp.less(col("x"), 5), col("x") < 5)
    assert_same(xp.pow(col("n"), [2, -1, 2]), col("n") * col("n"))  # -1 would fail an assert
    assert_same(xp.subtract(col("x"), col("x").mean()), col("x") - col("x").mean())
    with pytest.raises(TypeError, match="sqrt: .*not supported"):
        FRAME.select(xp.sqrt(col("key").cast(pl.String)))


def test_an_op_on_rows_takes_a_column_or_each_group():
    assert_same(xp.sum(col("y")), col("y").sum())
    assert_same(xp.cumulative_sum(col("y")).over("key"), col("y").cum_sum().over("key"))
    groups = FRAME.group_by("key", maintain_order=True)
    assert groups.agg(xp.sum(col("n"))).rows() == [(0, 4), (1, None)]
    with pytest.raises(TypeError, match="argmax: .*missing values"):
        FRAME.select(xp.argmax(col("n")))


@pytest.mark.parametrize("name", ["x", "y", "n", "key"])
def test_a_series_gives_what_any_other_array_does(name):
    series = FRAME[name]
    values, ones = series.to_numpy(), np.ones(3)
    for got, kind, want in [
        (xp.add(series, 1), xp.Tensor, values + 1),
        (xp.add(series, ones), np.ndarray, values + 1),
        (xp.asarray(ones) + series, xp.Tensor, values + 1),
        (xp.isnan(series), xp.Tensor, np.isnan(values)),
        (xp.astype(series, xp.float32), xp.Tensor, values),
        (xp.sum(series), xp.Tensor, values.sum()),
        (xp.matmul(series, series), xp.Tensor, values @ values),
    ]:
        assert type(got) is kind
        assert_array_equal(got, want)
    masked = xp.add(series, np.ma.array(ones, mask=[True, False, False]))
    assert masked.mask.tolist() == [True, series.has_nulls(), False]


def test_a_series_loses_no_null_and_rounds_no_integer():
    large, n = FRAME["large"], FRAME["n"]
    assert_series_equal(xp.add.ufunc(large, 1), large + 1)
    assert xp.sum(large.drop_nulls()).item() == large.sum()
    with pytest.raises(TypeError, match="would round"):
        xp.add(large, 1)
    assert_array_equal(xp.cumulative_sum(n), [1, np.nan, np.nan])
    assert_array_equal(xp.negative(n, out=np.zeros(3)), [-1, np.nan, -3])
    for attempt in (
        xp.argsort,
        lambda x: xp.astype(x, xp.int8),
        lambda x: xp.asarray(x, dtype=xp.int64),
    ):
        with pytest.raises(TypeError, match="missing values"):
            attempt(n)
