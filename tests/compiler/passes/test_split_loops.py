import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.prune import prune
from opsmith.codegen.transforms.split import split_loops
from opsmith.codegen.transforms.zeros import shorten_fills

X = numbers(2, 9)


def test_a_first_iteration_is_peeled():
    formula = "for i in range(n):\n    y[i] = x[i] if i == 0 else y[i - 1] + x[i]"
    peeled = After([shorten_fills, split_loops, prune], "(x[n]) -> y[n]", formula)
    assert peeled.text == text("""
        for i in 0..minimum(1, n):
            y[i] = x[i]
        for i in 1..n:
            let element: float64 = y[i - 1]
            y[i] = element + x[i]
    """)
    for length in (0, 1, 9):
        peeled.gives(X[:, :length].cumsum(axis=1), X[:, :length])


def test_a_loop_is_split_where_its_test_turns():
    formula = """
        total = 0.0
        for i in range(n):
            total += x[i]
            if i >= 3:
                total -= x[i - 3]
        return total
    """
    split = After([split_loops, prune], "(x[n])", formula)
    assert split.text == text("""
        var total: float64 = 0.0
        for i in 0..minimum(3, n):
            next total = total + x[i]
        var total_2: float64 = total
        for i in 3..n:
            next total_2 = total_2 + x[i] - x[i - 3]
        result[0] = total_2
    """)
    for x in np.split(X, [2, 5], axis=1):
        split.gives(x[:, -3:].sum(axis=1), x)
