import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.forward import forward_stores

X = numbers(2, 6)


def test_the_last_stored_value_stays_in_a_variable():
    formula = "for i in range(1, n):\n    y[i] = y[i - 1] + x[i]"
    forwarded = After([forward_stores], "(x[n]) -> y[n]", formula)
    assert forwarded.text == text("""
        map i in 0..n:
            y[i] = 0.0
        var y_last: float64 = y[0, if 1 < n]
        for i in 1..n:
            let element: float64 = y_last
            let y_last_2: float64 = element + x[i]
            y[i] = y_last_2
            next y_last = y_last_2
    """)
    for x in (X, X[:, :1], X[:, :0]):
        forwarded.gives(x.cumsum(axis=1) - x[:, :1], x)


def test_a_second_store_to_the_array_prevents_it():
    formula = "for i in range(1, n):\n    y[i] = y[i - 1] + x[i]\n    y[i // 2 * 2] = 0"
    kept = After([forward_stores], "(x[n]) -> y[n]", formula)
    assert kept.text == kept.before
    kept.gives(X * (np.arange(6) % 2), X)
