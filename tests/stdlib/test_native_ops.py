"""Creation, manipulation, sorting, sets, products, linalg and fft, against NumPy."""

import inspect
import operator
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from array_samples import (
    BOOL,
    COMPLEX,
    DTYPES,
    FLOATS,
    HALVES,
    INTEGERS,
    assert_same,
    comparable,
    pick,
    random_shape,
    small_values,
    wide_values,
)
from support import children

import opsmith as xp
from opsmith.codegen.frontend.loader import load_standard
from opsmith.codegen.model import NativeOp


def as_tensors(value):
    if isinstance(value, list):
        return [as_tensors(each) for each in value]
    return xp.asarray(value) if isinstance(value, np.ndarray) else value


def check(name, *args, **options):
    """The function gives what NumPy's function of the same name gives."""
    want = operator.attrgetter(name)(np)(*args, **options)
    got = operator.attrgetter(name)(xp)(*as_tensors(list(args)), **options)
    several = isinstance(want, tuple | list)
    for ours, theirs in zip(got, want, strict=True) if several else [(got, want)]:
        assert_same(ours, theirs, (name, args, options))


def arrays(rng, least_dims=0, count=120):
    """Arrays of any dtype and layout, each with one of its axes."""
    for _ in range(count):
        x = small_values(rng, random_shape(rng, least_dims))
        yield x, int(rng.integers(-x.ndim, x.ndim)) if x.ndim else None


def test_declared_signatures_are_those_of_the_functions():
    def plain(function):
        parameters = inspect.signature(function).parameters.values()
        return [(each.name, each.kind, each.default) for each in parameters]

    for op in load_standard().ops.values():
        if isinstance(op, NativeOp) and ".native." in op.function:
            scope = {}
            exec(f"def declared{op.signature}: pass", scope)
            assert plain(operator.attrgetter(op.name)(xp)) == plain(scope["declared"]), op.name


def test_results_have_the_array_type_of_the_inputs():
    x = np.array([3.0, 1.0, 3.0])
    assert type(xp.sort(x)) is type(xp.unique_counts(x).counts) is np.ndarray
    assert type(xp.sort([2, 1])) is type(xp.concat([x, xp.asarray(x)])) is xp.Tensor


def test_a_mask_is_never_dropped():
    with pytest.raises(TypeError, match="sort: .*mask"):
        xp.sort(np.ma.array([2, 1], mask=[True, False]))


def test_torch_tensors_come_back_as_torch_tensors():
    torch = pytest.importorskip("torch")
    x = torch.tensor([1.0, 2.0], dtype=torch.bfloat16)
    assert torch.equal(xp.flip(x), x.flip(0))
    assert torch.equal(xp.concat([x, x]), torch.cat([x, x]))


def test_views(rng):
    for x, axis in arrays(rng, 1):
        check("flip", x, axis=pick(rng, [None, axis, (axis,), ()]))
        check("expand_dims", x, axis=pick(rng, [axis, (0, -1)]))
        check("squeeze", x, axis=tuple(np.flatnonzero(np.equal(x.shape, 1)).tolist()))
        check("moveaxis", x, *(tuple(rng.permutation(x.ndim)[:2].tolist()) for _ in range(2)))
        check("unstack", x, axis=axis)
        check("broadcast_arrays", x, small_values(rng, (2,) + (1,) * x.ndim))


def test_matrices(rng):
    for x, _ in arrays(rng, 2):
        k = int(rng.integers(-6, 6))
        check("tril", x, k=k)
        check("triu", x, k=k)
        check("matrix_transpose", x)
        check("linalg.diagonal", x, offset=k)
        check("eye", *x.shape[-2:], k=k, dtype=x.dtype)


def test_joining(rng):
    for x, axis in arrays(rng, 1):
        shape = list(x.shape)
        shape[axis] = 2
        other = small_values(rng, shape, x.dtype if x.dtype in HALVES else np.float32)
        check("concat", [x, other, x], axis=pick(rng, [axis, None]))
        check("stack", [x, small_values(rng, x.shape, x.dtype)], axis=axis)
        check("diff", x, axis=axis, n=int(rng.integers(4)))
        check("diff", x, axis=axis, prepend=x.dtype.type(1), append=other)


def test_repeating(rng):
    for x, axis in arrays(rng):
        check("tile", x, random_shape(rng)[:3])
        check("roll", x, int(rng.integers(-20, 20)), axis=axis)
        check("repeat", x, int(rng.integers(3)), axis=axis)
        check("repeat", x, rng.integers(0, 4, x.shape[axis] if x.ndim else 1), axis=axis)
        if x.ndim:
            check("roll", x, (1, -3), axis=(0, axis))
            check("nonzero", x)


def test_filling(rng):
    for x, _ in arrays(rng, count=40):
        check("zeros_like", x)
        check("ones_like", x, dtype=pick(rng, DTYPES))
        check("full_like", x, 1)
        check("full", x.shape, pick(rng, [True, 3, 2.5, 1j]))
        vectors = [small_values(rng, (length,), x.dtype) for length in x.shape]
        check("meshgrid", *vectors, indexing=pick(rng, ["xy", "ij"]))


def test_ranges(rng):
    for _ in range(100):
        start, stop = rng.integers(-40, 40, 2).tolist()
        step = pick(rng, [1, 3, -2, 0.25, -1.5])
        check("arange", start, stop, step)
        check("arange", start, stop, step, dtype=np.float32)
        check("linspace", start, stop, int(rng.integers(9)), endpoint=bool(rng.integers(2)))
    check("linspace", 1j, 4 - 3j, 5)
    check("linspace", -3, 3, 5, dtype=np.int32)


def test_ranges_at_the_limits():
    assert xp.arange(2**64 - 2, 2**64, dtype=xp.uint64).tolist() == [2**64 - 2, 2**64 - 1]
    assert xp.arange(5, 0, -2, dtype=xp.uint8).tolist() == [5, 3, 1]
    assert xp.arange(-1e308, 1.5e308, 1e308).tolist() == [-1e308, 0, 1e308]
    assert xp.linspace(-1.5e308, 1.5e308, 3).tolist() == [-1.5e308, 0, 1.5e308]


@pytest.mark.parametrize("dtype", [BOOL, *INTEGERS, *FLOATS], ids=str)
def test_sorting_and_searching(rng, dtype):
    x = rng.permutation(wide_values(rng, 60, dtype))
    keys, tensor = comparable(x), xp.asarray(x)
    order = np.argsort(keys, stable=True)
    assert_same(xp.argsort(tensor), order)
    assert_same(xp.sort(tensor), x[order])
    ranks = np.searchsorted(keys[order], keys)
    assert_same(xp.argsort(tensor, descending=True), np.argsort(-ranks, stable=True))
    assert_same(xp.sort(tensor, descending=True), x[np.argsort(-ranks, stable=True)])
    for side in ("left", "right"):
        want = np.searchsorted(keys[order], keys, side)
        assert_same(xp.searchsorted(tensor, tensor, side=side, sorter=order), want)


def test_sorting_along_any_axis_and_sets(rng):
    for x, axis in arrays(rng, 1):
        x = comparable(x)
        check("sort", x, axis=axis)
        check("argsort", x, axis=axis, stable=True)
        check("isin", x, small_values(rng, (rng.integers(4),), x.dtype), invert=axis < 0)
        for name in ("unique_all", "unique_counts", "unique_inverse"):
            check(name, x)
        assert_same(xp.unique_values(xp.asarray(x)), np.unique(x))


def test_nan_is_distinct_and_zeros_are_one():
    found = xp.unique_counts(xp.asarray([np.nan, 0.0, -0.0, np.nan]))
    assert found.counts.tolist() == [2, 1, 1]
    assert xp.isin(xp.asarray([np.nan, -0.0]), xp.asarray([np.nan, 0.0])).tolist() == [False, True]


@pytest.mark.parametrize("invert", [False, True])
def test_a_python_number_is_a_member_in_the_dtype_of_the_array(invert):
    x = np.array([[0.1, 0.2]], np.float32)
    assert_same(xp.isin(xp.asarray(x), 0.1, invert=invert), (x == 0.1) ^ invert)
    assert_same(xp.isin(0.1, xp.asarray(x), invert=invert), np.any(x == 0.1) ^ invert)


def test_finfo_holds_where_subnormals_are_flushed_to_zero():
    pytest.importorskip("torch")
    code = (
        "import opsmith, torch; torch.set_flush_denormal(True); "
        "print(opsmith.finfo(opsmith.float32).smallest_normal)"
    )
    assert float(subprocess.check_output([sys.executable, "-c", code])) == 2.0**-126


def test_signed_and_unsigned_integers_are_searched_by_value():
    signed = xp.asarray([-1, 2**62, 2**62 + 1])
    unsigned = xp.asarray([0, 2**62 + 1, 2**64 - 1], dtype=xp.uint64)
    assert xp.isin(signed, unsigned).tolist() == [False, False, True]
    assert xp.isin(unsigned, signed).tolist() == [False, True, False]
    assert xp.searchsorted(signed, unsigned).tolist() == [1, 2, 3]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_products(rng, dtype):
    shapes = [((3,), (3,)), ((2, 3), (3,)), ((3,), (4, 3, 2)), ((2, 1, 4, 3), (5, 3, 9))]
    for left, right in [*shapes, ((2, 0), (0, 3)), ((0, 2), (2, 3))]:
        a, b = small_values(rng, left, dtype), small_values(rng, right, dtype)
        if dtype in INTEGERS:
            a = a * np.iinfo(dtype).max // 3
        want = (comparable(a) @ comparable(b)).astype(dtype)
        assert_same(xp.asarray(a) @ xp.asarray(b), want)
    a, b = small_values(rng, (2, 3, 4), dtype), small_values(rng, (3, 4, 2), dtype)
    for axes in (0, 2, ((0, -1), (2, 1))):
        want = np.tensordot(comparable(a), comparable(b), axes).astype(dtype)
        np.testing.assert_array_equal(xp.tensordot(a, b, axes=axes), want, strict=True)


def test_in_place_matmul_writes_through():
    x = xp.asarray([[1, 2], [3, 4]])
    view = x[:]
    view @= view
    assert x.tolist() == [[7, 10], [15, 22]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, *COMPLEX])
def test_linalg_and_fft(rng, dtype):
    a = small_values(rng, (2, 3, 3), dtype)
    a = a @ a.conj().mT + np.eye(3, dtype=dtype)
    names = "cholesky det eigh eigvalsh inv matrix_norm matrix_rank qr slogdet svd svdvals trace"
    for name in [*names.split(), "vector_norm"]:
        check(f"linalg.{name}", a)
    check("linalg.pinv", a, rtol=None)
    check("linalg.matrix_power", a, -2)
    check("linalg.solve", a, a[0])
    check("linalg.cross", a, a[::-1])
    check("linalg.outer", a[0, 0], a[1, 1])
    assert xp.isdtype(xp.linalg.eig(xp.asarray(a)).eigenvectors.dtype, "complex floating")
    for name in ["fft", "ifft", "irfft", "hfft"] + ([] if dtype in COMPLEX else ["rfft", "ihfft"]):
        check(f"fft.{name}", a, n=4, axis=1, norm="ortho")
    for name in ["fftn", "ifftn", "irfftn"] + ([] if dtype in COMPLEX else ["rfftn"]):
        check(f"fft.{name}", a, s=(4, 2), axes=(0, 2))
    for name in ("fftshift", "ifftshift"):
        check(f"fft.{name}", a)
    for name in ("fftfreq", "rfftfreq"):
        check(f"fft.{name}", 5, d=0.1)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_linalg_keeps_a_half_type(dtype):
    x = xp.asarray([[2, 0], [0, 4]], dtype=dtype)
    assert_same(xp.linalg.inv(x), np.diag([0.5, 0.25]).astype(dtype))


def test_limits_of_dtypes():
    for dtype in FLOATS + COMPLEX:
        ours, theirs = xp.finfo(dtype), ml_dtypes.finfo(dtype)
        for name in ("bits", "eps", "max", "min", "smallest_normal"):
            assert getattr(ours, name) == float(getattr(theirs, name))
    assert xp.iinfo(xp.zeros(1, dtype=xp.int8)) == (8, 127, -128, xp.int8)


@pytest.mark.parametrize(
    ("error", "name", "args"),
    [
        (OverflowError, "arange", (2**63 - 1, 2**63 + 1)),
        (ValueError, "arange", (0, np.inf)),
        (ValueError, "arange", (2**62,)),
        (ValueError, "linspace", (0, 1, -1)),
        (ValueError, "concat", ([],)),
        (ValueError, "concat", ([[[1]], [[1, 2]]],)),
        (ValueError, "stack", ([[1], [1, 2]],)),
        (ValueError, "squeeze", ([1, 2], 0)),
        (IndexError, "expand_dims", ([1], 2)),
        (ValueError, "repeat", ([1, 2], [1, -1])),
        (ValueError, "repeat", ([1] * 4, [2**62] * 4)),
        (ValueError, "tile", ([1] * 4, (2**62,))),
        (TypeError, "take", ([1], [0.0])),
        (IndexError, "take", ([1], [1])),
        (ValueError, "matmul", ([1, 2], [1])),
        (ValueError, "nonzero", (1,)),
        (ValueError, "isdtype", (xp.int8, "whole")),
        (ValueError, "finfo", (xp.int8,)),
    ],
)
def test_refusals_name_the_op(error, name, args):
    with pytest.raises(error, match=name):
        getattr(xp, name)(*args)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_orders_complex_nans_as_sort_does(side):
    values = np.array([complex(a, b) for a in (np.nan, 2, 1) for b in (np.nan, 2, 1)])
    got = xp.searchsorted(xp.sort(xp.asarray(values)), values, side=side)
    assert_same(got, np.searchsorted(np.sort(values), values, side))


def test_an_infinity_does_not_hang_the_svd():
    code = """
        x = opsmith.asarray([[np.inf, 1, 2], [3, 4, 5], [6, 7, 8]])
        for function in (opsmith.linalg.svd, opsmith.linalg.pinv, opsmith.linalg.matrix_rank):
            try:
                function(x)
            except np.linalg.LinAlgError as error:
                print(error)
    """
    names = ("svd", "pinv", "matrix_rank")
    assert children.run(code).splitlines() == [f"{n}: the matrix holds an infinity" for n in names]


def test_taking_nothing_from_countless_rows_ends():
    code = "print(opsmith.take_along_axis(opsmith.zeros((2**50, 0)), np.zeros((1, 0), int)).shape)"
    assert children.run(code) == str((2**50, 0))
