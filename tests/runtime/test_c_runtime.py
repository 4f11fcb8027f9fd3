"""Builds the programs in tests/runtime/c against the runtime, with no Python, and runs them.

CC and CFLAGS are honoured, which is how `make sanitize` runs them under the sanitizers.
"""

import os
import shlex
import subprocess

import pytest
from support.paths import C_PROGRAMS, ROOT

COMPILE = [
    *shlex.split(os.environ.get("CC", "cc")),
    *["-std=c11", "-D_DEFAULT_SOURCE", "-O1", "-Wall", "-Wextra", "-Werror", "-pthread"],
    *["-DOPSMITH_TARGET=baseline", "-DOPSMITH_WITH_BASELINE"],
    *[f"-I{ROOT / folder}" for folder in ("runtime/include", "generated/include", "runtime/c")],
    *shlex.split(os.environ.get("CFLAGS", "")),
]


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime")
    sources = [*ROOT.glob("runtime/c/*.c"), ROOT / "generated/c/casts.c"]
    subprocess.run([*COMPILE, "-c", *sources], cwd=folder, check=True)
    return sorted(folder.glob("*.o"))


@pytest.mark.parametrize("source", C_PROGRAMS, ids=lambda source: source.stem)
def test_program(source, objects, tmp_path):
    program = tmp_path / source.stem
    subprocess.run([*COMPILE, source, *objects, "-lm", "-o", program], check=True)
    subprocess.run([program], check=True, timeout=300)


def test_every_external_symbol_has_the_prefix(objects):
    command = ["nm", "--extern-only", "--defined-only", "--format=just-symbols", *objects]
    symbols = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    assert "opsmith_apply" in symbols
    assert [name for name in symbols if not name.startswith(("opsmith_", "__odr_asan"))] == []
