"""A zero cotangent or tangent adds exactly zero, and so does a zero slope."""

import numpy as np
import pytest
from support.declarations import build_op, library, op
from support.derivatives import Interpreted, interpreted

import opsmith
from opsmith.codegen.frontend.loader import load_text

HAVERSINE = "2 * asin(sqrt(sin((c - a) / 2)**2 + cos(a) * cos(c) * sin((d - b) / 2)**2))"
ONE = np.array(1.0)


def test_a_logistic_that_is_written_out():
    f = build_op("(x)", "1 / (1 + exp(-x))", "float32")
    x = np.array([-100, 0, 100], np.float32)
    np.testing.assert_allclose([f.vjp(1.0, x)[0], f.jvp((1.0,), x)], [[0, 0.25, 0]] * 2, atol=1e-30)


@pytest.mark.parametrize(
    ("signature", "formula", "inputs", "slopes"),
    [
        ("(a, b, c, d)", HAVERSINE, [0.3, 0.5, 0.3, 0.5], [0, 0, 0, 0]),
        ("(a[n], b[n])", "sqrt(sum((a - b)**2))", [[1.0, 2.0], [1.0, 2.0]], [[0, 0], [0, 0]]),
        ("(a, b, c)", "logaddexp(logaddexp(a, b), c)", [-np.inf, -np.inf, 2.0], [0, 0, 1]),
        ("(x[n], c)", "logaddexp(logsumexp(x), c)", [[-np.inf, -np.inf], 2.0], [[0, 0], 1]),
        ("(x)", "x**0 + x + x**1", [0.0], [2]),
        ("(x)", "s = x\nfor _ in range(99):\n    s = sqrt(s) * x\nreturn s", [0.0], [0]),
    ],
)
def test_an_infinite_slope_that_meets_a_zero(signature, formula, inputs, slopes):
    f, inputs = interpreted(signature, formula), list(map(np.array, inputs))
    for found, wanted in zip(f.derivative(inputs, cotangents=[ONE]), slopes, strict=True):
        np.testing.assert_array_equal(found, wanted)
    assert f.derivative(inputs, list(map(np.ones_like, inputs))) == [np.hstack(slopes).sum()]


def test_a_result_of_a_grad_that_is_not_used():
    pair = op(
        "(x[m]) -> (a[m], b[m])",
        "a[:], b[:] = x, sqrt(x)",
        grad="d_x[:] = d_a + d_b * 0.5 / sqrt(x)",
    )
    declared = load_text(library(_pair=pair, f=op("(x[n])", "a, b = _pair(x)\nreturn a")))
    f = Interpreted(declared.ops["f"], declared)
    np.testing.assert_array_equal(f.derivative([np.arange(2.0)], cotangents=[np.ones(2)]), [[1, 1]])


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_a_row_over_a_value_whose_square_is_out_of_range(size):
    f, inputs = interpreted("(x[n], s)", "x / s"), [np.full(2, size), np.array(size)]
    np.testing.assert_allclose(f.derivative(inputs, cotangents=[np.ones(2)])[1], -2 / size)


def test_a_zero_seed_at_a_pole():
    seed, x, below = np.array([0.0, 1.0]), np.ones(2), np.array([0.0, 2.0])
    np.testing.assert_array_equal(opsmith.divide.vjp(seed, x, below), [[0, 0.5], [0, -0.25]])
    np.testing.assert_array_equal(opsmith.divide.jvp((seed, seed), x, below), [0, 0.25])


def test_a_nan_that_is_used_stays():
    np.testing.assert_array_equal(opsmith.multiply.vjp(1.0, np.array(np.nan), ONE), [1, np.nan])
    assert np.isnan(opsmith.exp.vjp(np.nan, ONE)[0])


def test_a_loop_goes_back_with_care_for_the_rows_that_need_it():
    f = build_op(
        "(x[n]) -> y[n]", "s = 1.0\nfor i in range(n):\n    s = s * sqrt(x[i])\n    y[i] = s"
    )
    x, seed = np.full((70, 3), 4.0), np.tile([0.0, 1.0, 0.0], (70, 1))
    x[::33, 2] = np.nan
    np.testing.assert_array_equal(f.vjp(seed, x)[0], np.tile([0.5, 0.5, 0], (70, 1)))
    x[5, 1] = np.nan
    assert np.flatnonzero(np.isnan(f.vjp(seed, x)[0]).any(axis=1)).tolist() == [5]


RECURRENCE = "p = h * 1\nfor i in range(n):\n    p = tanh(p * x[i] + h)\n    y[i] = sum(p * p)"


@pytest.mark.parametrize("formula", [RECURRENCE, "y[:] = sum(tanh(x[:, None] * h), axis=1)"])
def test_a_nan_changes_no_bit_of_another_row(formula):
    f, rng = build_op("(x[n], h[k]) -> y[n]", formula), np.random.default_rng(0)
    for rows, length in ((2, 13), (19, 13), (19, 40)):
        seed, x, h = (rng.normal(size=(rows, n)) for n in (9, 9, length))
        clean = f.vjp(seed, x, h)
        x[1, 3] = np.nan
        for found, wanted in zip(f.vjp(seed, x, h), clean, strict=True):
            assert np.isnan(found[1]).any()
            np.testing.assert_array_equal(np.delete(found, 1, 0), np.delete(wanted, 1, 0))


def test_a_product_with_an_infinity_that_no_cotangent_reaches():
    f = interpreted("(x[m, k], w[k, n])", "x @ w")
    x, w, seed = np.ones((2, 6)), np.ones((6, 7)), np.ones((2, 7))
    w[:, 3], seed[:, 3] = np.inf, 0
    np.testing.assert_array_equal(f.derivative([x, w], cotangents=[seed])[0], np.full((2, 6), 6))


def test_a_grad_that_hands_its_cotangent_to_c():
    times = {"signature": "(a, b) -> y", "dtypes": "float64", "c": "y = a * b;"}
    f = opsmith.build(
        text=library(_times=times, f=op("(x)", "log(x)", grad="d_x = _times(d_result, 1 / x)"))
    ).f
    np.testing.assert_array_equal(f.vjp(np.array([0.0, 3.0]), np.array([0.0, 2.0]))[0], [0, 1.5])
