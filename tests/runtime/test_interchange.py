"""Memory passing between tensors and NumPy, buffers and DLPack."""

import ctypes
import hashlib
import subprocess
import sys
import threading
import weakref

import ml_dtypes
import numpy as np
import pytest

import opsmith as xp
from opsmith import Tensor
from opsmith.runtime import _core


class Producer:
    """Offers another object's memory through DLPack alone."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return 1, 0


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def views_of(values):
    return values, values.T, values[1:, ::-2], values[1, 1, ...], values[:0]


IMPORTS = [
    xp.asarray,
    xp.from_dlpack,
    lambda source: xp.asarray(memoryview(source)),
    lambda source: xp.asarray(Producer(source)),
    lambda source: xp.from_dlpack(Producer(source), device="cpu", copy=False),
    lambda source: xp.from_dlpack(OldProducer(source)),
]
EXPORTS = [
    np.asarray,
    Tensor.__array__,
    np.from_dlpack,
    lambda x: np.from_dlpack(OldProducer(x)),
    lambda x: np.asarray(memoryview(x)),
]


@pytest.mark.parametrize("name", [name for name in _core.dtypes if name != "bfloat16"])
def test_every_route_shares_memory(name):
    for view in views_of(np.arange(12).reshape(3, 4).astype(name)):
        for enter in IMPORTS:
            for leave in EXPORTS:
                back = leave(enter(view))
                assert (back.dtype.char, back.tolist()) == (view.dtype.char, view.tolist())
                assert not view.size or back.ctypes.data == view.ctypes.data


@pytest.mark.parametrize("enter", IMPORTS)
@pytest.mark.parametrize("leave", EXPORTS)
def test_memory_lives_as_long_as_either_side_holds_it(enter, leave):
    source = np.arange(4.0)
    alive = weakref.ref(source)
    back = leave(enter(source)[1:])
    del source
    assert alive() is not None and back.tolist() == [1, 2, 3]
    del back
    assert alive() is None


def test_an_unused_capsule_frees_its_memory():
    for version in (None, (1, 0)):
        x = xp.zeros(2)
        weak, capsule = x.storage.weak(), x.__dlpack__(max_version=version)
        del x
        assert ("versioned" in repr(capsule)) == bool(version) and weak.lock() is not None
        del capsule
        assert weak.lock() is None


def test_a_capsule_is_used_once():
    capsule = np.arange(3).__dlpack__()
    assert xp.from_dlpack(capsule).tolist() == [0, 1, 2]
    with pytest.raises(BufferError, match="unused"):
        xp.from_dlpack(capsule)


def test_read_only_memory_stays_so_on_every_route():
    source = np.arange(3.0)
    source.flags.writeable = False
    for enter in IMPORTS[:-1]:
        x = enter(source)
        assert x.readonly and x[1:].readonly and memoryview(x).readonly
        assert not any(leave(x).flags.writeable for leave in EXPORTS[:3])
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 1
        with pytest.raises(BufferError):
            x.__dlpack__()
    assert xp.asarray(np.broadcast_to(xp.zeros(1), (3,))).readonly


@pytest.mark.parametrize("length", [3, 100])
def test_a_numpy_array_of_any_layout_can_be_made_writable_again(length):
    x = xp.zeros((length, length))
    for array in (xp.sin(np.ones(x.shape).T), x.T.__array__(), x[::-1, 1].__array__()):
        array.flags.writeable = False
        array.flags.writeable = True
        array[...] = 7
    assert xp.asarray(array).storage is x.storage and float(x[0, 0]) == 7
    with pytest.raises(ValueError, match="WRITEABLE"):
        xp.broadcast_to(x, (2, *x.shape)).__array__().flags.writeable = True


@pytest.mark.parametrize("name", ["bool", "int64", "uint8", "float32", "complex64", "bfloat16"])
def test_equal_dtypes_hash_alike(name):
    assert {np.dtype(name): "found"}[xp.DType(name)] == "found"


def test_dlpack_options():
    x = xp.asarray([1.0, 2.0])
    assert not np.shares_memory(np.from_dlpack(x, copy=True), x)
    assert not np.shares_memory(xp.from_dlpack(Producer(x), copy=True), x)
    assert x.__dlpack_device__() == (1, 0)
    with pytest.raises(BufferError, match="device"):
        x.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="stream"):
        x.__dlpack__(stream=1)
    with pytest.raises(AttributeError, match="__dlpack__"):
        xp.from_dlpack([1])


def test_strides_that_dlpack_cannot_express_are_copied():
    records = np.array([(0, 1.5), (0, 2.5)], [("tag", "u1"), ("value", "f8")])
    x = xp.asarray(records["value"])
    assert np.from_dlpack(x).tolist() == [1.5, 2.5]
    with pytest.raises(BufferError):
        np.from_dlpack(x, copy=False)


def test_the_deleter_runs_on_a_thread_without_the_gil():
    source = np.arange(3.0)
    alive = weakref.ref(source)
    capsule = xp.asarray(source).__dlpack__(max_version=(1, 0))
    del source
    pointer_type, name_type = ctypes.c_void_p, ctypes.c_char_p
    get = ctypes.PYFUNCTYPE(pointer_type, ctypes.py_object, name_type)
    rename = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, name_type)
    managed = get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    rename(("PyCapsule_SetName", ctypes.pythonapi))(capsule, None)
    deleter = ctypes.CFUNCTYPE(None, pointer_type)(pointer_type.from_address(managed + 16).value)
    thread = threading.Thread(target=deleter, args=(managed,))  # ctypes releases the GIL
    thread.start()
    thread.join()
    assert alive() is None


def test_the_deleter_may_run_after_the_interpreter_has_gone():
    run_python("""
import ctypes, numpy, opsmith
capsule = opsmith.asarray(numpy.arange(3.0)).__dlpack__(max_version=(1, 0))
api, pointer = ctypes.pythonapi, ctypes.c_void_p
api.PyCapsule_GetPointer.restype = pointer
managed = api.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor_versioned")
api.PyCapsule_SetName(ctypes.py_object(capsule), None)
ctypes.CDLL(None)["__cxa_atexit"](pointer.from_address(managed + 16), pointer(managed), None)
""")


def test_round_trips_through_numpy_build_no_chain():
    x = first = xp.zeros(4)
    for leave in (np.asarray, Tensor.__array__) * 3:
        x = xp.asarray(leave(x)[...])
    assert x.storage is first.storage and first.storage.use_count == 3


def test_buffers():
    x = xp.asarray([[1, 2], [3, 4]], dtype=xp.uint8)
    assert hashlib.md5(x).digest() == hashlib.md5(bytes([1, 2, 3, 4])).digest()
    assert memoryview(x.T).tobytes() == bytes([1, 3, 2, 4])
    with pytest.raises(BufferError, match="contiguous"):
        hashlib.md5(x.T)
    assert xp.asarray(b"ab").tolist() == [97, 98]
    assert xp.asarray((ctypes.c_int16.__ctype_be__ * 2)(1, 2)).tolist() == [1, 2]


def test_swapped_bytes_are_read_and_written_by_value():
    swapped = np.arange(3, dtype=">i4")
    assert xp.asarray(swapped).tolist() == [0, 1, 2]
    assert xp.add(swapped, 1, out=swapped) is swapped
    assert swapped.tolist() == [1, 2, 3]
    swapped.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        xp.add(swapped, 1, out=swapped)


def test_bfloat16():
    values = np.array([1.5, -3e38], ml_dtypes.bfloat16)
    x = xp.asarray(values)
    assert x.dtype is xp.DType(ml_dtypes.bfloat16) is xp.bfloat16
    assert np.asarray(x).dtype == values.dtype and np.shares_memory(x, values)
    assert xp.from_dlpack(Producer(x)).tolist() == values.astype(float).tolist()
    with pytest.raises(BufferError, match="bfloat16"):
        memoryview(x)


def test_bfloat16_needs_ml_dtypes_only_for_numpy():
    printed = run_python("""
import sys; sys.modules["ml_dtypes"] = None
import numpy, opsmith
x = opsmith.asarray([1.5], dtype="bfloat16")
print({x.dtype: x + x}[opsmith.bfloat16], opsmith.add.ufunc(1, 2))
try: numpy.asarray(x)
except TypeError as error: print(error)
""")
    assert printed.startswith("[3] 3\nNumPy has no bfloat16 without the ml_dtypes package")


def test_array_method_honours_dtype_and_copy():
    x = xp.asarray([1.5])
    assert x.__array__(np.float32).dtype == np.float32
    assert not np.shares_memory(x.__array__(copy=True), x)
    with pytest.raises(ValueError):
        x.__array__(np.float32, copy=False)


def test_numpy_functions_take_tensors():
    values = np.arange(6.0).reshape(2, 3)
    x = xp.asarray(values, copy=True)
    for function in (
        np.sin,
        np.mean,
        np.std,
        np.add.reduce,
        lambda a: np.concatenate([a, values]),
        lambda a: np.clip(values, a, 3),
        lambda a: np.reshape(a, -1),
    ):
        assert isinstance(function(x), np.ndarray | np.generic)
        np.testing.assert_array_equal(function(x), function(values), strict=True)
    assert np.negative(values, out=x) is x
    assert x.tolist() == (-values).tolist()


def test_in_place_on_an_array_writes_the_array():
    values = alias = np.ones(2)
    alias += xp.asarray([1.0, 2.0])
    assert alias is values and values.tolist() == [2, 3]
