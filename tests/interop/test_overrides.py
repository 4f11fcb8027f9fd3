"""An array that overrides `__array_ufunc__` is deferred to or refused. NumPy shows when."""

import io
import operator

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from pandas.testing import assert_series_equal

import opsmith as xp

VALUES = np.arange(1.0, 7).reshape(2, 3)
ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"


class Length(np.ndarray):
    """It takes part in no ufunc, as a quantity does in one that it doesn't know."""

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        raise TypeError("these have units")


class Tagged:
    """It runs any ufunc, and notes which."""

    def __init__(self, values, ufunc=None):
        self.values, self.ufunc, self.ndim = values, ufunc, np.ndim(values)

    def __array__(self, dtype=None, copy=None):
        return self.values

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        bare = (x.values if isinstance(x, Tagged) else x for x in inputs)
        return Tagged(getattr(ufunc, method)(*bare, **kwargs), ufunc)


def test_an_op_is_left_to_the_array():
    x = Tagged(VALUES)
    for got, op, want in [
        (xp.subtract(1, x), xp.subtract, 1 - VALUES),
        (xp.add(xp.asarray(VALUES), x), xp.add, 2 * VALUES),
        (xp.sum(x, axis=0), xp.sum, VALUES.sum(axis=0)),
        (xp.var(x, axis=-1, correction=1), xp.var, VALUES.var(axis=-1, ddof=1)),
        (xp.vecdot(x, [1, 2], axis=0), xp.vecdot, [1, 2] @ VALUES),
    ]:
        assert got.ufunc is op.ufunc
        assert_array_equal(got.values, want)
    xp.negative(x, out=(out := np.zeros((2, 3))))
    assert_array_equal(out, -VALUES)


def test_its_refusal_is_the_calls():
    x = VALUES.view(Length)
    for attempt in (
        lambda: xp.add(x, VALUES),
        lambda: xp.add(1, 2, out=x),
        lambda: xp.softmax(x),
        lambda: xp.add(pd.Series(VALUES[0]), x[0]),
        lambda: xp.sqrt(xr.DataArray(x)),
    ):
        with pytest.raises(TypeError, match="these have units"):
            attempt()


def test_torch_does_not_strip_it_either():
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match="these have units"):
        xp.add(torch.ones(3), VALUES.view(Length))


@pytest.mark.parametrize("wrap", [Tagged, lambda x: np.asarray(x).view(Length)])
def test_what_no_ufunc_can_do_is_refused(wrap):
    x, target = wrap(VALUES), xp.zeros((2, 3))
    for attempt in (
        lambda: xp.sum(x),
        lambda: xp.sum(x, axis=0, keepdims=True),
        lambda: xp.clip(x, max=1),
        lambda: xp.astype(x, xp.float32),
        lambda: xp.sort(x),
        lambda: xp.reshape(x, -1),
        lambda: xp.concat([VALUES, x]),
        lambda: xp.full((2, 3), x),
        lambda: xp.linspace(0, wrap(np.array(1.0)), 3),
        lambda: xp.sin.vjp(1.0, x),
        lambda: xp.sin.vjp(x, VALUES),
        lambda: xp.save(io.BytesIO(), {"x": x}),
        lambda: target.__setitem__(..., x),
        lambda: target.__setitem__([0, 1], x),
    ):
        with pytest.raises(TypeError, match="(Tagged|Length) overrides __array_ufunc__"):
            attempt()
    assert not xp.any(target)
    assert xp.asarray(x).tolist() == VALUES.tolist()


def test_a_subclass_that_overrides_nothing_is_read():
    assert xp.sum(VALUES.view(type("Plain", (np.ndarray,), {}))) == 21


@pytest.mark.parametrize(
    "function",
    [
        *(getattr(operator, f"__{name}__") for name in f"{ARITHMETIC} lt le eq ne gt ge".split()),
        *(getattr(operator, f"__i{name}__") for name in ARITHMETIC.split()),
        divmod,
    ],
)
def test_an_operator_hands_it_numpys_own_ufunc(function):
    square = np.array([[1, 2], [3, 4]], float if function is operator.itruediv else int)
    want = function(square.copy(), Tagged(square.T))
    got = function(xp.asarray(square, copy=True), Tagged(square.T))
    assert got.ufunc is want.ufunc
    assert_array_equal(got.values, want.values)


def test_a_tensor_on_the_right_defers_too():
    assert_array_equal((Tagged(VALUES) - xp.ones(3)).values, VALUES - 1)


@pytest.mark.parametrize(
    "members",
    [
        {},
        {"__array_priority__": -1.0},
        {"__array_priority__": 100.0},
        {"__array_ufunc__": None},
        {"__array_priority__": 100.0, "__array_ufunc__": lambda *_, **__: "ufunc"},
    ],
)
@pytest.mark.parametrize("function", [operator.add, operator.iadd, operator.lt, divmod])
def test_operators_defer_just_when_numpys_do(function, members):
    reflected = dict.fromkeys(["__radd__", "__gt__", "__rdivmod__"], lambda *_: "reflected")
    other = type("Other", (), {"__array__": np.ones(1).__array__, **reflected, **members})()

    def outcome(x):
        try:
            return np.asarray(function(x, other)).tolist()
        except TypeError:
            return TypeError

    assert outcome(xp.ones(1)) == outcome(np.ones(1))


@pytest.mark.filterwarnings("ignore:The 'generic' unit")  # newer NumPy deprecates dates + integers
def test_dates_and_objects_are_left_to_numpy():
    dates, days = np.array(["2020-01-31"], "datetime64[D]"), xp.asarray([1])
    for result in (dates + days, days + dates, days + dates[0], dates[0] + days):
        assert_array_equal(result, np.array(["2020-02-01"], "datetime64[D]"), strict=True)
    hours = pd.Series(pd.to_timedelta(["1h"]))
    assert_series_equal((days + 1) * hours, 2 * hours)
    assert (days * pd.Timedelta("1h"))[0] == np.timedelta64(1, "h")
    assert (days + np.array([10**30], object)).tolist() == [10**30 + 1]


@pytest.mark.parametrize("wrap", [pd.DataFrame, da.from_array])
def test_a_matrix_product_is_a_tensor_as_that_of_matmul_is(wrap):
    for product in (xp.ones(2) @ wrap(VALUES), xp.matmul(xp.ones(2), wrap(VALUES))):
        assert type(product) is xp.Tensor and product.tolist() == [5, 7, 9]
