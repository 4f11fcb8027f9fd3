import numpy as np
import pytest
from support.passes import After, numbers, text

from opsmith.codegen.transforms.rows import fuse_rows

A, B = numbers(1, 6, 5), numbers(1, 5, 7)
MATRICES = "(a[m, k], b[k, n])"


def test_the_table_between_two_loops_becomes_a_row():
    fused = After([fuse_rows], MATRICES, "max(a @ b, axis=1)")
    assert "m * n" in fused.before
    assert fused.text == text("""
        check 0 < n, 'an empty row has no max'
        for row in 0..m:
            allocate product[n]
            contract:
                for i in 0..n:
                    let total: float64 = sum(a[row * k + k_2] * b[k_2 * n + i] for k_2 in 0..k)
                    product[i] = total
            map i in 0..n:
                reduce max: float64 = max(product[i])
            result[row] = max
    """)
    fused.gives((A @ B).max(axis=2), A, B)


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("c = a @ b\nreturn c - c[::-1]", A @ B - (A @ B)[:, ::-1]),
        ("c = a @ b\nreturn c @ c.T", A @ B @ (A @ B).mT),
        ("c = a @ b\nreturn c - sum(c, axis=0)", A @ B - (A @ B).sum(axis=1)),
    ],
)
def test_a_table_whose_other_rows_are_read_stays_whole(formula, wanted):
    fused = After([fuse_rows], MATRICES, formula)
    assert "m * n" in fused.text
    fused.gives(wanted, A, B)


def test_what_every_row_needs_is_finished_first():
    formula = "q = a @ b\nkeys = (a * 2) @ b\nreturn sum(abs(q @ keys.T), axis=1)"
    fused = After([fuse_rows], MATRICES, formula)
    assert fused.text.count("in 0..m:\n    allocate") == 2
    assert "m * m" in fused.before
    assert "m * m" not in fused.text
    fused.gives(np.abs(A @ B @ (2 * A @ B).mT).sum(axis=2), A, B)


def test_an_index_that_depends_on_the_row_keeps_that():
    formula = "(a @ b)[arange(m), labels]"
    fused = After([fuse_rows], "(a[m, k], b[k, n], labels[m])", formula, types={"labels": "int64"})
    labels = np.array([3, 0, 6, -1, 2, 5])
    fused.gives((A @ B)[:, np.arange(6), labels], A, B, labels[None])
    fused = After([fuse_rows], MATRICES, "(a @ b)[arange(m), arange(m) % n]")
    assert "m * n" not in fused.text
    fused.gives((A @ B)[:, np.arange(6), np.arange(6)], A, B)
