"""Gradients of tables and matrices that many rows share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import children
from support.declarations import library, op

import opsmith
from opsmith.runtime.gradient.plans import plan_backward

OPS = library(
    lookup=op("(table[n], j, w)", "w * table[j] ** 2", "float32", types={"j": "int64"}),
    relabelled=op(
        "(table[n], order[n], j)", "table[order[j]]", types={"j": "int64", "order": "int64"}
    ),
    horner=op("(x, c[n])", "y = 0.0 * x\nfor k in range(n):\n    y = y * x + c[k]\nreturn y"),
    dense=op("(x[k], w[k, n], b[n])", "sum((x @ w + b) ** 2)"),
)


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=OPS)


def integers(seed, shape, dtype=np.float32):
    return np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)


def scattered(table, j, terms):
    """Adds each term at its index, in the table that its row uses."""
    shape = np.broadcast_shapes(table.shape[:-1], j.shape, terms.shape)
    rows = np.broadcast_to(np.arange(table[..., 0].size).reshape(table.shape[:-1]), shape)
    total = np.zeros((table[..., 0].size, table.shape[-1]))
    np.add.at(total, (rows, np.broadcast_to(j, shape)), terms)
    return total.reshape(table.shape)


def looked_up(table, j):
    shape = np.broadcast_shapes(table.shape[:-1], j.shape)
    whole = np.broadcast_to(table, (*shape, table.shape[-1]))
    return np.take_along_axis(whole, np.broadcast_to(j, shape)[..., None], -1)[..., 0]


@pytest.mark.parametrize(
    ("tables", "indices", "weights"),
    [
        ((), (5,), ()),
        ((), (30_001,), (30_001,)),
        ((), (50, 1), (70,)),
        ((3, 1), (9000,), (3, 1)),
        ((3,), (9000, 3), ()),
        ((2, 1, 3), (5, 1, 7, 1), (7, 3)),
        ((4,), (4,), (4,)),
        ((), (0,), ()),
    ],
)
def test_a_table_has_the_sum_of_its_lookups(lib, tables, indices, weights):
    table, w = integers(0, (*tables, 100)), integers(1, weights)
    j = np.random.default_rng(2).integers(100, size=indices)
    c = integers(3, np.broadcast_shapes(tables, indices, weights))
    d_table, d_j, d_w = lib.lookup.vjp(c, table, j, w)
    again = lib.lookup.vjp(c, table, j, w)  # with no plan, if the rows are one dimension
    assert_array_equal(again[0], d_table, strict=True)
    assert_array_equal(again[2], d_w, strict=True)
    assert_array_equal(d_table, scattered(table, j, 2 * c * w * looked_up(table, j)))
    terms = c * looked_up(table, j) ** 2
    assert d_j is None and d_w.shape == weights
    assert (d_w * w).sum() == (terms * w).sum()


def takes_rows(function, *inputs, wrt):
    needed = [k in wrt for k in range(len(inputs))]
    return plan_backward(function, [1.0], list(map(opsmith.asarray, inputs)), {}, needed).takes_rows


def test_only_a_large_table_that_is_wanted_is_shared(lib):
    j, w = np.zeros(50, int), np.ones(50, np.float32)
    assert takes_rows(lib.lookup, np.ones(100, np.float32), j, w, wrt=(0, 2))
    assert not takes_rows(lib.lookup, np.ones(16, np.float32), j, w, wrt=(0, 2))
    assert not takes_rows(lib.lookup, np.ones(100, np.float32), j, w, wrt=(2,))


def test_a_recurrence_keeps_its_rows_in_step(lib):
    assert not takes_rows(lib.horner, np.ones(50), np.ones(100), wrt=(1,))


def test_lookups_cost_one_table_and_not_one_each(lib):
    """A table for each would be 10**12 elements, and the child has little time."""
    lib.relabelled.vjp(1.0, np.ones(100), np.arange(100), np.arange(5))
    code = """
        n = 10**6
        lib = opsmith.build(text=text)
        d_table = lib.relabelled.vjp(1.0, np.ones(n), np.arange(n)[::-1], np.arange(n) // 2)[0]
        print(d_table[0], d_table[-1])
    """
    assert children.run(code, OPS) == "0.0 2.0"


def test_groups_of_rows_are_summed_wide_with_the_same_bits_on_any_threads(lib):
    table, j = np.full(100, 0.05, np.float32), np.zeros(2_000_000, int)
    before, found = opsmith.get_num_threads(), []
    for count in (1, 3, 200):
        opsmith.set_num_threads(count)
        found.append(lib.lookup.vjp(1.0, table, j, 1.0)[0][0])
    opsmith.set_num_threads(before)
    assert found == [found[0]] * 3
    assert found[0] == pytest.approx(200_000, rel=1e-4)  # one float32 total would be 1% off


def test_the_first_index_out_of_range_is_reported(lib):
    j = np.zeros(100_000, int)
    j[[60_000, 90_000]] = 123, 456
    with pytest.raises(IndexError, match="123"):
        lib.lookup.vjp(1.0, np.ones(100, np.float32), j, 1.0)


def test_a_higher_derivative_shares_the_table_too(lib):
    table, j = integers(0, 100), np.random.default_rng(1).integers(100, size=5000)
    expected = np.diag(6.0 * np.bincount(j, minlength=100))
    assert_array_equal(lib.lookup.hessian(table, j, 3.0, wrt="table"), expected)


@pytest.mark.slow
@pytest.mark.parametrize("batch", [(30,), (9000,), (4, 5)])
def test_a_shared_matrix_and_its_bias(lib, batch):
    x, w, b = (
        integers(k, s, float) for k, s in enumerate([(*batch, 9), (9, 11), (*batch[:-1], 1, 11)])
    )
    d_y = 2 * (x @ w + b)
    value, (d_x, d_w, d_b) = lib.dense.value_and_grad(x, w, b)
    assert_allclose(value, (d_y**2).sum() / 4)
    assert_array_equal(d_x, d_y @ w.T)
    assert_array_equal(d_w, x.reshape(-1, 9).T @ d_y.reshape(-1, 11))
    assert_array_equal(d_b, d_y.sum(-2, keepdims=True))
