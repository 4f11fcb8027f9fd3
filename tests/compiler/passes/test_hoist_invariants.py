import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.bounds import hoist_bounds
from opsmith.codegen.transforms.hoist import hoist_invariants
from opsmith.codegen.transforms.prune import prune
from opsmith.codegen.transforms.split import split_loops
from opsmith.codegen.transforms.zeros import shorten_fills

X = numbers(2, 5)


def test_a_load_moves_only_under_the_test_that_its_loop_runs():
    formula = "for i in range(n):\n    y[i] = w[i] * exp(x[k])"
    hoisted = After(
        [shorten_fills, hoist_bounds, prune, hoist_invariants],
        "(x[m], w[n], *, k=0) -> y[n]",
        formula,
    )
    fast_version = text("""
        t1 = 0 <= wrap(k, m) < m
        if t1:
            let t2: float64 = exp(x[wrap(k, m), if 0 < n])
            for i in 0..n:
                y[i] = w[i] * t2
    """)
    assert hoisted.text.startswith(fast_version)
    hoisted.gives(X * np.exp(X[:, 3:4]), X, X, k=3, rtol=1e-15)
    hoisted.gives(X[:, :0], X, X[:, :0], k=10**12)


def test_a_value_that_leaves_a_peeled_iteration_gets_a_symbol_of_its_own():
    formula = """
        r = x
        r[0] = 1
        for i in range(n):
            y[i] = r[0] * (x[0] if i == 0 else y[i - 1] + x[i])
    """
    hoisted = After([split_loops, hoist_invariants], "(x[n]) -> y[n]", formula)
    assert hoisted.text.count("\nlet r_") == 2
    hoisted.gives(X.cumsum(axis=1), X)
