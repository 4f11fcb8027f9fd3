"""Ordinary NumPy code under `opsmith.op`. Expected values are those of the function itself."""

import numpy as np
import pytest

import opsmith

M = np.array([[3.0, -1, 2, 0.5], [-4, 7, 1, 1], [2, 5, -6, 4]])
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(autouse=True)
def _compile_quickly(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")


def agrees(function, *inputs, signature="(h,w)"):
    op = opsmith.op(signature)(function)
    for m in inputs or [M]:
        found, wanted = op(m), function(m.copy())
        pairs = zip(found, wanted, strict=True) if isinstance(wanted, tuple) else [(found, wanted)]
        for ours, theirs in pairs:
            np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-12, strict=True)
    return op


def test_more_axes_than_one():
    def f(m):
        u = np.stack((m, m * m))
        return (
            np.flip(u, (0, 2)),
            np.roll(u, (1, -2), (1, 2)),
            np.roll(m, 1, (0, 1)),
            np.quantile(u, [0.2, 0.9], axis=(2, 0), keepdims=True),
            np.trace(u, 1),
            np.inner(m[0, 0], u),
            np.inner(m, u),
            np.dot(m[:, 0], u),
            np.diagonal(u, -1, 2, 1),
            np.tril(m[0], 1) - np.triu(m[1]),
        )

    agrees(f)


def test_too_few_numbers_and_nan():
    def f(m):
        return (
            m.var(axis=0, ddof=3),
            np.nanstd(m, axis=0, ddof=3),
            np.linalg.norm(m[:0], np.inf, axis=0),
            np.diag(np.linalg.cholesky(m @ m.T * np.nan)),
        )

    agrees(f)


def test_arguments_of_other_kinds():
    def f(m):
        return (
            np.linspace(m[0], m[1], 4),
            np.linspace(-3, 1, 4, dtype=np.int64),
            np.meshgrid(m, m[0])[0],
            np.take(m, (0, 1), axis=0),
            np.take(m[0], m[1] > 0),
            np.nanmax([m[0, 0], np.nan]),
            np.inner(m[0] * 1j, m[1] + 1j),
            np.nan_to_num(m[0] * np.nan * 1j),
        )

    agrees(f)


def test_narrow_integers_do_not_wrap_inside_a_function():
    def f(m):
        small, places = (m[0] * 40).astype(np.int8), abs(m[1]).astype(np.uint8)
        return (
            np.interp(m[0], np.arange(4), small),
            np.average(small, weights=abs(small)),
            np.isclose(places, 5, atol=1),
            np.linspace(small[1], small[0], 3),
            np.fmod(small + np.int8(8), np.int8(-3)),
        )

    agrees(f)


def test_infinities_and_the_sign_of_zero():
    def f(m):
        return (
            np.median(np.array([-np.inf, m[0, 0]])),
            np.interp(m[0] / 2, np.arange(3.0), np.array([1, np.inf, 2])),
            np.copysign(1, np.fmod(m[0] * 0, 2)),
        )

    agrees(f)


def test_an_update_keeps_the_dtype_of_an_array():
    def f(m):
        small = m.astype(np.int8)
        small += m.astype(np.int64) * 100
        return small

    agrees(f)


def test_outer_bincount_and_ndindex():
    def f(m):
        places, y, total = abs(m[1]).astype(np.int8), np.zeros(m.shape), 0.0
        for i, j in np.ndindex(m.shape):
            y[i, j] = m[i, j] * i + j
        for place in np.ndindex(len(m), 2):
            if m[place] > 4:
                break
            total = total / 2 + m[place]
        weighed = np.bincount(places, m[0], minlength=10)
        return np.subtract.outer(m, m[0]), np.bincount(places).std(), weighed[-3], y, total

    agrees(f)


def test_bincount_is_a_result_if_the_signature_has_its_length():
    op = opsmith.op("(n)->(4)", dtypes="int64")(lambda x: np.bincount(x, minlength=4))
    assert op(np.array([2, 0, 2])).tolist() == [1, 0, 2, 0]
    for wrong in (-1, 4, 2**63 - 1):
        with pytest.raises((ValueError, IndexError)):
            op(np.array([wrong]))


def bump(v, by=1):
    v += by
    return v


def bump_twice(v):
    bump(v)
    bump(v, 2)


def test_an_update_reaches_the_array_under_its_other_name():
    def f(m):
        b = m * m
        b = b + 1
        for row in b:
            row /= row.sum()
        for row in b.T:
            row -= row.min()
        bump_twice(b[1:])
        return b, bump(m * 2) + 1

    agrees(f)
    agrees(f, signature="(h,w)->(h,w),(h,w)")


def test_a_helper_that_changes_a_copy_leaves_the_array():
    def f(m):
        y = m.copy()
        y[0] = 1
        first = bump(y.copy())
        second = bump(y[[2, 0]])
        return y, first, second

    agrees(f)


def test_inner_functions_read_and_change_what_is_around_them():
    def f(m):
        def scaled(v, power=2):
            return gain * v**power

        def add(i):
            y[i] += scaled(m[i]) + halved(m[0])

        halved = lambda m: m / 2  # noqa: E731
        y, gain = np.zeros(m.shape), 1.0
        for i in range(len(m)):
            gain += i
            add(i)
        return y, scaled(m, 1)

    agrees(f)


def test_a_single_value_on_one_path_broadcasts():
    def f(m):
        weight = 2.0 if m[0, 0] > 0 else m[1]
        total = 0.5
        for row in m[: int(m[0, 0] < 0) * 2]:
            total += row
        return (np.exp(-weight) * m).sum(), (m[0] + 2 * total * weight).sum()

    agrees(f, M, -M)


def chosen(m):
    weight = 2.0 if m[0, 0] > 0 else m[1]
    return np.sum(abs(weight) + 1)


def branched(m):
    weight = m[1]
    if m[0, 0] > 0:
        weight = 2.0
    return np.size(weight)


def looped(m):
    total = 0.5
    for row in m[: int(m[0, 0] < 0) * 2]:
        total = total + row
    return np.sum(total)


def reset(m):
    last = m[0]
    for row in m:
        last = row
        if row[0] > 0:
            last = 1.0
    return np.sum(last)


def zero_or_row(m):
    if m[0, 0] > 0:
        return 1.0
    return m[0]


def returned(m):
    return np.sum(zero_or_row(m))


@pytest.mark.parametrize("function", [chosen, branched, looped, reset, returned])
def test_a_single_value_is_not_reduced_as_the_array_of_another_path(function):
    op = agrees(function, -M)
    with pytest.raises(ValueError, match=r"at line \d+, is a single value in this call"):
        op(M)


def test_a_variable_may_become_none_in_a_loop():
    def f(m):
        last, kept = 1.0, None
        for row in m:
            if row[0] > 0:
                last, kept = None, row * 2
        other = kept
        return last is None, other is None

    agrees(f, M, -abs(M))


def test_a_store_to_an_array_of_no_dimensions():
    def f(m):
        total, count = np.zeros(()), np.array(0)
        for row in m:
            total[...] = total / 2 + row[0]
            count[()] += 1.5
        return total, count

    agrees(f)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, k: m[0, :k] + m[1],
        lambda m, k: m[:k] * m,
        lambda m, k: np.where(m[0, :k] > 0, m[1], 0.0),
        lambda m, k: m[np.arange(k), np.arange(3)],
        lambda m, k: np.einsum("i,i", m[0, :k], m[1]),
    ],
)
def test_a_length_that_happens_to_be_1_is_not_stretched(function):
    op = opsmith.op("(h,w),()", types={"k": "int64"})(lambda m, k: np.sum(function(m, k)))
    with pytest.raises(ValueError, match="1 and [34]|[34] and 1"):
        op(M, 1)


def test_a_function_may_return_the_array_that_it_changes():
    def f(m):
        y = m.copy()
        for _ in range(3):
            y = bumped(y)
        y[0] = bumped(y[1])
        same = bumped(y)
        return same + y

    agrees(f)


def test_results_of_one_call_may_be_read_or_changed_apart():
    def f(m):
        def apart():
            return m * 2, m * 3

        grid, inside = with_its_inside(m)
        a, b = apart()
        a[0] = inside[0]
        return grid + a * b

    agrees(f)


def shares_a_number(m):
    a = b = np.array(m[0, 0])
    b += 1
    return a


def views_an_element(m):
    y = m.copy()
    corner = y[0, 0, ...]
    corner += 1
    return y


def lends_a_number(m):
    a = np.zeros(())
    bump_twice(a)
    return a


def lends_a_view(m):
    y = m.copy()
    bump(y.reshape(-1))
    return y


def changes_part_of_a_tuple(m):
    y = m.copy()
    for each in (y, m * 2):
        each += 1
    return y


def casts_in_vain(m):
    y = m.copy()
    same = y.astype(np.float64, copy=False)
    same[0] = 1
    return y


def bumps_an_input(m):
    bump(m)
    return m


def bumped(a):
    a += 1
    return a


def changes_what_came_back(m):
    y = m.copy()
    same = bumped(y)
    same[0] = 0
    return y


def sorts_a_view(m):
    y = m.copy()
    y.ravel().sort()
    return y


def sorts_along_an_unnamed_axis(m):
    y = m.copy()
    y.sort(0)
    return y


def returns_a_sort(m):
    def order(a):
        return a.sort()

    y = m.copy()
    order(y)
    return y


def shares_a_returned_number(m):
    def clipped(v):
        return np.where(v > 0, v, 0)

    a = clipped(m[0, 0])
    b = a
    b += 1
    return a


def with_its_inside(m):
    grid = m * 2
    return grid, grid[1:-1]


def changes_one_of_two_results(m):
    def passed_on():
        return with_its_inside(m)

    grid, inside = passed_on()
    inside[0] = 0
    return grid


def passes_a_closure(m):
    def scaled(v):
        return v * m

    return bump(scaled)


def hides_a_variable(m):
    def first():
        return m[0]

    def second(m):
        return first() + m

    return second(2.0)


def recurses_inside(m):
    def halved(v):
        return v if v < 1 else halved(v / 2)

    return halved(m[0, 0])


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (shares_a_number, "'a' shares its memory with 'b'.*no dimensions"),
        (views_an_element, "'y' shares its memory with 'corner'"),
        (lends_a_number, "'a' shares its memory with an argument of bump_twice"),
        (lends_a_view, "'y' shares its memory with an argument of bump"),
        (changes_part_of_a_tuple, "'y' shares its memory with"),
        (casts_in_vain, "'y' shares its memory with 'same'"),
        (bumps_an_input, "'m' is an input"),
        (changes_what_came_back, "'y' shares its memory with 'same'"),
        (sorts_a_view, "the method sort"),
        (sorts_along_an_unnamed_axis, "the method sort"),
        (returns_a_sort, "the method sort"),
        (shares_a_returned_number, "'a' shares its memory with 'b'.*no dimensions"),
        (changes_one_of_two_results, "'grid' shares its memory with 'inside'"),
        (passes_a_closure, "scaled reads 'm' from around it"),
        (hides_a_variable, "second has its own 'm'"),
        (recurses_inside, "recursion"),
    ],
)
def test_what_would_differ_is_refused(function, words):
    with pytest.raises(opsmith.DeclarationError, match=f"(?s){words}"):
        opsmith.op("(h,w)")(function)(M)
