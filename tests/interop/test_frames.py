"""Mixed, sparse and boxed columns, and reductions. pandas' own operators give the expectations."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from pandas.testing import assert_frame_equal, assert_series_equal

import opsmith as xp

pytestmark = pytest.mark.filterwarnings("error")
LARGE = 2**61 + 1  # no float64


@pytest.fixture
def mixed():
    columns = {
        "large": [LARGE, 2],
        "half": np.float32([0.5, 1.5]),
        "other": [3, LARGE],
        "nullable": pd.array([LARGE, None], "Int64"),
        "arrow": pd.array([None, LARGE], "int64[pyarrow]"),
        "sparse": pd.arrays.SparseArray([0, LARGE]),
    }
    return pd.DataFrame(columns, pd.Index(["p", "q"], name="row")).rename_axis(columns="kind")


def test_each_column_of_a_mixed_frame_keeps_its_dtype(mixed):
    assert_frame_equal(xp.add(mixed, mixed), mixed + mixed, check_exact=True)
    assert_frame_equal(xp.negative(mixed), -mixed, check_exact=True)
    assert_frame_equal(xp.subtract(1, mixed), 1 - mixed, check_exact=True)
    plain = mixed[["large", "half", "other", "large"]].assign(flag=[True, False])
    assert_frame_equal(xp.multiply(plain, plain[::-1]), plain * plain, check_exact=True)
    row = np.int8([1, 2, 3, 4, 5])
    for other in (row, np.stack([row, -row]), row[:2, None]):
        assert_frame_equal(xp.add(plain, other), plain + other, check_exact=True)


def test_a_series_pairs_with_the_columns_of_a_mixed_frame(mixed):
    offsets = pd.Series(np.arange(6, dtype=np.int8), mixed.columns)
    result = xp.add(mixed, offsets)
    assert result.loc["q", ["other", "arrow", "sparse"]].tolist() == [LARGE + k for k in (2, 4, 5)]
    assert_frame_equal(result.isna().astype(bool), mixed.isna().astype(bool))


def test_a_mixed_frame_keeps_its_class_and_attributes(mixed):
    class Table(pd.DataFrame):
        _constructor = property(lambda _: Table)

    table = Table(mixed)
    table.attrs["source"] = "survey"
    result = xp.add(table, np.ones(6, np.int8))
    assert type(result) is Table and result.attrs == {"source": "survey"}


def test_a_row_op_promotes_the_columns_as_numpy_does(mixed):
    frame = mixed[["large", "sparse"]].assign(flag=[True, False])
    assert xp.sum(frame, axis=0).tolist() == [LARGE + 2, LARGE, 1]
    assert xp.sum(frame[["large", "flag"]], axis=1).tolist() == [LARGE + 1, 2]


@pytest.mark.parametrize("dtype", ["uint64", "int8", "float32"])
def test_a_sparse_column_stays_sparse_and_exact(dtype):
    values = np.array([0, 2**63 + 1 if dtype == "uint64" else 5, 0, 1], dtype)
    x = pd.Series(pd.arrays.SparseArray(values, fill_value=0))
    for result, wanted, fill in [
        (xp.add(x, 1), values + 1, 1),
        (xp.less(x, 1), values < 1, True),
        (xp.maximum(x, x.array[::-1]), np.maximum(values, values[::-1]), 0),
    ]:
        assert result.dtype == pd.SparseDtype(wanted.dtype, fill)
        assert result.tolist() == wanted.tolist()
    assert xp.add(x, np.ones(4, dtype)).tolist() == (values + 1).tolist()
    assert xp.max(x) == values.max() and xp.sort(x).tolist() == sorted(values.tolist())


def test_the_gaps_of_a_sparse_column_may_be_missing_values():
    floats = pd.Series([None, 4.0], dtype="Sparse[float]")
    assert_series_equal(xp.sqrt(floats), pd.Series([None, 2.0], dtype="Sparse[float]"))
    integers = floats.astype(pd.SparseDtype("int64", np.nan))
    assert_series_equal(xp.add(integers, LARGE), pd.Series([None, LARGE + 4], dtype="Int64"))


def test_a_fill_value_that_is_no_element_fails_no_assert():
    exponents = pd.arrays.SparseArray([2, 3], fill_value=-1)
    assert list(xp.pow(2, exponents)) == [4, 8]
    with pytest.raises(ValueError, match="pow"):
        xp.pow(2, pd.arrays.SparseArray([2, -1], fill_value=-1))


@pytest.mark.parametrize(
    "values",
    [
        np.array([LARGE, None, True], object),
        pd.Categorical.from_codes([1, -1, 0], [1, LARGE]),
        pd.arrays.ArrowExtensionArray(pa.array([LARGE, None, 1]).dictionary_encode()),
    ],
    ids=["object", "category", "dictionary"],
)
def test_boxed_and_coded_numbers_are_read_exactly(values):
    x = pd.Series(values, list("pqr"), name="x")
    assert xp.add(x, 1).to_dict() == {"p": LARGE + 1, "q": None, "r": 2}
    assert xp.add(x.to_frame(), x.to_frame()).x.tolist() == [2 * LARGE, pd.NA, 2]
    assert xp.sum(x.dropna()) == LARGE + 1
    assert x.dtype == values.dtype


class Metres(ExtensionArray):
    """As much of a column with units as an op looks at."""

    class Dtype(ExtensionDtype):
        name, type = "metres", float
        construct_array_type = classmethod(lambda _: Metres)

    dtype = Dtype()

    def __array__(self, dtype=None, copy=None):
        return np.ones(2)

    def __array_ufunc__(self, *args, **kwargs):
        return NotImplemented


def test_a_column_without_plain_numbers_is_named(mixed):
    for odd in (["a", "b"], [1, "2"], pd.to_datetime([1, 2]), pd.Categorical(["a", "b"])):
        for function in (xp.negative, xp.sum, xp.sort, xp.asarray):
            with pytest.raises(TypeError, match="the column 'odd' has the dtype"):
                function(mixed.assign(odd=odd))
    with pytest.raises(TypeError, match="sum: the Metres has the dtype metres"):
        xp.sum(Metres())


def test_a_reduction_gives_a_numpy_scalar():
    x = pd.Series([3.0, 4.0])
    for given in (x, x.to_frame(), pd.Index(x), x.convert_dtypes().array, x.astype("Sparse")):
        assert isinstance(total := xp.sum(given), np.number) and total == 7
    assert type(xp.argmax(x)) is np.int64 and type(xp.any(x)) is np.bool
    assert type(length := xp.linalg.vector_norm(x)) is np.float64 and length == 5
    assert type(xp.sum(x, keepdims=True)) is np.ndarray
    assert xp.sum(x, out=(out := np.zeros(()))) is out and out == 7


def test_groups_and_periods_reduce_to_numeric_columns():
    days = pd.date_range("2020-01-01", periods=4, freq="12h")
    frame = pd.DataFrame({"x": [1.0, 2, 3, 5], "n": [LARGE, 1, 2, 3]}, days)
    frame["m"] = frame.n.astype("Int64")
    for groups in (frame.groupby([0, 1, 0, 1]), frame.resample("D")):
        assert_frame_equal(groups.agg(xp.sum), groups.sum(), check_exact=True)
        assert_frame_equal(groups.x.agg([xp.mean, xp.max]), groups.x.agg(["mean", "max"]))
    assert_array_equal(frame.x.resample("D").agg(xp.linalg.vector_norm), np.hypot([1, 3], [2, 5]))


def test_a_row_op_runs_down_each_column_or_group_and_keeps_the_index():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "n": [LARGE, 1, 2]}, list("zyx"))
    assert_frame_equal(frame.apply(xp.cumulative_sum), frame.cumsum(), check_exact=True)
    groups = frame.groupby([0, 1, 0])
    assert_series_equal(groups.n.transform(xp.cumulative_sum), groups.n.cumsum(), check_exact=True)
