"""A declared `grad` wins, and forward and higher derivatives follow from it."""

import numpy as np
import pytest
from support.declarations import library, op
from support.derivatives import Interpreted, assert_derivatives

import opsmith
from opsmith.codegen.frontend.loader import load_text

ONE, X = np.array(1.0), np.array([0.7, -0.4, 1.3])
HELPERS = {
    "_steps": op("(v)", "round(v)", grad="d_v = d_result"),
    "_stop": op("(v)", "v", grad="pass"),
    # The true slope is 3 * v**2.
    "_cubes": op("(v[m]) -> r[m]", "r[:] = v**3", grad="d_v[:] = cumsum(d_r) * v * v"),
    "_root": op(
        "(v) -> e",
        "e = v\nfor _ in range(60):\n    e = v + sin(e) / 4",
        grad="d_v = d_e / (1 - cos(e) / 4)",
    ),
    "_unit": op(
        "(v[m])",
        "v / sqrt(v @ v)",
        grad="d_v[:] = (d_result - result * (result @ d_result)) / sqrt(v @ v)",
    ),
    "_looped": op(
        "(v, w) -> (p, q)",
        "p, q = w * v**9, v + w",
        grad="assert v > 0\npower = 1.0\nfor _ in range(int(v > 0) * 8):\n    power *= v\n"
        "d_v, d_w = d_p * 9 * power * w + d_q, d_p * power * v + d_q",
    ),
}


def calling(signature, formula):
    declared = load_text(library(**HELPERS, f=op(signature, formula)))
    return Interpreted(declared.ops["f"], declared)


def test_a_slope_that_is_wrong_on_purpose():
    f, x = calling("(x)", "_steps(x) * x + _stop(x) * x"), [np.array(1.25)]
    assert f.derivative(x, [ONE]) == f.derivative(x, cotangents=[ONE]) == [1 + 1.25 + 1.25]
    assert f.derivative(x, [ONE], [ONE]) == f.derivative(x, [ONE], cotangents=[ONE]) == [2]


def test_forward_mode_is_the_transpose_of_a_grad_on_rows():
    f, tangent = calling("(x[n])", "_cubes(x)"), np.array([1.0, 2.0, 3.0])
    np.testing.assert_allclose(
        f.derivative([X], [tangent])[0], np.cumsum((tangent * X * X)[::-1])[::-1]
    )
    wanted = np.cumsum((2 * tangent * X)[::-1])[::-1]
    np.testing.assert_allclose(f.derivative([X], [tangent], [np.ones(3)])[0], wanted)


@pytest.mark.parametrize("formula", ["_root(x) * x", "_unit(x * x[0])", "_unit(_root(x))"])
def test_a_grad_reads_the_results(formula):
    assert_derivatives(calling("(x[n])", formula), [X], order=3)


def test_a_grad_with_a_loop_runs_only_where_its_op_does():
    formula = """
        for i in range(n):
            if x[i] > 0:
                p, q = _looped(x[i], x[0])
                y[i] = p * q
    """
    assert_derivatives(calling("(x[n]) -> y[n]", formula), [X])


def test_a_grad_that_skips_a_cotangent_of_zero():
    grad = "if d_result != 0:\n    d_x[:] = 2 * x * d_result"
    declared = load_text(library(f=op("(x[n])", "sum(x * x)", grad=grad)))
    assert_derivatives(Interpreted(declared.ops["f"], declared), [X])


def test_a_variable_of_a_grad_may_have_the_name_of_a_result():
    declared = load_text(library(f=op("(x) -> y", "y = x", grad="y = 3\nd_x = y * d_y")))
    assert Interpreted(declared.ops["f"], declared).derivative([ONE], cotangents=[ONE]) == [3]


def test_the_grad_of_a_function_reads_its_result():
    @opsmith.op(dtypes="float64", grad=lambda d, x, result: d * (1 - result * result))
    def squash(x):
        return (np.exp(2 * x) - 1) / (np.exp(2 * x) + 1)

    np.testing.assert_allclose(squash.vjp(1.0, X)[0], 1 / np.cosh(X) ** 2)


def test_a_c_body_has_the_derivatives_of_its_grad_and_no_more():
    slope = {"signature": "(x) -> y", "dtypes": "float64", "c": "y = 2 * x;"}
    square = {**slope, "c": "y = x * x;", "grad": "d_x = d_y * _slope(x)"}
    f = opsmith.build(text=library(_slope=slope, f=square)).f
    np.testing.assert_array_equal(f.jvp((3.0,), X), 6 * X)
    with pytest.raises(NotImplementedError, match="no second derivative: .* C body of _slope"):
        f.hessian(X)
