"""A built library's C functions, called through cffi."""

import gc

import numpy as np
import pytest

import opsmith

DECLARED = """\
library: dsp
ops:
  mix:
    signature: (x, int=2, *, gain=1.0, options=0) -> (total, product)
    dtypes: [float32, float64]
    formula: |
      assert gain > 0, "the gain must be 100% positive"
      total = gain * (x + int) + options
      product = x * int
  flip:
    signature: (x[n]) -> y[n]
    dtypes: [float64]
    formula: |
      for i in range(n):
          y[i] = x[n - 1 - i]
  total:
    signature: (x[n], *, axis=None, dtype=None)
    dtypes: [float64]
    formula: sum(x)
"""


@pytest.fixture(scope="module")
def dsp():
    return opsmith.build(text=DECLARED)


def pointer(values):
    return opsmith.to_pointer(opsmith.asarray(values))


def call(library, name, *arguments, results=1):
    places = [library.ffi.new("opsmith_tensor **") for _ in range(results)]
    assert getattr(library.lib, name)(*arguments, *places) == 0, message(library)
    return [opsmith.from_pointer(place[0]) for place in places]


def message(library):
    return library.ffi.string(library.lib.dsp_opsmith_error()).decode()


def test_a_flat_function_may_write_over_its_input(dsp):
    x = np.arange(4.0)
    memory = dsp.ffi.from_buffer("double[]", x)
    assert dsp.lib.dsp_flip_float64(4, memory, memory) == 0
    assert x.tolist() == [3, 2, 1, 0]


def test_a_flat_function_reports_failure(dsp):
    x, total, product = (dsp.ffi.new("float[]", [3.0]) for _ in range(3))
    assert dsp.lib.dsp_mix_float32(1, x, x, -1.0, 0, total, product) != 0
    assert message(dsp) == "mix: the gain must be 100% positive"
    assert dsp.lib.dsp_mix_float32(-1, x, x, 1.0, 0, total, product) != 0
    assert dsp.lib.dsp_mix_float32(1, dsp.ffi.NULL, x, 1.0, 0, total, product) != 0
    assert dsp.lib.dsp_mix_float32(1, x, x, 2.0, 1, total, product) == 0
    assert (total[0], product[0]) == (13, 9)


def test_a_tensor_function_broadcasts_and_promotes(dsp):
    column, row = pointer(np.float32([[1], [2]])), pointer(np.int32([10, 20]))
    gc.collect()
    total, product = call(dsp, "dsp_mix_tensor", column, row, 2.0, 1, results=2)
    assert total.tolist() == [[23, 43], [25, 45]] and product.tolist() == [[10, 20], [20, 40]]
    assert (
        total.dtype == opsmith.float64
        and total.storage.use_count == opsmith.zeros(1).storage.use_count
    )


def test_a_null_input_takes_its_weak_default(dsp):
    x = pointer(np.float32([1]))
    total, _ = call(dsp, "dsp_mix_tensor", x, dsp.ffi.NULL, 1.0, 0, results=2)
    assert total.tolist() == [3] and total.dtype == opsmith.float32


def test_a_tensor_function_takes_an_axis_and_a_tensor_to_write_into(dsp):
    x = np.array([[1.0, 2.0], [3.0, 4.0]])
    tensor = pointer(x)
    assert dsp.lib.dsp_flip_tensor(tensor, 0, dsp.ffi.new("opsmith_tensor **", tensor)) == 0
    assert x.tolist() == [[3, 4], [1, 2]]


@pytest.mark.parametrize("axes", [None, (1,), (0, -1)])
def test_a_reduction_takes_axes_a_dtype_and_keepdims(axes, dsp):
    x = np.arange(24.0).reshape(2, 3, 4)
    given = (axes, len(axes)) if axes else (dsp.ffi.NULL, 0)
    for code, dtype in [("OPSMITH_DTYPE_COUNT", "float64"), ("OPSMITH_FLOAT32", "float32")]:
        (total,) = call(dsp, "dsp_total_tensor", pointer(x), *given, getattr(dsp.lib, code), True)
        expected = x.sum(axes, dtype, keepdims=True)
        np.testing.assert_array_equal(np.asarray(total), expected, strict=True)


def test_a_tensor_function_reports_failure(dsp):
    place = dsp.ffi.new("opsmith_tensor **")
    assert dsp.lib.dsp_flip_tensor(pointer([1.0]), 3, place) != 0
    assert message(dsp).startswith("flip: ") and "3" in message(dsp) and not place[0]
    assert dsp.lib.dsp_flip_tensor(dsp.ffi.NULL, 0, place) != 0
    assert dsp.lib.dsp_flip_tensor(pointer([1.0]), 0, dsp.ffi.NULL) != 0
    with pytest.raises(ValueError, match="NULL"):
        opsmith.from_pointer(place[0])
    with pytest.raises(TypeError, match="opsmith_tensor"):
        opsmith.from_pointer(place)


def test_the_standard_library_has_them_too():
    (total,) = call(opsmith, "opsmith_add_tensor", pointer([1, 2]), pointer([[10], [20]]))
    assert total.tolist() == [[11, 12], [21, 22]]
