"""The methods `vjp`, `jvp`, `value_and_grad` and `hessian`: their arguments and results."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import children
from support.declarations import library, op

import opsmith
from opsmith.runtime.gradient import backward, forward

OPS = library(
    cubic=op("(x, y=2.0, *, gain=1.0)", "gain * x**3 * y**2"),
    split=op(
        "(x, y) -> (product, is_less)",
        "product = x * y\nis_less = x < y",
        types={"is_less": "bool"},
    ),
    pair=op("(x) -> (a, b)", "a = x\nb = 2 * x"),
    own_wrt=op("(x, *, wrt=1.0)", "wrt * x * x"),
)
X, Y = np.array([1.0, 2.0, 3.0]), np.array([4.0, 5.0, 6.0])


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=OPS)


@pytest.mark.parametrize("wrt", ["y", ("y",), ["y"]])
def test_wrt_leaves_the_other_inputs_out(lib, wrt):
    for _ in range(2):
        d_x, d_y = lib.cubic.vjp(1.0, X, y=Y, wrt=wrt, gain=3.0)
        assert d_x is None
        assert_array_equal(d_y, 6 * X**3 * Y)
    assert lib.cubic.vjp(1.0, X, Y, wrt=()) == (None, None)


@pytest.mark.parametrize(
    ("wrt", "error", "cause"),
    [
        ("z", ValueError, "wrt names 'z', but the inputs are x, y"),
        ("gain", ValueError, "wrt names the parameter 'gain'"),
        (("x", "y"), ValueError, "wrt names 'y', which was not given"),
        (0, TypeError, "wrt must be the name of an input or a tuple of names, not 0"),
    ],
)
def test_a_wrong_wrt_is_named(lib, wrt, error, cause):
    with pytest.raises(error, match=f"cubic.vjp: {cause}"):
        lib.cubic.vjp(1.0, X, wrt=wrt)
    with pytest.raises(error, match=f"cubic.hessian: {cause}"):
        lib.cubic.hessian(X, wrt=wrt)


def test_an_op_keeps_its_own_argument_called_wrt(lib):
    for _ in range(2):
        assert_array_equal(lib.own_wrt.vjp(1.0, X, wrt=3.0)[0], 6 * X)


def test_jvp_takes_a_tangent_for_each_input_given(lib):
    assert_array_equal(lib.cubic.jvp((Y,), X), 12 * X**2 * Y)
    assert_array_equal(lib.cubic.jvp((1.0, None), y=Y, x=X), 3 * X**2 * Y**2)
    assert_array_equal(lib.cubic.jvp([None, None], X, Y), np.zeros(3), strict=True)
    assert_array_equal(lib.cubic.jvp(([1, 0, 0], None), X, 1), [3, 0, 0])


def test_jvp_gives_the_named_tuple_of_several_results(lib):
    found = lib.split.jvp((Y, 1.0), X, 2.0)
    assert found.is_less is None
    assert_array_equal(found.product, 2 * Y + X)


@pytest.mark.parametrize(
    ("tangents", "error", "cause"),
    [
        (X, TypeError, r"the tangents must be a tuple: \(x, y\)"),
        ((X,), ValueError, r"there are 1 tangents for the inputs \(x, y\)"),
        ((X[:2], None), ValueError, r"the tangent has shape \(2,\), but 'x' has shape \(3,\)"),
        ((X * 1j, None), TypeError, "the tangent is complex128, not real"),
        ((None, 1.0), TypeError, "'y' is not a float, so its tangent must be None"),
    ],
)
def test_wrong_tangents_are_named(lib, tangents, error, cause):
    with pytest.raises(error, match=f"cubic.jvp: {cause}"):
        lib.cubic.jvp(tangents, X, 2)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_jvp_follows_axis_keepdims_and_the_dtype(dtype):
    x, t = (np.random.default_rng(k).integers(1, 4, (2, 3, 4)).astype(dtype) for k in range(2))
    found = opsmith.sum.jvp((t,), x, axis=(0, 2), keepdims=True)
    assert_array_equal(found, t.sum((0, 2), keepdims=True), strict=True)
    assert_array_equal(opsmith.cumulative_sum.jvp((t,), x, axis=1), t.cumsum(1), strict=True)
    assert_array_equal(opsmith.multiply.jvp((None, t[0]), x, x[0]), x * t[0], strict=True)


def test_value_and_grad_sums_the_result(lib):
    value, gradients = lib.cubic.value_and_grad(X[:, None], Y, wrt=("x",))
    assert value == (X**3).sum() * (Y**2).sum() and value.shape == ()
    assert gradients[1] is None
    assert_array_equal(gradients[0], 3 * X[:, None] ** 2 * (Y**2).sum())
    value, d_x = lib.cubic.value_and_grad(X, wrt="x")
    assert (value, d_x.tolist()) == (144, [12, 48, 108])
    value, (d_x, d_y) = lib.split.value_and_grad(X, 2)
    assert (value, d_x.tolist(), d_y) == (12, [2, 2, 2], None)
    assert lib.cubic.value_and_grad([1, 2], 1) == (9, (None, None))


def test_value_and_grad_suits_scipy():
    optimize = pytest.importorskip("scipy.optimize")

    def spread(x):
        return opsmith.var.value_and_grad(x, wrt="x")

    assert_allclose(optimize.minimize(spread, X, jac=True).x, 2, atol=1e-4)


def test_the_sum_needs_one_float_result(lib):
    with pytest.raises(TypeError, match=r"needs one float result, and this call has 2 \(a, b\)"):
        lib.pair.value_and_grad(X)
    with pytest.raises(TypeError, match="argmax.hessian needs one float result, .* has none"):
        opsmith.argmax.hessian(X)


def test_complex_numbers_have_no_derivative():
    for call in (opsmith.exp.value_and_grad, opsmith.exp.hessian, partial(opsmith.exp.jvp, (1.0,))):
        with pytest.raises(NotImplementedError, match="exp has no gradient for complex numbers"):
            call(X * 1j)


def test_the_hessian_is_by_one_float_input(lib):
    assert_array_equal(lib.cubic.hessian(X, Y, wrt="x"), np.diag(6 * X * Y**2))
    assert_array_equal(lib.cubic.hessian(X[:, None], Y, wrt="x")[:, 0, :, 0], np.diag(6 * X * 77))
    assert_array_equal(lib.cubic.hessian(2.0, Y, wrt="x"), np.float64(12 * 77), strict=True)
    assert_array_equal(lib.cubic.hessian(X), np.diag(24 * X))
    assert lib.cubic.hessian(np.ones((0, 2))).shape == (0, 2, 0, 2)
    with pytest.raises(TypeError, match="wrt must name one of the float inputs: x, y"):
        lib.cubic.hessian(X, Y)
    with pytest.raises(TypeError, match="'y' is not a float"):
        lib.cubic.hessian(X, 2, wrt="y")


@pytest.mark.parametrize("axis", [None, 0, 1, (1, 0)])
def test_the_standard_library_compiles_a_hessian(axis):
    x = np.random.default_rng(0).normal(size=(2, 3))
    p = np.exp(x) / np.exp(x).sum(axis, keepdims=True)
    rows = np.broadcast_to(x.sum(axis, keepdims=True), x.shape).ravel()
    expected = np.diag(p.ravel()) - np.outer(p, p) * (rows[:, None] == rows)
    assert_allclose(
        opsmith.logsumexp.hessian(x, axis=axis), expected.reshape(2, 3, 2, 3), atol=1e-14
    )


@pytest.mark.skipif(children.IS_SANITIZED, reason="the sanitizer holds on to freed memory")
def test_a_hessian_takes_little_more_memory_than_its_own(lib):
    lib.cubic.hessian(X)
    code = """
        cubic = opsmith.build(text=text).cubic
        cubic.hessian(np.ones(3))
        print(extra_bytes(lambda: cubic.hessian(np.ones(2000), np.ones((5, 1)), wrt="x")) / 32e6)
    """
    assert float(children.run(code, OPS)) < 2.3  # the result, and its totals


def test_each_method_gives_the_kind_of_array_that_went_in(lib):
    for x, kind in ((X, np.ndarray), (opsmith.asarray(X), opsmith.Tensor), ([1.0], opsmith.Tensor)):
        value, d_x = lib.cubic.value_and_grad(x, wrt="x")
        found = value, d_x, lib.cubic.jvp((1.0,), x), lib.cubic.hessian(x)
        assert {type(each) for each in found} == {kind}


def test_a_second_call_gives_the_same_with_no_plan(lib, monkeypatch):
    calls = [
        lambda: lib.cubic.value_and_grad(X[:, None], Y, wrt=("x",)),
        lambda: lib.cubic.value_and_grad(X.astype(np.float16), wrt="x", gain=2.0),
        lambda: lib.split.value_and_grad(opsmith.asarray(X), 2),
        lambda: lib.cubic.jvp((1.0, None), y=Y, x=X),
        lambda: lib.split.jvp((Y, 1.0), X, 2.0),
        lambda: opsmith.layer_norm.jvp((None, Y), np.outer(X, Y), bias=X),
        lambda: opsmith.var.jvp((np.outer(Y, Y),), np.outer(X, Y).T, axis=None, keepdims=True),
    ]
    expected = [repr(call()) for call in calls]
    monkeypatch.delattr("opsmith.runtime.op._run")
    assert [repr(call()) for call in calls] == expected


def test_series_pair_by_label(lib):
    pd = pytest.importorskip("pandas")
    x, y = pd.Series(X, list("abc")), pd.Series(Y, list("cab"))
    aligned = y[x.index].to_numpy()
    value, d_x = lib.cubic.value_and_grad(x[::-1], y, wrt="x")
    assert value == (X**3 * aligned**2).sum()
    assert_array_equal(d_x[::-1], 3 * X**2 * aligned**2)
    assert_array_equal(lib.cubic.hessian(x[::-1], y, wrt="x"), np.diag((6 * X * aligned**2)[::-1]))
    for tangent in (np.array([0, 0, 1.0]), pd.Series({"a": 1.0})):
        assert_array_equal(lib.cubic.jvp((tangent, None), x[::-1], y), [75, 0, 0])
    with pytest.raises(ValueError, match="jvp: the tangent has none of the input's labels"):
        lib.cubic.jvp((pd.Series(X), None), x, y)


def test_data_arrays_pair_by_dimension_and_label(lib):
    xr = pytest.importorskip("xarray")
    x = xr.DataArray(np.arange(6.0).reshape(2, 3), dims=("a", "b"), coords={"b": [7, 8, 9]})
    y = xr.DataArray([1.0, 2.0], coords={"b": [9, 7]})
    t = (x + 1).T.sortby("b", ascending=False)
    expected = (3 * x**2 * y**2 * t).sel(b=lib.cubic(x, y).b)
    for tangent in (t, x.to_numpy() + 1):
        assert_array_equal(lib.cubic.jvp((tangent, None), x, y), expected)
    diagonal = (6 * x * y**2).reindex_like(x, fill_value=0)
    assert_array_equal(
        lib.cubic.hessian(x, y, wrt="x").reshape(6, 6), np.diag(diagonal.values.ravel())
    )
    assert_array_equal(opsmith.sum.jvp((t,), x, axis=0, keepdims=True), [[5, 7, 9]])
    assert_array_equal(opsmith.cumulative_sum.jvp((t,), x, axis=0), (x + 1).cumsum("a"))


def test_forward_and_backward_take_several_directions(lib):
    x, y = opsmith.asarray(X), opsmith.asarray(Y)
    directions = [(None, 2.0), (y, None)]
    assert_array_equal(forward(lib.cubic, [x, y], {}, directions)[0], 12 * X**2 * Y**2)
    d_x, d_y = backward(lib.cubic, [x], [x, y], {}, [True, False], directions[::-1])
    assert d_y is None
    assert_array_equal(d_x, 24 * X**2 * Y**2)


def test_a_pickled_op_has_every_derivative(lib):
    code = f"""
        import pickle
        cubic = pickle.loads({pickle.dumps(lib.cubic)!r})
        print(cubic.jvp((1.0,), 2.0).item(), cubic.hessian(2.0).item())
    """
    assert children.run(code) == "48.0 48.0"


def test_threads_may_ask_for_a_derivative_at_once():
    @opsmith.op
    def quartic(x):
        return x**4

    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda x: quartic.value_and_grad(np.float32(x), wrt="x"), range(8))
    assert list(found) == [(x**4, 4 * x**3) for x in range(8)]
