"""The Llama of examples/smollm on small random weights, against its definition in NumPy."""

from itertools import pairwise

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from support.paths import ROOT

import opsmith
from benchmarks.real_models import page
from examples.smollm.llama import Llama

pytestmark = pytest.mark.slow

WIDTH, HEADS, GROUPS, HEAD_SIZE, HIDDEN, WORDS, LAYERS = 48, 6, 2, 8, 70, 90, 2
EPS, THETA = 0.01, 50
CONFIG = {
    "hidden_size": WIDTH,
    "max_position_embeddings": 20,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "num_key_value_heads": GROUPS,
    "rms_norm_eps": EPS,
    "rope_theta": THETA,
}
LAYER_SHAPES = {
    "input_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (GROUPS * HEAD_SIZE, WIDTH),
    "self_attn.v_proj": (GROUPS * HEAD_SIZE, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "post_attention_layernorm": (WIDTH,),
    "mlp.gate_proj": (HIDDEN, WIDTH),
    "mlp.up_proj": (HIDDEN, WIDTH),
    "mlp.down_proj": (WIDTH, HIDDEN),
}
SHAPES = {"embed_tokens": (WORDS, WIDTH), "norm": (WIDTH,)} | {
    f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in LAYER_SHAPES.items()
}
DRAW = np.random.default_rng(0).normal
WEIGHTS = {
    name: DRAW(0, 1 if len(shape) == 1 else 0.15, shape).astype(ml_dtypes.bfloat16)
    for name, shape in SHAPES.items()
}
PROMPT = [3, 89, 0, 41, 41, 7, 66, 12, 5]


def linear(x, name):
    return x @ np.float64(WEIGHTS[name]).T


def normed(x, name):
    return x / np.sqrt((x**2).mean(-1, keepdims=True) + EPS) * np.float64(WEIGHTS[name])


def turned(x):
    """Each pair is a complex number, which its position turns."""
    real, imaginary = np.split(x, 2, axis=-1)
    angles = np.outer(range(len(x)), THETA ** -(np.arange(0, HEAD_SIZE, 2) / HEAD_SIZE))
    return (real + 1j * imaginary) * np.exp(1j * angles[:, None])


def expected_states(tokens):
    count = len(tokens)
    x = np.float64(WEIGHTS["embed_tokens"][tokens])
    for layer in (f"layers.{i}" for i in range(LAYERS)):
        y = normed(x, f"{layer}.input_layernorm")
        q, k, v = (
            linear(y, f"{layer}.self_attn.{name}_proj").reshape(count, -1, HEAD_SIZE)
            for name in "qkv"
        )
        k, v = (np.repeat(each, HEADS // GROUPS, axis=1) for each in (k, v))
        scores = np.einsum("ihe,jhe->hij", turned(q), turned(k).conj()).real / HEAD_SIZE**0.5
        shares = softmax(scores + np.triu(np.full((count, count), -np.inf), 1), axis=-1)
        mixed = np.einsum("hij,jhe->ihe", shares, v).reshape(x.shape)
        x = x + linear(mixed, f"{layer}.self_attn.o_proj")
        y = normed(x, f"{layer}.post_attention_layernorm")
        gate, up = (linear(y, f"{layer}.mlp.{name}_proj") for name in ("gate", "up"))
        x = x + linear(gate * expit(gate) * up, f"{layer}.mlp.down_proj")
    return x


@pytest.fixture(scope="module")
def model():
    weights = {f"model.{name}.weight": opsmith.asarray(array) for name, array in WEIGHTS.items()}
    return Llama(CONFIG, weights)


@pytest.mark.parametrize("cuts", [[0, 9], [0, 4, 5, 9], range(10)])
def test_the_cache_lets_a_prompt_be_read_in_any_pieces(model, cuts):
    cache = model.empty_cache(12)
    pieces = [model.read(PROMPT[start:end], cache, start) for start, end in pairwise(cuts)]
    assert_allclose(np.concatenate(pieces), expected_states(PROMPT), atol=1e-4)


def test_each_token_is_the_likeliest_after_those_before_it(model):
    answer = list(model.generate(PROMPT, 11))
    states = expected_states(PROMPT + answer)[len(PROMPT) - 1 : -1]
    assert answer == list(linear(normed(states, "norm"), "embed_tokens").argmax(1))
    assert len(set(answer)) > 5


@pytest.mark.parametrize(
    ("prompt", "count", "error", "cause"),
    [
        ([], 1, ValueError, "no tokens"),
        (PROMPT, 12, ValueError, "context of 20"),
        ([WORDS], 1, IndexError, "table"),
    ],
)
def test_a_bad_prompt_is_refused(model, prompt, count, error, cause):
    with pytest.raises(error, match=cause):
        next(model.generate(prompt, count))


def test_publishing_replaces_only_the_figures(tmp_path):
    text = (ROOT / "docs/model.md").read_text(encoding="utf-8")
    path = tmp_path / "model.md"
    path.write_text(f"{text}The end.", encoding="utf-8")
    for figures in ("old figures", "new figures"):
        page.publish(figures, path)
    before = text[: text.index(page.START)]
    expected = f"{before}{page.START}\n\nnew figures\n\n{page.END}\nThe end."
    assert path.read_text(encoding="utf-8") == expected
    path.write_text(before, encoding="utf-8")
    with pytest.raises(ValueError, match="lacks the marks"):
        page.publish("figures", path)
