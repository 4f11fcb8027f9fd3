"""Masks and integer arrays, for reading and assignment, against NumPy."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from array_samples import DTYPES, INTEGERS, assert_same, pick, random_shape, scattered, small_values
from support import children

import opsmith as xp


def random_item(rng, lengths):
    """One item of a key, and how many axes it uses. A few are out of range."""
    kind = pick(rng, ["array", "array", "mask", "slice", "int", "new", "bool"])
    if kind in ("new", "bool") or not lengths:
        return (bool(rng.random() < 0.8) if kind == "bool" else None), 0
    if kind == "mask":
        used = rng.integers(1, len(lengths) + 1)
        return small_values(rng, lengths[:used], bool), used
    if kind == "slice":
        return slice(pick(rng, [None, 1, -2]), None, pick(rng, [1, 2, -1])), 1
    high = lengths[0] + (rng.random() < 0.05 or lengths[0] == 0)
    if kind == "int":
        return int(rng.integers(-lengths[0], high)), 1
    dtype = pick(rng, INTEGERS)
    shape = pick(rng, [(3,), (1,), (2, 1), (2, 3), (0,)])
    return rng.integers(-lengths[0] * (dtype.kind == "i"), high, shape).astype(dtype), 1


def random_key(rng, shape):
    key, axis = [], 0
    for _ in range(rng.integers(1, 5)):
        if rng.random() < 0.15 and not any(item is ... for item in key):
            item, used = random_item(rng, shape[max(axis, len(shape) - 1) :])
            return (*key, ..., item)
        item, used = random_item(rng, shape[axis:])
        key.append(item)
        axis += used
    return tuple(key)


def cases(rng, count):
    """Arrays and keys that NumPy takes; it is checked that those it refuses are refused."""
    for _ in range(count):
        x = small_values(rng, random_shape(rng))
        key = random_key(rng, x.shape)
        ours = tuple(xp.asarray(item) if isinstance(item, np.ndarray) else item for item in key)
        try:
            x[key]
        except (IndexError, DeprecationWarning):
            with pytest.raises(IndexError):
                xp.asarray(x)[ours]
        else:
            yield x, key, ours


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_reading(rng):
    for x, key, ours in cases(rng, 2000):
        assert_same(xp.asarray(x)[ours], x[key], (x.shape, key))


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_assignment(rng):
    for x, key, ours in cases(rng, 2000):
        shape = np.shape(x[key])
        value = pick(rng, [True, small_values(rng, shape[rng.integers(3) :], x.dtype).copy()])
        want = x.copy()
        want[key] = value
        xp.asarray(x)[ours] = value
        assert_same(xp.asarray(x), want, (x.shape, key))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_long_masks_with_runs_and_odd_bytes(rng, dtype):
    x = small_values(rng, (1003,), dtype)
    for flags in (rng.integers(0, 2, 1003), np.arange(1003) // 50 % 3, rng.random(1003) < 0.01):
        mask = flags.astype(np.uint8).view(bool)
        assert_same(xp.asarray(x)[mask], x[flags != 0])
        assert_same(xp.nonzero(xp.asarray(mask))[0], np.flatnonzero(flags))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_assignment_under_long_masks(rng, dtype):
    for shape in ((1003,), (5, 200), (200, 3), (4, 2, 70)):
        positions = np.arange(np.prod(shape)).reshape(shape)
        for flags in (
            rng.integers(0, 256, shape) * (rng.random(shape) < 0.5),
            positions // 150 % 3,
        ):
            mask = scattered(rng, flags.astype(np.uint8)).view(bool)
            for value in (1, small_values(rng, (np.count_nonzero(flags),), dtype)):
                x = small_values(rng, shape, dtype)
                want = x.copy()
                want[flags != 0] = value
                xp.asarray(x)[mask] = value
                assert_same(xp.asarray(x), want, shape)


def test_no_assignment_writes_an_element_that_is_not_selected():
    """Writing one with its own value would undo another thread's write. Here it is a fault."""
    code = """
        import ctypes, mmap
        memory = mmap.mmap(-1, 2 * mmap.PAGESIZE)
        page = np.frombuffer(memory, np.uint8)[mmap.PAGESIZE :]
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(page.ctypes.data), page.size, 1) == 0
        for dtype in ("uint8", "float16", "float32", "int64", "complex128"):
            # The read-only page starts within a row, and within any vector of flags.
            whole = np.frombuffer(memory, dtype)
            array = whole[whole.size // 2 - 101 :][:200]
            mask = (np.arange(200) < 101) & (np.arange(200) != 70)
            x, at, square = opsmith.asarray(array), np.flatnonzero(mask), mask.reshape(10, 20)
            matrix = opsmith.reshape(x, (10, 20))
            for target, key in (
                (x, mask), (x, at), (x[::-1], mask[::-1]), (matrix, square), (matrix.T, square.T),
                (matrix, np.nonzero(square)), (matrix, (square[:, 0], 0)), (matrix, square[:, 1]),
                (matrix.T, (slice(None), square[:, 1])), (matrix, (..., square)),
            ):
                for value in (1, np.ones(np.asarray(target)[key].shape)):
                    array[:101] = 0
                    target[key] = value
                    assert array.sum() == np.asarray(target)[key].size
    """
    children.run(code)


def test_threads_with_disjoint_masks_lose_no_write():
    x = xp.zeros(100_000, dtype=xp.int32)

    def count_up(lane):
        mask = xp.arange(x.size) % 4 == lane
        for step in range(1, 51):
            x[mask] = step
            assert xp.all(x[mask] == step)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_up, range(4)))
    assert xp.all(x == 50)


def test_values_that_do_not_fit_a_mask_change_nothing():
    x = xp.ones(4)
    for value in ([5, 6], [[5, 6, 7]] * 2, []):
        with pytest.raises(ValueError, match="broadcast"):
            x[[True, False, True, True]] = value
    assert x.tolist() == [1, 1, 1, 1]


def test_assignment_reads_the_old_values_and_the_old_indices():
    x = xp.asarray([2, 0, 3, 1])
    x[x] = x[::-1]
    assert x.tolist() == [3, 2, 1, 0]
    mask = xp.asarray([True, True, False, True])
    mask[mask[::-1]] = False
    assert mask.tolist() == [False, True, False, False]
    x = xp.arange(200)
    x[x > 0] = x[:-1]
    assert x.tolist() == [0, *range(199)]


@pytest.mark.parametrize(
    "key", [[0, 3], [-4], [2**63], [2**64 - 1], [2**70], [0.0], [True] * 4, "a"]
)
def test_a_bad_key_changes_nothing(key):
    for x in (xp.ones(3), xp.ones((3, 2))):
        with pytest.raises(IndexError):
            x[key]
        with pytest.raises(IndexError):
            x[key] = 5
        assert xp.all(x == 1)


def test_a_bad_index_is_named():
    with pytest.raises(IndexError, match="index -7 is out of range for axis 1 of length 3"):
        xp.ones((2, 3))[:, [0, -7]]


@pytest.mark.parametrize("key", [[0], [True, False, True]])
def test_read_only_memory_is_not_assigned(key):
    source = np.ones(3)
    source.flags.writeable = False
    for x in (xp.asarray(source), xp.broadcast_to(xp.ones(1), (3,))):
        with pytest.raises(ValueError, match="read-only"):
            x[key] = 5
        assert x.tolist() == [1, 1, 1]


def test_take_from_more_than_fits_in_cache(rng):
    x = np.arange(2**21)
    indices = rng.integers(-x.size, x.size, 500)
    assert_same(xp.take(xp.asarray(x), indices), indices % x.size)
    indices[100] = 2**62
    with pytest.raises(IndexError, match=str(2**62)):
        xp.take(x, indices)


def test_take(rng):
    for _ in range(300):
        x = small_values(rng, random_shape(rng, 1, 1))
        axis = int(rng.integers(-x.ndim, x.ndim))
        length = x.shape[axis]
        indices = rng.integers(-length, length, pick(rng, [(), (0,), (7,), (2, 3)]))
        for each in (axis, None):
            assert_same(xp.take(xp.asarray(x), indices, axis=each), np.take(x, indices, each))
        shape = [pick(rng, [1, each]) for each in x.shape]
        shape[axis] = rng.integers(5)
        indices = rng.integers(-length, length, shape)
        want = np.take_along_axis(x, indices, axis)
        assert_same(xp.take_along_axis(xp.asarray(x), indices, axis=axis), want)
