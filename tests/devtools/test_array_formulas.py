"""`opsmith test` and `opsmith bench` on formulas that only NumPy can run."""

import re

import numpy as np
import pytest
from scipy import special
from support.declarations import library, op

import opsmith
from opsmith.codegen.cli import main
from opsmith.codegen.dtypes import FLOAT64
from opsmith.codegen.frontend.loader import load_file, load_text
from opsmith.devtools import benchmarking, kernels, peers, testing
from opsmith.devtools.by_numpy import threefry
from opsmith.devtools.by_numpy.calls import outcome
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.check_values import check_values

OPS = """
import: [units.yaml]
constants: {taps: [1, 2, 1]}
ops:
  ridge:
    signature: (a[n, k], y[n])
    dtypes: float32
    formula: linalg.solve(a.T @ a + eye(k), a.T @ y)
    grad: pass
  gain: {signature: "(x[n])", dtypes: float32, formula: "x[x > 0].mean() * scaled(taps[1])"}
  order: {signature: "(x[n])", dtypes: float64, types: {result: int64}, formula: argsort(x)}
  table: {signature: "(a[n], b[k])", dtypes: int8, formula: "outer(a, b)"}
  first: {signature: "(m[h, w])", dtypes: float64, formula: "m - m[:, :1]"}
  noisy:
    signature: (x[n], seed)
    dtypes: float64
    types: {seed: int64}
    updates: [x]
    formula: x += random.normal(seed, arange(n)) * random.uniform(seed + 1, arange(n))
  limited:
    signature: (x, *, least=-1)
    dtypes: [int64, uint64]
    formula: min(max(x, least), 2**64 - 1) // 2 + less(x, 2**64 - 1)
"""
UNITS = "{constants: {inch: 2.54}, ops: {scaled: {signature: (x), formula: inch * x}}}"
BY_NUMPY = "ok    agrees with the formula as NumPy runs it"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arrays")
    (folder / "units.yaml").write_text(UNITS)
    (folder / "ops.yaml").write_text(OPS)
    return folder / "ops.yaml"


@pytest.fixture
def run(file, capsys, monkeypatch):
    """Each op's part of the report. One build serves every command."""
    monkeypatch.setattr(testing, "build_each_target", lambda _: {"best": opsmith.build(file)})
    monkeypatch.setattr(benchmarking, "build_for_target", lambda *_: opsmith.build(file))

    def run(command, *options):
        main([command, str(file), *options])
        report = {}
        for section in re.split(r"^(?=\S)", capsys.readouterr().out, flags=re.MULTILINE):
            name = re.split(r"\W", section)[0]
            report[name] = report.get(name, "") + section
        return report

    return run


def test_right_kernels_pass_and_a_wrong_grad_fails(run):
    report = run("test")
    for name in ("ridge", "gain", "order", "table", "first", "noisy"):
        assert BY_NUMPY in report[name]
    assert "FAIL  disagrees with differences" in report["ridge"]
    assert [name for name in report if re.search(r"FAIL\b", report[name])] == ["ridge"], report


def nudged(values):
    return values * (1 + 100 * np.finfo(values.dtype).eps)


def gain(x, axis=-1):
    return np.float32(5.08) * np.sum(x, axis, where=x > 0) / np.sum(x > 0, axis, np.float32)


def unstable_order(x, axis=-1):
    return x.shape[axis] - 1 - np.argsort(np.flip(x, axis), axis, stable=True)


@pytest.mark.parametrize(
    ("name", "kernel", "is_wrong"),
    [
        ("gain", gain, False),
        ("gain", lambda x, axis=-1: nudged(gain(x, axis)), True),
        ("gain", lambda x, axis=-1: gain(np.where(x == 0, 1e-30, x), axis), True),
        ("order", lambda x, axis=-1: np.argsort(x, axis, stable=True), False),
        ("order", unstable_order, True),
        ("table", lambda a, b: a[..., None] * b[:, None], False),
        ("table", lambda a, b: a[:, None] * b[..., None], True),
        (
            "table",
            lambda a, b: np.int8(np.clip(np.int16(a[..., None]) * b[:, None], -128, 127)),
            True,
        ),
        ("first", lambda m: m - m[..., -1:], True),
        ("noisy", lambda x, seed, axis=-1: None, True),
    ],
)
def test_a_kernel_fails_if_it_is_wrong(file, name, kernel, is_wrong):
    def on_tensors(*tensors, **keywords):
        with np.errstate(all="ignore"):
            result = kernel(*map(np.asarray, tensors), **keywords)
        return result if result is None else opsmith.asarray(result)

    declared = load_file(file)
    one = declared.ops[name]
    finding = check_values(one, one.dtypes[0], declared, {"": on_tensors})
    assert finding.has_failed == is_wrong, finding
    assert not is_wrong or "but NumPy gives" in finding.details[0]


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("subtract.outer(x, x[:2])", lambda x: np.subtract.outer(x, x[:2])),
        ("np.maximum.outer(2, x) + x.outer(x)", lambda x: np.maximum(2, x) + np.outer(x, x)),
        (
            "y = zeros(n, 2)\nfor i, j in ndindex(y.shape):\n  y[i, j] = x[i] + j\nreturn y",
            lambda x: np.add.outer(x, np.arange(2)),
        ),
        (
            "y = zeros(n, 2)\nfor p in ndindex(n, 2):\n  y[p] = x[p[0]] + p[1]\nreturn y",
            lambda x: np.add.outer(x, np.arange(2)),
        ),
    ],
)
def test_numpy_runs_outer_and_ndindex(formula, wanted):
    declared, x = load_text(library(f=op("(x[n])", formula))), np.array([3.0, -1, 4])
    (found,) = outcome(declared.ops["f"], FLOAT64, declared, {"x": x}, Run())
    np.testing.assert_array_equal(found, wanted(x), strict=True)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("assert x.min() > 0\nreturn x", "NumPy gives ValueError"),
        ("return x.copy() if x.min() > 0 else x + x[99]", "NumPy gives IndexError"),
        ("for i in range(10**9):\n  x = x.copy()\nreturn x", "not checked: .* runs for more than"),
    ],
)
def test_a_kernel_that_returns_where_the_formula_does_not(formula, words, monkeypatch):
    monkeypatch.setattr(kernels, "CALL_SECONDS", 0.2)
    declared = load_text(library(f=op("(x[n])", formula)))
    finding = check_values(declared.ops["f"], FLOAT64, declared, {"": lambda x, axis=-1: x})
    assert finding.has_failed
    assert re.search(words, finding.summary + finding.details[0])


X = np.array([3.0, -1.0, 2.0])
HELPERS = {
    "_unit": op("(v[k])", "v / sum(abs(v))"),
    "_relu": op("(v)", "if v < 0:\n  return 0\nreturn v"),
}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a = x\nb = a\nb[0] = 9\nc = b[:2]\nb[1] = 7\nreturn [a[0], b[0], c[1]]", [3, 9, -1]),
        ("a = x.copy()\na[0], a[1] = a[1], a[0]\nreturn a", [-1, 3, 2]),
        ("k = zeros(2, dtype=int8)\nk[0] = 0.5\nreturn k", [0.5, 0]),
        ("mean = mean(x[::2])\nreturn max(x, mean) + np.max(x, 0)", [6, 5.5, 5.5]),
        ("i = arange(n)\nreturn x[i + 1] if i + 1 < n else 0", [-1, 2, 0]),
        ("sum(1 if w is None else w) + ((x > 0) + (x > 2))", [5, 3, 4]),
        ("t = 0\nfor v in int8(40 * x):\n  t += v\nreturn t", 160),
        ("int8(100 * x) // 0 + int8(100 * x)", [127, -100, 127]),
        ("_relu(_unit(stack((x, 3 * x)), axis=0))", [[0.25, 0, 0.25], [0.75, 0, 0.75]]),
        ("ndtri(ndtr(x)) + digamma(x + 0.5)", X + special.digamma(X + 0.5)),
    ],
)
def test_the_translation_follows_the_language(formula, expected):
    declared = load_text(library(f=op("(x[n], w[n]=None)", formula), **HELPERS))
    x = X.copy()
    (found,) = outcome(declared.ops["f"], FLOAT64, declared, {"x": x}, Run())
    np.testing.assert_allclose(found, expected, rtol=1e-12)
    np.testing.assert_array_equal(x, X)


def test_the_second_threefry_gives_the_published_answers():
    keys = np.uint64([0, 2**64 - 1, 0x03707344_13198A2E])
    counters = np.uint64([0, 2**64 - 1, 0x85A308D3_243F6A88])
    answers = [0x99BA4EFE_6B200159, 0xBB002BE7_1CB996FC, 0x483DF7A0_C4923A9C]
    assert threefry.bits(keys, counters).tolist() == answers


def test_bench_times_large_calls_beside_numpy_and_says_why_not_others(run, monkeypatch):
    monkeypatch.setattr(benchmarking, "_ELEMENT_COUNTS", (256,))
    monkeypatch.setattr(benchmarking, "_MOST_ELEMENTS", 1024)
    monkeypatch.setattr(benchmarking, "_SECONDS_PER_POINT", 0)
    monkeypatch.setattr(peers, "_LEAST_SECONDS_OF_A_CALL", 0)
    report = run("bench", "gain", "noisy")
    assert re.search(r"one call, with sizes that grow\n.*\n +1,024 .*x\n", report["gain"])
    assert "no time for NumPy: its random numbers" in report["noisy"]
    monkeypatch.setattr(peers, "_LEAST_SECONDS_OF_A_CALL", np.inf)
    assert "no time for NumPy on small arrays" in run("bench", "gain")["gain"]


def test_a_float_for_an_int_parameter_says_how_to_declare_one(file):
    with pytest.raises(TypeError, match=r"least: 2\.5 is not an integer; .* default as -1\.0"):
        opsmith.build(file).limited(np.arange(2), least=2.5)
