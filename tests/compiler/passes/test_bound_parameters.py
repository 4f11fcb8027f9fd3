import pytest
from support.passes import After, numbers, text
from support.programs import Refused

from opsmith.codegen.transforms.parameters import bound_parameters
from opsmith.codegen.transforms.prune import prune

X = numbers(2, 9)


def test_a_positive_lag_needs_no_check():
    formula = "s = 0.0\nfor i in range(lag, n):\n    s += x[i - lag] * seed\nreturn s"
    versions = After([bound_parameters, prune], "(x[n], *, lag=1, seed=1)", formula)
    rare, usual = versions.text.split("else:\n")
    assert rare.startswith("if not (1 <= lag and lag <= 281474976710656):  # rare\n")
    assert "check" in rare
    assert text(usual) == text("""
        let lag_2: int64 = lag
        var s_2: float64 = 0.0
        for i in lag_2..n:
            next s_2 = s_2 + x[i - lag_2] * float64(seed)
        result[0] = s_2
    """)
    for lag in (0, 1, 4):
        versions.gives(X[:, : 9 - lag].sum(axis=1) * -2, X, lag=lag, seed=-2)
    versions.gives(X[:, 0] * 0, X, lag=2**63 - 1)
    with pytest.raises(Refused, match="index out of range"):
        versions.gives(X, X, lag=-1)
