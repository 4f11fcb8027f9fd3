import numpy as np
import pytest
from support.passes import After, numbers, text
from support.programs import Refused

from opsmith.codegen.transforms.bounds import hoist_bounds
from opsmith.codegen.transforms.prune import prune
from opsmith.codegen.transforms.zeros import shorten_fills

X = numbers(2, 9)


def test_the_ends_are_tested_once_for_a_copy_without_checks():
    window = After(
        [shorten_fills, hoist_bounds, prune],
        "(x[m], w[n], *, k=0) -> y[n]",
        "for i in range(n):\n    y[i] = x[i + k]",
    )
    assert window.text == text("""
        if 0 <= k < m and 0 <= n - 1 + k < m:
            for i in 0..n:
                y[i] = x[i + k]
        else:
            for i in 0..n:
                t1 = 0 <= wrap(i + k, m) < m
                check t1, 'index out of range in x[i + k], at line 6'
                y[i] = x[wrap(i + k, m), if t1]
    """)
    for k in (-9, -2, 0, 5):
        window.gives(X[:, np.arange(4) + k], X, numbers(2, 4), k=k)
    for k in (-10, 6, 2**63 - 2):
        with pytest.raises(Refused, match="index out of range"):
            window.gives(X, X, numbers(2, 4), k=k)
