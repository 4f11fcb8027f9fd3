"""`import`, `constants`, `updates`, computed sizes and arrays of more than two dimensions."""

import math
import pickle

import numpy as np
import pytest
from support.declarations import library, op

import opsmith


def build(folder, text):
    (folder / "ops.yaml").write_text(text)
    return opsmith.build(folder / "ops.yaml")


def test_constants_and_imports(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/numbers.yaml").write_text("constants: {two: 2, root: two**0.5}")
    normal = "import: numbers.yaml\nops: {cdf: {signature: (z), formula: erfc(-z / root) / 2}}"
    (tmp_path / "sub/normal.yaml").write_text(normal)
    text = """
import: [sub/normal.yaml, sub/numbers.yaml]
constants: {weights: [[1, 3], [two * 4, -1]]}
ops:
  mix:
    signature: (z)
    dtypes: float64
    formula: weights[0, 1] * cdf(z) + weights[int(z)].sum() * root
"""
    assert build(tmp_path, text).mix(np.zeros(1)) == pytest.approx([1.5 + 4 * math.sqrt(2)])
    (tmp_path / "sub/numbers.yaml").write_text("constants: {two: 2, root: 1}")
    mix = build(tmp_path, text).mix
    assert pickle.loads(pickle.dumps(mix))(np.zeros(1)) == [5.5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("import: other.yaml", "ops.yaml imports .*other.yaml imports .*ops.yaml"),
        ("import: none.yaml", "'none.yaml' does not exist"),
        ("constants: {a: b, b: 1}", "'b' is not an earlier constant"),
        ("constants: {a: [[1], [1, 2]]}", "unequal lengths"),
        ("constants: {a: 9**9**9}", "has no value"),
        ("constants: {f: 1}", "both an op and a constant"),
    ],
)
def test_mistakes_at_the_top_of_a_file(tmp_path, text, words):
    (tmp_path / "other.yaml").write_text("import: [ops.yaml]\nconstants: {c: 1}")
    with pytest.raises(opsmith.DeclarationError, match=words):
        build(tmp_path, f"{text}\nops: {{f: {{signature: (x), formula: x}}}}")


@pytest.fixture(scope="module")
def lib():
    step = "velocity = velocity / 2 + slope\nweight -= rate * velocity"
    count = "for place in places:\n    counts[place] += 1\nreturn sum(counts)"
    smooth = (
        "y[1:] = u[1:] - u[:-1]\n"
        "for i in range(a):\n    y[i, 0, int(u[i, 0, 0])] += sum(sort(u[i, 1]))"
    )
    ops = {
        "momentum": op(
            "(weight, velocity, slope, *, rate=0.5)", step, updates=["weight", "velocity"]
        ),
        "count": op("(counts[n], places[k])", count, updates="counts", types={"places": "int64"}),
        "pairs": op("(x[2 * h], w[h])", "x[::2] * w + x[1::2]"),
        "layers": op("(u[a, b, c]) -> y[a, b, c]", smooth),
    }
    return opsmith.build(text=library(**ops))


def test_updates_change_their_inputs(lib):
    state = np.array([[1.0, 2.0], [3.0, 4.0]])
    assert lib.momentum(state[:, 0], state[:, 1], 1.0) is None
    assert state.tolist() == [[0, 2], [1.5, 3]]
    weight, velocity = np.arange(4.0), opsmith.zeros(4)
    lib.momentum(weight, velocity, weight[::-1])
    assert (weight.tolist(), velocity.tolist()) == ([-1.5, 0, 1.5, 3], [3, 2, 1, 0])
    counts = np.zeros((4, 2)).T
    assert lib.count(counts, [[0, 0], [3, -2]]).tolist() == [2, 2]
    assert counts.tolist() == [[2, 0, 0, 0], [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("weight", "error", "words"),
    [
        (np.ones(1), ValueError, r"'weight'.*shape \(2,\)"),
        (np.ones(2, np.float32), TypeError, "'weight'.*float64"),
        (1.0, TypeError, "'weight'.*array"),
        ([1.0, 2.0], TypeError, "weight"),
        (np.broadcast_to(1.0, 2), ValueError, "weight.*read-only"),
    ],
)
def test_what_is_updated_must_be_an_array_that_fits(lib, weight, error, words):
    velocity = np.ones(2)
    with pytest.raises(error, match=words):
        lib.momentum(weight, velocity, np.ones(2))
    assert velocity.tolist() == [1, 1]


def test_updates_have_no_gradient_and_no_ufunc(lib):
    x = np.ones(2)
    with pytest.raises(ValueError, match="overlap"):
        lib.momentum(x, x, 1.0)
    with pytest.raises(NotImplementedError, match="changes its inputs"):
        lib.momentum.vjp(None, x, x, x)
    assert not hasattr(lib.momentum, "ufunc")


def test_torch_knows_that_it_mutates(lib):
    torch = pytest.importorskip("torch")
    weight, velocity = (
        torch.ones(3, dtype=torch.float64, requires_grad=True),
        torch.zeros(3).double(),
    )
    with pytest.raises(RuntimeError, match="no_grad"):
        lib.momentum(weight, velocity, 1.0)
    loss = (weight * weight).sum()
    with torch.no_grad():
        assert lib.momentum(weight, velocity, 1.0) is None
    assert weight.tolist() == [0.5] * 3
    assert lib.momentum.torch_op._schema.is_mutable
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_a_function_updates_too():
    @opsmith.op(updates="total")
    def add(total, x):
        total += x
        return total > 2

    total = np.ones(3)
    assert (add(total, np.arange(3.0)).tolist(), total.tolist()) == (
        [False, False, True],
        [1, 2, 3],
    )


def test_a_size_may_be_arithmetic_on_others(lib):
    assert lib.pairs(np.arange(4.0), np.array([5.0, 2.0])).tolist() == [1, 7]
    assert lib.pairs.vjp(np.ones(2), np.arange(4.0), np.ones(2))[1].tolist() == [0, 2]
    with pytest.raises(ValueError, match=r"2 \* h: 5, in place of 4"):
        lib.pairs(np.ones(5), np.ones(2))


@pytest.mark.parametrize("shape", [(2, 3, 4, 5), (300, 40, 200)])
def test_three_dimensions_on_any_number_of_threads(lib, shape):
    u = np.asfortranarray(np.random.default_rng(0).random(shape))
    wanted = np.diff(u, axis=-3, prepend=u[..., :1, :, :])
    wanted[..., 0, 0] += u[..., 1, :].sum(axis=-1)
    threads = opsmith.get_num_threads()
    try:
        for count in (1, 3):
            opsmith.set_num_threads(count)
            np.testing.assert_allclose(lib.layers(u), wanted, rtol=1e-13)
            broken = u.copy()
            broken[..., 1, 0, 0], broken[..., -1, 0, 0] = 999, 777
            with pytest.raises(IndexError, match="999"):
                lib.layers(broken)
    finally:
        opsmith.set_num_threads(threads)
