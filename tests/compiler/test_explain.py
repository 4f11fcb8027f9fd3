import pytest
from support.declarations import library, op

from opsmith.codegen.cli import main


@pytest.fixture
def explain(tmp_path, capsys):
    def run(signature, formula, **more):
        text = library(f=op(signature, formula, **more))
        (tmp_path / "ops.yaml").write_text(text)
        assert main(["explain", str(tmp_path / "ops.yaml"), "f"]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("y[i] = 2 * x[i]", "the loop is vector code along its counter"),
        ("s = s / 2 + x[i]; y[i] = s", "each iteration needs 's' from the one before"),
        ("y[i // 2] += x[i]", "may touch an element that another stores to"),
        ("if x[i] > 0: break\n    y[i] = 1", "it may end early"),
    ],
)
def test_a_loop(explain, statement, words):
    report = explain("(x[n]) -> y[n]", f"s = 0.0\nfor i in range(n):\n    {statement}")
    assert words in report


def test_a_recurrence_runs_rows_in_step(explain):
    formula = "s = 0.0\nfor i in range(n):\n    s = tanh(s + x[i])\nreturn s"
    assert "many rows runs them in step" in explain("(x[n])", formula)


def test_only_checks_that_are_not_proved_or_hoisted_remain(explain):
    formula = "for i in range(n):\n    y[i] = x[i] + w[i] + x[k[i]]\ny[0] = x[7]"
    report = explain("(x[n], w[m], k[n]) -> y[n]", formula, types={"k": "int64"})
    checks = report.partition("Index checks that remain:\n")[2]
    assert "x[k[i]]" in checks and "x[7]" in checks and "x[i]" not in checks
    assert explain("(x[n])", "x / sum(x)").endswith("No index check remains.\n")


def test_an_op_on_elements(explain):
    assert "vector code along the elements" in explain("(x)", "exp(x)")
