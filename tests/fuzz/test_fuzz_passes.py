"""The comparison of passes must notice a fault that is planted in one, and name that pass."""

from collections import Counter
from dataclasses import replace

import pytest

from opsmith.codegen import pipeline
from opsmith.codegen.ir.algebra import ONE, Rewriter, add, constant, multiply, subtract
from opsmith.codegen.ir.statements import Check, Map
from opsmith.codegen.ir.traversal import rewrite

from .checks import Mismatch
from .formula import Formula, Operand
from .passes import check_passes

ROW = (Operand("x", ("n",), "float64"),)
FORMULA = Formula(0, "f", "float64", ROW, {"k": 2}, (), "return sum(x) * x[k]", {}, (), False)


def test_every_kernel_of_a_right_op_passes():
    counts = Counter()
    check_passes(replace(FORMULA, body="return sum(x / 3)"), lambda call: None, counts)
    assert all(counts[f"calls interpreted: {kernel}"] for kernel in ("along", "across", "in_step"))
    assert counts["interpreted results within the bound of their sums"]


def with_length(change):
    def plant(body):
        return [replace(s, length=change(s.length)) if isinstance(s, Map) else s for s in body]

    return plant


def nudged(expr):
    return multiply(expr, constant(1 + 1e-12, expr.dtype)) if expr.op == "load" else expr


@pytest.mark.parametrize(
    ("plant", "kind"),
    [
        (with_length(lambda length: add(length, ONE)), "trap"),
        (with_length(lambda length: subtract(length, ONE)), "wrong value"),
        (lambda body: rewrite(body, Rewriter({}, nudged)), "wrong value"),
        (lambda body: [s for s in body if not isinstance(s, Check)], "missing error"),
    ],
)
def test_a_faulty_pass_is_named(monkeypatch, plant, kind):
    def faulty(program):
        return replace(program, body=tuple(plant(program.body)))

    monkeypatch.setattr(pipeline, "FUSION", (faulty,))
    calls = []
    with pytest.raises(Mismatch, match=kind):
        check_passes(FORMULA, calls.append, Counter())
    assert "after faulty" in calls[-1]
