"""How ops meet their arguments: seeded shapes, dtypes, strides, overlaps, axes and thread counts,
against NumPy. The values are small whole numbers, so every result is exact."""

import itertools
import operator

import numpy as np
import pytest

import opsmith

DTYPES = [np.dtype(code) for code in "?bhiqBHIQefdFD"]
LENGTHS = [0, 1, 1, 2, 3, 3, 4, 7, 16, 33, 70, 300, 1100, 9000]

DECLARATIONS = """
ops:
  split:
    signature: (a, b) -> (total, gap)
    dtypes: float64
    formula: total, gap = a + b, a - b
  narrow: {signature: (x), dtypes: [int16, float32], formula: x + x}
  repeat:
    signature: (x, count, *, extra=0)
    dtypes: float32
    types: {count: int16, extra: int8}
    formula: x * count + extra
  affine:
    signature: (x[n], weight[n]=2, shift=0)
    dtypes: float64
    formula: x * weight + shift + sum(x)
  transform: {signature: "(m[n, k], x[k])", dtypes: float64, formula: m @ x}
  pick: {signature: "(x[n], i)", dtypes: float64, types: {i: int64}, formula: "x[i]"}
"""


@pytest.fixture(scope="module")
def lib():
    return opsmith.build(text=DECLARATIONS)


@pytest.fixture(params=[1, 3], ids="threads={}".format)
def rng(request):
    before = opsmith.get_num_threads()
    opsmith.set_num_threads(request.param)
    yield np.random.default_rng(request.param)
    opsmith.set_num_threads(before)


def draw_shape(rng, least_ndim=0):
    while True:
        shape = rng.choice(LENGTHS, rng.integers(least_ndim, 5))
        if np.prod(np.maximum(shape, 1)) <= 100_000:
            return tuple(shape.tolist())


def draw_array(rng, shape, dtype):
    """Perhaps transposed, reversed, spaced out or unaligned."""
    dtype, ndim = np.dtype(dtype), len(shape)
    order = rng.permutation(ndim) if rng.random() < 0.4 else np.arange(ndim)
    steps = rng.choice([1, 1, 1, 1, 1, 1, -1, 2, -3], ndim)
    padded = [shape[d] * abs(step) for d, step in zip(order, steps)]
    skip = int(rng.random() < 0.1)
    memory = np.zeros(int(np.prod(padded)) * dtype.itemsize + skip, np.uint8)[skip:].view(dtype)
    array = memory.reshape(padded)[(..., *(slice(None, None, step) for step in steps))]
    array = array.transpose(np.argsort(order))
    array[...] = rng.integers(0, 9, shape)
    return array


def draw_broadcast(rng, shape, dtype):
    kept = shape[rng.integers(len(shape) + 1) :] if rng.random() < 0.3 else shape
    return draw_array(rng, [1 if rng.random() < 0.2 else length for length in kept], dtype)


def draw_dtype(rng):
    return DTYPES[rng.integers(len(DTYPES))] if rng.random() < 0.5 else np.dtype("f4")


def assert_same(got, want):
    got, want = np.asarray(got), np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    assert np.array_equal(got, want)


def test_broadcasting_promotion_and_out(rng):
    for _ in range(300):
        shape = draw_shape(rng)
        a, b = (draw_broadcast(rng, shape, draw_dtype(rng)) for _ in range(2))
        want = np.add(a, b)
        assert_same(opsmith.add(a, b), want)
        out = draw_array(rng, shape, draw_dtype(rng))
        if np.can_cast(want.dtype, out.dtype, "same_kind"):
            assert opsmith.add(a, b, out=out) is out
            assert_same(out, np.broadcast_to(want, shape).astype(out.dtype))
        else:
            with pytest.raises(TypeError, match=f"add.*{want.dtype}.*{out.dtype}"):
                opsmith.add(a, b, out=out)


def test_results_follow_the_memory_order_of_the_inputs():
    cube = np.ones((3, 4, 5))
    for order in itertools.permutations(range(3)):
        a = cube.transpose(order)
        for b in (1.0, a, a.copy(), a[0], a[:, :1]):
            assert opsmith.add(a, b).strides == np.add(a, b).strides


def test_copies_and_casts(rng):
    for _ in range(300):
        shape = draw_shape(rng)
        source = draw_broadcast(rng, shape, DTYPES[rng.integers(12)])
        target = draw_array(rng, shape, source.dtype if rng.random() < 0.5 else draw_dtype(rng))
        opsmith.asarray(target)[...] = source
        assert_same(target, np.broadcast_to(source, shape).astype(target.dtype))


def draw_window(rng, memory, shape):
    steps = rng.choice([1, 1, 2, -1], 2)
    starts = rng.integers(0, 3, 2)
    square = memory.T if rng.random() < 0.3 else memory
    return square[:: steps[0], :: steps[1]][starts[0] :, starts[1] :][: shape[0], : shape[1]]


def test_overlap_acts_as_if_the_inputs_were_copied(lib, rng):
    for _ in range(150):
        shape = rng.choice([1, 2, 9, 150], 2)
        memory = rng.integers(0, 99, (306, 306)).astype(float)
        a, b, out = (draw_window(rng, memory, shape) for _ in range(3))
        for call in (opsmith.subtract, lib.affine):
            for inputs in ((a, b), (out, b[0]), (out, out)):
                want = call(*(x.copy() for x in inputs))
                assert_same(call(*inputs, out=out), want)
                out %= 99
        want = a.copy()
        opsmith.asarray(out)[...] = a
        assert_same(out, want)


@pytest.mark.parametrize("length", [5, 50_000])
def test_two_outs_may_swap_their_inputs_or_interleave(lib, length):
    pairs = np.arange(2.0 * length).reshape(length, 2) ** 2
    for a, b in (pairs.T, pairs.T.copy()):
        total, gap = a + b, a - b
        lib.split(a, b, out=(b, a))
        assert_same([b, a], [total, gap])


def test_an_out_that_cannot_take_the_result_is_refused():
    x = np.ones((2, 3))
    repeating = np.lib.stride_tricks.as_strided(np.zeros(4), (2, 3), (8, 8))
    frozen = np.broadcast_to(0.0, (2, 3))
    for out, cause in [(repeating, "overlap"), (frozen, "read-only"), (np.zeros(3), r"\(2, 3\)")]:
        with pytest.raises(ValueError, match=f"add.*{cause}"):
            opsmith.add(x, x, out=out)
        assert not out.any()


def test_reductions_over_any_axes(rng):
    for _ in range(300):
        shape = draw_shape(rng)
        x = draw_array(rng, shape, rng.choice(["i1", "u2", "i8", "f4", "f8"]))
        axes = tuple(int(d) - len(shape) * int(rng.integers(2)) for d in rng.permutation(x.ndim))
        axis = [None, axes[: rng.integers(x.ndim + 1)], *axes][rng.integers(x.ndim + 2)]
        options = {"axis": axis, "keepdims": bool(rng.integers(2))}
        want = np.sum(x, **options)
        assert_same(opsmith.sum(x, **options), want)
        assert_same(
            opsmith.sum(x, **options, out=draw_array(rng, want.shape, "f8")), want.astype(float)
        )
        if x.size and not isinstance(axis, tuple):
            assert_same(opsmith.argmax(x, **options), np.argmax(x, **options))


def test_sum_casts_its_input_to_dtype_first():
    x = np.array([[100.75, 100.75], [-1.5, 0.25]])
    for dtype in ("i1", "i8", "f2", "f4", "c16"):
        assert_same(opsmith.sum(x, axis=1, dtype=np.dtype(dtype)), np.sum(x, axis=1, dtype=dtype))
    out = np.zeros(2)
    assert opsmith.sum(x, axis=1, dtype=opsmith.int8, out=out).tolist() == [-56, -1]


def test_rows_on_any_axis(lib, rng):
    for _ in range(200):
        shape = draw_shape(rng, least_ndim=1)
        axis = int(rng.integers(len(shape)))
        x = draw_array(rng, shape, rng.choice(["i2", "f8", "f8"]))
        rows = np.moveaxis(x, axis, -1).astype(float)
        weight = draw_array(rng, rows.shape[-1:], "f8")
        shift = draw_broadcast(rng, rows.shape[:-1], "f4")
        want = rows * weight + shift[..., None] + rows.sum(-1, keepdims=True)
        out = draw_array(rng, shape, "f8") if rng.random() < 0.5 else None
        assert_same(lib.affine(x, weight, shift, axis=axis, out=out), np.moveaxis(want, -1, axis))
        assert_same(lib.affine(x, axis=axis), 2.0 * x + x.sum(axis, float, keepdims=True))
        assert_same(opsmith.cumulative_sum(x, axis=axis), np.cumsum(x, axis))


def test_matrices(lib, rng):
    for _ in range(100):
        *outer, n, k = draw_shape(rng, least_ndim=2)
        m = draw_array(rng, (*outer, n, k), rng.choice(["i2", "f8"]))
        x = draw_array(rng, (*outer[rng.integers(len(outer) + 1) :], k), "f8")
        assert_same(lib.transform(m, x), (m * x[..., None, :]).sum(-1))


def test_shape_errors_name_the_op_and_the_values(lib):
    x = np.ones((2, 3))
    for call, message in [
        (lambda: opsmith.add(x, x.T), r"add.*\(2, 3\).*\(3, 2\)"),
        (lambda: lib.affine(x, np.ones(1)), r"affine.*3 in 'x'.*1 in 'weight'"),
        (lambda: lib.affine(x, 2.0), "affine.*'weight' must be a row"),
        (lambda: lib.affine(x[0], axis=1), "affine.*axis 1"),
        (lambda: lib.transform(x[0], x[0]), r"transform.*'m'.*\(3,\)"),
        (lambda: opsmith.sum(x[0], axis=1), "sum.*axis 1"),
        (lambda: opsmith.sum(x, axis=(0, -2)), "sum.*repeated"),
        (lambda: opsmith.sum(np.broadcast_to(1.0, (2**50,))), r"sum.*2\*\*48"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_countless_empty_rows_are_not_visited(lib):
    assert lib.affine(np.ones((2**45, 0))).shape == (2**45, 0)


def test_a_result_too_large_to_count_or_to_allocate(rng):
    with pytest.raises(ValueError, match="add.*overflows"):
        opsmith.add(1.5, np.broadcast_to(np.int8(1), (2**61,)))
    column = np.broadcast_to(1.0, (2**40, 1))
    with pytest.raises(ValueError, match="add.*overflows"):
        opsmith.add(column, column.T)
    with pytest.raises(MemoryError, match="add"):
        opsmith.add(opsmith.asarray(column), np.ones(2**15))


def test_the_first_failure_is_reported_and_out_is_spared(lib, rng):
    index = np.zeros(200_000, int)
    index[99_999:] = np.arange(7, 100_008)
    out = np.full(index.shape, -1.0)
    with pytest.raises(IndexError, match=r"pick.*\b7\b"):
        lib.pick(np.ones(3), index, out=out)
    assert (out == -1).all()


def test_promotion_is_numpys():
    for a, b in itertools.product(DTYPES, [*(np.ones((), d) for d in DTYPES), True, 1, 1.0, 1j]):
        assert opsmith.add(np.ones(2, a), b).dtype == np.result_type(a, b)


def test_a_dtype_that_is_not_listed(lib):
    for given, chosen in [("?", "i2"), ("u1", "i2"), ("u2", "f4"), ("f2", "f4")]:
        assert lib.narrow(np.ones(2, given)).dtype == chosen
    with pytest.raises(TypeError, match="narrow.*int32.*int16, float32"):
        lib.narrow(np.ones(2, "i4"))
    assert lib.narrow(100_000).item() == 200_000


def test_inputs_and_parameters_of_named_types(lib):
    x = np.ones(2, "f4")
    assert_same(lib.repeat(x, np.array([2, 3], "u1"), extra=-128), np.float32([-126, -125]))
    for count in (1.5, np.ones(2, "i4")):
        with pytest.raises(TypeError, match="repeat.*'count'.*int16"):
            lib.repeat(x, count)
    for count, extra in [(2**15, 0), (1, 128)]:
        with pytest.raises(OverflowError, match="repeat"):
            lib.repeat(x, count, extra=extra)


def test_python_ints_compare_by_value():
    numbers = [-(10**400), -(2**63) - 1, -(2**63), -129, -1, 0, 1, 256, 2**63, 2**64 - 1, 2**64]
    pairs = [(opsmith.less, operator.lt), (opsmith.equal, operator.eq)]
    for (ours, theirs), number in itertools.product(pairs, numbers):
        for dtype in "bBqQ":
            values = [np.iinfo(dtype).min, 0, 1, np.iinfo(dtype).max]
            x = np.array(values, dtype)
            assert ours(x, number).tolist() == [theirs(value, number) for value in values]
            assert ours(number, x).tolist() == [theirs(number, value) for value in values]
        for other in numbers[2:]:
            assert ours(number, other).item() == theirs(number, other)


def test_python_ints_in_arithmetic():
    assert opsmith.add(np.uint64([1]), 2**64 - 2).tolist() == [2**64 - 1]
    assert opsmith.add(2**63, 1).item() == 2**63 + 1
    assert opsmith.add(np.zeros(1), 10**30).tolist() == [1e30]
    assert opsmith.add(np.zeros(1, "f4"), 2**80 + 2**56 + 1).tolist() == [2**80 + 2**57]
    for x, number in [(np.int64([1]), 2**63), (np.uint8([1]), -1), (np.ones(1), 10**400)]:
        with pytest.raises(OverflowError, match=f"add.*{x.dtype}"):
            opsmith.add(x, number)
