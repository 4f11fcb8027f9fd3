"""A loop that stops vectorising still gives right answers, so this reads the object code."""

import platform
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import opsmith.generated

ARITHMETIC = "add|sub|mul|div|sqrt|min|max|cmp|cvt|round|rndscale|"
ARITHMETIC += "getexp|getmant|scalef|reduce|fn?m(?:add|sub)"
X86_PACKED = rf"\tv?(?:(?:{ARITHMETIC})\w*p[sd]\w*|p(?:{ARITHMETIC})\w+) .*%"
PACKED = {
    "baseline": X86_PACKED + "xmm",
    "avx2": X86_PACKED + "ymm",
    "avx512": X86_PACKED + "zmm",
}
if platform.machine() == "aarch64":
    PACKED = {"baseline": rf"\t[fsu]?(?:{ARITHMETIC}|ml[as]|cm|rint)\w*\sv\d+\.(?:16b|8h|4s|2d)"}

FLOATS = ["float32", "float64"]
TRANSCENDENTAL = """exp exp2 expm1 log log2 log10 log1p pow cbrt sin cos tan asin acos atan atan2
    sinh cosh tanh asinh acosh atanh erf erfc lgamma logaddexp sigmoid softplus silu gelu gelu_tanh
    """.split()  # noqa: SIM905
SIMPLE = """add subtract multiply divide sqrt rsqrt reciprocal square hypot maximum minimum floor
    ceil round trunc relu nextafter sum mean var max min softmax log_softmax
    """.split()  # noqa: SIM905

USER_OPS = """
library: vectorised
ops:
  haversine:
    signature: (lat1, lon1, lat2, lon2, *, radius=6371.0)
    dtypes: [float32, float64]
    formula: |
      a = sin((lat2 - lat1) / 2)**2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2)**2
      return 2 * radius * asin(sqrt(a))
  branches:
    signature: (x, y)
    dtypes: [float32, float64]
    formula: |
      if x > 1:
          return log(x) * tanh(y)
      elif y < 0:
          return exp(x) - 1
      return erf(x) if x < y else 0
  alternating:
    signature: (x, k)
    dtypes: [float32, float64]
    formula: exp(x) if int32(k) & 1 and x > 0 else x
  entropy:
    signature: (p[n])
    dtypes: [float32, float64]
    formula: -sum(p * log(p) if p > 0 else 0)
"""


class ObjectCode:
    """The loops of a library. Each has one copy per target, in the order of the targets' tables."""

    def __init__(self, package):
        (path,) = Path(package).glob("_kernels*.so")
        symbols = self._run("nm", "--numeric-sort", path)
        self.targets = list(dict.fromkeys(re.findall(r"_loops_(\w+)$", symbols, re.MULTILINE)))
        listing = self._run("objdump", "--disassemble", "--no-show-raw-insn", path)
        pieces = re.split(r"\n0*(\w+) <(\S+)>:\n", listing)
        self.bodies = dict(zip(pieces[1::3], pieces[3::3]))
        self.copies = defaultdict(list)
        for address, name in zip(pieces[1::3], pieces[2::3]):
            self.copies[name].append(address)

    @staticmethod
    def _run(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def packed_counts(self, op, dtype, patterns=PACKED):
        """By target: the packed arithmetic at its full width, in a loop and what it calls."""
        copies = self.copies[f"{op}_{dtype}_loop"]
        assert copies
        return {
            target: len(re.findall(patterns[target], self._with_callees(address)))
            for target, address in zip(self.targets, copies, strict=True)
        }

    def _with_callees(self, address):
        reached = [address]
        for caller in reached:
            callees = set(re.findall(r"\s(\w+) <[\w.]+>", self.bodies[caller]))
            reached += callees.intersection(self.bodies).difference(reached)
        return "".join(self.bodies[each] for each in reached)


@pytest.fixture(scope="module")
def standard():
    return ObjectCode(opsmith.generated.__path__[0])


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectorised")
    (folder / "ops.yaml").write_text(USER_OPS)
    command = [sys.executable, "-m", "opsmith.codegen", "build", folder / "ops.yaml", "-o", folder]
    subprocess.run(command, check=True)
    return ObjectCode(folder / "vectorised")


def assert_packed(code, op, dtype, least):
    counts = code.packed_counts(op, dtype)
    assert min(counts.values()) >= least, counts


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", TRANSCENDENTAL)
def test_transcendental_functions(standard, op, dtype):
    assert_packed(standard, op, dtype, 10)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", SIMPLE)
def test_arithmetic_and_reductions(standard, op, dtype):
    assert_packed(standard, op, dtype, 1)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision(standard, dtype):
    assert_packed(standard, "exp", dtype, 10)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32"])
@pytest.mark.parametrize("op", ["add", "multiply", "maximum", "less"])
def test_integers(standard, op, dtype):
    assert_packed(standard, op, dtype, 1)


@pytest.mark.parametrize(
    ("op", "dtype"), [("min", "int16"), ("sum", "int64"), ("max", "uint8"), ("any", "float32")]
)
def test_cheap_reductions(standard, op, dtype):
    assert_packed(standard, op, dtype, 1)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", ["haversine", "branches", "alternating", "entropy"])
def test_a_users_formulas(user, op, dtype):
    assert_packed(user, op, dtype, 10)


def test_a_scalar_loop_is_told_apart(standard):
    # This loop only calls a function, so no compiler can vectorise it.
    assert set(standard.packed_counts("sin", "complex128").values()) == {0}
