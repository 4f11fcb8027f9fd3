"""Gradients of contractions, after every pass, in the interpreter."""

import numpy as np
from support.declarations import library, op
from support.passes import numbers
from support.programs import TARGETS, Runner

from opsmith.codegen.dtypes import FLOAT64
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.inspection import gradient_history
from opsmith.codegen.ir.printer import print_block

X, W, D = numbers(4, 5), numbers(5, 6), numbers(4, 6)


def gradients(signature, formula, *inputs, **parameters):
    """The text of the scheduled program, and its results."""
    declared = load_text(library(f=op(signature, formula)))
    history = gradient_history(declared.ops["f"], declared, FLOAT64)
    last = next(step for step in history.last_steps if step.kernel == "along")
    runner = Runner(history, [each[None] for each in inputs], tuple(parameters.values()))
    return print_block(last.program.body), [each[0] for each in runner.run_kernel(TARGETS[1])]


def test_a_row_that_is_not_selected_adds_nothing_even_if_it_is_nan():
    x = np.vstack([X[:3], np.full(5, np.nan)])
    formula = "where(arange(m)[:, None] < 3, x @ w, 0)"
    _, (d_x, d_w) = gradients("(x[m, k], w[k, n])", formula, D, x, W)
    np.testing.assert_array_equal(d_w, X[:3].T @ D[:3])
    np.testing.assert_array_equal(d_x, np.vstack([D[:3] @ W.T, np.zeros(5)]))


def test_squared_distances_keep_no_table():
    formula = "sum(sum((x[:, None] - c) ** 2, axis=-1), axis=1)"
    text, (d_x, d_c) = gradients("(x[m, k], c[n, k])", formula, D[:, 0], X, W.T)
    assert "m * n" not in text
    slopes = 2 * (X[:, None] - W.T) * D[:, :1, None]
    np.testing.assert_array_equal(d_x, slopes.sum(axis=1))
    np.testing.assert_array_equal(d_c, -slopes.sum(axis=0))


def test_a_product_in_a_loop_that_carries_state():
    formula = "h = x * 1.0\nfor _ in range(steps):\n    h = h @ w\nreturn h"
    x, w, d = X, W[:, :5], D[:, :5]
    _, (d_x, d_w) = gradients("(x[m, k], w[k, k], *, steps=1)", formula, d, x, w, steps=2)
    np.testing.assert_array_equal(d_x, d @ w.T @ w.T)
    np.testing.assert_array_equal(d_w, (x @ w).T @ d + x.T @ (d @ w.T))
