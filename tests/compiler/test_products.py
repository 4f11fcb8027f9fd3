"""Compiled products, against NumPy in float64. tests/fuzz/products.py has many more formulas."""

import numpy as np
import pytest
from fuzz.products import on_threads
from scipy.special import softmax
from support import children
from support.declarations import build_op, library, op
from support.passes import numbers

CAUSAL = (
    "(q[t, d], k[t, d], v[t, d])",
    "softmax(where(arange(t) <= arange(t)[:, None], q @ k.T / 8, -inf)) @ v",
    "float32",
)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def same_on_any_threads(function):
    one, three = (list(map(np.asarray, on_threads(count, function))) for count in (1, 3))
    assert [each.tobytes() for each in one] == [each.tobytes() for each in three]
    return one


@pytest.fixture(scope="module")
def dense():
    return build_op("(x[k], w[k, n], b[n])", "maximum(x @ w + b, 0)", "float32")


@pytest.mark.parametrize(
    ("m", "k", "n"),
    [(1, 700, 333), (2, 9, 9), (3, 1, 1), (25, 513, 65), (500, 40, 130), (7, 0, 20), (7, 20, 0)],
)
def test_rows_that_share_a_matrix(dense, m, k, n):
    x, w, b = (numbers(*shape, dtype="float32") for shape in [(m, k), (k, n), (n,)])
    np.testing.assert_array_equal(dense(x, w, b), np.maximum(x.astype(float) @ w + b, 0))


@pytest.mark.parametrize(
    "layout",
    [
        lambda x, w: (x[:, ::-1], w),
        lambda x, w: (x[..., ::-1], w.mT.copy().mT),
        lambda x, w: (x.astype(np.float16), w),
        lambda x, w: (x, np.stack([w, -w])[:, None]),
        lambda x, w: (x[:, :3].swapaxes(0, 1), np.stack([w, -w])),
        lambda x, w: (x[0, :3], np.stack([w, -w, w / 2])),
    ],
)
def test_any_layout_and_broadcast(dense, layout):
    x, w = layout(numbers(2, 600, 20, dtype="float32"), numbers(20, 21, dtype="float32"))
    wanted = np.maximum(np.vecmat(x.astype(float), w), 0)
    np.testing.assert_array_equal(dense(x, w, np.zeros(21, np.float32)), wanted)


@pytest.mark.parametrize("m", [1, 4, 50, 700])
def test_threads_change_no_bit(dense, m):
    inputs = normal(m, 1100), normal(1100, 900), normal(900)
    (found,) = same_on_any_threads(lambda: [dense(*inputs)])
    wanted = np.maximum(inputs[0].astype(float) @ inputs[1] + inputs[2], 0)
    np.testing.assert_allclose(found, wanted, atol=2e-4)


@pytest.mark.parametrize("shapes", [[(2, 300, 30), (30, 70)], [(2, 5, 30), (2, 1, 30, 70)]])
def test_the_gradient_of_a_shared_matrix_adds_up_its_rows(dense, shapes):
    x, w, b = (numbers(*shape, dtype="float32") for shape in (*shapes, (70,)))
    b += 1 / 32  # so that nothing ties with 0
    cotangent = numbers(*x.shape[:-1], 70, dtype="float32")
    d = cotangent * (np.vecmat(x, w) + b > 0)
    d_x, d_w, d_b = same_on_any_threads(lambda: dense.vjp(cotangent, x, w, b))
    np.testing.assert_array_equal(d_x, np.matvec(w, d))
    by_batch = x.mT @ d
    np.testing.assert_array_equal(d_w, by_batch.sum(axis=0) if w.ndim == 2 else by_batch[:, None])
    np.testing.assert_array_equal(d_b, d.sum(axis=(0, 1)))


def test_narrow_weights_are_widened_as_they_are_read():
    scaled = build_op(
        "(x[k], w[n, k], s[n])", "(w * s[:, None]) @ x", "float32", types={"w": "int8"}
    )
    w, s = numbers(70, 100, dtype="int8"), numbers(70, dtype="float32")
    for x in (numbers(100, dtype="float32"), numbers(30, 100, dtype="float32")):
        np.testing.assert_array_equal(scaled(x, w, s), x.astype(float) @ w.T * s)


def test_a_float32_sum_over_pairs_does_not_drift():
    distances = build_op("(x[d], c[n, d])", "sum((c - x) ** 2, axis=1)", "float32")
    c = np.full((5, 300_000), 0.1, np.float32)
    for x in (np.zeros(300_000, np.float32), np.zeros((4, 300_000), np.float32)):
        np.testing.assert_allclose(distances(x, c), 300_000 * float(c[0, 0]) ** 2, rtol=2e-6)


@pytest.mark.parametrize("t", [2, 30, 1100])
def test_causal_attention_and_its_gradient(t):
    attention = build_op(*CAUSAL)
    q, k, v, cotangent = normal(4, t, 20)
    p = softmax(np.where(np.tri(t), q.astype(float) @ k.T / 8, -np.inf), axis=1)
    d_p = cotangent @ v.T
    d_scores = p * (d_p - (p * d_p).sum(axis=1, keepdims=True)) / 8
    found = same_on_any_threads(lambda: [attention(q, k, v), *attention.vjp(cotangent, q, k, v)])
    np.testing.assert_allclose(
        found, [p @ v, d_scores @ k, d_scores.T @ q, p.T @ cotangent], atol=2e-5
    )


@pytest.mark.skipif(children.IS_SANITIZED, reason="the sanitizer holds on to freed memory")
def test_attention_holds_no_table_of_scores():
    code = """
        f = opsmith.build(text=text).f
        few, many = np.ones((30, 8), np.float32), np.ones((6000, 8), np.float32)
        f(few, few, few), f.vjp(few, few, few, few)
        print(extra_bytes(f, many, many, many), extra_bytes(f.vjp, many, many, many, many))
    """
    forward, backward = map(int, children.run(code, library(f=op(*CAUSAL)), 120).split())
    table = 4 * 6000**2
    assert forward < table / 30
    assert backward < table / 3
