"""`opsmith test` and `opsmith bench`, and the two evaluators on which they rest."""

import math
import re

import numpy as np
import pytest
from support.paths import TESTS

import opsmith
from opsmith.codegen.cli import main
from opsmith.codegen.dtypes import DTYPES, FLOAT64
from opsmith.codegen.frontend.loader import load_file, load_standard, load_text
from opsmith.devtools import benchmarking
from opsmith.devtools.check_values import check_values
from opsmith.devtools.expected import numbers_of
from opsmith.devtools.numpy_formula import numpy_function
from opsmith.devtools.reference.calls import prepare
from opsmith.devtools.reference.numbers import Arithmetic, exact, round_to
from opsmith.devtools.samples import ORDINARY, Sampler

RIGHT = """
ops:
  norm:
    signature: (x, y)
    dtypes: float32
    formula: sqrt(x * x + y * y)
    examples:
      - norm(3, 4) == 5
  versine:
    signature: (x)
    dtypes: float64
    formula: (1 - cos(x)) / x**2
  running:
    signature: (x[n], *, decay=0.5) -> y[n]
    dtypes: float64
    formula: |
      for i in range(n):
          y[i] = x[i] + decay * y[i - 1]
  cube: {signature: (x), dtypes: float64, c: result = x * x * x;, grad: d_x = 3 * x * x * d_result}
"""
WRONG = """
ops:
  example: {signature: (x), dtypes: int8, formula: x + 1, examples: [example(1) == 3]}
  forgets_the_scale:
    signature: (x, *, scale=1.0)
    dtypes: float64
    formula: scale * sin(x)
    grad: d_x = d_result * cos(x)
  wrong_in_one_branch:
    signature: (x)
    dtypes: float32
    formula: x * x if abs(x) < 2 else 4 * abs(x) - 4
    grad: d_x = d_result * (2 * x if abs(x) < 2 else 4)
  cube: {signature: (x), dtypes: float64, c: result = x * x * x;, grad: d_x = 3.1 * x**2 * d_result}
"""
USER_OPS = load_file(TESTS / "compiler/user_ops.yaml")


def run(command, text, tmp_path, capsys, *options):
    (tmp_path / "mine.yaml").write_text(text)
    status = main([command, str(tmp_path / "mine.yaml"), *options])
    sections = re.split(r"^(?=\S)", capsys.readouterr().out, flags=re.MULTILINE)
    return status, {re.split(r"\W", section)[0]: section for section in sections}


def test_right_ops_pass_and_an_ill_conditioned_one_is_told(tmp_path, capsys):
    status, report = run("test", RIGHT, tmp_path, capsys)
    assert status == 0
    assert re.search(r"float32 +ok +worst error [01]\.?\d* ULP .* at norm\(", report["norm"])
    assert "1 of 1 hold" in report["norm"]
    assert "ill-conditioned" not in report["norm"]
    assert re.search(r"ill-conditioned: .* `1 - cos\(x\)` \(.*mine.yaml:12:15\)", report["versine"])
    for line in ("gradient", "forward", "second"):
        assert re.search(f"{line} +ok +agrees with differences", report["cube"])


def test_a_wrong_example_or_gradient_fails(tmp_path, capsys):
    status, report = run("test", WRONG, tmp_path, capsys)
    assert status == 1
    assert "mine.yaml:3: `example(1) == 3`, but the call gave 2" in report["example"]
    for name in ("forgets_the_scale", "wrong_in_one_branch", "cube"):
        assert re.search("gradient +FAIL", report[name])


@pytest.mark.parametrize(
    "wrong",
    [
        lambda x, y: np.sqrt(x * x + y * y) * np.float32(1.00001),
        lambda x, y: np.nan_to_num(np.sqrt(x * x + y * y)),
        lambda x, y: np.sqrt(x * x + y * y) * (1 if x.flags.c_contiguous else 2),
    ],
    ids=["inaccurate", "special values", "strides"],
)
def test_a_wrong_kernel_fails(wrong):
    library = load_text(RIGHT)

    def kernel(*tensors):
        with np.errstate(all="ignore"):
            return opsmith.asarray(wrong(*map(np.asarray, tensors)))

    assert check_values(library.ops["norm"], DTYPES["float32"], library, {"": kernel}).has_failed


def test_the_variance_in_one_pass_is_ill_conditioned():
    library = load_text("ops: {f: {signature: '(x[n])', formula: mean(x * x) - mean(x)**2}}")

    def kernel(x, axis=-1):
        x = np.asarray(x)
        with np.errstate(all="ignore"):
            means = [v.sum(axis, np.float64) / x.shape[axis] for v in (x * x, x)]
            return opsmith.asarray(np.float32(means[0]) - np.float32(means[1]) ** 2)

    finding = check_values(library.ops["f"], DTYPES["float32"], library, {"": kernel})
    assert re.match(r"ill-conditioned: .* `mean\(x \* x\) - mean\(x\) \*\* 2`", finding.details[0])


def test_a_complex_power_may_err_with_the_size_of_its_exponent_and_no_more():
    def inaccurate(base, exponent):
        power = opsmith.pow(base, exponent)
        return opsmith.where(opsmith.isfinite(power), power * (1 + 1e-12), power)

    library = load_standard()
    findings = [
        check_values(library.ops["pow"], DTYPES["complex128"], library, {"": kernel})
        for kernel in (opsmith.pow, inaccurate)
    ]
    assert [finding.has_failed for finding in findings] == [False, True], findings


def test_a_kernel_that_does_not_raise_fails():
    library = load_text("ops: {f: {signature: '(x[n])', formula: 'x[2]'}}")

    def kernel(x, axis=-1):
        return opsmith.asarray(np.take(np.asarray(x), 2, axis, mode="clip"))

    finding = check_values(library.ops["f"], FLOAT64, library, {"": kernel})
    assert "but the formula gives IndexError" in finding.details[0]


def test_bench_compares_says_what_vectorised_and_draws(tmp_path, capsys, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(benchmarking, "_ELEMENT_COUNTS", (16, 4096))
    monkeypatch.setattr(benchmarking, "_SECONDS_PER_POINT", 0)
    monkeypatch.setattr("opsmith.devtools.peers._LEAST_ROWS_FOR_A_LOOP", 16)
    status, report = run("bench", RIGHT, tmp_path, capsys, "--plot", str(tmp_path / "out.png"))
    assert status == 0
    assert report["norm"].startswith("norm, float32: vectorised")
    assert report["running"].startswith("running, float64: not vectorised")
    assert re.search(r"4,096 .*s .*s +[\d.]+x", report["running"])
    assert re.search(r"256 .*s +- +-", report["running"])
    assert "has a C body" in report["cube"]
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["float16", "float32"])
def test_the_evaluator_rounds_as_numpy_does(name):
    limits, rng = np.finfo(name), np.random.default_rng(1)
    values = rng.normal(size=300) * 2.0 ** rng.integers(limits.minexp - 30, limits.maxexp + 3, 300)
    values = [*values, 1 + float(limits.eps) / 2, float(limits.smallest_subnormal) * 1.5]
    with np.errstate(over="ignore"):
        expected = np.array(values).astype(name).tolist()
    assert [float(round_to(exact(value), DTYPES[name])) for value in values] == expected


@pytest.mark.parametrize(
    ("dtype", "formula", "x", "expected"),
    [
        ("float64", "(1 + x) - 1", 1e-30, 1e-30),
        ("float64", "1 / (x * 0)", -2.0, -math.inf),
        ("float64", "atan2(0.0, x)", -0.0, math.pi),
        ("float64", "max(sqrt(x), 1)", -1.0, math.nan),
        ("float64", "int8(x)", 1e9, 127),
        ("int8", "x * 2 + x // 0", 100, -56),
        ("int8", "(x if x > 0 else 0.5) * 100 > 9000", 100, True),
        ("uint64", "(x > -1) + x % 10", 2**64 - 1, 6),
    ],
)
def test_the_evaluator_follows_the_language(dtype, formula, x, expected):
    library = load_text(f"ops:\n f:\n  signature: (x)\n  dtypes: {dtype}\n  formula: '{formula}'")
    body = prepare(library.ops["f"], DTYPES[dtype], library)
    (found,) = body.run({"x": numbers_of(np.array(x, dtype))}, Arithmetic())
    np.testing.assert_equal(float(found), float(expected))


@pytest.mark.parametrize("name", sorted(USER_OPS.ops.keys() - {"expi", "hash_mix"}))
def test_the_two_evaluators_agree(name):
    op = USER_OPS.ops[name]
    batch = Sampler(op, FLOAT64).batch(ORDINARY[0], {"n": 21}, count=3)
    whole = numpy_function(op, FLOAT64, USER_OPS)({**batch.inputs, **batch.parameters}, 3)
    arguments = {name: numbers_of(values[2]) for name, values in batch.inputs.items()}
    one = prepare(op, FLOAT64, USER_OPS).run(arguments | batch.parameters, Arithmetic())
    for ours, theirs in zip(one, whole if isinstance(whole, tuple) else [whole], strict=True):
        np.testing.assert_allclose(np.array(ours, float), theirs[2], rtol=1e-9)
