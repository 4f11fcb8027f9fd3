"""Which dimensions of pandas and xarray objects pair by label, in ops and in their gradients."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from support.declarations import library, op

import opsmith as xp

OPS = library(
    fir=op(
        "(x[n], taps[k]) -> y[n - k + 1]",
        """
        for i in range(n - k + 1):
            y[i] = sum(x[i:i + k] * taps)
        """,
    ),
    dot=op("(a[n], b[n])", "sum(a * b)"),
    weigh=op("(x[n], weight[n], scale=1)", "x * weight * scale"),
    total=op("(a[n], b[n], *, axis=None)", "sum(a * b)"),
    steps=op("(x[n], weight[n]) -> d[n - 1]", "d[:] = x[1:] * weight[1:] - x[:-1]"),
    lookup=op("(point, xs[n], ys[n])", "sum(ys * (xs <= point))"),
    spread=op("(x[n], points[k]) -> y[k]", "y[:] = points * sum(x)"),
    transform=op("(m[r, k], x[k]) -> y[r]", "y[:] = m @ x"),
    quadratic=op("(m[n, n], x[n])", "sum(x * (m @ x))"),
    product=op("(a[r, k], b[k, c]) -> y[r, c]", "y[:, :] = a @ b"),
    gram=op(
        "(a[n, d], b[m, d]) -> y[n, m]",
        """
        for i in range(n):
            y[i] = b @ a[i]
        """,
    ),
)
VALUES = np.random.default_rng(0).integers(1, 50, (4, 3)).astype(float)
SQUARE = VALUES[:3]


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


@pytest.fixture
def frame():
    return pd.DataFrame(VALUES, list("zwyx"), list("cab"))


@pytest.fixture
def table():
    return xr.DataArray(VALUES, {"place": list("zwyx"), "time": [30, 10, 20]})


def series(**values):
    return pd.Series(values, dtype=float)


def line(dim, labels, values):
    return xr.DataArray(np.array(values, float), {dim: labels})


# pandas


@pytest.mark.parametrize("taps", [pd.Series([1.0, 3.0]), pd.Series([1.0, 3, 5, 7], [3, 1, 2, 0])])
def test_series_of_different_sizes_are_not_aligned(lib, taps):
    x = pd.Series([1.0, 2.0, 4.0, 8.0])
    assert_array_equal(lib.fir(x, taps), np.correlate(x, taps))


def test_an_element_does_not_align_with_a_row(lib):
    points, xs, ys = pd.Series([2.5, 0.0]), series(a=1, b=2, c=3), series(c=100, a=1, b=10)
    assert lib.lookup(points, xs, ys).tolist() == [11, 0]


def test_frames_of_different_sizes_pair_only_their_outer_labels(lib, frame):
    taps = pd.DataFrame(VALUES[:, :2] + 1, list("wxyz"), list("bc"))
    want = [np.correlate(frame.loc[label], taps.loc[label]) for label in "wxyz"]
    assert_array_equal(lib.fir(frame, taps), want)
    assert_array_equal(lib.fir(frame.T, taps.T, axis=0), np.transpose(want))


def test_a_series_pairs_with_the_axis_of_a_frame_that_has_its_size(lib, frame):
    by_column, by_row = series(b=10, c=1, a=100), series(w=1, x=2, y=3, z=4)
    assert_array_equal(xp.vecdot(frame, by_column), frame @ by_column)
    assert_array_equal(lib.dot(by_row, frame, axis=0), by_row @ frame)
    assert_array_equal(lib.transform(frame, by_column), frame @ by_column)
    want = frame.mul(by_column).mul(by_row, axis=0).reindex_like(frame)
    assert_array_equal(lib.weigh(frame, by_column, by_row), want)
    assert_array_equal(lib.weigh(frame.T, by_column, by_row, axis=0), want.T)


def test_a_label_that_one_side_lacks_gives_nan(lib, frame):
    weight = series(b=10, d=5, c=1)
    assert_array_equal(lib.weigh(frame, weight), (frame * weight).loc[frame.index, list("cabd")])


def test_repeated_labels_of_a_frame_each_find_their_weight(lib):
    frame, weight = pd.DataFrame(VALUES, columns=list("bab")), series(a=1, b=10)
    assert_array_equal(lib.dot(frame, weight), VALUES @ [10, 1, 10])
    assert_array_equal(lib.dot.vjp(1.0, frame, weight)[1], VALUES.sum(0) @ [[0, 1], [1, 0], [0, 1]])


def test_an_elementwise_op_pairs_a_series_with_a_frames_columns(frame):
    offsets = series(b=10, d=5, c=1)
    assert_frame_equal(xp.subtract(frame, offsets), frame - offsets)
    assert_frame_equal(xp.subtract(offsets, frame), offsets - frame)


def test_matrices_pair_along_the_size_that_they_share(lib, frame):
    other = pd.DataFrame(SQUARE, list("abc"), list("xzy"))
    want = frame[list("abc")].to_numpy() @ SQUARE
    assert_array_equal(lib.product(frame, other), want)
    assert_array_equal(lib.gram(frame, other.T), want)


def test_the_axes_of_a_square_frame_pair_if_they_have_the_same_labels(lib):
    m, x = pd.DataFrame(SQUARE, list("cab"), list("bca")), series(a=1, b=10, c=100)
    assert lib.quadratic(m, x) == x @ (m @ x)
    unrelated = m.reset_index(drop=True)
    assert lib.quadratic(unrelated, x) == [10, 100, 1] @ SQUARE @ [10, 100, 1]


def test_series_pair_beside_a_dask_array():
    da = pytest.importorskip("dask.array")
    result = xp.fma(series(p=1, q=2), series(q=10, p=20), da.zeros(2))
    assert result.compute(scheduler="synchronous").tolist() == [20, 20]


def test_vjp_pairs_series_by_label():
    a, b = series(p=1, q=2), series(q=10, p=20)
    assert [d.tolist() for d in xp.multiply.vjp(1.0, a, b)] == [[20, 10], [2, 1]]
    assert [d.tolist() for d in xp.multiply.vjp(series(q=3, p=5), a, b)] == [[100, 30], [6, 5]]
    assert xp.negative.vjp(series(q=3), a)[0].tolist() == [0, -3]
    with pytest.raises(ValueError, match="negative.vjp: .*none of the result's labels"):
        xp.negative.vjp(pd.Series([1.0, 1.0]), a)
    assert [d.tolist() for d in xp.subtract.vjp(1.0, a, series(r=1))] == [[1, 1], [-1]]
    assert xp.multiply.vjp(1.0, a.astype(int), series(r=1))[0] is None


def test_vjp_of_a_row_op_on_frames(lib, frame):
    weight, scale = series(b=10, c=1, a=100), series(w=1, x=2, y=3, z=4)
    cotangent = (frame + 1).iloc[::-1, [1, 2, 0]]
    d_x, d_weight, d_scale = lib.weigh.vjp(cotangent, frame, weight, scale=scale)
    assert_allclose(d_x, (cotangent * weight).mul(scale, axis=0).reindex_like(frame))
    assert_allclose(d_weight, (cotangent * frame).mul(scale, axis=0).sum()[weight.index])
    assert_allclose(d_scale, (cotangent * frame * weight).sum(axis=1)[scale.index])
    (d_x,) = xp.sum.vjp(weight, frame, axis=0)
    assert_array_equal(d_x, [[1, 100, 10]] * 4)


def test_vjp_leaves_different_sizes_apart(lib):
    x, points = series(a=1, b=2), series(c=1, b=10, a=100)
    d_x, d_points = lib.spread.vjp(series(a=1, b=2, c=3), x, points)
    assert (d_x.tolist(), d_points.tolist()) == ([123, 123], [9, 6, 3])


# xarray


def test_xarray_rows_pair_by_name(lib, table):
    other = (table + 1).T.isel(time=[2, 0, 1], place=[1, 0, 3, 2])
    xr.testing.assert_equal(lib.dot(table, other), (table * other).sum("time"))
    xr.testing.assert_equal(lib.dot(table, other, axis=0), (table * other).sum("place"))
    xr.testing.assert_equal(lib.total(table, other), (table * other).sum())
    xr.testing.assert_equal(lib.weigh(table, other), table * other)
    xr.testing.assert_equal(
        lib.dot(table.variable, table.variable.T), (table**2).sum("time").variable
    )


def test_axis_counts_in_the_first_input_that_has_the_row(lib, table):
    cube = table.expand_dims(run=2)
    xr.testing.assert_equal(lib.dot(cube, table.T, axis=2), (cube * table).sum("time"))
    weight = table.isel(time=0, drop=True)
    xr.testing.assert_equal(lib.dot(table, weight), (table * weight).sum("place"))
    with pytest.raises(ValueError, match="dot: .*'place'"):
        lib.dot(table, weight, axis=1)


def test_outer_dimensions_broadcast_by_name(lib, table):
    other = table.rename(place="run")
    xr.testing.assert_equal(lib.weigh(table, other), (table * other).transpose(..., "time"))
    want = (table * other).sum("time").expand_dims("time", -1)
    xr.testing.assert_equal(lib.dot(table, other, keepdims=True), want)


def test_one_name_for_two_sizes_is_not_aligned(lib):
    x, taps = line("time", [0, 1, 2, 3], [1, 2, 4, 8]), line("time", [1, 0], [1, 3])
    assert lib.fir(x, taps).values.tolist() == [7, 14, 28]
    xr.testing.assert_equal(lib.spread(x, taps), 15 * taps)
    points = line("time", [3, 7], [2.5, 0])
    xr.testing.assert_equal(lib.lookup(points, x, x[::-1] * 10), line("time", [3, 7], [30, 0]))
    unlabelled = [xr.DataArray(each.values) for each in (x, taps)]
    assert lib.fir(*unlabelled).values.tolist() == [7, 14, 28]


def test_one_size_pairs_under_two_names_that_share_labels(lib):
    a = line("time", [1, 2], [1, 2])
    assert lib.dot(a, line("day", [2, 1], [10, 100])) == 120
    assert lib.dot(a, line("lag", ["p", "q"], [10, 100])) == 210


def test_rows_align_when_the_result_has_another_length(lib):
    x, weight = line("time", [1, 2, 3], [1, 2, 4]), line("time", [3, 2, 1], [100, 10, 1])
    xr.testing.assert_equal(lib.steps(x, weight), xr.DataArray([19.0, 398.0], dims="time"))


def test_the_join_is_xarrays_option(lib):
    a, b = line("time", [1, 2], [1, 2]), line("time", [2, 3], [10, 100])
    for join in ("inner", "outer"):
        with xr.set_options(arithmetic_join=join):
            xr.testing.assert_equal(lib.weigh(a, b), a * b)
    with xr.set_options(arithmetic_join="exact"), pytest.raises(ValueError, match="exact"):
        lib.weigh(a, b)


def test_matrices_pair_by_name(lib, table):
    by_time, by_place = table[0, ::-1].drop_vars("place"), table[::-1, 0].drop_vars("time")
    xr.testing.assert_equal(lib.transform(table, by_time), xr.dot(table, by_time))
    xr.testing.assert_equal(lib.transform(table, by_place), xr.dot(table, by_place))
    other = table.rename(place="run")
    for right in (other, other.T):
        xr.testing.assert_equal(lib.product(table, right), xr.dot(table, other, dim="time"))
    square = xr.DataArray(SQUARE, dims=("i", "j"))
    assert_array_equal(lib.product(square, square), SQUARE @ SQUARE)
    assert_array_equal(lib.transform(*map(xr.DataArray, (SQUARE, SQUARE[0]))), SQUARE @ SQUARE[0])


def test_a_result_with_one_name_twice_keeps_both_sets_of_labels(lib, table):
    other = table[[3, 0]]
    want = xr.dot(table, other.rename(place="y_dim1"), dim="time")
    xr.testing.assert_equal(lib.gram(table, other), want)


def test_a_square_matrix_pairs_both_its_dimensions(lib):
    m = xr.DataArray(SQUARE, {"i": list("cab"), "j": list("bca")})
    x = line("j", list("abc"), [1, 10, 100])
    assert lib.quadratic(m, x) == (m * x * x.rename(j="i")).sum()


def test_vjp_of_an_elementwise_op_on_xarray(table):
    other = line("time", [20, 30, 40], [2, 3, 4])
    cotangent = (table + 1).T[::-1]
    d_table, d_other = xp.multiply.vjp(cotangent, table, other)
    assert_allclose(d_table, (cotangent * other).reindex_like(table, fill_value=0).T)
    assert_allclose(d_other, (cotangent * table).sum("place").reindex_like(other, fill_value=0))
    by_place = table[:, 0].drop_vars("time")
    assert_allclose(xp.multiply.vjp(1.0, other, by_place)[1], [9] * 4)
    with pytest.raises(ValueError, match="multiply.vjp: .*dimensions"):
        xp.multiply.vjp(cotangent.rename(time="day"), table, other)


@pytest.mark.parametrize("keepdims", [False, True])
def test_vjp_of_a_row_op_on_xarray(lib, table, keepdims):
    other, cotangent = (table + 1).T[::-1], line("time", [10, 20, 30], [1, 2, 3])
    given = cotangent.expand_dims("place", 1) if keepdims else cotangent
    d_a, d_b = lib.dot.vjp(given, table, other, axis=0, keepdims=keepdims)
    assert_allclose(d_a, (other * cotangent).reindex_like(table).T)
    assert_allclose(d_b, (table * cotangent).reindex_like(other).T)
    plain = np.array([3.0, 1, 2]).reshape((1, 3) if keepdims else 3)
    found = lib.dot.vjp(plain, table, VALUES + 1, axis=0, keepdims=keepdims)
    assert_allclose(found, [d_a, VALUES * [3, 1, 2]])


def test_a_stacked_dimension_pairs_by_its_tuples(lib, table):
    x = table.stack(point=["place", "time"])
    assert_array_equal(xp.multiply.vjp(x[::-1], x, x[::-1])[1], x[::-1] ** 2)
    assert_array_equal(lib.fir(x, x[:2]), np.correlate(x, x[:2]))


def test_pandas_beside_xarray_pairs_by_name_or_position_and_then_by_label(lib, table):
    row, column = table[0], table[:, 0]
    for given, same in [
        (row.to_series()[::-1], row),
        (column.to_series()[::-1], column),
        (row.to_series().rename_axis(None)[::-1], row),
        (pd.Series(row.data), row),
        (pd.Series(row.data, list("pqr")), row),
        (table.to_pandas()[::-1].T, table),
    ]:
        xr.testing.assert_equal(xp.subtract(table, given), table - same.reset_coords(drop=True))
    weights = row.to_series()[::-1]
    xr.testing.assert_equal(lib.dot(table, weights), table @ row.reset_coords(drop=True))
    assert_array_equal(lib.dot.vjp(1.0, table, weights)[1], VALUES.sum(axis=0)[::-1])
    nullable = pd.Series([1, None, 99], dtype="Int64")
    assert xp.less(row, nullable).data.tolist() == [False, pd.NA, True]
    with pytest.raises(TypeError, match="add: a Dataset has no order"):
        xp.add(table.to_dataset(name="v"), pd.Series(row.data))
