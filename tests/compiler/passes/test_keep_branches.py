import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.branches import keep_branches

X = numbers(2, 9)


def loop(step):
    formula = f"s = 1.0\nfor i in range(n):\n    if x[i] > 0:\n        s = {step}\nreturn s"
    return After([keep_branches], "(x[n])", formula)


def test_a_division_gets_a_branch():
    branched = loop("s / x[i]")
    assert branched.text == text("""
        var s: float64 = 1.0
        for i in 0..n:
            if 0.0 < x[i]:
                let s_2: float64 = s / x[i]
            else:
                let s_2: float64 = s
            next s = s_2
        result[0] = s
    """)
    branched.gives(np.divide.reduce(X, axis=1, where=X > 0, initial=1), X)


def test_an_addition_stays_a_select():
    kept = loop("s + x[i]")
    assert kept.text == kept.before
    kept.gives(1 + X.clip(0).sum(axis=1), X)
