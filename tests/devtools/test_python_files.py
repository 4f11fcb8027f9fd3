"""The commands on a file of decorated functions, and on ops beyond rows and matrices."""

import subprocess
import sys

import pytest
from support.declarations import library, op

from opsmith.codegen.cli import main
from opsmith.devtools import kernels

pytestmark = pytest.mark.slow

FUNCTIONS = """
import numpy as np
import opsmith

@opsmith.op("(n)", dtypes=["float32", "float64"])
def spread(x, *, ddof=1):
    total = 0.0
    for value in x:
        total += (value - x.mean()) ** 2
    return np.sqrt(total / (len(x) - ddof))

@opsmith.op("(n),()", dtypes="float64", updates="x")
def shift(x, amount):
    x += amount

def doubled(x):
    return 2 * x

wrong = opsmith.op(dtypes="float64")(doubled)
wrong.py_func = lambda x: 2.001 * x

if __name__ == "__main__":
    raise SystemExit("not a script")
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "tools.py").write_text(FUNCTIONS)
    return str(tmp_path / "tools.py")


@pytest.fixture
def run(capsys):
    return lambda *arguments: (main(arguments), "".join(capsys.readouterr()))


def test_a_function_is_the_reference_of_its_op(run, file):
    status, report = run("test", file)
    assert report.count("agrees with the Python function") == 3
    assert "differs from the Python function" in report
    assert (status, report.splitlines()[-1]) == (1, "1 of 3 ops FAILED: wrong")


def test_ops_dtypes_and_sizes_are_chosen(run, file):
    status, report = run("test", file, "spread", "--dtype", "float32", "--shape", "n=7")
    assert (status, report.splitlines()[-1]) == (0, "1 of 1 ops passed")
    assert "float64" not in report


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["spraed"], "did you mean 'spread'"),
        (["--dtype", "int8"], "has the dtype 'int8'"),
        (["--shape", "k=3"], "has the size 'k'; they have n"),
    ],
)
def test_a_choice_that_the_file_lacks(run, file, options, words):
    status, report = run("test", file, *options)
    assert status == 1
    assert words in report


def test_bench_takes_one_shape_and_compares_with_numba(run, file):
    pytest.importorskip("numba")
    _, report = run("bench", file, "spread", "--dtype", "float64", "--shape", "5,30")
    header, row = report.splitlines()[-2:]
    assert "Numba" in header
    assert row.split()[0] == "150"
    assert row.endswith("x")


def test_a_package_is_built_from_functions(run, file, tmp_path):
    assert run("build", file, "-o", str(tmp_path / "out"))[0] == 0
    code = "import tools; print(float(tools.spread([1.0, 3.0], ddof=0)))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "out") == b"1.0\n"


def test_examples_stand_in_where_the_evaluator_has_no_meaning(run, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "CALL_SECONDS", 0.2)
    halving = "while x != 1:\n  x = ceil(abs(x) / 2)\nreturn x + np.pi"
    ops = {
        "pairs": op("(x[2 * h], w[h])", "x.reshape(h, 2).sum(axis=1) @ nextafter(w, 0)"),
        "block": op("(u[a, b, c])", "nextafter(u.sum(), 3)", examples=["block([[[1, 2]]]) == 3"]),
        "endless": op("(x)", halving, examples=["endless(9) == 4.1416"]),
        "rounded": op("(x)", "exp(x)", examples=["rounded(1) == 2.7182"]),
    }
    (tmp_path / "ops.yaml").write_text(library(**ops))
    _, report = run("test", str(tmp_path / "ops.yaml"))
    assert "not checked: the evaluator has no high-precision value" in report
    assert report.splitlines()[-1] == "2 of 4 ops FAILED: pairs, rounded"
