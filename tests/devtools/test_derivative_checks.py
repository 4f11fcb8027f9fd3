"""`opsmith test` tells a derivative that is wrong from one that is only hard to measure."""

import re

import pytest
from support.declarations import library, op

import opsmith
from opsmith.codegen.frontend.loader import load_text
from opsmith.devtools import slopes
from opsmith.devtools.check_derivatives import check_derivatives
from opsmith.devtools.search import Search

pytestmark = pytest.mark.slow


def in_c(signature, body, dtype="float64", **more):
    return {"signature": signature, "dtypes": dtype, "c": body, **more}


def slow(*values, id):
    return pytest.param(*values, id=id, marks=pytest.mark.slow)


TWICE = in_c("(x)", "result = 2 * x;")


def check(declared, seconds=30, spoil=lambda kernel: kernel, **helpers):
    text = library(f=declared, **helpers)
    loaded, kernel = load_text(text), spoil(opsmith.build(text=text).f)
    f = loaded.ops["f"]
    return check_derivatives(
        f, {t: Search(f, t, loaded, kernel) for t in f.dtypes}, loaded, seconds
    )


def verdicts(findings):
    return [findings[label].verdict for label in ("gradient", "forward", "second")]


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        pytest.param(
            op("(x)", "50 * x * x", "float32", grad="d_x = 0 if x == 0 else 100 * x * d_result"),
            r"at f\(0\.0\), the second derivative along 'x' is .*, but 0 by",
            id="branches on zero",
        ),
        pytest.param(
            op("(x, y)", "x * y", grad="d_x, d_y = d_result * y, d_result * (x // 2**-40) / 2**40"),
            "along 'x' .*, but 0 by",
            id="mixed derivatives disagree",
        ),
        slow(
            op("(x)", "x * x", grad="d_x = d_result * round(2 * x * 2**40) / 2**40"),
            "but 0 by",
            id="rounds",
        ),
        slow(
            op("(x[n])", "sum((x - 3)**2)", grad="d_x[:] = where(x == 3, 0, 2 * x - 6) * d_result"),
            r"at f\(\[3\.0, ",
            id="branches on an element",
        ),
        slow(
            in_c(
                "(x, y)",
                "result = (x - y) * (x - y) / 2;",
                grad="if x != y:\n  d_x, d_y = (x - y) * d_result, (y - x) * d_result",
            ),
            r"at f\((\S+), \1\)",
            id="branches on a tie, in C",
        ),
        slow(
            op(
                "(x[n])",
                "sum(sort(x)**2)",
                "float32",
                grad="d_x[:] = d_result * round(2 * x * 2**18) / 2**18",
            ),
            "but 0 by",
            id="rounds, where NumPy runs the formula",
        ),
        slow(
            op("(x)", "1e-30 * x * x", grad="d_x = 2e-30 * d_result * (x // 2**-40) / 2**40"),
            "but 0 by",
            id="rounds, and is tiny",
        ),
    ],
)
def test_a_right_grad_whose_own_derivative_is_wrong_fails(declared, words):
    findings = check(declared)
    assert verdicts(findings) == ["ok", "ok", "FAIL"], findings
    assert re.search(words, findings["second"].details[0])


@pytest.mark.slow
def test_the_grad_of_a_private_op_is_checked_through_its_caller():
    square = op("(x)", "x * x", grad="d_x = 2 * sign(x) * abs(x) * d_result")
    assert verdicts(check(op("(x)", "1 + _square(x)"), _square=square)) == ["ok", "ok", "FAIL"]


@pytest.mark.parametrize(
    ("cotangent", "dtype"),
    [
        ("clip(d_result, -100, 100)", "float32"),
        slow("abs(d_result)", "float16", id="abs"),
        slow("(d_result if abs(d_result) > 1e-6 else 0)", "float64", id="flushed"),
    ],
)
def test_a_grad_that_is_not_linear_in_its_cotangent_fails(cotangent, dtype):
    findings = check(op("(x)", "x * x", dtype, grad=f"d_x = 2 * x * {cotangent}"))
    assert verdicts(findings) == ["FAIL", "none", "none"]
    assert "not linear in its cotangent" in findings["gradient"].summary


def test_a_straight_through_grad_fails_once():
    findings = check(op("(x)", "round(x)", grad="d_x = d_result"))
    assert verdicts(findings) == ["FAIL", "none", "none"]
    assert findings["second"].summary == "not tried, as the gradient failed"


class WithJvp:
    def __init__(self, kernel, jvp):
        self.kernel, self.vjp, self.jvp = kernel, kernel.vjp, jvp

    def __call__(self, *inputs):
        return self.kernel(*inputs)


def endless(*_):
    while True:
        pass


def test_a_wrong_jvp_fails():
    def spoil(kernel):
        return WithJvp(kernel, lambda *given: 1.001 * kernel.jvp(*given))

    findings = check(op("(x)", "x * x"), spoil=spoil)
    assert verdicts(findings) == ["ok", "FAIL", "none"]
    assert findings["forward"].details[0].endswith("by jvp")


def test_a_derivative_that_does_not_end_fails(monkeypatch):
    def spoil(kernel):
        kernel.vjp(1.0, 1.0)  # which compiles it, before there is a limit
        monkeypatch.setattr(slopes, "DERIVATIVE_SECONDS", 1)
        return WithJvp(kernel, endless)

    findings = check(op("(x)", "x * x"), spoil=spoil)
    assert "jvp ran for more than 1 s" in findings["forward"].details[0]


def test_a_grad_that_calls_c_has_no_second_derivative():
    findings = check(op("(x)", "x * x", grad="d_x = d_result * _twice(x)"), _twice=TWICE)
    assert verdicts(findings) == ["ok", "ok", "none"]
    assert "the C body of _twice" in findings["second"].summary


def test_a_late_op_still_has_a_trial_for_each_input():
    findings = check(op("(x, y)", "x * x * y"), seconds=0)
    assert findings["second"].summary == "agrees with differences in 2 trials, in float64"


KINKED = "x * max(y, 0) + x * abs(x) + abs(y)"
KINKED_GRAD = "d_x = d_result * (max(y, 0) + 2 * abs(x))\nd_y = d_result * (x * (y > 0) + sign(y))"


@pytest.mark.parametrize(
    "declared",
    [
        pytest.param(op("(x, y)", KINKED, "float32", grad=KINKED_GRAD), id="kinks at zero"),
        slow(
            op("(x)", "sign(x) * sqrt(abs(x))", grad="d_x = d_result / 2 / sqrt(abs(x))"),
            id="an odd cusp at zero",
        ),
        slow(op("(x)", "(1 - cos(x / 4)) / (x / 4)**2"), id="ill-conditioned"),
        slow(op("(x[n])", "x / sqrt(mean(x * x))", "bfloat16"), id="narrow"),
        slow(
            in_c("(x)", "result = sinf(x);", "float32", grad="d_x = cos(x) * d_result"),
            id="C in float32",
        ),
        slow(
            op("(x[n])", "sum(sort(x))", "float32", grad="d_x[:] = d_result"),
            id="linear, where NumPy runs the formula",
        ),
    ],
)
def test_a_right_op_raises_no_false_alarm(declared):
    findings = check(declared)
    assert verdicts(findings) == ["ok", "ok", "ok"], findings
