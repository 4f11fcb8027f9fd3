import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.fuse import fuse

X = numbers(2, 5)


def test_reductions_share_a_map():
    fused = After([fuse], "(x[n])", "sum(x) + sum(x * x)")
    assert fused.text == text("""
        map i in 0..n:
            reduce sum: float64 = sum(x[i])
            reduce sum_2: float64 = sum(x[i] * x[i])
        result[0] = sum + sum_2
    """)
    fused.gives((X + X * X).sum(axis=1), X)


def test_a_map_that_needs_a_total_stays_apart():
    fused = After([fuse], "(x[n])", "e = exp(x)\nreturn e / sum(e)")
    assert fused.text == text("""
        allocate row[n]
        map i in 0..n:
            reduce sum: float64 = sum(exp(x[i]))
            row[i] = exp(x[i])
        map i in 0..n:
            result[i] = row[i] / sum
    """)
    fused.gives(np.exp(X) / np.exp(X).sum(axis=1, keepdims=True), X, rtol=1e-15)


def test_a_map_that_reads_another_index_stays_apart():
    fused = After([fuse], "(x[n]) -> y[n]", "r = x * 2\nr[:] = r + 1\ny[:] = r[::-1]")
    assert fused.text == text("""
        allocate r[n]
        map i in 0..n:
            r[i] = x[i] * 2.0 + 1.0
        map i in 0..n:
            y[i] = r[n - 1 + i * -1]
    """)
    fused.gives(X[:, ::-1] * 2 + 1, X)
