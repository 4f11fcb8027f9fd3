"""`opsmith test` finds valid inputs where it can, and fails what it could not check."""

import contextlib
import io
import re

import pytest
from support.declarations import library, op

import opsmith
from opsmith.codegen.cli import main
from opsmith.devtools import testing

pytestmark = pytest.mark.slow

# Each has `{}` where its gradient takes a factor, which is right if it is 1.
HARD_TO_REACH = {
    "twice_as_long": op(
        "(x[d], c[h]) -> y[d]",
        "assert d == 2 * h\ny[:] = x * sum(c)",
        grad="d_x[:] = d_y * sum(c)\nd_c[:] = {} * sum(d_y * x)",
    ),
    "heads": op(
        "(x[d], w[h], *, width=48)",
        "assert d == width * h + 7 and h % 3 == 0\nreturn sum(x) * sum(w)",
        grad="d_x[:] = {} * d_result * sum(w)\nd_w[:] = d_result * sum(x)",
    ),
    "guarded": op(
        "(x[d], c[h])",
        "return sum(x) * sum(c) if d == 7 * h else 0",
        grad="if d == 7 * h:\n  d_x[:] = {} * d_result * sum(c)\n  d_c[:] = d_result * sum(x)",
    ),
    "long_rows": op("(x[n])", "x[200] * 2", grad="d_x[200] = {} * 2 * d_result"),
    "weather": op(
        "(kelvin, depth)",
        "assert 250 < kelvin < 320 and depth < -40\nreturn kelvin * depth",
        grad="d_kelvin, d_depth = d_result * depth, {} * d_result * kelvin",
    ),
    "shares": op(
        "(p[n])",
        "assert n > 3 and abs(sum(p) - 1) < 1e-9\nreturn sum(p * p)",
        grad="d_p[:] = {} * 2 * p * d_result",
    ),
    "only_by_example": op(
        "(x)",
        "assert abs(sin(x) - 0.4794255) < 1e-6\nreturn x * x",
        grad="d_x = {} * 2 * x * d_result",
        examples="NAME([0.5, 0.5]) == [0.25, 0.25]",
    ),
    "far_branch": op(
        "(x)", "3 * x if x > 500 else x", grad="d_x = d_result * ({} * 3 if x > 500 else 1)"
    ),
    "tiny": op("(x)", "6.6e-34 * x", grad="d_x = {} * 6.6e-34 * d_result"),
    "huge": op("(x)", "6e23 * x", grad="d_x = {} * 6e23 * d_result"),
    "masked": op("(x[n]) -> y[n]", "y[:] = 2 * x\ny[0] = -inf", grad="d_x[1:] = {} * 2 * d_y[1:]"),
    "float_among_integers": op(
        "(k, w)",
        "k * w",
        "int32",
        types={"w": "float64", "result": "float64"},
        grad="d_w = {} * k * d_result",
    ),
}
UNCHECKED = {
    "only_empty": (op("(x[n])", "assert n == 0, 'no data'\nreturn sum(x)"), "no data"),
    "always_raises": (op("(x)", "assert x != x + 0 and x == x\nreturn x"), "no valid input"),
    "always_nan": (op("(x)", "sqrt(-1 - x * x)"), "NaN"),
    "one_nan": (op("(x) -> (a, b)", "return x, log(-1 - x * x)"), "NaN"),
    "empty_result": (op("(x[n]) -> y[0]", "pass"), "empty"),
    "c_nan": ({"signature": "(x)", "dtypes": "float64", "c": "result = NAN;"}, "NaN"),
    "only_kinks": (
        op("(x)", "assert x == 0\nreturn abs(x)", examples="only_kinks(0) == 0"),
        "kink",
    ),
    "drowned": (
        op("(x)", "assert 0 < x < 1\nreturn 1e30 + x", grad="d_x = 5 * d_result"),
        "lost in the rounding",
    ),
    "no_true_value": (op("(x)", "builtin.gelu_slope(x)", grad="pass"), "no high-precision"),
    "native": ({"signature": "(x)", "native": "math.sqrt"}, "native"),
    "native_empty": (
        {"signature": "(x)", "native": "builtins.sorted", "examples": "native_empty([]) == []"},
        "native",
    ),
    "_private": (op("(x)", "x", examples="_private(1) == 2"), "private"),
}
NO_GRADIENT = {
    "integers": (op("(x)", "x + 1", "int32"), "no input is a real float"),
    "test": (op("(x)", "x > 0"), "no result is a real float"),
    "in_c": ({"signature": "(x)", "dtypes": "float64", "c": "result = 2 * x;"}, "C body"),
    "ramp": (op("(*, n=4) -> y[n]", "y[:] = arange(n) / 3", ["float32", "float64"]), "no input"),
}


def run(folder, **ops):
    """The exit status, and each op's part of the report. One target saves compiling."""
    (folder / "mine.yaml").write_text(library(**ops))
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as output:
        patch.setattr(testing, "build_each_target", lambda d: {"best": opsmith.build(d.file)})
        status = main(["test", str(folder / "mine.yaml")])
    sections = re.split(r"^(?=\S)", output.getvalue(), flags=re.MULTILINE)
    return status, {re.split(r"\W", section)[0]: section for section in sections}


def with_factor(factor):
    return {
        name: {
            key: text.format(factor).replace("NAME", name) if key in ("grad", "examples") else text
            for key, text in declared.items()
        }
        for name, declared in HARD_TO_REACH.items()
    }


def test_right_ops_pass_though_their_inputs_are_hard_to_find(tmp_path):
    status, report = run(tmp_path, **with_factor(1))
    assert [name for name in HARD_TO_REACH if "gradient   ok" not in report[name]] == [], report
    assert status == 0, report


def test_their_wrong_gradients_are_found(tmp_path):
    status, report = run(tmp_path, **with_factor(1.01))
    assert [name for name in HARD_TO_REACH if "FAIL  disagrees" not in report[name]] == [], report
    assert status == 1


def test_a_steep_slope_elsewhere_does_not_excuse_a_wrong_gentle_one(tmp_path):
    ops = {
        f"in_{dtype}": op(
            "(x)",
            f"2 * x if abs(x) > 0.1 else {slope} * x",
            dtype,
            grad="d_x = 2 * d_result if abs(x) > 0.1 else 0",
        )
        for dtype, slope in [("float32", 2e-5), ("float64", 2e-8)]
    }
    _, report = run(tmp_path, **ops)
    assert [name for name in ops if "FAIL  disagrees" not in report[name]] == [], report


def test_what_was_not_checked_fails_and_says_why(tmp_path):
    status, report = run(tmp_path, **{name: pair[0] for name, pair in UNCHECKED.items()})
    for name, (_, words) in UNCHECKED.items():
        assert re.search(f"FAIL  not checked: .*{words}", report[name]), report[name]
    assert status == 1


def test_an_op_with_no_gradient_says_so_and_passes(tmp_path):
    status, report = run(tmp_path, **{name: pair[0] for name, pair in NO_GRADIENT.items()})
    for name, (_, words) in NO_GRADIENT.items():
        assert re.search(f"gradient +none .*{words}", report[name]), report[name]
    assert re.search("float32 +none .*\n +float64 +ok +worst error", report["ramp"])
    assert status == 0


def test_a_gradient_that_raises_fails(tmp_path):
    status, report = run(tmp_path, f=op("(x[n])", "sum(x)", grad="d_x[99] = d_result"))
    assert (status, "vjp raised IndexError" in report["f"]) == (1, True)


def test_a_file_with_no_public_op_fails(tmp_path):
    status, report = run(tmp_path, _f=op("(x)", "x"))
    assert (status, "no public op" in report["FAILED"]) == (1, True)
