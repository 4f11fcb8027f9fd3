"""The headers that `python -m stdlib.math` writes, and the language that they come from."""

import subprocess
import sys

import numpy as np
import pytest
from support.paths import ROOT

from codegen.dtypes import FLOAT32, FLOAT64
from codegen.ir.nodes import symbol
from devtools.accuracy import samples
from devtools.accuracy.functions import FUNCTIONS
from devtools.accuracy.headers import HeaderTarget, header_targets
from stdlib.math.language import Value


def test_the_committed_headers_are_current():
    command = [sys.executable, "-m", "stdlib.math", "--check"]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.fixture(scope="module")
def best_target():
    return header_targets()[0]


# pow has the longest chain of fallbacks, and round has a scalar form of its own.
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["pow", "log", "sin", "round"])
@np.errstate(all="ignore")
def test_the_scalar_form_gives_the_bits_of_the_vector_form(name, dtype, best_target):
    function = FUNCTIONS[name]
    arguments = samples.arguments(function, np.dtype(dtype), 2000)  # hard and usual ones, mixed
    together = best_target.call(function, arguments)
    alone = HeaderTarget(best_target.name, "scalars").call(function, arguments)
    numbers = ~np.isnan(together)
    assert np.array_equal(np.isnan(alone), ~numbers)
    assert alone[numbers].tobytes() == together[numbers].tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_negative_base_changes_only_the_sign_of_a_power(dtype, best_target):
    random = np.random.default_rng(0)
    x, y = random.uniform(0.95, 1.05, 1000).astype(dtype), random.integers(-999, 999, 1000)
    positive, negative = (best_target.call(FUNCTIONS["pow"], [b, y.astype(dtype)]) for b in (x, -x))
    np.testing.assert_array_equal(negative, np.where(y % 2, -positive, positive))


def test_a_lane_cannot_branch():
    x = Value(symbol("x", FLOAT32))
    with pytest.raises(TypeError, match="use select"):
        max(x, x * 2)


def test_precisions_do_not_mix_unasked():
    with pytest.raises(TypeError, match="one dtype"):
        Value(symbol("x", FLOAT32)) + Value(symbol("y", FLOAT64))
