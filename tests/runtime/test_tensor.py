"""Dtypes, storages and tensors, as Python sees them. NumPy gives the expected values."""

import array
import copy
import gc
import inspect
import operator
import pickle
import random
import weakref
from fractions import Fraction

import numpy as np
import pytest

import opsmith as xp
from opsmith import Storage, Tensor
from opsmith.runtime import _core

NUMPY_NAMES = [name for name in _core.dtypes if name != "bfloat16"]


def assert_same(got, want):
    assert isinstance(got, Tensor)
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)


# Dtypes


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_a_dtype_is_one_object_that_numpy_understands(name):
    dtype, theirs = getattr(xp, name), np.dtype(name)
    assert (dtype.name, dtype.itemsize, np.dtype(dtype)) == (name, theirs.itemsize, theirs)
    for spelling in (dtype, name, theirs, theirs.type, theirs.str):
        assert xp.zeros(1, dtype=spelling).dtype is dtype
    assert pickle.loads(pickle.dumps(dtype)) is copy.deepcopy(dtype) is dtype
    assert dtype == theirs and dtype == theirs.type
    assert [other for other in _core.dtypes.values() if other == dtype] == [dtype]


def test_numpys_other_names_for_a_dtype():
    assert xp.asarray(np.zeros(1, np.longlong)).dtype is xp.int64
    assert [xp.DType(kind) for kind in (bool, int, float)] == [xp.bool, xp.int64, xp.float64]
    assert xp.float64 != np.longdouble and xp.float64 != "float64"


@pytest.mark.parametrize("dtype", ["U3", object, "M8[s]", np.longdouble, ">f4", "nonsense", 3])
def test_other_dtypes_are_refused(dtype):
    with pytest.raises(TypeError, match="zeros: "):
        xp.zeros(1, dtype=dtype)


def test_promotion_and_safe_casts_are_numpys():
    for left in NUMPY_NAMES:
        for right in (*map(np.dtype, NUMPY_NAMES), True, 1, 1.0, 1j):
            assert _core.result_type(left, right) == np.result_type(left, right)
        for right in NUMPY_NAMES:
            assert _core.can_cast(left, right) == np.can_cast(left, right)


# Storages


def test_a_storage_counts_its_holders():
    storage = Storage(96)
    assert (storage.nbytes, storage.use_count, storage.address % 64) == (96, 1, 0)
    x = Tensor.from_storage(storage, xp.float32, (4, 6))
    view = x[1:, ::2]
    assert view.storage is storage
    assert (storage.use_count, view.offset, view.strides) == (3, 24, (24, 8))
    del x, view
    assert storage.use_count == 1


def test_a_weak_storage_locks_until_the_last_holder_goes():
    x = xp.zeros(3)
    weak = x.storage.weak()
    assert weak.lock() is x.storage
    exported = np.from_dlpack(x)
    del x
    assert weak.lock().nbytes == 24
    del exported
    assert weak.lock() is None


def test_a_storage_pins_its_buffer():
    memory = bytearray(8)
    x = Tensor.from_storage(Storage.from_buffer(memory), "uint16", (2,), (4,), 2)
    x[...] = 0x0101
    assert memory == bytes([0, 0, 1, 1, 0, 0, 1, 1])
    with pytest.raises(BufferError):
        memory.append(0)
    del x
    memory.append(0)


def test_bad_storages_are_refused():
    with pytest.raises(ValueError, match="negative"):
        Storage(-1)
    with pytest.raises(MemoryError):
        Storage(2**62)
    with pytest.raises(ValueError, match="contiguous"):
        Storage.from_buffer(memoryview(bytes(8))[::2])
    with pytest.raises(TypeError, match="objects"):
        Storage.from_buffer(np.array([None]))
    with pytest.raises(ValueError, match="read-only"):
        Tensor.from_storage(Storage.from_buffer(bytes(8)), "int8", (8,))[0] = 1


@pytest.mark.parametrize(
    "layout",
    [
        ((5,), None, 0),
        ((4,), None, 1),
        ((1,), None, -4),
        ((2,), (-4,), 0),
        ((2,), (16,), 0),
        ((3,), (2**63 - 1,), 0),
        ((2,), (2**64,), 0),
        ((2**32, 2**32), (0, 0), 0),
        ((2, 2), (4,), 0),
        ((-1,), None, 0),
        ((1,) * 65, None, 0),
    ],
)
def test_a_view_may_not_leave_its_storage(layout):
    with pytest.raises(ValueError, match="from_storage: "):
        Tensor.from_storage(Storage(16), xp.int32, *layout)


# Making tensors


@pytest.mark.parametrize(
    "values",
    [
        True,
        7,
        2.5,
        1j,
        [],
        [[], []],
        [True, 2],
        [[1, 2.5], (3, 4)],
        [1, 2j],
        [2**63, 2**64 - 1],
        [-1, 2**63],
        [np.float32(1), np.float32(2)],
        [np.arange(2), [3, 4]],
        range(3),
        np.float32(2),
        array.array("h", [1, 2]),
    ],
)
def test_asarray_reads_values_as_numpy_does(values):
    assert_same(xp.asarray(values), np.asarray(values))


def test_asarray_reads_tensors_inside_lists():
    assert_same(xp.asarray([xp.asarray(1), xp.asarray(2**62 + 1)]), np.array([1, 2**62 + 1]))
    assert_same(xp.asarray([xp.zeros(2, dtype="int8")] * 3), np.zeros((3, 2), np.int8))


def test_python_integers_lose_no_bits():
    assert xp.asarray([1, 2**64 - 1]).tolist() == [1, 2**64 - 1]
    # Just above a tie of float32, which a first rounding to float64 would turn into the tie.
    for top in (60, 63, 80):
        number = 2**top + 2 ** (top - 24) + 1
        assert xp.asarray(number, dtype="float32").item() == 2**top + 2 ** (top - 23)


@pytest.mark.parametrize(
    ("values", "dtype", "error"),
    [
        ([1, 300], "uint8", OverflowError),
        ([np.int8(1), 300], "uint8", OverflowError),
        (-1, "uint64", OverflowError),
        (2**64, None, OverflowError),
        (10**400, "float64", OverflowError),
        (1j, "float64", TypeError),
        ([[1], [2, 3]], None, ValueError),
        ([1, [2]], None, ValueError),
        ("12", None, TypeError),
        (["12"], "float64", TypeError),
        ([None], None, TypeError),
        ([Fraction(1, 2)], None, TypeError),
        (object(), None, TypeError),
    ],
)
def test_asarray_refuses_what_it_cannot_hold(values, dtype, error):
    with pytest.raises(error, match="asarray: "):
        xp.asarray(values, dtype=dtype)


def test_lists_past_the_limits_are_refused_at_once():
    endless, vast = [], [0.0]
    endless.append(endless)
    for _ in range(15):
        vast = [vast] * 8
    with pytest.raises(ValueError, match="64"):
        xp.asarray(endless)
    with pytest.raises(MemoryError):
        xp.asarray(vast)


def test_asarray_copies_only_when_it_may_or_must():
    source = np.arange(6.0)
    x = xp.asarray(source, copy=False)
    assert xp.asarray(x) is xp.asarray(x, dtype=xp.float64) is x
    assert np.shares_memory(x, source)
    assert not np.shares_memory(xp.asarray(x, copy=True), source)
    for values, dtype in (([1], None), (1, None), (source, "int8"), (source.astype(">f8"), None)):
        with pytest.raises(ValueError, match="copy"):
            xp.asarray(values, dtype=dtype, copy=False)


def test_factories():
    assert_same(xp.zeros((2, 0, 3), dtype=xp.int8), np.zeros((2, 0, 3), np.int8))
    assert_same(xp.zeros(np.array([2, 3]), device="cpu"), np.zeros((2, 3)))
    assert xp.empty(shape=xp.asarray(4)).shape == (4,)
    assert xp.empty(()).shape == ()
    assert str(inspect.signature(xp.zeros)) == "(shape, *, dtype=None, device=None)"


@pytest.mark.parametrize(
    ("shape", "error"),
    [
        (-1, ValueError),
        (2**64, ValueError),
        ((2**40, 2**40), ValueError),
        (range(10**12), ValueError),
        (2**58, MemoryError),
        (2.0, TypeError),
        ((2, None), TypeError),
    ],
)
def test_factories_refuse_bad_shapes(shape, error):
    for factory in (xp.empty, xp.zeros):
        with pytest.raises(error, match=factory.__name__):
            factory(shape)


def test_the_only_device_is_the_cpu():
    x = xp.zeros(1)
    assert x.to_device(x.device) is x
    for attempt in (lambda: x.to_device("cuda"), lambda: xp.asarray(x, device="cuda")):
        with pytest.raises(ValueError, match="cuda"):
            attempt()


# Views and casts


def test_reshape_copies_only_when_it_may_or_must():
    values = np.arange(24).reshape(4, 6)
    x = xp.asarray(values)
    assert xp.reshape(x[:, ::2], (2, 2, -1), copy=False).storage is x.storage
    assert xp.reshape(x, -1, copy=True).storage is not x.storage
    assert_same(xp.reshape(x.T, [3, 8]), values.T.reshape(3, 8))
    with pytest.raises(ValueError, match="reshape: .*without a copy"):
        xp.reshape(x.T, (24,), copy=False)
    with pytest.raises(ValueError, match=r"\(4, 6\) to \(5, -1\)"):
        xp.reshape(x, (5, -1))


def test_transposes():
    values = np.arange(24).reshape(2, 3, 4)
    x = xp.asarray(values)
    assert_same(xp.permute_dims(x, (2, 0, -2)), values.transpose(2, 0, 1))
    assert_same(x.mT, values.mT)
    assert_same(x[0].T, values[0].T)
    for attempt in (lambda: x.T, lambda: x[0, 0].mT, lambda: xp.permute_dims(x, (0, 1))):
        with pytest.raises(ValueError):
            attempt()
    with pytest.raises(np.exceptions.AxisError):
        xp.permute_dims(x, (0, 1, 3))


def test_astype():
    values = np.array([[1.5, -2.5], [1e10, np.nan]])
    want = np.array([[1, -2], [127, 0]], np.int8)
    x = xp.asarray(values)
    assert_same(xp.astype(x.T, xp.int8), want.T)
    assert type(xp.astype(values, "int8")) is np.ndarray
    assert xp.astype(x, xp.float64, copy=False) is x
    assert xp.astype(x, xp.float64).storage is not x.storage
    for out in (np.empty((2, 2), np.int8), np.empty((2, 2), ">f4")):
        assert xp.astype(x, xp.int8, out=out) is out
        np.testing.assert_array_equal(out, want)
    with pytest.raises(TypeError, match="astype: "):
        xp.astype(x, xp.float32, out=np.empty((2, 2), np.int8))


# Indexing


def random_key(rng, shape):
    def bound():
        return rng.choice([None, rng.randint(-7, 7), rng.choice([-1, 1]) * 2**70])

    key = [
        rng.randrange(-length, length)
        if length and rng.random() < 0.3
        else slice(bound(), bound(), rng.choice([None, 1, 2, -1, -3, 2**62, -(2**70)]))
        for length in shape
    ]
    start = rng.randint(0, len(key))
    key[start : rng.randint(start, len(key))] = [...]
    for _ in range(rng.randint(0, 2)):
        key.insert(rng.randint(0, len(key)), None)
    return tuple(key)


def test_basic_indexing_agrees_with_numpy():
    rng = random.Random(5)
    for _ in range(1500):
        shape = [rng.randint(0, 5) for _ in range(rng.randint(0, 4))]
        values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
        x, key = xp.asarray(values, copy=True), random_key(rng, shape)
        view = x[key]
        assert_same(view, values[key])
        assert view.storage is x.storage and 0 <= view.offset <= x.storage.nbytes
        x[key] = values[key] = -values[key]
        assert_same(x, values)


def test_one_element_is_a_view_that_can_be_written_through():
    x = xp.zeros((2, 3), dtype=xp.int16)
    element = x[np.int8(1), xp.asarray(-1)]
    element[()] = 5
    element += 2
    assert (element.shape, x.tolist()) == ((), [[0, 0, 0], [0, 0, 7]])


@pytest.mark.parametrize(
    "key", [2, -3, 2**70, (0, 3), (0, 0, 0), (..., ...), 1.0, np.float64(1), "a", (None,) * 63]
)
def test_bad_indices(key):
    x = xp.zeros((2, 3))
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 1


def test_assignment_broadcasts_and_casts():
    x = xp.zeros((2, 3), dtype=xp.uint64)
    x[0] = [[[1, 2, 2**64 - 1]]]
    x[1, :2] = np.float32(7.9)
    assert x.tolist() == [[1, 2, 2**64 - 1], [7, 7, 0]]
    for value, error in ((-1, OverflowError), ([1, 2], ValueError), (1j, TypeError)):
        with pytest.raises(error):
            x[0] = value
    with pytest.raises(TypeError):
        del x[0]
    assert x.tolist() == [[1, 2, 2**64 - 1], [7, 7, 0]]


# Conversions


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_elements_become_python_numbers(name):
    values = np.array([[0, 1], [2, 100]]).astype(name)
    x = xp.asarray(values)
    assert repr(x.T.tolist()) == repr(values.T.tolist())
    assert repr(x[1:, 1].item()) == repr(values[1, 1].item())
    assert [bool(element) for element in x[0]] == [False, True]
    assert complex(x[1, 1]) == complex(values[1, 1])


def test_conversions_refuse_what_would_lose_meaning():
    assert operator.index(xp.asarray(2**64 - 1)) == 2**64 - 1
    assert (int(xp.asarray(-1e20)), float(xp.asarray(True))) == (-(10**20), 1.0)
    assert bool(xp.asarray(np.nan)) and bool(xp.asarray(1j))
    for convert, value, error in [
        (operator.index, 1.0, TypeError),
        (operator.index, True, TypeError),
        (float, 1j, TypeError),
        (float, [1.0], TypeError),
        (int, np.nan, ValueError),
        (int, np.inf, OverflowError),
        (bool, [1, 2], ValueError),
        (bool, [], ValueError),
        (Tensor.item, [1, 2], ValueError),
        (len, 1, TypeError),
        (iter, 1, TypeError),
        (hash, 1, TypeError),
    ]:
        with pytest.raises(error):
            convert(xp.asarray(value))


def test_a_tensor_is_a_sequence_of_rows():
    x = xp.asarray([[1, 2], [3, 4], [5, 6]])
    assert (len(x), [row.tolist() for row in reversed(x)]) == (3, [[5, 6], [3, 4], [1, 2]])
    assert 4 in x and 7 not in x and "a" not in x


def test_text():
    x = xp.asarray([[1.5, 2], [3, 4]], dtype=xp.float32)
    assert repr(x) == "Tensor([[1.5, 2. ],\n        [3. , 4. ]], dtype=float32)"
    assert str(x) == f"{x}" == str(np.asarray(x))
    assert (f"{x[0, 0]:.2f}", repr(x[0, 0])) == ("1.50", "Tensor(1.5, dtype=float32)")
    assert repr(xp.zeros((0, 3), dtype=xp.bool)) == "Tensor([], shape=(0, 3), dtype=bool)"
    assert repr(xp.asarray([1.5, -2], dtype=xp.bfloat16)) == "Tensor([1.5, -2], dtype=bfloat16)"
    assert "..." in repr(_core.broadcast_to(x, (10**12, 2, 2)))


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize("name", ["bool", "bfloat16", "complex64"])
def test_pickles_and_copies_are_independent_and_writable(name, protocol):
    x = xp.asarray([[0, 1, 1], [1, 0, 1]], dtype=name)
    for view in (x, x.T, x[1], x[0, 1], x[:0], x[:, ::-2], _core.broadcast_to(x[0, 1], (3,))):
        for twin in (pickle.loads(pickle.dumps(view, protocol)), copy.copy(view)):
            assert (twin.dtype, twin.shape, twin.tolist()) == (x.dtype, view.shape, view.tolist())
            twin[...] = 0
    assert x.tolist() == copy.deepcopy(x).tolist() == [[0, 1, 1], [1, 0, 1]]


def test_weak_references():
    x = xp.zeros(1)
    reference = weakref.ref(x)
    assert reference() is x
    del x
    gc.collect()
    assert reference() is None


def test_the_namespace():
    x = xp.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2025.12") is xp
    with pytest.raises(ValueError, match="1999"):
        x.__array_namespace__(api_version="1999.12")
