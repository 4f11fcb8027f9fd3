"""Builds and runs a C program for one target of opsmith/vector.h."""

import os
import shlex
import shutil
import subprocess
from typing import NamedTuple

import pytest

from codegen.toolchain.compiler import (
    ARITHMETIC_FLAGS,
    GENERATED_INCLUDE,
    LANGUAGE_FLAGS,
    RUNTIME_INCLUDE,
    TARGET_FLAGS,
    Compiler,
)

CROSS_COMPILER = shlex.split(os.environ.get("AARCH64_CC", "aarch64-linux-gnu-gcc"))
QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")


class Target(NamedTuple):
    vector_bytes: int
    flags: tuple[str, ...] = ()
    cpu_flag: str = ""  # as /proc/cpuinfo names it
    is_emulated: bool = False

    def build(self, source, output, *flags):
        compiler = Compiler.from_environment()
        if self.is_emulated:
            if not (shutil.which(CROSS_COMPILER[0]) and shutil.which(QEMU[0])):
                pytest.skip("needs Debian's gcc-aarch64-linux-gnu and qemu-user")
            compiler = compiler._replace(command=CROSS_COMPILER, cflags=())
        elif self.cpu_flag not in _cpu_flags():
            pytest.skip(f"this CPU has no {self.cpu_flag}")
        strict = ("-O2", "-Wall", "-Wextra", "-Werror", *LANGUAGE_FLAGS)
        includes = (f"-I{RUNTIME_INCLUDE}", f"-I{GENERATED_INCLUDE}")
        options = (*strict, *compiler.cflags, *ARITHMETIC_FLAGS, *self.flags, *includes)
        subprocess.run([*compiler.command, *options, source, *flags, "-o", output], check=True)
        return output

    def run(self, program, given=b""):
        command = [*QEMU, program] if self.is_emulated else [program]
        done = subprocess.run(command, input=given, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout


def _cpu_flags():
    with open("/proc/cpuinfo") as lines:
        return ["", *next((line for line in lines if line.startswith("flags")), "").split()]


TARGETS = [
    pytest.param(Target(16, ("-DOPSMITH_PORTABLE",)), id="portable"),
    pytest.param(Target(16), id="baseline"),
    pytest.param(Target(32, TARGET_FLAGS["avx2"], "avx2"), id="avx2"),
    pytest.param(Target(64, TARGET_FLAGS["avx512"], "avx512vl"), id="avx512"),
    pytest.param(Target(16, is_emulated=True), id="neon", marks=pytest.mark.slow),
]
