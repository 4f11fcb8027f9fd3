"""A quick, seeded part of `make accuracy`, on every CPU target of this machine."""

import math

import numpy as np
import pytest

import opsmith
from devtools.accuracy import report, survey
from devtools.accuracy.functions import FUNCTIONS
from devtools.accuracy.measure import Truth, true_values
from devtools.accuracy.targets import every_target

FLOATS = [np.float32, np.float64]


@pytest.fixture(scope="module")
def targets():
    with every_target() as found:
        yield found


@pytest.mark.parametrize("name", FUNCTIONS)
def test_errors_are_within_their_bounds(name, targets):
    record = survey.every_dtype(FUNCTIONS[name], 500, targets, sweep=False)
    assert list(report.failures(name, record)) == []


def exact_cases(dtype):
    limits = np.finfo(dtype)
    exponents = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    powers = np.ldexp(1.0, exponents)
    decades = np.arange(11 if dtype == np.float32 else 23)
    tens = [float(10 ** int(k)) for k in decades]
    roots = np.arange(-255, 256)
    bases, small = (axis.ravel() for axis in np.meshgrid(np.arange(-15, 16), np.arange(7)))
    return [
        ("exp2", [exponents], powers),
        ("log2", [powers], exponents),
        ("log10", [tens], decades),
        ("cbrt", [roots**3], roots),
        ("pow", [bases, small], bases**small),
        ("pow", [np.full(len(exponents), 2), exponents], powers),
        ("pow", [np.full(len(decades), 10), decades], tens),
        ("pow", [roots**2, np.full(len(roots), 0.5)], abs(roots)),
    ]


@pytest.mark.parametrize("dtype", FLOATS)
def test_results_that_are_floats_are_exact(dtype, targets):
    for name, arguments, expected in exact_cases(dtype):
        for target in targets:
            got = target.call(FUNCTIONS[name], [np.array(x, dtype) for x in arguments])
            np.testing.assert_array_equal(got, expected, err_msg=f"{name} on {target.name}")


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_value_gives_the_same_bits_anywhere(name, dtype):
    random = np.random.default_rng(0)
    columns = random.normal(0, 2, (FUNCTIONS[name].arity, 77)).astype(dtype)
    columns[:, 40] = 1e22  # sends its neighbours down the path for hard arguments
    op = getattr(opsmith, name)
    together = op(*columns)
    alone = np.concatenate([op(*columns[:, i : i + 1]) for i in range(77)])
    backwards = op(*columns[:, ::-1])[::-1]
    numbers = ~np.isnan(together)
    for other in (alone, backwards):
        assert np.array_equal(np.isnan(other), ~numbers)
        assert other[numbers].tobytes() == together[numbers].tobytes()


@pytest.mark.parametrize(
    ("name", "x", "result", "error"),
    [
        ("sqrt", 4.0, 2.0, 0),
        ("sqrt", 4.0, 2 + 3 * 2**-51, 3),
        ("sqrt", 1 + 2**-52, 1.0, 0.5),
        ("sqrt", -0.0, 0.0, math.inf),
        ("sqrt", -1.0, 1.0, math.inf),
        ("sqrt", -1.0, math.nan, 0),
        ("sqrt", 4.0, math.nan, math.inf),
        ("exp2", -1074.0, 0.0, 1),
        ("exp2", 1024.0, math.inf, 0),
        ("exp2", 1024.0, -math.inf, math.inf),
        ("exp2", 1024.0, np.finfo(float).max, math.inf),
        ("exp2", 1023.0, math.inf, 2**52),
    ],
)
def test_the_measure_of_error(name, x, result, error):
    function, arguments = FUNCTIONS[name], [np.array([x])]
    with np.errstate(all="ignore"):
        truth = Truth(function, arguments, true_values(function, arguments))
        assert truth.errors(np.array([result]))[0] == pytest.approx(error, abs=1e-3)
