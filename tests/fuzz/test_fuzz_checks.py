"""The fuzzer must notice each kind of fault, which these ops in NumPy have on purpose."""

from dataclasses import replace

import numpy as np
import pytest

from .checks import Checker, Mismatch
from .formula import Formula, Operand
from .gradients import check_gradient
from .runner import check

ROW = (Operand("x", ("n",), "float64"),)
FORMULA = Formula(0, "f", "float64", ROW, {"k": 2}, (), "return sin(x[k])", {}, (), True)


class Pick:
    """What `FORMULA` declares."""

    def compute(self, x, k):
        return np.sin(x[:, k])

    def slope(self, picked):
        return np.cos(picked)

    def __call__(self, x, k=2, axis=-1, out=None):
        with np.errstate(all="ignore"):
            result = self.compute(np.moveaxis(x, axis, -1).astype(np.float64, copy=False), k)
        if out is not None:
            out[...] = result
        return result

    def vjp(self, cotangent, x, k=2, axis=-1):
        gradient = np.zeros(x.shape)
        np.moveaxis(gradient, axis, -1)[:, k] = cotangent * self.slope(x.take(k, axis))
        return (gradient,)


def check_op(op):
    checker = Checker(FORMULA, op, announce=lambda step: None)
    checker.check_values()
    check_gradient(checker)
    return checker.counts


def test_a_right_op_passes():
    counts = check_op(Pick())
    assert counts["values compared"] and counts["slopes compared"]


def overwriting(x, k):
    result = np.sin(x[:, k])
    if x.flags.writeable:
        x[0, k] = 0.123
    return result


@pytest.mark.parametrize(
    ("method", "faulty", "kind"),
    [
        ("compute", lambda x, k: np.sin(x[:, k]) * (1 + 1e-14), "wrong value"),
        ("compute", lambda x, k: np.sin(x[:, k]).astype(np.float32), "wrong"),
        ("compute", lambda x, k: np.sin(x[:, k % x.shape[1]]) if x.size else x[:, k], "missing"),
        ("compute", lambda x, k: np.sin(x[:, k if x.shape[1] < 200 else 10**6]), "needless"),
        ("compute", overwriting, "stray write"),
        ("slope", lambda picked: np.cos(picked) * 1.001, "wrong gradient"),
    ],
)
def test_a_fault_is_noticed(method, faulty, kind):
    op = Pick()
    setattr(op, method, faulty)
    with pytest.raises(Mismatch, match=kind):
        check_op(op)


def test_a_failed_build_is_traced_to_its_seed():
    right = replace(FORMULA, has_gradient=False)
    report = check([right, replace(right, seed=1, name="g", body="return missing")])
    assert [failure.formula.seed for failure in report.failures] == [1]
    assert report.counts["formulas with values compared"] == 1
