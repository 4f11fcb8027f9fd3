"""`op.ufunc`, against NumPy's own functions and against the direct call."""

import functools
import pickle

import dask.array as da
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from support import declarations

import opsmith as xp
from opsmith.runtime import _core

pytestmark = pytest.mark.filterwarnings("error")

OPS = """
ops:
  horner:
    doc: Appends a binary digit.
    signature: (total, digit)
    dtypes: [int32, float32, float64]
    formula: |
      assert digit >= 0, "a digit is negative"
      return 2 * total + digit
  affine:
    signature: (x, *, scale=2.0, shift=0, negate=False) -> (y, is_large)
    dtypes: [float32, float64]
    types: {is_large: bool}
    formula: |
      y = -(x * scale + shift) if negate else x * scale + shift
      is_large = y > 10
  pick:
    signature: (x[n], at, *, scale=1.0)
    dtypes: float64
    types: {at: int64}
    formula: x[at] * scale
  transform:
    signature: (m[3, k], x[k]) -> y[3]
    dtypes: float64
    formula: y[:] = m @ x
  steps:
    signature: (x[n]) -> d[n - 1]
    dtypes: float64
    formula: d[:] = x[1:] - x[:-1]
  both: {signature: "(a, b)", dtypes: bool, types: {a: truth, b: truth}, formula: a and b}
  tally: {signature: "(total, test)", dtypes: float64, types: {test: truth}, formula: total + test}
  head:
    signature: (x[n], *, count=2) -> y[count]
    dtypes: float64
    formula: y[:] = x[:count]
"""


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


def assert_same(got, want):
    np.testing.assert_array_equal(got, want, strict=True)


def test_it_is_one_real_ufunc(lib):
    ufunc = lib.horner.ufunc
    assert type(ufunc) is np.ufunc and ufunc is lib.horner.ufunc
    assert (ufunc.__name__, ufunc.types) == ("horner", ["ii->i", "ff->f", "dd->d"])
    assert "Appends a binary digit." in ufunc.__doc__
    assert lib.affine.ufunc.types == ["fdll->f?", "ddll->d?"]


@pytest.mark.parametrize("name", ["add", "divide", "less", "atan2"])
def test_it_promotes_and_computes_as_the_op_does(name):
    op = getattr(xp, name)
    arrays = [np.array([1, 3]).astype(dtype.dtype) for dtype in _core.dtypes.values()]
    for left in arrays:
        for right in (*(array[::-1] for array in arrays), np.longlong(2), True, 2, 2.5, 1j):
            try:
                want = op(left, right)
            except TypeError:
                with pytest.raises(TypeError, match=name):
                    op.ufunc(left, right)
            else:
                assert_same(op.ufunc(left, right), want)


def test_bfloat16_has_a_loop():
    x = np.array([1.5, 256], ml_dtypes.bfloat16)
    assert_same(xp.add.ufunc(x, x), x + x)


@pytest.mark.parametrize("other", [np.array(["a"]), np.array([None]), np.zeros(1, "M8[s]")])
def test_other_dtypes_are_refused(lib, other):
    with pytest.raises(TypeError, match="horner"):
        lib.horner.ufunc(other, 1)


def test_parameters_take_no_part_in_promotion(lib):
    for given, promoted in (("f4", "f4"), ("f2", "f4"), ("i2", "f8")):
        y, is_large = lib.affine.ufunc(np.array([1, 4], given), np.float64(3), np.int8(1), False)
        assert_same(y, np.array([4, 13], promoted))
        assert_same(is_large, np.array([False, True]))
    with pytest.raises(TypeError):
        lib.affine.ufunc(1.0, 1.0, 0.5, False)


def test_a_truth_input_may_have_any_dtype():
    tests = [np.array([3, 0]).astype(dtype.dtype) for dtype in _core.dtypes.values()]
    tests += [np.array(x) for x in ([np.nan, -0.0], [5e-324, 0], [1j, 0], np.uint64([2**63, 0]))]
    for test in (*tests, 0.5, 0, 1j):
        assert_same(xp.where.ufunc(test, np.int8(1), 2), np.where(test, np.int8(1), 2))


def test_truth_inputs_still_reduce_and_accumulate(lib):
    x, out = np.array([1.5, 0.5, 0, 2]), np.empty(4, bool)
    assert_same(lib.both.ufunc(x, x[::-1]), np.logical_and(x, x[::-1]))
    assert_same(lib.both.ufunc.accumulate(x, out=out), np.logical_and.accumulate(x))
    assert lib.both.ufunc.reduce(x[:2]) and not lib.both.ufunc.reduce(x)
    assert lib.tally.ufunc.accumulate(x, out=np.empty(4)).tolist() == [1.5, 2.5, 2.5, 3.5]


def test_only_what_numpy_has_as_a_ufunc_keeps_its_name():
    """Pint would take a ufunc called `sum` for `numpy.sum`, which adds over all axes."""
    assert (xp.sqrt.ufunc.__name__, xp.sum.ufunc.__name__) == ("sqrt", "opsmith.sum")


def test_parameters_may_be_arrays(lib):
    x, scale = np.arange(12.0).reshape(2, 6), np.array([1.0, 1, 2, 3, 3, 3])
    negate = np.array([[False], [True]])
    assert_same(lib.affine.ufunc(x, scale, 1, negate)[0], (x * scale + 1) * [[1], [-1]])
    assert_same(lib.pick.ufunc(x, [1, -1], [10.0, 100.0]), np.array([10.0, 1100.0]))


def test_out_where_and_dtype(lib):
    x, out = np.arange(4.0), np.full(4, -1, np.float32)
    assert lib.horner.ufunc(x, 1, out=out, where=x > 1) is out
    assert out.tolist() == [-1, -1, 5, 7]
    assert_same(lib.horner.ufunc(x, x, dtype=np.float32), (3 * x).astype(np.float32))
    assert_same(lib.horner.ufunc(x, x), 3 * x)
    for dtype in (np.int32, np.complex64):
        with pytest.raises(TypeError, match="horner"):
            lib.horner.ufunc(x, x, dtype=dtype)


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_out_may_overlap(lib, shift):
    memory = np.arange(30_000.0)
    x = memory[1:-1]
    want = 3 * x
    assert_same(lib.horner.ufunc(x, x, out=memory[1 + shift :][: x.size]), want)


@pytest.mark.parametrize("axis", [0, 1])
def test_reduce_and_accumulate_go_in_order(lib, axis):
    digits = np.random.default_rng(1).integers(0, 2, (20, 23)).astype(np.int32)
    reference = np.frompyfunc(lambda total, digit: 2 * total + digit, 2, 1)
    for method, extra in (("reduce", ()), ("accumulate", ()), ("reduceat", ([0, 5, 7],))):
        want = getattr(reference, method)(digits.astype(object), *extra, axis=axis)
        got = getattr(lib.horner.ufunc, method)(digits, *extra, axis=axis)
        assert_same(got, want.astype(np.int32))
    assert lib.horner.ufunc.reduce(digits[0, :0], initial=5) == 5


def test_a_reduction_promotes(lib):
    assert_same(lib.horner.ufunc.reduce(np.array([1, 0, 1], np.int8)), np.int32(5))
    assert_same(lib.horner.ufunc.reduce([1, 0, 1], dtype=np.float32), np.float32(5))
    assert_same(xp.hypot.ufunc.reduce([3, 4]), np.float64(5))


def test_outer_and_at(lib):
    x = np.arange(3.0)
    assert_same(lib.horner.ufunc.outer(x, x), 2 * x[:, None] + x)
    lib.horner.ufunc.at(x, [1, 1, 2], [1, 0, 1])
    assert x.tolist() == [0, 6, 5]


@pytest.mark.parametrize("size", [3, 100_000])
def test_a_kernels_failure_is_raised(lib, size):
    digits = np.zeros(size)
    digits[-1] = -1
    ufunc = lib.horner.ufunc
    for call in (functools.partial(ufunc, 0), ufunc.reduce, ufunc.accumulate):
        with pytest.raises(ValueError, match="horner: a digit is negative"):
            call(digits)
    with pytest.raises(IndexError, match="pick"):
        lib.pick.ufunc(np.ones((size, 2)), 2, 1.0)


def test_no_floating_point_warnings():
    with np.errstate(all="raise"):
        for size in (2, 20_000):
            zeros = np.zeros(size, np.int32)  # a cast makes NumPy look at the flags
            assert np.isnan(xp.divide.ufunc(zeros, zeros)).all()
            assert (xp.log.ufunc(zeros) == -np.inf).all()


def test_rows_and_matrices(lib):
    assert lib.pick.ufunc.signature == "(n),(),()->()"
    assert lib.transform.ufunc.signature == "(3,k),(k)->(3)"
    m, x = np.arange(24.0).reshape(2, 1, 4, 3).mT, np.arange(40.0).reshape(5, 8)[:, ::-2]
    assert_same(lib.transform.ufunc(m, x), (m @ x[..., None])[..., 0])
    assert_same(xp.sum.ufunc(x, axis=0), x.sum(axis=0))
    assert_same(xp.sum.ufunc(x[:, :0]), np.zeros(5))


def test_computed_sizes(lib):
    x = np.arange(12.0).reshape(3, 4) ** 2
    assert_same(lib.steps.ufunc(x), np.diff(x))
    assert_same(lib.steps.ufunc(x, axes=[0, 0]), np.diff(x, axis=0))
    with pytest.raises(ValueError, match="steps"):
        lib.steps.ufunc(x[:, :0])
    with pytest.raises(ValueError, match="steps"):
        lib.steps.ufunc(x, out=np.empty((3, 4)))


def test_an_op_that_cannot_be_one_says_why(lib):
    assert not hasattr(lib.head, "ufunc")
    with pytest.raises(TypeError, match="head can't be a ufunc.*parameter 'count'"):
        lib.head.ufunc(np.ones(3), 2)


def test_it_pickles_and_numpys_still_do(lib):
    for ufunc in (xp.add.ufunc, np.add):
        assert pickle.loads(pickle.dumps(ufunc)) is ufunc
    assert pickle.loads(pickle.dumps(lib.horner.ufunc))(1, 1) == 3


# Names under which NumPy, pandas or Dask has a function of another meaning.
TAKEN_NAMES = ["add", "multiply", "power", "maximum", "less", "sub", "mod", "truediv", "eq", "xor"]


@pytest.fixture(scope="module")
def namesakes():
    saturated = declarations.op("(a, b)", "min(int32(a) + 2 * int32(b), 255)", "uint8")
    return xp.build(text=declarations.library(**dict.fromkeys(TAKEN_NAMES, saturated)))


@pytest.mark.parametrize("name", TAKEN_NAMES)
def test_no_library_takes_it_for_its_own_function(namesakes, name):
    ufunc, x = getattr(namesakes, name).ufunc, np.uint8([100, 3, 200])
    assert_same(ufunc.reduce(x), np.uint8(255))
    assert_same(ufunc.accumulate(x), np.uint8([100, 106, 255]))
    for wrap in (pd.Series, pd.Index, pd.DataFrame, pd.array):
        assert np.ravel(ufunc(wrap(x), wrap(x))).tolist() == [255, 9, 255]
    assert ufunc.reduce(pd.Series(x[:2])) == 106
    with pytest.raises(TypeError):
        ufunc.outer(da.from_array(x), da.from_array(x))
    assert pickle.loads(pickle.dumps(ufunc)) is ufunc


def test_the_standard_add_reduces_as_numpys_does():
    x = np.uint8([200, 200])
    assert xp.add.ufunc.__name__ == "add"
    assert_same(xp.add.ufunc.reduce(x), np.add.reduce(x))
