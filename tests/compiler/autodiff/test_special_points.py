"""The language's functions are differentiated right where their formulas take a special case."""

import numpy as np
import pytest
from scipy import special
from support.derivatives import assert_derivatives, interpreted

ONE = np.array(1.0)


@pytest.mark.parametrize(
    ("formula", "x"),
    [
        ("xlogy(x, x[::-1] + 0.5)", [0.0, 2.0]),
        ("linalg.norm(x)", [1.0, 0.0, -2.0]),
        ("linalg.norm(x, 2)", [1.0, 0.0, -2.0]),
        ("var(x[:, None], axis=0)", [1.0, 1.0, 1.0]),
        ("nanvar(x)", [0.0, 0.0]),
        ("median(x)", [1.0, 1.0]),
        ("fmod(x, 3) * exp(x)", [0.0, 4.0]),
    ],
)
def test_a_point_where_the_function_is_smooth(formula, x):
    assert_derivatives(interpreted("(x[n])", formula), [np.array(x)])


@pytest.mark.parametrize("x", [0.0, 1e-12, -0.0999, 0.1001, 2.5])
def test_sinc_near_zero(x):
    """It is the mean of cos(pi * x * t) for t from -1 to 1."""
    f, (t, weights) = interpreted("(x)", "sinc(x)"), np.polynomial.legendre.leggauss(20)
    rates, point = np.pi * t, [np.array(x)]
    slope, curvature = -rates * np.sin(rates * x), -(rates**2) * np.cos(rates * x)
    found = [*f.derivative(point, [ONE]), *f.derivative(point, [ONE], cotangents=[ONE])]
    np.testing.assert_allclose(found, [weights @ slope / 2, weights @ curvature / 2], rtol=1e-11)


@pytest.mark.parametrize("p", [0.0, 1e-306, 1e-250, 1e-101, 1e-99, 0.3, 1 - 1e-16, 1.0])
def test_the_slope_of_a_quantile_is_one_over_the_density(p):
    f, point = interpreted("(p)", "ndtri(p)"), [np.array(p)]
    found = [*f.derivative(point, [ONE]), *f.derivative(point, cotangents=[ONE])]
    slope = np.sqrt(2 * np.pi) * np.exp(special.ndtri(p) ** 2 / 2)
    np.testing.assert_allclose(found, [slope, slope], rtol=1e-12)


@pytest.mark.parametrize(
    "matrix",
    [
        [[0, 1, 2], [0, 4, 3], [0, 5, 7]],
        [[1, 2, 3], [2, 4, 5], [4, 8, 1]],
        [[0, 1, 0], [0, 2, 0], [0, 3, 0]],
    ],
)
def test_the_gradient_of_a_determinant_of_zero_is_the_cofactors(matrix):
    a = np.array(matrix, float)
    (found,) = interpreted("(a[n, n])", "linalg.det(a)").derivative([a], cotangents=[ONE])
    np.testing.assert_allclose(found, np.cross(np.roll(a, -1, 0), np.roll(a, -2, 0)), atol=1e-12)
