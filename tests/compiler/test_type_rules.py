"""The types inside a formula. Expected values are those of Python's own numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.declarations import build_op, library
from support.type_rules import OPS

import opsmith

START = 1_700_000_000_000_000_001


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=library(**OPS))


def test_a_later_assignment_does_not_change_an_earlier_line(lib):
    assert lib.elapsed(START + 100, START) == 100 / 1e9
    assert lib.elapsed_row(np.array([0, START + 3]), START).tolist() == [0.5, 3]
    assert lib.elapsed_branch(np.array([START + 3, START - 3]), START).tolist() == [3 / 8, -3]
    assert lib.two_exits(START) == START
    assert lib.index_again(np.array([5.0, 6.0, 7.0])) == 6
    assert lib.row_in_loop(np.int32([1, 3])) == 1.5


def test_a_running_total_is_a_sum(lib):
    x = np.full(3_000_000, 280.1, np.float32)
    assert_allclose(lib.mean(x), x[0], rtol=1e-7)
    assert_allclose(lib.named(x), x[0], rtol=1e-7)
    assert_allclose(lib.running(x), np.cumsum(x, dtype=float), rtol=1e-7)
    assert_allclose(lib.columns(x.reshape(-1, 2)), float(x[0]) * 1_500_000, rtol=1e-7)
    assert lib.debits(np.full(9, 200, np.uint8)) == -1800
    assert lib.debits(np.full(4, 2**30, np.int32)) == -(2**32)


def test_a_weak_integer_never_wraps_into_a_narrow_type(lib):
    bytes_ = np.full(300, 200, np.uint8)
    assert lib.rgb(*np.uint8([1, 2, 3])) == 0x010203
    assert lib.moment(bytes_) == 200 * sum(range(300))
    assert lib.unrolled(np.uint8(200)) == 600
    assert lib.per_size(np.full(300, 100, np.int8)).tolist() == [100] * 300
    assert lib.scaled(np.int16(300), k=300) == 90_000
    assert (lib.least(np.uint8([250, 240])), lib.least(np.uint8([]))) == (240, 1000)
    assert lib.either(np.uint8([3, 200])).tolist() == [-1, 200]
    assert lib.shifted(np.uint8([1, 2, 3])) == 0x030201
    assert lib.marked(np.uint8([1, 2])).tolist() == [1000, 2]
    assert lib.large(np.int32(3)) == 3 * 10**10


def test_hashes_wrap_in_their_own_type(lib):
    items, (total, other), fnv = [200, 13, 255, 77, 9], (7, 7), 2166136261
    for i, item in enumerate(items):
        total, other = (other * 31 + item) % 2**8, total
        fnv = (((fnv ^ item) * 16777619 + i) % 2**32 & ~3) >> 1
    assert (lib.hash8(np.uint8(items)), lib.hash32(np.uint32(items))) == (total, fnv)
    state = 2166136261
    for item in items[:4]:
        state = state * 16777619 % 2**32 ^ item
    assert lib.hash_unrolled(np.uint32(items[:4])) == state
    assert lib.seeded(np.uint64(5)) == (6364136223846793005**2 + 1) % 2**64 ^ 5
    assert lib.checksum(np.uint64([2**63 + 1, 2])) == 2**62 + 2
    assert lib.wraps(0) == (3 * (10**9 + 7) ** 4 + 2**63) % 2**64 - 2**63


def over_items(start, *steps, length="n", end=""):
    body = "".join(f"\n    {step}" for step in steps)
    return f"{start}\nfor i in range({length}):{body}\n{end}"


BASIS = 14695981039346656037


@pytest.mark.parametrize(
    "formula",
    [
        over_items(f"h = {BASIS}", "h = h * 31 + x[i]"),
        over_items("h = 5381", "h = (h << 5) + h + x[i]", length=3),
        over_items("h = 0", "h *= 31", "h += x[i]"),
        over_items("h = 1", "h = (h ^ x[i]) * 1099511628211"),
        over_items(f"s = {BASIS}", "s = s * 31 + x[i]", end="h = s"),
        over_items("s = zeros(2, dtype=uint64)", "s[0] = s[0] * 31 - x[i]", end="h = s[0]"),
        "h = uint64(x[0]) * 0x9E3779B97F4A7C15 + x[1]",
        "h = (uint64(x[0]) * 0x9E3779B97F4A7C15 + x[1:] + 1)[0]",
    ],
)
def test_a_uint64_hash_is_not_rounded_by_signed_items(formula):
    with pytest.raises(opsmith.DeclarationError, match=r"(?s)low bits.*uint64\(\.\.\.\)"):
        build_op("(x[n]) -> h", formula, "int32", types={"h": "uint64"})


def test_uint64_still_meets_signed_integers_elsewhere():
    formula = over_items(
        f"exact, modular, scaled = {BASIS}, 0, 1",
        "exact = exact * 31 + uint64(x[i])",
        "modular = (modular * 31 + x[i]) % 1009",
        "scaled = scaled * 2.5 + x[i]",
        end="moved = 2 * modular + x[1]",
    )
    names = ("exact", "modular", "scaled", "moved")
    types = dict.fromkeys(names, "uint64")
    function = build_op(f"(x[n]) -> ({', '.join(names)})", formula, "int32", types=types)
    exact, modular, scaled = BASIS, 0, 1
    for item in (items := [30, -1, 4]):
        exact, modular = (exact * 31 + item) % 2**64, (modular * 31 + item) % 1009
        scaled = int(scaled * 2.5 + item)
    assert function(np.int32(items)) == (exact, modular, scaled, 2 * modular - 1)


def test_a_name_for_a_constant_is_that_constant(lib):
    assert lib.light(1.0) == 1 / 299792458**3 / 4


def test_sums_of_comparisons_count(lib):
    assert lib.votes(np.array([1.0, -1.0]), 1.0, 1.0).tolist() == [3, 2]
    assert lib.sign(np.float32([-2, 0, 3])).tolist() == [2, 0, 3]
    assert lib.changes(True, False, True) == lib.twice(True, True) == 2
    assert lib.any_of(np.array([True, False]), True).tolist() == [True, True]


def test_dtype_means_the_same_in_an_inlined_call(lib):
    x = np.float32([1])
    assert lib.inlined_third(x).item() == lib.third(x, dtype=np.float64).item() == 1 / 3


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("row = y[i]\n    for j in range(k):\n        row[j] = m[i, j]", r"y\[i, j\]"),
        ("row = y[i]\n    s = sum(row)\n    row[1:] += row[:-1] + s", r"y\[i, 1:\]"),
        ("z = y\n    z[i, 0] = 1", r"y\[i, 0\]"),
        ("row = y[i]\n    row[0], row[1] = 1, 2", r"y\[i, 0\]"),
        ("row = y[i]\n    for j in range(len(row)):\n        row[j] = 1", r"y\[i, j\]"),
        ("y[i, 0] = 1\n    row = y[i]\n    row += m[i]", r"write y\[i\] ="),
        ("t = zeros(n, k)\n    row = t[i]\n    row[0] = 1\n    y[i] = t[i]", r"t\[i, 0\]"),
        ("yy = m[i, 0]", "'y' is never assigned, and 'yy'"),
    ],
)
def test_a_lost_write_is_a_mistake(body, words):
    with pytest.raises(opsmith.DeclarationError, match=words):
        build_op("(m[n, k]) -> y[n, k]", f"for i in range(n):\n    {body}")


def test_a_row_may_be_unpacked_into_a_name_that_is_not_used():
    f = build_op("(x[3]) -> (y, zero)", "a, b, c = x\ny = a + b")
    assert f(np.array([1.0, 2.0, 4.0])) == (3, 0)


def test_a_copy_may_be_changed_and_stored_back():
    formula = "for i in range(n):\n    row = y[i]\n    row[0] = m[i, 1]\n    y[i] = row"
    assert build_op("(m[n, k]) -> (y[n, k], zero)", formula)(np.eye(2)).y.tolist() == [
        [0, 0],
        [1, 0],
    ]


def test_a_store_is_not_lost_if_another_target_reads_it_or_if_numpy_would_copy_too():
    formula = """
        for i in range(n):
            row = y[i]
            row[0] = m[i, 1]
            row[1], y[i, 0] = 5, row[0]
            value = y[i, 1]
            value += 1
    """
    assert build_op("(m[n, k]) -> y[n, k]", formula)(np.eye(2)).tolist() == [[0, 0], [1, 0]]
