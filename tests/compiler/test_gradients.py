"""`op.vjp`, against central differences of the ops themselves and against values worked by hand."""

from pathlib import Path

import numpy as np
import pytest
from mpmath import mp

import opsmith
from opsmith.codegen.frontend.loader import load_standard
from opsmith.codegen.model import Op

FILE = Path(__file__).with_name("gradient_ops.yaml")


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(FILE)


def draw(*shapes, low=-1.0, high=1.0, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.uniform(low, high, shape) for shape in shapes]


def assert_differences(op, inputs, **parameters):
    def results():
        found = op(*inputs, **parameters)
        return found if isinstance(found, tuple) else (found,)

    rng = np.random.default_rng(1)
    weights = [rng.uniform(0.5, 1.5, y.shape) if y.dtype.kind == "f" else None for y in results()]

    def total():
        return sum(np.sum(w * y) for w, y in zip(weights, results(), strict=True) if w is not None)

    found = op.vjp(tuple(weights) if len(weights) > 1 else weights[0], *inputs, **parameters)
    for x, gradient in zip(inputs, found, strict=True):
        if x is None or x.dtype.kind != "f":
            assert gradient is None
            continue
        expected = np.zeros(x.shape)
        for index in np.ndindex(x.shape):
            center = x[index]
            for sign in (1, -1):
                x[index] = center + sign * 1e-6
                expected[index] += sign * total() / 2e-6
            x[index] = center
        assert np.isfinite(expected).all()
        np.testing.assert_allclose(gradient, expected, rtol=1e-6, atol=1e-6, strict=True)


STANDARD = [
    op
    for op in load_standard().ops.values()
    if isinstance(op, Op) and not op.is_private and "float64" in map(repr, op.dtypes)
]
DOMAINS = {
    **dict.fromkeys(["sqrt", "rsqrt", "log", "log2", "log10", "log1p", "pow"], (0.2, 3)),
    **dict.fromkeys(["asin", "acos", "atanh", "tan"], (-0.9, 0.9)),
    "acosh": (1.1, 3),
}


@pytest.mark.parametrize("declared", STANDARD, ids=lambda op: op.name)
def test_a_standard_op(declared):
    op, (low, high) = getattr(opsmith, declared.name), DOMAINS.get(declared.name, (-3, 3))
    inputs = draw(*[(2, 9), (9,), (9,)][: len(declared.signature.inputs)], low=low, high=high)
    if declared.name == "where":
        inputs[0] = inputs[0] > 0
    assert_differences(op, inputs, **({"axis": 1} if declared.signature.axis is None else {}))

    narrow = [x.astype(np.float32) if x.dtype.kind == "f" else x for x in inputs]
    wide = [x.astype(y.dtype) for x, y in zip(narrow, inputs, strict=True)]
    axis = {"axis": 1} if declared.signature.axis is None else {}
    (cotangent,) = draw(op(*inputs, **axis).shape)
    pairs = zip(op.vjp(cotangent, *narrow, **axis), op.vjp(cotangent, *wide, **axis), strict=True)
    for found, expected in (pair for pair in pairs if pair[0] is not None):
        assert found.dtype == np.float32
        np.testing.assert_allclose(found, expected, rtol=2e-5, atol=2e-6)


FORMULAS = {
    "branches": [(7, 1), (6,)],
    "row_branches": [(6, 11), (6,)],
    "resized": [(6, 5)],
    "matrices": [(2, 3, 4), (4, 3), (2, 1, 3)],
    "outer": [(3, 4), (2,)],
    "long_loop": [(7, 1), (6,)],
    "settles": [(37,)],
    "guarded_loops": [(70,), (70,)],
    "long_rows": [(6, 5), (6,)],
    "nested_loops": [(2, 3)],
    "many_exits": [(7, 1), (6,)],
    "found_first": [(4, 5)],
    "optional": [(2, 5), (5,), ()],
    "spread": [(2, 1), (3,)],
    "declared_inside": [(2, 5), (2,)],
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula(lib, name):
    assert_differences(getattr(lib, name), [np.asarray(x) for x in draw(*FORMULAS[name])])


@pytest.mark.parametrize("step", [1, 3, -2])
def test_indices_and_slices_at_any_place(lib, step):
    assert_differences(lib.slices, [*draw((4, 7)), np.array([0, 3, -1, -6])], step=step)


def test_a_loop_that_never_starts(lib):
    assert_differences(lib.guarded_loops, draw((40,), (40,)), skip=True)


def test_checks_of_the_op_hold_for_its_gradient(lib):
    with pytest.raises(ValueError, match="y is too low"):
        lib.branches.vjp((1.0, None, 1.0), 1.0, -200.0)
    with pytest.raises(IndexError):
        lib.slices.vjp((np.ones(4), 1.0), np.ones(4), 4)


def test_there_is_an_entry_for_each_input_given(lib):
    x = np.array([1.0, 2.0])
    assert_differences(lib.optional, [x])
    assert_differences(lib.optional, [x, None, np.array(3.0)])
    d_x, d_shift = lib.optional.vjp(1.0, shift=3.0, x=x)
    assert (d_x.tolist(), d_shift.shape, float(d_shift)) == ([5, 7], (), 3)
    assert opsmith.add.vjp(np.ones(2), x, 1)[1] is None


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, 0, -1, (2, 0), (), (0, 1, 2)])
def test_axes_of_a_reduction(axis, keepdims):
    for op in (opsmith.logsumexp, opsmith.prod):
        assert_differences(op, draw((2, 3, 4)), axis=axis, keepdims=keepdims)


def test_axis_of_rows(lib):
    assert_differences(opsmith.layer_norm, draw((2, 5, 3), (5,), (1, 5, 1)), axis=1)
    assert_differences(opsmith.vecdot, draw((5, 3), (5,)), axis=0, keepdims=True)
    assert_differences(opsmith.cumulative_sum, draw((4, 3)), axis=0, include_initial=True)
    assert_differences(lib.row_branches, draw((5, 3), (2, 3)), axis=0)


def test_ties_split_evenly(lib):
    x = np.array([[3.0, 1, 3, 1, 3], [2, 2, 2, 2, 2]])
    d_x, *d_abc = lib.extremes.vjp(np.array([6.0, 5]), x, np.array([1.0, 0]), np.ones(2), 1.0)
    np.testing.assert_allclose(d_x, [[2, 6, 2, 6, 2], [3] * 5])
    np.testing.assert_allclose(np.hstack(d_abc), [2, 0, 2, 2.5, 4.5])
    assert [float(d) for d in opsmith.minimum.vjp(1.0, 2.0, 2.0)] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("name", "inputs", "slopes"),
    [
        ("abs", [0.0], [0]),
        ("relu", [0.0], [0]),
        ("hypot", [0.0, 0.0], [0, 0]),
        ("pow", [0.0, 2.0], [0, 0]),
        ("pow", [0.0, 0.0], [0, 0]),
        ("std", [[2.0, 2.0]], [[0, 0]]),
        ("prod", [[2.0, 0.0, 3.0]], [[0, 6, 0]]),
        ("maximum", [np.inf, 1.0], [1, 0]),
        ("sigmoid", [40.0], [np.exp(-40)]),
        ("tanh", [20.0], [4 * np.exp(-40)]),
        *((name, [np.inf], [1]) for name in ("gelu", "gelu_tanh", "silu", "softplus")),
        *((name, [-np.inf], [0]) for name in ("gelu", "gelu_tanh", "silu", "softplus")),
    ],
)
def test_slopes_at_edges(name, inputs, slopes):
    found = getattr(opsmith, name).vjp(1.0, *map(np.array, inputs))
    np.testing.assert_allclose(found, slopes, rtol=1e-14)


def test_a_declared_gradient_holds_inside_another_formula(lib):
    (d_x,) = lib.rounded_twice.vjp(1.0, np.array([0.3, 1.1]))
    np.testing.assert_allclose(d_x, [1 + 0.6, 2 + 2.2])


def test_an_op_on_integers_has_the_gradient_of_its_float_input(lib):
    codes = np.array([[1, 2], [3, -128]], np.int8)
    d_codes, d_scale = lib.dequantize.vjp(np.ones((2, 2)), codes, np.ones(2, np.float16))
    assert d_codes is None
    np.testing.assert_array_equal(d_scale, np.array([3, -125], np.float16), strict=True)


def test_a_loop_over_a_size(lib):
    assert lib.running.vjp(1.0, np.ones(3))[0].tolist() == [1, 1, 1]
    assert lib.calls_running.vjp(1.0, np.ones(3))[0].tolist() == [2, 2, 2]


def test_what_cannot_be_derived_names_the_op_and_the_line(lib):
    lines = FILE.read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.startswith("  opaque:"))
    with pytest.raises(NotImplementedError, match=rf"(?s)^opaque .*gradient_ops.yaml:{line}:"):
        lib.opaque.vjp(1.0, np.ones(3))


def test_complex_numbers_are_refused():
    with pytest.raises(NotImplementedError, match=r"multiply .* complex"):
        opsmith.multiply.vjp(1.0, np.ones(2), np.ones(2, complex))


def test_a_wrong_cotangent_is_refused(lib):
    x = np.ones((2, 3))
    with pytest.raises(ValueError, match=r"shape \(3,\), but 'result' has shape \(2, 3\)"):
        opsmith.exp.vjp(np.ones(3), x)
    with pytest.raises(TypeError, match="cannot be None"):
        opsmith.exp.vjp(None, x)
    with pytest.raises(TypeError, match="complex128, not real"):
        opsmith.exp.vjp(x * 1j, x)
    with pytest.raises(TypeError, match=r"tuple: \(low, sign, high\)"):
        lib.branches.vjp(x, x, x)
    with pytest.raises(ValueError, match="2 entries"):
        lib.branches.vjp((x, x), x, x)


def test_each_gradient_has_the_dtype_and_kind_of_its_input():
    half, wide = np.array([1, 2], np.float16), opsmith.asarray([3.0, 4.0])
    d_half, d_wide = opsmith.multiply.vjp([1, 1], half, wide)
    np.testing.assert_array_equal(d_half, np.array([3, 4], np.float16), strict=True)
    assert isinstance(d_wide, opsmith.Tensor)
    assert (d_wide.dtype, d_wide.tolist()) == (opsmith.float64, [1, 2])


def test_a_sum_with_another_dtype():
    (d_x,) = opsmith.sum.vjp(2.0, np.ones(2, np.float32), dtype=np.float64)
    np.testing.assert_array_equal(d_x, np.array([2, 2], np.float32), strict=True)


def test_half_types_compute_in_float32():
    x = np.array([300, 400], np.float16)  # each square overflows
    (d_x,) = opsmith.rms_norm.vjp(np.array([1, 0], np.float16), x)
    expected = np.array([0.64, -0.48]) * np.sqrt(2) / 500
    np.testing.assert_array_equal(d_x, expected.astype(np.float16), strict=True)


@pytest.mark.parametrize(
    "shapes", [[(2000, 300), (300,)], [(2, 300_001), (2, 1)], [(1900, 1), (300,)]]
)
def test_large_broadcasts_are_summed_accurately(shapes):
    x, y = (z.astype(np.float32) for z in draw(*shapes, low=1, high=2))
    (g,) = (z.astype(np.float32) for z in draw(np.broadcast_shapes(*shapes), low=1, high=2))
    for found, own, other in zip(opsmith.multiply.vjp(g, x, y), (x, y), (y, x), strict=True):
        padded = (1,) * (g.ndim - own.ndim) + own.shape
        axes = tuple(np.flatnonzero(np.not_equal(padded, g.shape)))
        expected = (g.astype(float) * other).sum(axes).reshape(own.shape)
        np.testing.assert_allclose(found, expected, rtol=2e-7)


def test_a_weight_shared_by_many_rows():
    x, weight, g = draw((3, 100, 1000), (1000,), (3, 100, 1000))
    scale = (np.mean(x * x, -1, keepdims=True) + 1e-6) ** -0.5
    d_x, d_weight = opsmith.rms_norm.vjp(g, x, weight)
    np.testing.assert_allclose(d_weight, (g * x * scale).sum((0, 1)), atol=1e-12)
    inward = x * scale**3 * np.mean(g * weight * x, -1, keepdims=True)
    np.testing.assert_allclose(d_x, g * weight * scale - inward, atol=1e-12)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_empty_inputs(shape):
    d_x, d_weight = opsmith.rms_norm.vjp(np.ones(shape), np.ones(shape), np.ones(shape[1]))
    assert d_x.shape == shape
    np.testing.assert_array_equal(d_weight, np.zeros(shape[1]), strict=True)


@pytest.mark.parametrize(
    ("grad", "cause"),
    [
        ("d_x = d_reslut", "unknown name 'd_reslut'; did you mean 'd_result'"),
        ("dx = d_result", "assigns no gradient: d_x"),
        ("d_x = d_result[0]", "a single value cannot be indexed"),
    ],
)
def test_a_mistake_in_grad_is_found_by_the_build(grad, cause):
    with pytest.raises(opsmith.DeclarationError, match=rf":5:\d+: .*{cause}"):
        opsmith.build(text=f"ops:\n f:\n  signature: (x)\n  formula: x\n  grad: {grad}\n")


@pytest.mark.parametrize(
    ("dtype", "low", "tail"), [(np.float32, -13, 1e-5), (np.float64, -37, 1e-12)]
)
def test_the_slope_of_gelu(dtype, low, tail):
    x = np.hstack([np.linspace(low, 9, 700), np.linspace(-2, 2, 700)]).astype(dtype)
    with mp.workprec(100):
        expected = np.array([float(mp.ncdf(k) + k * mp.npdf(k)) for k in x.tolist()])
    (found,) = opsmith.gelu.vjp(1.0, x)
    np.testing.assert_allclose(found, expected, rtol=0, atol=2 * np.finfo(dtype).eps)
    np.testing.assert_allclose(found[x < -1], expected[x < -1], rtol=tail)
    edges = opsmith.gelu.vjp(1.0, np.array([-np.inf, 0, np.inf, np.nan], dtype))
    np.testing.assert_array_equal(edges, [[0, 0.5, 1, np.nan]])


def test_build_compiles_a_gradient_only_for_the_first_vjp(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path))
    text = "ops: {late_cube: {signature: (x), dtypes: float64, formula: x * x * x}}"
    cube = opsmith.build(text=text).late_cube
    assert not any(b"late_cube.vjp" in path.read_bytes() for path in tmp_path.rglob("_kernels.so"))
    assert float(cube.vjp(1.0, 2.0)[0]) == 12
    assert any(b"late_cube.vjp" in path.read_bytes() for path in tmp_path.rglob("_kernels.so"))


def test_a_loop_with_a_break_that_starts_past_its_end():
    formula = "for i in range(k, 2):\\n  x = sin(x)\\n  if x > 9: break\\nreturn x"
    f = opsmith.build(text=f'ops: {{f: {{signature: "(x, *, k=0)", formula: "{formula}"}}}}').f
    assert f.vjp(1.0, np.ones(1), k=10**12)[0] == [1]
    assert f.vjp(1.0, np.ones(1), k=1)[0] == pytest.approx([np.cos(1)])


def test_the_same_share_added_twice_counts_twice():
    formula = "y[:] = w; y += w * w; y += w * w; z = sum(y) + sum(y)"
    declared = f'signature: "(w[n]) -> (y[n], z)", dtypes: float32, formula: "{formula}"'
    f = opsmith.build(text=f"ops: {{f: {{{declared}}}}}").f
    w = np.arange(37, dtype=np.float32)
    np.testing.assert_array_equal(f.vjp((np.ones_like(w), 1.0), w)[0], 3 * (1 + 4 * w))
