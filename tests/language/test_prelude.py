"""The functions that the language has beyond the standard ops, as compiled code."""

import numpy as np
import pytest
from scipy import special, stats
from support.declarations import library, op

import opsmith

SPANS = {
    "gamma": [*np.linspace(-30.3, 171.5, 500), 1e-300, 0.0, -0.0, -3, 172, np.inf, np.nan],
    "digamma": [*np.geomspace(2, 1e9, 99), 0.3, -2.2, np.nan],
    "ndtr": [*np.linspace(-8, 9, 200), np.inf, -np.inf, np.nan],
    "ndtri": [*np.geomspace(1e-300, 0.5, 300), *np.linspace(0, 1, 401), 1 - 1e-16, 2, np.nan],
    "erfinv": [*np.linspace(-1, 1, 401), 1e-300, 1 - 1e-16, -2, np.nan],
    "logit": [*np.linspace(0, 1, 41), 1e-300, 2, np.nan],
    "expit": [-800, -3, 0, 40],
}


@pytest.fixture(scope="module")
def lib():
    ops = {name: op("(x)", f"special.{name}(x)") for name in SPANS}
    ops["order"] = op("(x[n]) -> (y[n], k[n])", "return sort(x), argsort(x)", types={"k": "int64"})
    draw = "random.uniform(seed, arange(n)) * scale"
    ops["narrow"] = op("(scale, seed, *, n=1)", draw, "float32", types={"seed": "int64"})
    return opsmith.build(text=library(**ops))


@pytest.mark.parametrize("name", SPANS)
def test_special_functions(lib, name):
    x = np.array(SPANS[name], float)
    np.testing.assert_allclose(getattr(lib, name)(x), getattr(special, name)(x), rtol=2e-14)


def test_a_factorial_is_exact(lib):
    assert lib.gamma(np.arange(1.0, 20)).tolist() == [
        special.factorial(k, exact=True) for k in range(19)
    ]


def test_a_sort_of_every_length_is_stable(lib):
    rng = np.random.default_rng(0)
    for length in (*range(70), 1000):
        x = rng.choice([np.nan, np.inf, -np.inf, *range(length // 2)], (3, length))
        y, places = lib.order(x)
        np.testing.assert_array_equal(places, np.argsort(x, kind="stable"))
        np.testing.assert_array_equal(y, np.sort(x))


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8", "uint64", "bool"])
def test_values_are_sorted_by_exchanges_and_a_long_row_by_merging(dtype):
    ordered = opsmith.build(text=library(f=op("(x[n])", "sort(x)", dtype))).f
    rng = np.random.default_rng(0)
    ends = [0, 1]
    if dtype != "bool":
        ends = [np.nan, np.inf, -np.inf] if "float" in dtype else [-1, 127, 128]
    pool = np.array([*ends, *range(len(ends) * 20 - 40)]).astype(dtype)
    for shape in [*((40, length) for length in range(35)), (1, 7), (2, 1025), (1, 30_001)]:
        x = rng.choice(pool, shape)
        np.testing.assert_array_equal(ordered(x), np.sort(x), strict=True)


def test_a_stable_sort_keeps_the_order_of_zeros():
    declared = library(f=op("(x[n])", "sort(x, stable=True)"), g=op("(x[n])", "sort(x)"))
    lib = opsmith.build(text=declared)
    x = np.random.default_rng(0).choice([0.0, -0.0, 1.0], 50)
    assert np.signbit(lib.f(x)).tolist() == np.signbit(np.sort(x, stable=True)).tolist()
    assert np.signbit(lib.g(x)).sum() == np.signbit(x).sum()


def test_the_bits_are_threefry_s():
    """The known answers that its authors publish, with the first word as the low half."""
    keys = np.uint64([0, 2**64 - 1, 0x03707344_13198A2E])
    counters = np.uint64([0, 2**64 - 1, 0x85A308D3_243F6A88])
    answers = [0x99BA4EFE_6B200159, 0xBB002BE7_1CB996FC, 0x483DF7A0_C4923A9C]
    assert opsmith.random.bits(keys, counters).tolist() == answers


def test_random_numbers_are_pure_and_well_spread(lib):
    @opsmith.op(types={"seed": "int64"})
    def draws(seed, *, n=1):
        return opsmith.random.uniform(seed, np.arange(n)), opsmith.random.normal(
            seed + 9, np.arange(n)
        )

    u, z = draws(np.arange(4), n=50_000)
    assert u.min() > 0 and u.max() < 1
    assert stats.kstest(u.ravel(), "uniform").pvalue > 1e-4
    assert stats.kstest(z.ravel(), "norm").pvalue > 1e-4
    assert abs(np.corrcoef([*u, *z]) - np.eye(8)).max() < 0.02
    assert np.array_equal(draws.py_func(2, n=5), [u[2, :5], z[2, :5]])
    np.testing.assert_allclose(lib.narrow(np.float32(1), 2, n=99), u[2, :99], rtol=1e-7)
