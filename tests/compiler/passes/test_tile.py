"""The interpreter traps on any access outside an array, and on a result that was never written."""

import numpy as np
import pytest
from support.passes import After, numbers


@pytest.mark.parametrize(
    ("signature", "formula", "shapes"),
    [
        ("(a[m, k], b[k, n])", "a @ b", [(7, 3), (3, 70)]),
        ("(a[m, k], b[k, n])", "a @ b", [(5, 0), (0, 40)]),
        ("(a[m, k], b[k, n])", "a @ b", [(5, 6), (6, 7)]),
        ("(a[k, m], b[n, k])", "a.T @ b.T", [(18, 3), (17, 18)]),
        ("(a[k], b[k, n])", "a @ b", [(35,), (35, 19)]),
        ("(a[n, k], b[k])", "a @ b", [(5, 37), (37,)]),
    ],
)
def test_every_edge_of_a_tile_stays_inside_its_arrays(signature, formula, shapes):
    a, b = (numbers(*shape, dtype="float32") for shape in shapes)
    tiled = After("tile", signature, formula, "float32")
    assert "contract" in tiled.before
    assert "contract" not in tiled.text
    tiled.gives(eval(formula)[None], a[None], b[None])


def test_a_sum_over_pairs_is_widened_after_each_chunk():
    formula = "sum(abs(a[:, None] - b), axis=-1)"
    a, b = numbers(3, 130, dtype="float32"), numbers(2, 130, dtype="float32")
    tiled = After("tile", "(a[m, d], b[n, d])", formula, "float32")
    assert "f64xN_from_low_f32xN" in tiled.text
    tiled.gives(np.abs(a[:, None] - b).sum(axis=-1)[None], a[None], b[None])
