"""`opsmith show --ir`, and the verifier's place in the pipeline."""

import subprocess
import sys
from dataclasses import replace

import pytest
from support.declarations import library, op
from support.paths import ROOT

from opsmith.codegen import pipeline
from opsmith.codegen.cli import main
from opsmith.codegen.ir.verifier import InvalidProgram

OPS = {
    "twice": op("(x)", "x + x", ["int8", "float32", "float64"]),
    "total": op("(x[n])", "sum(x)"),
}


@pytest.fixture
def show(tmp_path, capsys):
    (tmp_path / "few.yaml").write_text(library(**OPS))

    def run(arguments, status=0):
        assert main(["show", str(tmp_path / "few.yaml"), *arguments.split()]) == status
        return capsys.readouterr()[status]

    return run


def titles(text):
    return [line[2:] for line in text.splitlines() if line.startswith("# ")]


def test_one_pass_for_one_dtype(show):
    assert show("twice --ir trace --dtype int8") == (
        "# along, after trace\n"
        "def twice(x: int8[], result: int8[], count) -> result:\n"
        "    map i in 0..count:\n"
        "        result[i] = x[i] + x[i]\n"
    )
    assert "x: float32[]" in show("twice --ir trace")


def test_without_a_pass_it_shows_the_end_of_each_kernel(show):
    text = show("total --ir")
    assert [title.partition(",")[0] for title in titles(text)] == ["along", "across", "in_step"]
    assert "load_f64xN" in text and " map " not in text


def test_all_shows_the_passes_that_list_names(show):
    kernel, _, names = show("twice --ir list").strip().partition(": ")
    shown = titles(show("twice --ir all"))
    assert [title.removesuffix(": no change") for title in shown] == [
        f"{kernel}, after {name}" for name in names.split(", ")
    ]
    assert {"along, after fuse: no change", "along, after vectorise"} <= set(shown)


def test_the_gradient(show):
    assert "d_x[i] = d_result[i] + d_result[i]" in show("twice --ir trace --gradient")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("twice --ir vectorize", "no pass 'vectorize'; did you mean 'vectorise'?"),
        ("twice --ir across", "no pass 'across'; it goes through trace, prune, "),
        ("twice --ir --dtype bool", "no dtype 'bool'; it has int8, float32, float64"),
        ("twice --ir --dtype int8 --gradient", "'twice' has no gradient for int8"),
        ("twice --dtype int8", "--dtype and --gradient go with --ir"),
    ],
)
def test_a_mistake_gets_a_message(show, arguments, message):
    assert message in show(arguments, status=1)


def test_the_variable_turns_the_verifier_on(show, monkeypatch):
    def forget_the_sizes(program):
        return replace(program, sizes={})

    monkeypatch.setattr(pipeline, "FUSION", (forget_the_sizes,))
    monkeypatch.delenv("OPSMITH_VERIFY")
    assert show("total --ir trace")
    monkeypatch.setenv("OPSMITH_VERIFY", "1")
    with pytest.raises(InvalidProgram, match="'forget_the_sizes': 'n' is not in scope"):
        show("total --ir trace")


def test_a_build_imports_neither_numpy_nor_these_tools(tmp_path, monkeypatch):
    (tmp_path / "few.yaml").write_text(library(**OPS))
    monkeypatch.delenv("OPSMITH_VERIFY")
    command = [sys.executable, "-X", "importtime", "-m", "codegen", "show", tmp_path / "few.yaml"]
    ran = subprocess.run([*command, "total"], cwd=ROOT, capture_output=True, text=True, check=True)
    modules = {line.rpartition(" ")[2] for line in ran.stderr.splitlines()}
    tools = {f"codegen.ir.{name}" for name in ("printer", "verifier", "interpreter")}
    assert "codegen.pipeline" in modules and modules.isdisjoint({"numpy", *tools})
