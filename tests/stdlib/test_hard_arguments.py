"""Arguments that random samples miss, and the derivatives that have no op of their own."""

import math
from functools import cache

import numpy as np
import pytest
from mpmath import mp
from scipy import special

from devtools.accuracy.functions import FUNCTIONS, Function
from devtools.accuracy.headers import header_targets
from devtools.accuracy.measure import Truth, bound, true_values

pytestmark = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@pytest.fixture(scope="module")
def targets():
    """The best, and the one that may lack fused multiply-add."""
    found = header_targets()
    return list({target.name: target for target in (found[0], found[-1])}.values())


def assert_within_bounds(name, x, targets):
    function = FUNCTIONS[name]
    truth = Truth(function, [x], true_values(function, [x]))
    for target in targets:
        for kind, worst in truth.worst(target.call(function, [x])).items():
            assert worst.error <= bound(function, x.dtype, kind), (target.name, worst)


@cache
def nearest_to_a_right_angle(exponent, bits):
    """The m 2^exponent, with m below 2^bits, that is nearest to a multiple of pi / 2.

    m is the last such denominator in the continued fraction of 2^exponent / (pi / 2).
    """
    with mp.workprec(1400):
        rest, previous, m = mp.frac(mp.ldexp(2 / mp.pi, exponent)), 0, 1
        while (following := int(1 / rest) * m + previous) < 2**bits:
            rest, previous, m = mp.frac(1 / rest), m, following
    return math.ldexp(m, exponent)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_the_angle_that_cancels_most_in_each_binade(name, dtype, targets):
    limits = np.finfo(dtype)
    exponents = range(-limits.nmant, limits.maxexp - limits.nmant)
    angles = [nearest_to_a_right_angle(exponent, limits.nmant + 1) for exponent in exponents]
    assert_within_bounds(name, np.array(angles, dtype), targets)


def test_lgamma_on_both_sides_of_its_poles(dtype, targets):
    distances = np.exp2(-np.linspace(1, np.finfo(dtype).nmant - 5, 14))
    x = np.add.outer(-np.arange(24), np.append(distances, -distances)).ravel()
    assert_within_bounds("lgamma", x.astype(dtype), targets)


def test_digamma(dtype, targets):
    random, function = np.random.default_rng(0), Function("digamma", mp.digamma, special.digamma)
    spread = [random.uniform(-20, 20, 200), np.exp2(random.uniform(-100, 100, 50)), [-0.5, -7.5]]
    x = np.concatenate(spread).astype(dtype)
    expected = true_values(function, [x])
    allowed = max(np.finfo(dtype).eps, 2e-15) * np.maximum(abs(expected), 1)
    assert (abs(targets[0].call(function, [x]) - expected) <= allowed).all()
    edges = np.array([0.0, -0.0, np.inf, -np.inf, -3, np.nan], dtype)
    limits = [-np.inf, np.inf, np.inf, np.nan, np.nan, np.nan]
    np.testing.assert_array_equal(targets[0].call(function, [edges]), limits)


def test_the_slope_of_gelu(dtype, targets):
    function = Function("gelu_slope", lambda x: mp.ncdf(x) + x * mp.npdf(x), special.ndtr)
    lowest, relative = (-13, 1e-5) if dtype == np.float32 else (-37, 1e-12)
    x = np.random.default_rng(0).uniform(lowest, 9, 500).astype(dtype)
    expected = true_values(function, [x])
    allowed = np.where(x < -1, relative * abs(expected), 2 * np.finfo(dtype).eps)
    assert (abs(targets[0].call(function, [x]) - expected) <= allowed).all()
    ends = targets[0].call(function, [np.array([-np.inf, np.inf, np.nan], dtype)])
    np.testing.assert_array_equal(ends, [0, 1, np.nan])
