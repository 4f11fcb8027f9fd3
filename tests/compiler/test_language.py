"""The corners of the formula language, against plain Python and NumPy."""

import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import opsmith

INT64_MAX = 2**63 - 1


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(Path(__file__).with_name("language_ops.yaml"))


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def collatz(value):
    steps = 0
    while value > 1:
        value, steps = value // 2 if value % 2 == 0 else 3 * value + 1, steps + 1
    return steps


def test_return_leaves_loops(lib):
    x = np.array([[1.0, 5, 9], [0, 0, 0], [7, 1, 1]])
    assert lib.first_above(x, 4.0).tolist() == [1, -1, 0]
    assert lib.first_above(x, 4.0, axis=0).tolist() == [2, 0, 0]
    assert lib.first_positive(x - 1).tolist() == [4, 0, 6]
    m = np.arange(12, dtype=np.int32).reshape(3, 4) % 7
    assert lib.find_in_matrix(m, np.array([0, 6, 9], np.int32)).tolist() == [0, 102, -1]


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_elements_leave_a_loop_at_different_times(lib, dtype):
    start = np.arange(-2, 200, dtype=dtype)
    expected = [collatz(int(value)) for value in start]
    assert lib.collatz(start).tolist() == expected
    assert lib.collatz(start, out=start).tolist() == expected


def test_an_op_with_a_loop_applies_to_a_row(lib):
    assert lib.collatz_of_row(np.arange(70, dtype=np.int32)) == sum(map(collatz, range(1, 71)))


def test_each_element_has_its_own_range(lib):
    ranges = [*itertools.product((-7, 0, 5), (-9, 0, 5, 12), (-3, -1, 1, 2, 40))]
    ranges += [(-INT64_MAX, INT64_MAX, 2**62), (INT64_MAX, -INT64_MAX, -INT64_MAX - 1)]
    sums = (sum(k + sum(range(k % 3)) for k in range(*ends)) for ends in ranges)
    expected = [(total + 2**63) % 2**64 - 2**63 for total in sums]
    assert lib.stepped_sum(*np.array(ranges).T).tolist() == expected
    with pytest.raises(ValueError, match="step"):
        lib.stepped_sum([1, 1], 5, [1, 0])


@pytest.mark.parametrize("length", [0, 1, 6])
def test_slices_with_any_bounds(lib, length):
    x = np.arange(length) ** 2 + 1
    ends = (-INT64_MAX - 1, -7, -6, -2, -1, 0, 1, 5, 6, 9, INT64_MAX)
    for start, stop, step in itertools.product(ends, ends, (-INT64_MAX, -2, -1, 1, 3, INT64_MAX)):
        part = x.tolist()[start:stop:step]
        found = lib.sliced(x, start=start, stop=stop, step=step)
        assert found == (sum(v * k for k, v in enumerate(part, 1)), len(part))


@pytest.mark.parametrize("length", [0, 1, 2, 3, 100])
def test_an_unnamed_result_takes_the_length_of_its_row(lib, length):
    x = np.arange(3 * length, dtype=np.float32).reshape(3, length) ** 2
    assert_array_equal(lib.differences(x), np.diff(x, 2), strict=True)
    assert_array_equal(lib.differences(x.T.copy(), axis=0), np.diff(x, 2).T, strict=True)


def test_positions_become_floats(lib):
    positions = np.arange(75)
    found = lib.centred_positions(np.full(75, 2, np.float32))
    assert_array_equal(found, 2 * (positions - 37) + positions)


def test_rows_of_unequal_length_are_refused(lib):
    assert lib.evens_and_odds(np.arange(6.0)) == 0 * 1 + 2 * 3 + 4 * 5
    with pytest.raises(ValueError, match="3 and 2"):
        lib.evens_and_odds(np.arange(5.0))


def test_assignment_reads_before_it_writes(lib, rng):
    x = rng.random(75)
    y = x[::-1].copy()
    y[1:] += y[:-1].copy()
    assert_array_equal(lib.reversed_in_place(x), y - x)


@pytest.mark.parametrize("times", [0, 1, 5])
def test_rows_change_from_one_iteration_to_the_next(lib, rng, times):
    a, b = first = rng.random((2, 40))
    for _ in range(times):
        a, b = b, a + b
    assert_array_equal(lib.swapped(*first, times=times), (a, b))
    left = np.diff(a, times)
    assert_allclose(lib.shrinking(a, times=times), left @ left + len(left))


def test_matrices(lib, rng):
    m = rng.random((37, 37))
    m += m.T
    assert_allclose(lib.power_iteration(m), np.abs(np.linalg.eigh(m)[1][:, -1]))
    assert_allclose(lib.column_sums(m[:5]), m[:5].sum(axis=0))
    assert lib.column_sums(m[:0]).tolist() == [0] * 37
    a, b, row = m[:3, :35], m[:35, :4], m[0, :4]
    product = np.exp(a @ b / 10) * row
    product[0] = -product[-1]
    found = lib.matrix_tricks(a, b, row)
    assert_allclose(found.product, product)
    assert_allclose(found.last_column, product[:, -1])


def test_computed_sizes(lib, rng):
    x = rng.random(50)
    assert_array_equal(lib.histogram(x, bins=7), np.histogram(x, 7, (0, 1))[0], strict=True)
    assert_array_equal(lib.pairwise(x), np.abs(x[:, None] - x)[np.triu_indices(50, 1)])
    assert_allclose(lib.convolve(x, x[:34]), np.convolve(x, x[:34], "valid"))
    with pytest.raises(ValueError, match="negative"):
        lib.convolve(x[:3], x[:5])
    with pytest.raises(IndexError, match="8"):
        lib.histogram([0.5, 2.0])


def test_an_index_wraps_once_or_is_refused(lib):
    x = np.arange(9.0)
    for by in (0, -1, -9):
        assert_array_equal(lib.shifted(x, by=by), np.roll(x, -by))
    for by in (1, -10, INT64_MAX, -INT64_MAX - 1):
        with pytest.raises(IndexError):
            lib.shifted(x, by=by)


def test_a_loop_that_never_runs_reads_nothing(lib):
    assert lib.doubled_first([3.0, 3.0]).tolist() == [6, 3]
    nowhere = lib.ffi.NULL
    assert lib.lib.language_ops_doubled_first_float64(0, nowhere, nowhere) == 0


def test_an_operand_that_is_not_selected_never_raises(lib):
    m = np.ones((2, 40))
    assert_allclose(lib.unselected(m, row=1), 40 * math.e + 1)
    for row in (-1, 2, 2**40, INT64_MAX):
        assert lib.unselected(m, row=row) == 0
    assert_allclose(lib.log_where_positive([-2.0, math.e, 0]), [-1, 1, -1])


def test_row_tests_of_different_lengths_nest(lib):
    assert_allclose(lib.nested_tests([1.0, -2.0], [0, math.e, math.e]), [2, -2])
    assert_allclose(lib.nested_tests([-1.0, -2.0], [0, -1.0, 1]), [-1, -2])
    with pytest.raises(ValueError, match="positive"):
        lib.nested_tests([1.0, -2.0], [0, -1.0, 1])


def test_a_failed_assert_leaves_out_as_it_was(lib):
    x = np.r_[np.ones(999), 0]
    with pytest.raises(ValueError, match='100% positive, "please"'):
        lib.checked_sine(x, out=x)
    assert_array_equal(x, np.r_[np.ones(999), 0])


def test_hard_inputs_are_redone_from_their_old_values(lib):
    x = np.linspace(1, 9, 1000)
    x[[3, 700]] = 1e22, 1e300
    assert_allclose(lib.sum_of_sines(x), np.sin(x).sum() + np.cos(x).max())
    expected = np.sin(x)
    assert_allclose(opsmith.sin(x, out=x), expected, rtol=1e-15)


@pytest.mark.parametrize("angle", [0.3, 2.0**70])
def test_a_loop_of_independent_rotations(lib, rng, angle):
    x = rng.random(601)
    turned = x[:600].view(np.complex128) * np.exp(1j * (angle * np.arange(300)))
    assert_allclose(lib.rotated_pairs(x, angle), np.r_[turned.view(np.float64), 0], atol=1e-15)


def test_an_input_may_be_none(lib, rng):
    x, w = rng.random((2, 3, 45))
    assert_allclose(lib.weighted_mean(x), x.mean(axis=1))
    assert_allclose(lib.weighted_mean(x, None), x.mean(axis=1))
    assert_allclose(lib.weighted_mean(x, w), np.average(x, 1, w))


def test_an_element_may_use_rows_of_its_own(lib):
    x = np.linspace(-1, 1, 9)
    assert_allclose(lib.series(x), np.exp(x))
    assert_allclose(lib.powers(x, count=4), np.vander(x, 4, increasing=True))


def test_bools_divide_as_floats(lib):
    found = lib.ratio_of_tests([1.0, 1, -1, -1], [1.0, -1, 1, -1])
    assert_array_equal(found, [1, np.inf, 0, np.nan])


def test_weak_integers_count_by_value(lib):
    x, u = np.array([-128, -1, 100, 127], np.int8), np.array([0, 2**64 - 1, 100, 128], np.uint64)
    found = lib.by_value(x, u)
    assert found.below.tolist() == [True, True, False, True]
    assert found.beyond.tolist() == [False, True, False, False]
    assert found.rest.tolist() == [-1, -1, 0, 0]
    assert found.least.tolist() == x.tolist()


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.uint64])
def test_a_limit_beyond_the_dtype_limits_nothing(lib, dtype):
    x = np.array([0, 7, np.iinfo(dtype).max], dtype)
    assert_array_equal(lib.loosely_limited(x), x, strict=True)


def test_a_half_result_that_is_read_again_rounds_once(lib):
    x = np.ones(3000, np.float16)
    assert_array_equal(lib.running_half(x), np.arange(1, 3001).astype(np.float16), strict=True)


def test_a_parameter_picks_a_branch(lib):
    x = np.linspace(-2, 2, 41, dtype=np.float32)
    assert_allclose(lib.either_activation(x, smooth=True), np.tanh(x), rtol=1e-6)
    assert_allclose(lib.either_activation(x), [math.erf(v) for v in x], rtol=1e-6)


def test_c_bodies_take_rows(lib):
    found = lib.c_norm(np.array([3, 4], np.float16))
    assert_array_equal(found.y, np.array([0.6, 0.8], np.float16), strict=True)
    assert found.norm == 5
    assert_allclose(lib.via_c([2.0, 9, 3, 9, 4]), 5 / 6 + 6)


def test_a_fixed_row_unpacks(lib):
    assert lib.quaternion_norm(np.array([1, 2, 2, 4], np.float32)) == 5
    assert_array_equal(lib.quaternion_norm(np.array([1j, 2, -2j, 4])), 5.0, strict=True)


def test_names_that_c_or_the_templates_use(lib):
    assert lib.c_names(1.0, 2.0, 3.0, 4.0).item() == 17


def test_loops_in_nested_calls_are_not_all_unrolled():
    def op(depth):
        step = f"f{depth + 1}(y)" if depth < 4 else "y + 1"
        return f"""
  f{depth}:
    signature: (x)
    dtypes: int32
    formula: |
      y = x
      for _ in range(16):
          y = {step}
      return y"""

    nested = opsmith.build(text="ops:" + "".join(map(op, range(5))))
    assert nested.f0(np.int32(3)) == 3 + 16**5


def test_a_result_does_not_pass_through_an_integer_t_on_its_way_to_dtype(lib):
    q = np.int8([1, 101, 100])
    for result, expected in [
        (lib.dequantise(q), np.float32([0.5, 50.5, 50])),
        (lib.dequantise(q, scale=3, dtype=np.int16), np.int16([3, 303, 300])),
        (lib.dequantise_row(q), np.float32([0.75, 50.75, 50.25])),
        (lib.total_as(q, dtype=np.int64), np.int64(202)),
        (lib.total_as(q), np.int8(202 - 256)),
        (lib.is_positive_as(q - 1), np.array([False, True, True])),
        (lib.is_positive_as(q - 1, dtype=np.float32), np.float32([0, 1, 1])),
    ]:
        assert_array_equal(result, expected, strict=True)


def test_rows_over_several_axes_must_agree_on_each(lib):
    x = np.arange(6, dtype=np.int8).reshape(2, 3)
    assert lib.total_as(x, x) == lib.total_as(x, x.ravel()) == lib.total_as(x, x[None]) == 55
    with pytest.raises(ValueError, match=r"total_as.*\(2, 3\).*\(3, 2\)"):
        lib.total_as(x, x.T)


def test_an_op_that_only_compares_does_so_by_value(lib):
    assert not lib.below(np.uint8(1), -1) and lib.below(np.uint8(1), 2**70)
    assert lib.below(np.int64([-1, INT64_MAX]), np.uint64(2**63)).all()


def test_defaults_may_be_arithmetic(lib):
    assert lib.worked_defaults() == -math.pi / 2 + 255


def test_a_negated_weak_exponent_gives_a_float(lib):
    assert lib.halvings(1.0) == 2.875 + 0.01
