import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.zeros import shorten_fills

X = numbers(2, 5)


def test_only_what_the_loop_leaves_is_filled():
    shifted = After([shorten_fills], "(x[n]) -> y[n]", "for i in range(1, n):\n    y[i] = x[i - 1]")
    assert shifted.text == text("""
        map i in 0..minimum(n, 1):
            y[i] = 0.0
        for i in 1..n:
            y[i] = x[i - 1]
    """)
    shifted.gives(np.pad(X[:, :-1], [(0, 0), (1, 0)]), X)
    shifted.gives(X[:, :0], X[:, :0])


def test_a_computed_length_needs_no_fill():
    formula = "for i in range(n - 1):\n    y[i] = x[i + 1] - x[i]"
    differences = After([shorten_fills], "(x[n]) -> y[n - 1]", formula)
    assert "map i in 0..0:" in differences.text
    differences.gives(np.diff(X), X)


def test_zeros_that_the_loop_reads_stay():
    formula = "for i in range(n):\n    y[i] = x[i] + y[n - 1]"
    kept = After([shorten_fills], "(x[n]) -> y[n]", formula)
    assert kept.text == kept.before
    kept.gives(X, X)
