"""The evaluators behind `opsmith test` and `opsmith bench` agree with kernels on each type rule."""

import numpy as np
import pytest
from support.declarations import library, op
from support.type_rules import OPS, SECONDS, WIDE, over_row

import opsmith
from opsmith.codegen.frontend.loader import load_text
from opsmith.devtools.check_values import check_values
from opsmith.devtools.kernels import run_contiguous
from opsmith.devtools.numpy_formula import numpy_function
from opsmith.devtools.samples import ORDINARY, Sampler

pytestmark = pytest.mark.slow

MORE_OPS = {
    "multiply_first": op(
        "(x[n])",
        over_row("total = 2166136261", "total = total * 16777619 ^ x[i]"),
        "uint32",
        **WIDE,
    ),
    "digits": op(
        "(x[n])",
        over_row("total, k = 0, 1", "total, k = total + x[i] * k, k * 3 % 1000"),
        "uint8",
        **WIDE,
    ),
    "chosen": op("(x)", "k = 2\nif x > 3:\n    k = 1000\nreturn x * k", "uint8", **WIDE),
    "halved": op(
        "(x[n])",
        over_row(
            "r = x", "if x[i] > 2:\n        r[i] = 0.5\n        continue\n    r[i] += 1", "return r"
        ),
        "int16",
        **SECONDS,
    ),
    "exact": op("(x)", "c = 2**70\nreturn x + c // 2**60 + c % 7", "int64"),
    "narrow_sum": op("(x[n])", "sum(x, dtype=int8)", "int16"),
}
TEXT = library(**OPS, **MORE_OPS)
DECLARED = load_text(TEXT)
KERNELS = [(name, t) for name, declared in DECLARED.ops.items() for t in declared.dtypes]
# In NumPy, an integer that a loop changes is a Python int, which acts as a literal does.
# `opsmith bench` sees that the results differ, and gives no time for NumPy.
UNLIKE_NUMPY = {"wraps", "multiply_first", "digits", "hash_unrolled", "seeded"}


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=TEXT)


@pytest.mark.parametrize(("name", "t"), KERNELS, ids=str)
def test_a_right_kernel_passes(lib, name, t):
    finding = check_values(DECLARED.ops[name], t, DECLARED, {"": getattr(lib, name)})
    assert not finding.has_failed, finding.details
    assert finding.summary.startswith("worst error")


@pytest.mark.parametrize(("name", "t"), [k for k in KERNELS if k[0] not in UNLIKE_NUMPY], ids=str)
def test_the_formula_in_numpy_gives_the_results_of_the_kernel(lib, name, t):
    declared = DECLARED.ops[name]
    batch = Sampler(declared, t).batch(
        ORDINARY[0], dict.fromkeys(declared.signature.size_names, 200), count=9
    )
    (ours,) = run_contiguous(getattr(lib, name), batch)
    theirs = numpy_function(declared, t, DECLARED)(
        {**batch.inputs, **batch.parameters}, batch.count
    )
    tolerance = 1e-6 if ours.dtype.kind == "f" else 0
    np.testing.assert_allclose(np.asarray(theirs, ours.dtype), ours, tolerance)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("elapsed", lambda t, t0: (t.astype(float) - t0) / 1e9),
        ("debits", lambda x, axis=-1: np.int64(0 - x.sum(axis, x.dtype))),
        ("unrolled", lambda x: np.int64(x * 3)),
        ("votes", lambda a, b, c: np.float64((a > 0) | (b > 0) | (c > 0))),
        ("inlined_third", lambda x: np.float64(x / 3)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_kernel_that_breaks_a_rule_fails(name, wrong):
    def kernel(*tensors, **keywords):
        with np.errstate(all="ignore"):
            return opsmith.asarray(wrong(*map(np.asarray, tensors), **keywords))

    declared = DECLARED.ops[name]
    finding = check_values(declared, declared.dtypes[0], DECLARED, {"": kernel})
    assert "but the formula gives" in finding.details[0]
