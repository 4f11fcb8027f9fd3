"""Kernels compile and vectorise with the usual CFLAGS, and with recent compilers."""

import os
import platform
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.declarations import build_op, library, op

import opsmith
from opsmith.codegen.cli import main
from opsmith.codegen.toolchain.compiler import GENERATED_INCLUDE, RUNTIME_INCLUDE, TARGET_FLAGS

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")

DISTRIBUTION = (
    "-g -O2 -flto -ffat-lto-objects -fstack-protector-strong -fstack-clash-protection "
    "-fcf-protection -fno-omit-frame-pointer -Wp,-D_FORTIFY_SOURCE=2"
)
# Only the C compiler can vectorise a C body.
POLYNOMIAL = "(((x + 1) * x + 2) * x + 3) * x + 4"
C_BODY = library(f={"signature": "(x)", "dtypes": "float32", "c": f"result = {POLYNOMIAL};"})


def packed_arithmetic(path):
    listing = subprocess.check_output(["objdump", "-d", path], text=True)
    return len(re.findall(r"\bv?(?:add|mul|fn?madd\d+)p[sd]\b", listing))


def kernels_of(built):
    return Path(built.__recipe__.build(is_whole=True).__file__).with_name("_kernels.so")


@pytest.fixture(params=["RECENT_GCC", "RECENT_CLANG"])
def recent_compiler(request, monkeypatch):
    if request.param not in os.environ:
        pytest.skip(f"{request.param} names no compiler")
    monkeypatch.setenv("CC", os.environ[request.param])
    monkeypatch.setenv("CFLAGS", "-Wall -Wextra -Werror")


@pytest.mark.parametrize(
    ("cflags", "is_vectorised"),
    [("-g -O2", True), ("-Os", True), (DISTRIBUTION, True), ("-O0", False)],
)
def test_only_a_level_for_debugging_stops_vectorising_c(cflags, is_vectorised, monkeypatch):
    monkeypatch.setenv("CC", "gcc")
    monkeypatch.setenv("CFLAGS", cflags)
    count = packed_arithmetic(kernels_of(opsmith.build(text=C_BODY)))
    assert count >= 6 if is_vectorised else count == 0


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_a_formula_is_vectorised_at_any_level(level, monkeypatch):
    monkeypatch.setenv("CFLAGS", level)
    built = opsmith.build(text=library(f=op("(x)", POLYNOMIAL, "float32")))
    assert packed_arithmetic(kernels_of(built)) >= 6


@pytest.mark.parametrize(("cflags", "is_vectorised"), [("-O0 -g -O2", True), ("-O2 -O0", False)])
def test_an_exports_makefile_does_the_same(cflags, is_vectorised, tmp_path):
    (tmp_path / "body.yaml").write_text(C_BODY)
    assert main(["export", str(tmp_path / "body.yaml"), "-o", str(tmp_path / "c")]) == 0
    kernel = "objects/kernels/f.avx2.o"
    subprocess.run(["make", "-sC", tmp_path / "c", kernel, f"CFLAGS={cflags}"], check=True)
    count = packed_arithmetic(tmp_path / "c" / kernel)
    assert count >= 6 if is_vectorised else count == 0


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("function", ["sin", "cos", "tan"])
def test_a_recent_compiler_vectorises_trigonometry(function, dtype, recent_compiler):
    built = opsmith.build(text=library(f=op("(x)", f"{function}(x)", dtype)))
    assert packed_arithmetic(kernels_of(built)) >= 6


def test_a_recent_compiler_converts_every_float16(recent_compiler):
    x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(build_op("(x)", "x * x", "float16")(x), x * x)


def test_a_recent_compiler_builds_every_target(recent_compiler, tmp_path, monkeypatch):
    monkeypatch.delenv("OPSMITH_TARGETS", raising=False)
    (tmp_path / "ripple.yaml").write_text(library(f=op("(x[n])", "sum(sin(x))", "float16")))
    assert main(["build", str(tmp_path / "ripple.yaml"), "-o", str(tmp_path)]) == 0
    listing = subprocess.check_output(["objdump", "-d", tmp_path / "ripple/_kernels.so"], text=True)
    assert re.search("mulps.*xmm", listing) and "%ymm" in listing and "%zmm" in listing


def test_a_recent_compiler_joins_halves_in_the_upper_registers(recent_compiler, tmp_path):
    """Only AVX-512 has them, and only a large kernel reaches them. Any CPU can compile for it."""
    lower_registers = ", ".join(f'"xmm{k}"' for k in range(16))
    (tmp_path / "join.c").write_text(f"""
        #include "opsmith/vector.h"
        u8xN join(opsmith_half low, opsmith_half high) {{
            __asm__ volatile("" : "+v"(low), "+v"(high) : : {lower_registers});
            return opsmith_join(low, high);
        }}
    """)
    flags = ["-O2", *TARGET_FLAGS["avx512"], f"-I{RUNTIME_INCLUDE}", f"-I{GENERATED_INCLUDE}"]
    subprocess.run([os.environ["CC"], *flags, "-c", "join.c"], cwd=tmp_path, check=True)
    listing = subprocess.check_output(["objdump", "-d", tmp_path / "join.o"], text=True)
    assert re.search(r"vinsert[fi]64x4 \$0x1,%ymm\d+,%zmm\d+,%zmm\d+", listing)
