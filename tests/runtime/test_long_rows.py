"""Long rows that are strided, broadcast or cast: no whole copy, and no copy for each item."""

import numpy as np
import pytest
from support import children
from support.declarations import library, op

import opsmith

REDUCTION = "(x[n], *, axis=None)"
INDEXED = {"types": {"j": "int64"}}
STANDARD = ["sum", "mean", "prod", "min", "max", "argmin", "argmax", "any", "all"]
STANDARD += ["count_nonzero", "var", "std", "logsumexp"]

# Each op, and the same in NumPy on the elements in C order.
STREAMED = {
    "spread": (op(REDUCTION, "max(x) - min(x)"), np.ptp),
    "deviation": (op(REDUCTION, "mean(abs(x - mean(x)))"), lambda x: abs(x - x.mean()).mean()),
    "variation": (op(REDUCTION, "sum(abs(x[1:] - x[:-1]))"), lambda x: abs(np.diff(x)).sum()),
    "from_first": (op(REDUCTION, "sum(x - x[0])"), lambda x: (x - x[0]).sum()),
    "moment": (op(REDUCTION, "sum(x * arange(n))"), lambda x: x @ np.arange(x.size)),
    "weighted": (op("(x[n], w[n]=2, *, axis=None)", "sum(x * w)"), lambda x: 2 * x.sum()),
    "rises": (
        op(REDUCTION, "s = 0.0\nfor i in range(1, n):\n    s += x[i] > x[i - 1]\nreturn s"),
        lambda x: (np.diff(x) > 0).sum(),
    ),
    "passes": (
        op(
            REDUCTION,
            """
            s = 0.0
            for i in range(n):
                s += x[i]
                if s > 10**6:
                    return T(i)
            return s
            """,
        ),
        lambda x: np.argmax(x.cumsum() > 10**6) if x.sum() > 10**6 else x.sum(),
    ),
    "repeats": (
        op(
            "(x[n], *, axis=None, steps=3)",
            "s = 0.0\nfor k in range(steps):\n    s += sum(x * k)\nreturn s",
        ),
        lambda x: 3 * x.sum(),
    ),
}
# These jump about in the row, so they need all of it at once.
COPIED = {
    "from_last": (op(REDUCTION, "sum(x - x[-1])"), lambda x: (x - x[-1]).sum()),
    "mirrored": (op(REDUCTION, "sum(x * x[::-1])"), lambda x: x @ x[::-1]),
    "lagged": (op(REDUCTION, "sum(x[100:] * x[:-100])"), lambda x: x[100:] @ x[:-100]),
    "far": (op(REDUCTION, "sum(x) + x[5000]"), lambda x: x.sum() + x[5000]),
}
OPS = library(
    **{name: pair[0] for name, pair in (STREAMED | COPIED).items()},
    dot=op("(x[n], y[n], *, axis=None)", "sum(x * y)"),
    decoded=op(
        "(j[n], table[m])", "s = 0.0\nfor i in range(n):\n    s += table[j[i]]\nreturn s", **INDEXED
    ),
    pick=op("(table[n], j)", "table[j]", **INDEXED),
    pick_both=op("(a[n], b[m], j)", "a[j] + b[j]", **INDEXED),
    pick_diagonal=op("(table[r, c], j)", "table[j % r, j % c]", **INDEXED),
)

LAYOUTS = {
    "cast": lambda x: x.astype(np.uint8),
    "every other": lambda x: x.ravel()[::2],
    "reversed": lambda x: x.ravel()[::-1],
    "padded": lambda x: x[:, :, :-1],
    "short lines": lambda x: x.reshape(-1, 3)[:, :2],
    "transposed": lambda x: x.T,
    "transposed cast": lambda x: x.astype(np.int16).transpose(1, 0, 2)[::-1],
    "broadcast": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1),
}


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=OPS)


@pytest.fixture(params=[1, 3], ids="threads={}".format)
def rng(request):
    before = opsmith.get_num_threads()
    opsmith.set_num_threads(request.param)
    yield np.random.default_rng(request.param)
    opsmith.set_num_threads(before)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reductions_over_all_axes(lib, layout, rng):
    x = LAYOUTS[layout](rng.integers(1, 10, (37, 129, 101)).astype(float))
    flat = x.astype(float).ravel()
    for name, (_, expected) in (STREAMED | COPIED).items():
        assert getattr(lib, name)(x) == pytest.approx(expected(flat), rel=1e-12), name
    assert lib.dot(x, np.flip(x)) == flat @ flat[::-1]
    for name in ("sum", "mean", "var", "std", "min", "count_nonzero", "all"):
        assert getattr(opsmith, name)(x) == pytest.approx(getattr(np, name)(flat), rel=1e-12), name


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_search_finds_a_place_in_c_order(layout, rng):
    x = rng.integers(1, 10, (37, 129, 101)).astype(float)
    x[30, 0, 7:13] = 20
    x = LAYOUTS[layout](x)
    assert opsmith.argmax(x) == np.argmax(x)


@pytest.mark.parametrize("axis", [(0, 2), (1, 2), 1])
def test_several_long_rows(axis, rng):
    x = rng.integers(0, 100, (5, 70_001, 4), np.uint8)[:, :, :3]
    np.testing.assert_allclose(opsmith.var(x, axis=axis), x.var(axis=axis), rtol=1e-10)


def test_a_strided_row_gives_the_bits_of_a_contiguous_one(rng):
    x = (1 + rng.standard_normal(3 * 10**6 + 1) / 1000)[::3]
    for name in STANDARD:
        function = getattr(opsmith, name)
        assert function(x) == function(x.copy()), name


def test_a_row_of_indices_into_a_table(lib, rng):
    j, table = rng.integers(0, 200, 10**6, np.uint8), np.arange(200.0) ** 2
    assert lib.decoded(j, table) == table[j].sum()


@pytest.mark.parametrize("threads", [1, 3])
def test_a_reduction_takes_a_mebibyte_a_thread_at_most(lib, threads):
    code = f"""
        lib = opsmith.build(text=text)
        functions = [getattr(opsmith, name) for name in {STANDARD!r}]
        functions += [getattr(lib, name) for name in {list(STREAMED)!r}]
        functions += [lambda x: lib.dot(x, x), lambda x: opsmith.std(x, axis=(0, 1))]
        def reduce_all(arrays):
            for function in functions:
                for x in arrays:
                    function(x)
        def arrays(rows):
            x = np.ones((rows, 1001), np.float32)
            return np.ones(x.shape, np.uint8), x[:, :-1], x.T, np.broadcast_to(x[0], x.shape), x
        small, large = arrays(50), arrays(4000)
        reduce_all(small)
        opsmith.sum(large[-1])  # starts the threads
        print(extra_bytes(reduce_all, large))
    """
    assert int(children.run(code, OPS, OPSMITH_NUM_THREADS=threads)) < (threads + 1) * 2**20


# The outer shapes of the tables and of the indices.
LOOKUPS = [((3, 1), (1, 20)), ((1, 3), (20, 1)), ((1, 3, 1), (4, 1, 5)), ((2, 1, 2), (1, 20, 1))]


@pytest.mark.parametrize(("tables", "indices"), LOOKUPS)
@pytest.mark.parametrize("length", [5, 70, 3000])
def test_lookups_in_several_tables(lib, tables, indices, length, rng):
    a, j = rng.integers(0, 100, (*tables, length), np.uint8), rng.integers(0, length, indices)
    b = rng.random((*indices, 2 * length), np.float32)[..., ::2]
    from_a, from_b = (np.take_along_axis(t, j[..., None], -1)[..., 0] for t in (a, b))
    np.testing.assert_array_equal(lib.pick(a, j), from_a)
    np.testing.assert_array_equal(lib.pick(np.moveaxis(a, -1, 0).copy(), j, axis=0), from_a)
    np.testing.assert_array_equal(lib.pick_both(a, b, j), from_a + from_b.astype(float))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_table_is_not_cast_again_for_each_index(lib, threads):
    """That would take hours."""
    code = """
        lib, n = opsmith.build(text=text), 10**6
        tables, j = np.ones((2, n), np.float32), np.arange(n)
        results = [
            lib.pick(tables, j[:, None]),
            lib.pick(tables[:, None], j),
            lib.pick(tables[:, None], j.reshape(-1, 1, 2)),
            lib.pick(np.broadcast_to(tables, (n, 2, n)), j[:, None]),
            lib.pick(np.ones((n, 2)).T, j[:, None]),
            lib.pick_diagonal(tables.reshape(2, 1000, 1000), j[:, None]),
            lib.pick_both(tables, tables[:, None], j[::2, None, None]) - 1,
        ]
        print([int(result.sum()) for result in results])
    """
    assert children.run(code, OPS, OPSMITH_NUM_THREADS=threads) == str([2 * 10**6] * 7)
