import re

import numpy as np
import pytest
from support.passes import After, numbers

A, B = numbers(1, 4, 17), numbers(1, 17, 18)


def test_a_product_takes_all_the_rows_of_a_block():
    blocked = After("block_rows", "(a[m, k], b[k, n])", "max((a + 1) @ b, axis=1)")
    assert re.search(r"contract \w+ in begin..end:", blocked.text)
    assert "contract row" not in blocked.before
    blocked.gives(((A + 1) @ B).max(axis=2), A, B)


def test_a_loop_that_all_rows_take_alike_is_split_from_within():
    formula = """
        h, total = x * 1.0, 0.0
        for _ in range(steps):
            h = h @ w / 8
            total += sum(h)
        return h + total
    """
    blocked = After("block_rows", "(x[n], w[n, n], *, steps=2)", formula, kernel="batched")
    assert "    contract row in begin..end:" in blocked.text
    x, w = numbers(4, 6), np.broadcast_to(numbers(6, 6), (4, 6, 6))
    once = x @ w[0] / 8
    twice = once @ w[0] / 8
    blocked.gives(twice + (once + twice).sum(axis=1, keepdims=True), x, w)


@pytest.mark.parametrize("row", ["y[i - 1, :k]", "y[0, :k]"])
def test_rows_that_wait_for_others_stay_in_order(row):
    formula = f"for i in range(1, m):\n    y[i] = (a[i] + {row}) @ b"
    blocked = After("block_rows", "(a[m, k], b[k, n]) -> y[m, n]", formula)
    assert blocked.text == blocked.before


def test_rows_with_matrices_of_their_own_stay_apart():
    blocked = After("block_rows", "(x[m, k], b[m, k, n])", "einsum('mk,mkn->mn', x, b)")
    assert blocked.text == blocked.before
