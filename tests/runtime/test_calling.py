"""The op object: arguments, results, operators, errors and lifetimes."""

import ctypes
import gc
import inspect
import operator
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opsmith as xp
from opsmith import Tensor
from opsmith.runtime import _core

OPS = """
ops:
  affine:
    signature: (x, /, bias=None, *, scale, shift=0, negate=False)
    dtypes: float64
    formula: |
      y = x * scale + shift
      if bias is not None:
          y += bias
      return -y if negate else y
  bounds:
    signature: (x[n]) -> (low, high)
    dtypes: float32
    formula: |
      low = min(x)
      high = max(x)
  checked:
    signature: (x)
    dtypes: uint8
    formula: |
      assert x > 0, "100% positive"
      return x
"""


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


def test_arguments_by_position_and_name(lib):
    assert lib.affine(2, scale=3).item() == lib.affine(2, None, scale=3).item() == 6
    assert lib.affine(2, bias=1, scale=np.float32(3), shift=np.int8(4), negate=np.True_) == -11
    assert lib.affine(2, **{"".join(["sca", "le"]): xp.asarray(0.5)}) == 1
    assert list(inspect.signature(lib.affine).parameters)[:3] == ["x", "bias", "scale"]


@pytest.mark.parametrize(
    ("args", "kwargs", "error", "named"),
    [
        ((), {}, TypeError, "'x'"),
        ((), {"x": 1}, TypeError, "positional-only"),
        ((1, 2, 3), {}, TypeError, "at most 2"),
        ((1, 2), {"bias": 2}, TypeError, "multiple values"),
        ((1,), {"axis": 0}, TypeError, "'axis'"),
        ((None,), {}, TypeError, "None"),
        (("1",), {}, TypeError, "str"),
        ((np.array(["1"]),), {}, TypeError, "U1"),
        ((1,), {"scale": "2"}, TypeError, "scale"),
        ((1,), {"scale": np.complex64(1j)}, TypeError, "scale"),
        ((1,), {"shift": 0.5}, TypeError, "shift"),
        ((1,), {"shift": 2**63}, OverflowError, "shift"),
        ((1,), {"negate": "no"}, TypeError, "negate"),
        ((1,), {"out": [0.0]}, TypeError, "out"),
        ((1,), {"out": bytes(8)}, (TypeError, ValueError), "out"),
        (([1, 2], [1, 2, 3]), {}, ValueError, r"\(3,\)"),
    ],
)
def test_bad_arguments_name_the_op_and_the_cause(lib, args, kwargs, error, named):
    with pytest.raises(error, match=f"^affine.*{named}"):
        lib.affine(*args, **{"scale": 1, **kwargs})


def test_a_required_parameter_is_required(lib):
    with pytest.raises(TypeError, match="affine.*'scale'"):
        lib.affine(1)


def test_the_kind_of_result():
    array, tensor = np.ones(2), xp.zeros(2)
    for left, right, kind in [
        (array, tensor, Tensor),
        (array, 1, np.ndarray),
        (array, [1, 2], np.ndarray),
        (np.array(1.0), np.float64(1), np.ndarray),
        (memoryview(array), array, np.ndarray),
        (memoryview(array), 1, Tensor),
        ([1], 2, Tensor),
    ]:
        assert type(xp.add(left, right)) is type(xp.add(right, left)) is kind


def test_only_python_numbers_are_weak():
    x = np.ones(2, np.float32)
    assert xp.add(x, 0.5).dtype == np.float32
    for strong in (np.float64(0.5), np.array(0.5), [0.5]):
        assert xp.add(x, strong).dtype == np.float64


def test_lists_take_the_dtype_of_an_op_that_has_no_other(lib):
    assert lib.bounds([1.5, 2.5]).low.dtype is xp.float32
    assert lib.checked([1, 255]).tolist() == [1, 255]
    with pytest.raises(OverflowError, match="checked"):
        lib.checked([256])
    with pytest.raises(TypeError, match="checked"):
        lib.checked([1.5])


def test_a_large_numpy_result_is_an_ordinary_aligned_array():
    values = np.arange(60_000.0).reshape(200, 300).T
    result = xp.add(values, values)
    assert type(result) is np.ndarray and result.flags.writeable and result.ctypes.data % 64 == 0
    np.testing.assert_array_equal(result, 2 * values)


def test_several_results(lib):
    x = np.array([[1, 5], [7, 3]], np.float32)
    result = pickle.loads(pickle.dumps(lib.bounds(x, axis=np.int64(0), keepdims=True)))
    assert (result.low.tolist(), result.high.tolist()) == ([[1, 3]], [[7, 5]])
    out = xp.zeros(2)
    low, high = lib.bounds(x, out=(None, out))
    assert high is out and (low.tolist(), out.tolist()) == ([1, 3], [5, 7])
    with pytest.raises(TypeError, match="bounds: out"):
        lib.bounds(x, out=out)
    with pytest.raises(ValueError, match="bounds: out"):
        lib.bounds(x, out=(out,))


def test_axes(lib):
    x = np.ones((2, 2), np.float32)
    with pytest.raises(np.exceptions.AxisError, match="bounds"):
        lib.bounds(x, axis=2)
    for axis in (1.0, True, "0", (0, 1)):
        with pytest.raises(TypeError, match="bounds"):
            lib.bounds(x, axis=axis)


def test_a_failed_assert_leaves_out_alone(lib):
    out = np.full(2, 9, np.uint8)
    with pytest.raises(ValueError, match="checked: 100% positive"):
        lib.checked(np.array([1, 0], np.uint8), out=out)
    assert out.tolist() == [9, 9]


def test_a_result_too_large_for_memory():
    column = np.broadcast_to(0.0, (2**29, 1))
    with pytest.raises(MemoryError, match="add"):
        xp.add(column, column.T)


def test_the_table_entry(lib):
    entry = lib.affine._entry()
    assert [(x["name"], x["required"]) for x in entry["inputs"]] == [("x", True), ("bias", False)]
    assert [repr(p["default"]) for p in entry["parameters"]] == ["None", "0", "False"]
    assert entry["kernels"] == ((xp.float64, (xp.float64,) * 3),)
    entry = lib.bounds._entry()
    assert (entry["inputs"][0]["dims"], entry["default_axis"]) == ((0,), -1)
    assert entry["sizes"] == (("n", -1),)
    assert {"has_axis", "has_keepdims"} <= entry["flags"]


def test_a_table_of_another_version_is_refused():
    table = ctypes.c_uint32(999)
    with pytest.raises(ImportError, match="version 999"):
        _core.load_ops(ctypes.addressof(table))


def test_an_unknown_cpu_target_is_refused():
    command = [sys.executable, "-c", "import opsmith"]
    done = subprocess.run(command, env={**os.environ, "OPSMITH_CPU": "avx3"}, capture_output=True)
    assert b"OPSMITH_CPU is 'avx3'" in done.stderr


# Operators

ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and_ or_ xor lshift rshift".split()  # noqa: SIM905


@pytest.mark.parametrize("name", [*ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge"])
def test_binary_operators_give_a_tensor_from_either_side(name):
    function = getattr(operator, name)
    a, b = np.array([[8, 1], [4, 2]]), np.array([[1, 4], [2, 2]])
    others = [a, a.tolist()] + ([] if name == "matmul" else [4, np.int64(4)])
    for other in others:
        for got, want in [
            (function(other, xp.asarray(b)), function(other, b)),
            (function(xp.asarray(b), other), function(b, other)),
        ]:
            assert type(got) is Tensor
            np.testing.assert_allclose(np.asarray(got), want, rtol=1e-15, strict=True)


@pytest.mark.parametrize("name", ARITHMETIC)
def test_in_place_operators_keep_the_tensor(name):
    function = getattr(operator, "i" + name.rstrip("_"))
    want = np.array([[8, 1], [4, 2]], float if name == "truediv" else int)
    x = xp.asarray(want, copy=True)
    assert function(x, x.T) is x
    assert x.tolist() == function(want, want.T.copy()).tolist()


@pytest.mark.parametrize("function", [operator.iadd, operator.imatmul])
def test_in_place_operators_keep_the_dtype_and_shape(function):
    x = xp.asarray([[1, 2], [3, 4]])
    with pytest.raises(TypeError):
        function(x, np.ones((2, 2)))
    with pytest.raises(ValueError):
        function(x, np.ones((3, 2, 2), int))
    assert x.tolist() == [[1, 2], [3, 4]]


def test_unary_operators_and_divmod():
    x = xp.asarray([-7, 2])
    results = [-x, +x, abs(x), ~x, *divmod(x, 3)]
    assert [r.tolist() for r in results] == [[7, -2], [-7, 2], [7, 2], [6, -3], [-3, 0], [2, 2]]


def test_strangers_get_their_turn():
    class Stranger:
        def __radd__(self, other):
            return "theirs"

    class OptedOut(Stranger):
        __array__, __array_ufunc__ = np.ones(1).__array__, None

    x = xp.zeros(1)
    assert x + Stranger() == x + OptedOut() == "theirs"
    assert (operator.eq(x, None), x != "a") == (False, True)
    with pytest.raises(TypeError):
        x * "a"
    with pytest.raises(TypeError):
        pow(x, 2, 3)


# Threads and lifetimes


def test_the_thread_count():
    before = xp.get_num_threads()
    xp.set_num_threads(3)
    with pytest.raises(ValueError, match="set_num_threads"):
        xp.set_num_threads(0)
    assert xp.get_num_threads() == 3
    xp.set_num_threads(before)


def test_python_threads_call_at_once():
    values = np.arange(200_000.0)

    def work(k):
        return all(np.array_equal(xp.add(values, k), values + k) for _ in range(5))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_calls_leak_nothing_whether_or_not_they_fail(lib):
    array, swapped, rows = np.ones(4), np.ones(4, ">f8"), np.ones((2, 2), np.float32)
    x, values, big = xp.asarray(array), [1.5, 2.5], 2**70
    calls = [
        lambda: (x + array, array + x, x + big, xp.add(swapped, 1, out=swapped)),
        lambda: (lib.bounds(rows), lib.bounds(values), lib.bounds._entry()),
        lambda: (x[1:], x.storage.weak().lock(), np.from_dlpack(x), np.asarray(x), x.tolist()),
        lambda: (xp.reshape(rows.T, -1), xp.astype(swapped, "int8"), xp.asarray([array])),
        lambda: (xp.add(memoryview(array), x), xp.from_dlpack(x.__dlpack__())),
        # With a Python number, every ufunc of NumPy 2.1.0 leaks a reference to the dtype.
        lambda: (xp.add.ufunc(array, array), pickle.loads(pickle.dumps(x))),
        lambda: xp.add(swapped, values),
        lambda: xp.add(values, "a"),
        lambda: xp.add(swapped, x, out=values),
        lambda: xp.asarray([1, big], dtype=xp.int8),
        lambda: lib.bounds(rows, axis=5),
        lambda: lib.bounds(rows[:, :0]),
        lambda: lib.checked([0]),
        lambda: x[None, 9],
        lambda: xp.reshape(array, (3,)),
    ]
    watched = (array, swapped, rows, x, values, big, array.dtype, xp.float64, Tensor, lib.bounds)

    def measure(repeats):
        for call in calls * repeats:
            try:  # noqa: SIM105
                call()
            except (TypeError, ValueError, IndexError, OverflowError):
                pass
        gc.collect()
        # The cache of types holds on to some thousand names.
        sys._clear_internal_caches() if sys.version_info >= (3, 13) else sys._clear_type_cache()
        return [*map(sys.getrefcount, watched), x.storage.use_count], sys.getallocatedblocks()

    (counts, blocks), (later_counts, later_blocks) = measure(100), measure(1000)
    assert later_counts == counts
    assert later_blocks - blocks < 200
