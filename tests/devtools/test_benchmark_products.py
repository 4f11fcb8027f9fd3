"""The formulas of benchmarks/products.yaml, and the inputs that keep their races fair."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchmarks import product_inputs
from benchmarks.product_inputs import product_ops

pytestmark = pytest.mark.slow

TOKENS = 11
DISTANCES = np.subtract.outer(range(TOKENS), range(TOKENS))
SLOPES = np.linspace(0.1, 0.8, product_inputs.HEADS, dtype=np.float32)
# What each op is given after q, k and v, its scores, and where they are hidden.
ATTENTIONS = {
    "causal": ({}, lambda s: s, DISTANCES < 0),
    "window": ({"window": 3}, lambda s: s, ~np.isin(DISTANCES, [0, 1, 2])),
    "biased": ({"slope": SLOPES}, lambda s: s - np.multiply.outer(SLOPES, abs(DISTANCES)), False),
    "capped": ({"cap": 2.0}, lambda s: 2 * np.tanh(s / 2), DISTANCES < 0),
}


@pytest.mark.parametrize("kind", ATTENTIONS)
def test_an_attention_does_what_its_name_says(kind):
    more, rescore, is_hidden = ATTENTIONS[kind]
    q, k, v = product_inputs.heads(TOKENS)
    scores = np.where(is_hidden, -np.inf, rescore(np.float64(q) @ k.mT / 8))
    actual = getattr(product_ops(), f"{kind}_attention")(q, k, v, **more)
    assert_allclose(actual, softmax(scores, axis=-1) @ v, atol=1e-5)


def test_the_nearest_centre_wins_by_more_than_rounding():
    points, centres = product_inputs.points_and_centres(200)
    distances = cdist(points, centres)
    first, second = np.sort(distances)[:, :2].T
    assert (second > 1.2 * first).all()
    assert_array_equal(product_ops().nearest(points, centres), distances.argmin(1))


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_half_weights_are_the_int8_ones_exactly(dtype):
    levels, halves = (product_inputs.narrow_operands(each, 40, 50)[0] for each in ("int8", dtype))
    assert halves.dtype.name == dtype
    assert_array_equal(np.float32(halves), levels)
