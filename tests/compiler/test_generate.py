"""The generated files, and the commands that write and show them."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.paths import ROOT

import opsmith
from opsmith.codegen.cli import main
from opsmith.codegen.frontend.loader import load_file, load_text
from opsmith.codegen.generate import find_stale, render_library

KINDS = ROOT / "tests/snapshots/kinds.yaml"
DOC = 'Ends */ and /* ??/ \\N{x} """ {{ 1 }} %s <b>é</b> "'
AWKWARD = f"""
library: géo
ops:
  no:
    doc: |
      {DOC}
        An indented line that ends in a backslash \\
    signature: (int, register, count, *, self=2, NULL=inf) -> (double, µ)
    dtypes: float64
    formula: double, µ = int + register * count, self / NULL
  float: {{signature: "(T[errno], w=None)", dtypes: float64, formula: "sum(T) * errno"}}
  größe: {{signature: (x), dtypes: float64, formula: -x}}
  tuple: {{doc: Sorted., signature: "(x, axis=0)", native: numpy.sort}}
  _hidden: {{signature: (x), dtypes: float64, formula: x}}
"""


@pytest.fixture(scope="module")
def awkward():
    return opsmith.build(text=AWKWARD)


def generate(folder, *options, file=KINDS):
    return main(["generate", str(file), "-o", str(folder), *options])


def test_the_snapshots_are_current():
    stale = find_stale(render_library(load_file(KINDS)), KINDS.with_suffix(""))
    assert not stale, "run `make snapshots`, and read the difference"


def test_the_committed_standard_library_is_current():
    # Another process has other hashes and addresses, so this also finds output that varies.
    command = [
        sys.executable,
        "-m",
        "codegen",
        "generate",
        "ops.yaml",
        "-o",
        "generated",
        "--check",
    ]
    finished = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def test_check_finds_changed_missing_and_leftover_files(tmp_path, capsys):
    assert generate(tmp_path, "--check") == 1
    assert not any(tmp_path.iterdir())
    assert generate(tmp_path) == generate(tmp_path, "--check") == 0
    capsys.readouterr()
    (tmp_path / "c/ops/old.c").write_bytes((tmp_path / "c/ops/rmse.c").read_bytes())
    (tmp_path / "c/table.c").write_text("edited")
    (tmp_path / "cdef.h").unlink()
    assert generate(tmp_path, "--check") == 1
    stale = [line for line in capsys.readouterr().err.splitlines() if line.startswith("stale")]
    assert [Path(line).name for line in stale] == ["old.c", "table.c", "cdef.h"]


def test_generate_touches_only_its_own_changed_files(tmp_path):
    generate(tmp_path)
    (tmp_path / "c/ops/old.c").write_bytes((tmp_path / "c/kernels/rmse.c").read_bytes())
    (tmp_path / "c/ops/mine.c").write_text("int mine;")
    os.utime(tmp_path / "c/table.c", (1, 1))
    assert generate(tmp_path) == 0
    assert not (tmp_path / "c/ops/old.c").exists()
    assert (tmp_path / "c/ops/mine.c").read_text() == "int mine;"
    assert (tmp_path / "c/table.c").stat().st_mtime == 1


def test_generate_does_not_overwrite_someone_elses_package(tmp_path, capsys):
    (tmp_path / "__init__.py").write_text("mine = 1")
    assert generate(tmp_path) == 1
    assert "would be lost" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine = 1"]


def test_the_command_reports_without_a_traceback(tmp_path, capsys):
    wrong = tmp_path / "wrong.yaml"
    assert generate(tmp_path, file=wrong) == 1
    assert "No such file" in capsys.readouterr().err
    wrong.write_text("ops:\n  f: {signature: (x), formula: sqr(x)}\n")
    assert generate(tmp_path, file=wrong) == 1
    assert capsys.readouterr().err.startswith(f"{wrong}:2:32: unknown function 'sqr'")


def test_show(capsys):
    assert main(["show", str(KINDS), "rmse"]) == 0
    assert "int kinds_rmse_float32(int64_t n, const float *a" in capsys.readouterr().out
    assert main(["show", str(KINDS), "rms"]) == 1
    assert "did you mean 'rmse'?" in capsys.readouterr().err


def test_names_that_mean_something_to_c_or_python(awkward):
    results = awkward.no(1.0, register=2.0, count=3.0, self=6, NULL=4)
    assert (float(results.double), float(results.μ)) == (7, 1.5)
    assert float(awkward.float([1.0, 2.0])) == 6
    assert float(awkward.größe(2.0)) == -2
    assert awkward.__all__ == ["no", "float", "größe", "tuple"]
    assert not hasattr(awkward, "_hidden")


def test_bindings_have_real_signatures_and_docstrings(awkward):
    assert (
        str(inspect.signature(awkward.float)) == "(T, w=None, *, axis=-1, keepdims=False, out=None)"
    )
    assert inspect.signature(awkward.no).parameters["NULL"].default == np.inf
    assert awkward.no.__doc__.startswith(f"{DOC}\n  An indented line that ends in a backslash \\\n")


def test_a_native_op_has_the_declared_defaults(awkward):
    assert awkward.tuple([[2, 1], [0, 3]]).tolist() == [[0, 1], [2, 3]]
    assert awkward.tuple.__doc__ == "Sorted."


def test_doc_text_stays_text_in_the_reference():
    page = render_library(load_text(AWKWARD))["reference.md"]
    assert r'Ends \*/ and /\* ??/ \\N{x} """ {{ 1 }} %s &lt;b&gt;é&lt;/b&gt; "' in page


def test_mypy_checks_a_program_with_the_stubs(tmp_path):
    pytest.importorskip("mypy")
    generate(tmp_path / "kinds")
    (tmp_path / "awkward.yaml").write_text(AWKWARD, encoding="utf-8")
    generate(tmp_path / "awkward", file=tmp_path / "awkward.yaml")
    program = [
        "import awkward, kinds, numpy as np, opsmith as xp",
        "t: xp.Tensor = xp.sin(xp.asarray([1.0])).sum(axis=0) + xp.pi",
        "a: np.ndarray[tuple[int, ...], np.dtype[np.float64]] = kinds.rmse(np.ones(3), axis=0)",
        "t = kinds.bounds(t, 1).low + awkward.no(1, 2, 3, self=1).double + xp.linalg.det(t)",
        "kinds.rmse.vjp(t, t), kinds.rmse.ufunc.nin, xp.build('x').anything, xp.float32.name",
        "kinds.rmse(t, lag=1)  # wrong",
        "kinds.differences(t, lag=1.5)  # wrong",
        "kinds.ordered(t, axis='x')  # wrong",
        "xp.sin('text')  # wrong",
        "xp.sine(t)  # wrong",
        "t.sum(axes=0)  # wrong",
        "s: str = xp.exp(t)  # wrong",
    ]
    (tmp_path / "program.py").write_text("\n".join(program))
    environment = os.environ | {"MYPYPATH": str(Path(opsmith.__file__).parents[1])}
    cache = f"--cache-dir={ROOT / 'build/mypy-of-tests'}"
    # The project's settings keep mypy out of torch and the like, which take it a minute.
    settings = f"--config-file={ROOT / 'pyproject.toml'}"
    command = [sys.executable, "-m", "mypy", settings, cache, "program.py"]
    found = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    errors = {line.split(": ")[0] for line in found.stdout.splitlines() if ": error" in line}
    wrong = {f"program.py:{k}" for k, line in enumerate(program, 1) if line.endswith("wrong")}
    assert errors == wrong, found.stdout
