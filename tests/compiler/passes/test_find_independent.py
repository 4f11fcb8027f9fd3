import numpy as np
import pytest
from support.passes import After, numbers, text

from opsmith.codegen.transforms.independent import find_independent
from opsmith.codegen.transforms.prune import prune
from opsmith.codegen.transforms.zeros import shorten_fills

X = numbers(2, 9)


def test_an_outer_loop_becomes_a_map():
    formula = """
        for j in range(n - w + 1):
            total = 0.0
            for k in range(w):
                total += x[j + k] * h[k]
            y[j] = total
    """
    filtered = After(
        [shorten_fills, prune, find_independent], "(x[n], h[w]) -> y[n - w + 1]", formula
    )
    assert filtered.text.endswith(
        text("""
            map i in 0..maximum(n - w + 1, 0):
                var total: float64 = 0.0
                for k in 0..w:
                    next total = total + x[i + k] * h[k]
                y[i] = total
        """)
    )
    h = numbers(2, 3)
    filtered.gives(np.array(list(map(np.correlate, X, h))), X, h)


@pytest.mark.parametrize(
    ("statement", "wanted"),
    [
        ("y[i + 1] = y[i] + x[i]", np.pad(X[:, :-1].cumsum(axis=1), [(0, 0), (1, 0)])),
        ("y[i] += x[i]; y[i + 1] = 1", np.pad(X[:, :-1], [(0, 0), (0, 1)]) + (np.arange(9) > 0)),
        ("y[0] = x[i]", np.pad(X[:, -2:-1], [(0, 0), (0, 8)])),
    ],
)
def test_iterations_that_meet_stay_in_order(statement, wanted):
    kept = After(
        [shorten_fills, prune, find_independent],
        "(x[n]) -> y[n]",
        f"for i in range(n - 1):\n    {statement}",
    )
    assert kept.text == kept.before
    kept.gives(wanted, X)
