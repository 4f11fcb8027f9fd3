"""Forward and reverse mode, and their compositions, in the interpreter."""

import numpy as np
import pytest
from mpmath import mp
from support.derivatives import Interpreted, assert_derivatives, interpreted, short_tapes

from benchmarks.everyday import CASES
from opsmith.codegen.derivative import Derivative
from opsmith.codegen.frontend.loader import load_standard
from opsmith.codegen.toolchain.new_entry import load_declaration


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.is_smooth])
def test_an_everyday_function_to_the_second_order(name):
    case = CASES[name]
    library = load_declaration(vars(case.op)["_library"].declaration)
    parameters = {each.name: each.default for each in library.ops[name].signature.parameters}
    parameters |= {"steps": 3} if "steps" in parameters else {}
    pairs = zip(case.inputs(1, 5), case.ranks, strict=True)
    inputs = [np.asarray(x[0] if x.ndim > rank else x) for x, rank in pairs]

    def in_python(*point):
        return [np.asarray(case.function(*(x[()] for x in point), **parameters))]

    op = Interpreted(library.ops[name], library, tuple(parameters.values()))
    with short_tapes():
        assert_derivatives(op, inputs, reference=in_python)


def logistic(x):
    return 1 / (1 + mp.exp(-x))


IN_MPMATH = {
    **{name: getattr(mp, name) for name in ("exp", "expm1", "sin", "cos", "tan", "asin", "acos")},
    **{name: getattr(mp, name) for name in ("atan", "sinh", "cosh", "tanh", "asinh", "atanh")},
    **{name: getattr(mp, name) for name in ("erf", "erfc", "log1p")},
    "exp2": lambda x: 2**x,
    "sigmoid": logistic,
    "silu": lambda x: x * logistic(x),
    "softplus": lambda x: mp.log(1 + mp.exp(x)),
    "gelu": lambda x: x * mp.ncdf(x),
    "gelu_tanh": lambda x: x * logistic(2 * mp.sqrt(2 / mp.pi) * (x + mp.mpf("0.044715") * x**3)),
}
ON_POSITIVES = {
    **{name: getattr(mp, name) for name in ("sqrt", "cbrt", "log", "log10", "acosh")},
    "log2": lambda x: mp.log(x, 2),
    "rsqrt": lambda x: 1 / mp.sqrt(x),
}
POINTS = {
    **{name: (function, (-0.6, 0.0, 0.3)) for name, function in IN_MPMATH.items()},
    **{name: (function, (1.2, 7.0)) for name, function in ON_POSITIVES.items()},
    "lgamma": (lambda x: mp.log(abs(mp.gamma(x))), (-2.3, 0.01, 0.5, 1.0, 40.0)),
}


@pytest.mark.parametrize("name", POINTS)
def test_three_derivatives_of_a_standard_function(name):
    (function, points), standard = POINTS[name], load_standard()
    op, one = Interpreted(standard.ops[name], standard), np.array(1.0)
    for x in points:
        with mp.workprec(200):
            wanted = [float(mp.diff(function, x, order)) for order in (1, 2, 3)]
        inputs = [np.array(x)]
        forward = [op.derivative(inputs, *[[one]] * order)[0] for order in (1, 2, 3)]
        reverse = [op.derivative(inputs, *[[one]] * k, cotangents=[one])[0] for k in (0, 1, 2)]
        first = int(name == "lgamma")  # the interpreter's digamma is only a difference
        for found in (forward, reverse):
            np.testing.assert_allclose(found[first:], wanted[first:], rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize(
    ("formula", "function", "point"),
    [
        ("logaddexp(x, y)", lambda x, y: mp.log(mp.exp(x) + mp.exp(y)), (0.5, 0.5)),
        ("x**y", lambda x, y: x**y, (1.5, 0.0)),
        ("x**2 * y**3", lambda x, y: x**2 * y**3, (0.0, 2.0)),
        ("hypot(x, y) + atan2(x, y)", lambda x, y: mp.hypot(x, y) + mp.atan2(x, y), (0.0, 2.0)),
        ("(x * y)**2 / y", lambda x, y: x * x * y, (0.0, 3.0)),
    ],
)
def test_a_hessian_where_a_first_derivative_has_a_special_case(formula, function, point):
    op, inputs, one = interpreted("(x, y)", formula), list(map(np.array, point)), np.array(1.0)
    found = [op.derivative(inputs, row, cotangents=[one]) for row in ([one, None], [None, one])]
    orders = [[(2, 0), (1, 1)], [(1, 1), (0, 2)]]
    wanted = [[float(mp.diff(function, point, each)) for each in row] for row in orders]
    np.testing.assert_allclose(found, wanted, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize(
    "formula",
    [
        "softmax(x) * logsumexp(x) + log_softmax(x)",
        "cumsum(x) * cumprod(x) + prod(x)",
        "x * var(x) + std(x) + layer_norm(x)",
        "sort(x) * max(x) + median(x)",
        "tanh(outer(x, x) @ x) * min(x[0], x[1], x[2])",
        "linalg.solve(outer(x, x) + eye(n), sin(x))",
    ],
)
def test_the_third_order_through_ops_on_rows(formula):
    x = np.array([0.7, -0.4, 1.3, 0.2, -0.9])
    assert_derivatives(interpreted("(x[n])", formula), [x], order=2 + ("cum" in formula))


def test_ties_share_a_tangent_evenly():
    op = interpreted("(x[n], a, b) -> (y, z)", "y, z = max(x), max(a, b, x[0])")
    inputs = [np.array([3.0, 1.0, 3.0]), np.array(3.0), np.array(3.0)]
    assert op.derivative(inputs, [np.array([1.0, 5.0, 2.0]), np.array(5.0), None]) == [1.5, 2]


def test_the_values_come_from_before_the_reverse():
    op = interpreted("(x[n]) -> y[n]", "y[:] = x\nfor _ in range(3):\n    y[:] = y * y")
    x = np.array([0.5, 2.0])
    value, gradient = op.derivative([x], cotangents=[np.ones(2)], with_values=True)
    np.testing.assert_array_equal([value, gradient], [x**8, 8 * x**7])


def test_an_input_that_is_not_wanted_costs_nothing():
    op = interpreted("(x[n], y[n])", "x + cumsum(exp(y))")
    assert "exp" in op.text(Derivative((0, 1)))
    assert "exp" not in op.text(Derivative((0,))) + op.text(Derivative(None, ((0,),)))
