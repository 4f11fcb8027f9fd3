"""The gradient of an input that was broadcast: its sums, their threads, and calls with no plan."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import children

import opsmith
from opsmith.runtime.gradient import backward


def summed_to(x, shape):
    padded = (1,) * (x.ndim - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return x.sum(axes, dtype=np.float64).reshape(shape)


def integers(seed, shape, dtype=np.float64):
    """Their sums are exact in any order."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


@pytest.fixture
def threads():
    before = opsmith.get_num_threads()
    yield opsmith.set_num_threads
    opsmith.set_num_threads(before)


BROADCASTS = [
    ((5,), ()),
    ((3000,), ()),
    ((300_001,), (1,)),
    ((70_001, 3), (3,)),
    ((70_001, 3), (70_001, 1)),
    ((5, 70_001), (70_001,)),
    ((701, 1), (1, 503)),
    ((37, 1, 101), (59, 1)),
    ((7, 1, 31, 1), (1, 43, 1, 29)),
    ((0, 3), (3,)),
    ((4, 0), (4, 1)),
]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("left", "right"), BROADCASTS)
def test_each_gradient_is_summed_to_its_input(left, right, dtype, order):
    shapes = left, right, np.broadcast_shapes(left, right)
    a, b, c = (np.asarray(integers(k, s, dtype), order=order) for k, s in enumerate(shapes))
    expected = summed_to(c * b, left).astype(dtype), summed_to(c * a, right).astype(dtype)
    for _ in range(2):  # with a plan, and then without
        for got, wanted in zip(opsmith.multiply.vjp(c, a, b), expected, strict=True):
            assert_array_equal(got, wanted, strict=True)
        nothing, d_b = opsmith.multiply.vjp(c, a, b, wrt="x2")
        assert nothing is None
        assert_array_equal(d_b, expected[1], strict=True)


@pytest.mark.parametrize(("rows", "n"), [(3, 5), (20_000, 7), (9, 30_000)])
def test_a_shared_row_is_summed_over_the_rows(rows, n):
    x, w, c = integers(0, (rows, n)), integers(1, n), integers(2, rows)
    for axis, data in ((-1, x), (0, np.ascontiguousarray(x.T))):
        d_x, d_w = opsmith.vecdot.vjp(c, data, w, axis=axis)
        assert_array_equal(np.moveaxis(d_x, axis, -1), np.outer(c, w))
        assert_array_equal(d_w, c @ x)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_narrow_floats_are_summed_wide(dtype):
    x = np.full(500_000, 0.01, dtype)
    d_weight = opsmith.multiply.vjp(1.0, x, dtype(2))[1]
    assert d_weight == dtype(x.sum(dtype=np.float64)) and d_weight.dtype == dtype


@pytest.mark.parametrize(("left", "right"), BROADCASTS[2:9])
def test_the_bits_do_not_depend_on_the_threads(left, right, threads):
    a, b = (np.random.default_rng(k).normal(size=s) for k, s in enumerate((left, right)))
    found = []
    for count in (1, 2, 7, 100):
        threads(count)
        found.append([d.tobytes() for d in opsmith.atan2.vjp(1.0, a, b)])
    assert all(each == found[0] for each in found)


@pytest.mark.skipif(children.IS_SANITIZED, reason="the sanitizer holds on to freed memory")
def test_no_summed_gradient_exists_at_full_size():
    code = """
        a, b = np.ones((8000, 1)), np.ones(8000)
        vjp = opsmith.multiply.vjp
        print(extra_bytes(vjp, 1.0, a, b) < 20e6, vjp(1.0, a, b)[1][5])
    """
    assert children.run(code) == "True 8000.0"


def strided_calls():
    x = np.random.default_rng(0).normal(size=(2, 3, 4))
    layouts = x, np.asfortranarray(x), x[::-1, :, ::2], x.astype(np.float16), x.astype(">f4")
    for data, axis, keepdims in itertools.product(
        layouts, (None, 0, (0, 2), (2, 1)), (False, True)
    ):
        yield opsmith.var, (data,), {"axis": axis, "keepdims": keepdims}
    for data in layouts:
        yield opsmith.softmax, (data,), {"axis": 1}
        yield opsmith.layer_norm, (data,), {"bias": data[0, 0], "eps": 0.5}
        yield opsmith.clip, (data, -0.5, np.float64(1)), {}
        yield opsmith.where, (data > 0, data, 2), {}
        yield opsmith.mean, (data,), {}
    yield opsmith.sum, (x,), {"dtype": opsmith.float32}
    yield opsmith.sum, (2.0,), {}
    yield opsmith.multiply, (3.0, 2.0), {}
    yield opsmith.multiply, (opsmith.asarray(x), 2.0), {}


def test_a_call_with_no_plan_gives_what_a_planned_one_does(monkeypatch):
    """An op takes the first call of a kind in Python, and later ones in C."""
    for op, inputs, options in strided_calls():
        shape = op(*inputs, **options).shape
        for cotangent in (np.random.default_rng(1).normal(size=shape), 2, np.float32(3)):
            with monkeypatch.context() as patch:
                patch.setattr(type(op), "_backward", lambda *_, **__: None)
                expected = op._vjp(cotangent, *inputs, **options)
            with monkeypatch.context() as patch:
                patch.delattr(type(op), "_vjp")
                found = op.vjp(cotangent, *inputs, **options)
            assert list(map(type, found)) == list(map(type, expected))
            for got, wanted in zip(found, expected):
                assert_array_equal(got, wanted, strict=True)


def test_a_reduction_over_several_axes_has_the_gradient_of_numpy():
    x = np.random.default_rng(0).normal(size=(3, 4, 5))
    c = np.arange(4.0)
    expected = c[:, None] * 2 * (x - x.mean((0, 2), keepdims=True)) / 15
    for _ in range(2):
        assert_allclose(opsmith.var.vjp(c, x, axis=(2, 0))[0], expected)


@pytest.mark.parametrize(
    ("cotangent", "error", "cause"),
    [
        (np.ones(4), ValueError, r"the cotangent has shape \(4,\), but 'result' has shape \(3,\)"),
        (np.ones((2, 3)), ValueError, r"the cotangent has shape \(2, 3\)"),
        (np.ones(3, complex), TypeError, "the cotangent is complex128, not real"),
        (1j, TypeError, "the cotangent is complex128, not real"),
        (None, TypeError, "the cotangent of a float result cannot be None"),
    ],
)
def test_a_wrong_cotangent_is_refused_after_a_right_one(cotangent, error, cause):
    opsmith.exp.vjp(np.ones(3), np.ones(3))
    with pytest.raises(error, match=f"^exp.vjp: {cause}"):
        opsmith.exp.vjp(cotangent, np.ones(3))


def test_backward_takes_a_number_for_a_row_as_its_default():
    x = opsmith.asarray([3.0, 4.0])
    for _ in range(2):
        d_x, d_weight = backward(opsmith.rms_norm, [None], [x, 1.0], {}, [True, True])
        assert d_x.tolist() == [0, 0] and d_weight is None
