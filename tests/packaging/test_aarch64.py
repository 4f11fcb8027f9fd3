"""The runtime and the NEON kernels, cross-compiled and run under qemu-user."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.declarations import library, op
from support.passes import numbers
from support.paths import C_PROGRAMS, ROOT

from devtools.accuracy import report, survey
from devtools.accuracy.functions import FUNCTIONS

CROSS = {"CC": "aarch64-linux-gnu-gcc", "AR": "aarch64-linux-gnu-ar"}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which(CROSS["CC"]) and shutil.which("qemu-aarch64")),
        reason="needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user",
    ),
]

STRICT = ["-Wall", "-Wextra", "-Werror"]
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
# Reads the arguments from stdin, one array after the other, and writes the results to stdout.
CALLER = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "opsmith.h"

int main(int argc, char **argv) {
    static double memory[1 << 18];
    if (argc != 3 || opsmith_cpu_target() != OPSMITH_TARGET_NEON) return 2;
    const size_t nbytes = fread(memory, 1, sizeof memory, stdin);
    const int64_t count = atoi(argv[2]);
#define INPUT(k, arity) (void *)((char *)memory + k * nbytes / arity)
    int status = 2;
    CALLS
    return status || fwrite(memory, 1, nbytes, stdout) != nbytes;
}
"""


def run(*command, **options):
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, timeout=900, **options
    ).stdout


def export(declarations, folder):
    run(sys.executable, "-m", "opsmith.codegen", "export", declarations, "-o", folder)
    environment = os.environ | CROSS | {"CFLAGS": " ".join(STRICT)}
    run("make", f"-j{os.cpu_count()}", cwd=folder, env=environment)
    return folder


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The whole standard library, so that any warning on this architecture is seen."""
    return export(ROOT / "ops.yaml", tmp_path_factory.mktemp("aarch64"))


def link(source, exported, name="opsmith"):
    program = exported / f"{source.stem}.out"
    flags = ["-std=c11", "-D_DEFAULT_SOURCE", "-O1", *STRICT, "-DOPSMITH_TARGET=baseline"]
    includes = [f"-I{exported}", f"-I{exported / 'runtime'}"]
    libraries = [exported / f"lib{name}.a", "-lm", "-pthread"]
    run(CROSS["CC"], *flags, *includes, source, *libraries, "-o", program)
    return program


def c_call(function, dtype_name):
    name, arity = f"{function.name}_{dtype_name}", function.arity
    arrays = ", ".join(f"INPUT({k}, {arity})" for k in [*range(arity), 0])
    return f'if (!strcmp(argv[1], "{name}")) status = opsmith_{name}(count, {arrays});'


class Emulated:
    """Stands in for a target of the accuracy tools."""

    name = "neon"

    def __init__(self, exported):
        calls = [c_call(f, dtype) for f in FUNCTIONS.values() for dtype in report.DTYPES]
        source = exported / "caller.c"
        source.write_text(CALLER.replace("CALLS", "\n    ".join(calls)))
        self.program = link(source, exported)

    def call(self, function, arguments):
        dtype, count = arguments[0].dtype, len(arguments[0])
        command = [*QEMU, self.program, f"{function.name}_{dtype.name}", str(count)]
        output = run(*command, input=b"".join(argument.tobytes() for argument in arguments))
        return np.frombuffer(output, dtype, count)


@pytest.fixture(scope="module")
def neon(exported):
    return Emulated(exported)


@pytest.mark.parametrize("source", C_PROGRAMS, ids=lambda path: path.stem)
def test_the_c_tests_pass(source, exported):
    run(*QEMU, link(source, exported))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_errors_are_within_their_bounds(name, neon):
    record = {
        dtype_name: survey.sample(FUNCTIONS[name], dtype, 2000, [neon])
        for dtype_name, dtype in report.DTYPES.items()
    }
    assert list(report.failures(name, record)) == []


def test_the_kernels_use_vector_instructions(exported):
    code = run("aarch64-linux-gnu-objdump", "-d", exported / "objects/kernels/exp.baseline.o")
    lines = [line for line in code.decode().splitlines() if "\tfmla\t" in line]
    assert any(".4s" in line for line in lines) and any(".2d" in line for line in lines)


MULTIPLIER = """
#include <stdio.h>
#include "tiles.h"

int main(void) {
    static float a[29][600], b[37][600], c[29][37];
    if (fread(a, sizeof a, 1, stdin) + fread(b, sizeof b, 1, stdin) != 2) return 2;
    return tiles_f_float32(29, 600, 37, *a, *b, *c) || fwrite(c, sizeof c, 1, stdout) != 1;
}
"""


def test_a_matrix_product_packs_and_tiles(tmp_path):
    declared = library(f=op("(a[m, k], b[n, k])", "a @ b.T", "float32"))
    (tmp_path / "tiles.yaml").write_text(declared)
    folder = export(tmp_path / "tiles.yaml", tmp_path / "out")
    (folder / "multiplier.c").write_text(MULTIPLIER)
    a, b = numbers(29, 600, dtype="float32"), numbers(37, 600, dtype="float32")
    program = link(folder / "multiplier.c", folder, "tiles")
    output = run(*QEMU, program, input=a.tobytes() + b.tobytes())
    np.testing.assert_array_equal(np.frombuffer(output, np.float32), (a @ b.T).ravel())
