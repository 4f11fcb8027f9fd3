"""The compile driver, on small C files."""

import ctypes
import io
import os
import shutil
import sys

import pytest

import opsmith
from opsmith.codegen.toolchain import progress
from opsmith.codegen.toolchain.compiler import Compiler
from opsmith.codegen.toolchain.driver import build_shared_object
from opsmith.codegen.toolchain.errors import BuildError
from opsmith.codegen.toolchain.plan import SharedObject, Unit
from opsmith.codegen.toolchain.pruning import prune
from opsmith.codegen.toolchain.targets import per_target, shipped_targets

FILES = {
    "answer.c": '#include "a.h"\n__attribute__((visibility("default"))) int answer = ANSWER;\n',
    "include/a.h": '#pragma once\n#define NEXT "deep/b.h"\n#include NEXT\n',
    "include/deep/b.h": '#pragma once\n#include "../a.h"\n#define ANSWER 42\n',
    "include/unused.h": "",
}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "project"


def plan(project):
    units = (Unit(project / "answer.c", "-O1"),)
    return SharedObject("answer", Compiler.from_environment(), units, (project / "include",))


def answer_of(shared, output):
    build_shared_object(shared, output, output.parent / "cache")
    return ctypes.c_int.in_dll(ctypes.CDLL(output), "answer").value


def test_the_key_follows_content_and_not_place(project, tmp_path):
    key = plan(project).key
    assert plan(shutil.copytree(project, tmp_path / "elsewhere")).key == key
    (project / "include/unused.h").write_text("#error\n")
    assert plan(project).key == key
    (project / "include/deep/b.h").write_text("#define ANSWER 43\n")
    assert plan(project).key != key


def test_a_header_edited_during_a_build_spoils_no_object(project, tmp_path):
    header, early = project / "include/deep/b.h", plan(project)
    assert early.key
    header.write_text("#define ANSWER 43\n")
    os.utime(header, (1, 1))
    assert answer_of(early, tmp_path / "first.so") == 43
    header.write_text(FILES["include/deep/b.h"])
    assert answer_of(plan(project), tmp_path / "second.so") == 42


def test_pruning_drops_the_least_recently_used(tmp_path):
    for used, name in enumerate("cadb"):
        (tmp_path / (32 * name)).write_bytes(bytes(4096))
        os.utime(tmp_path / (32 * name), (used, used))
    prune(tmp_path, 10_000)
    assert sorted(os.listdir(tmp_path)) == [32 * "b", 32 * "d"]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_only_on_a_terminal(is_terminal, project, tmp_path, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    answer_of(plan(project), tmp_path / "answer.so")
    assert ("compiling answer: 1/1 files" in stream.getvalue()) == is_terminal


def test_the_native_target_is_the_one_that_the_runtime_chooses(monkeypatch):
    monkeypatch.setenv("OPSMITH_TARGETS", "native")
    target = opsmith.cpu_target().replace("neon", "baseline")
    monkeypatch.setenv("OPSMITH_CPU", target)  # opsmith itself may be built for fewer targets
    assert shipped_targets(Compiler.from_environment()) == (target,)


@pytest.mark.parametrize(
    ("cflags", "level"),
    [("", "-O3"), ("-O0 -O2", "-O3"), ("-Os", "-O3"), ("-O2 -O0", "-O0"), ("-g -Og", "-Og")],
)
def test_only_a_level_for_debugging_lowers_the_kernels(cflags, level, project, monkeypatch):
    monkeypatch.setenv("CFLAGS", cflags)
    (kernel,) = per_target([project / "answer.c"], ["baseline"])
    assert [flag for flag in plan(project).flags(kernel) if flag.startswith("-O")][-1] == level


def test_targets_can_be_limited(monkeypatch):
    monkeypatch.setenv("OPSMITH_TARGETS", "Baseline")
    assert shipped_targets(Compiler.from_environment()) == ("baseline",)
    monkeypatch.setenv("OPSMITH_TARGETS", "avx3")
    with pytest.raises(BuildError, match="'avx3'.*baseline"):
        shipped_targets(Compiler.from_environment())
