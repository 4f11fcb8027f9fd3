import numpy as np
from support.passes import After, numbers, text

from opsmith.codegen.transforms.epilogues import fuse_epilogues
from opsmith.codegen.transforms.prune import prune

X, W = numbers(2, 6), numbers(2, 6, 6)


def test_the_map_after_a_product_becomes_its_store():
    fused = After([fuse_epilogues, prune], "(x[k], w[k, n], b[n])", "abs(x @ w + b)")
    assert fused.text == text("""
        contract:
            for i in 0..n:
                let total: float64 = sum(x[k_2] * w[k_2 * n + i] for k_2 in 0..k)
                result[i] = abs(total + b[i])
    """)
    fused.gives(np.abs(np.vecmat(X, W) + X), X, W, X)


def test_a_map_that_overwrites_a_factor_stays_apart():
    fused = After([fuse_epilogues], "(x[n], w[n, n]) -> h[n]", "h[:] = x\nh[:] = h @ w")
    assert fused.text == fused.before
    fused.gives(np.vecmat(X, W), X, W)


def test_a_map_that_reads_other_columns_stays_apart():
    fused = After([fuse_epilogues], "(x[n], w[n, n])", "(x @ w)[::-1]")
    assert fused.text == fused.before
    fused.gives(np.vecmat(X, W)[:, ::-1], X, W)


def test_a_wide_total_that_is_read_narrow_is_stored_narrow():
    x, w = X.astype(np.float32), W.astype(np.float32)
    fused = After([fuse_epilogues], "(x[d], c[n, d])", "min(sum(abs(c - x), axis=1))", "float32")
    assert "product[i] = float32(total)" in fused.text
    fused.gives(np.abs(w - x[:, None]).sum(axis=2).min(axis=1), x, w)
