"""`opsmith.op`. Expected values are those of the function itself."""

import math
import multiprocessing
import pickle
import subprocess
import sys
from math import exp as e

import numpy as np
import pytest

import opsmith

X = np.array([3.0, -1.0, 2.0, 0.5, -4.0])
M = np.arange(12.0).reshape(3, 4) - 4
TAPS = np.array([0.25, 0.5, 0.25])
PRIMES = tuple(p for p in range(2, 400) if all(p % d for d in range(2, p)))


def agrees(op, *inputs, **parameters):
    wanted = op.py_func(*(np.copy(x) if np.ndim(x) else x for x in inputs), **parameters)
    got = op(*inputs, **parameters)
    for pair in zip(got, wanted, strict=True) if isinstance(wanted, tuple) else [(got, wanted)]:
        np.testing.assert_allclose(*map(np.asarray, pair), rtol=1e-12, strict=True)


@opsmith.op
def swiglu(gate, up):
    """A gated unit."""
    return gate / (1 + np.exp(-gate)) * up


def test_a_function_gives_a_whole_op():
    x = np.float32([0, 1])
    assert swiglu(x, 2).dtype == np.float32
    assert swiglu(x, 2) == pytest.approx([0, swiglu.py_func(1.0, 2.0)])
    assert swiglu(x.astype(float), up=2).dtype == np.float64
    assert swiglu(x, 2).dtype == np.float32
    assert (swiglu.__doc__, swiglu.__name__) == ("A gated unit.", "swiglu")
    assert swiglu.ufunc.outer(x, x).dtype == np.float32
    assert swiglu.vjp(np.ones(1), np.zeros(1), np.ones(1))[0] == [0.5]
    assert pickle.loads(pickle.dumps(swiglu)) is swiglu


def test_decorating_compiles_nothing_and_a_call_only_its_dtype(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path))
    cube = opsmith.op(lambda x: x * x * x)
    assert repr(cube).endswith("<lambda>>") and not list(tmp_path.iterdir())
    assert cube(np.float32([2])) == 8
    (kernels,) = tmp_path.glob("libraries/*/_kernels.so")
    assert b"float32_loop" in kernels.read_bytes() and b"float64_loop" not in kernels.read_bytes()


def test_closures_and_lambdas_are_ops_of_their_own_in_any_process():
    def scaled(factor):
        return opsmith.op(lambda x: factor * x)

    low, high = opsmith.op(lambda x: x - 1), opsmith.op(lambda x: x + 1)
    assert [f(np.ones(1)).item() for f in (scaled(2.0), scaled(3.0), low, high)] == [2, 3, 0, 2]
    code = "import pickle, sys; print(float(pickle.load(sys.stdin.buffer)(2.0)))"
    assert (
        float(
            subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(scaled(3.0)))
        )
        == 6
    )
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(high, [np.ones(1)]) == [2]


def test_dask_tells_closures_apart():
    import dask.array as da

    ones = da.ones(4, chunks=2)

    def times(k):
        return opsmith.op(lambda x: k * x)

    twice, thrice = times(2.0)(ones), times(3.0)(ones)
    assert (twice + thrice).compute().tolist() == [5] * 4


def test_constants_are_read_when_it_is_decorated_or_else_first_called():
    early = 2.0

    @opsmith.op("(n)")
    def f(x, *, pick=3):
        return early * e(late) * np.convolve(x, TAPS, "valid").sum() + PRIMES[pick] + TAPS[1]

    early, late = 5.0, 0.0
    assert f(X, pick=70) == 2 * np.convolve(X, TAPS, "valid").sum() + PRIMES[70] + 0.5


def test_results_have_the_types_of_what_is_returned():
    @opsmith.op("(n)")
    def summary(x):
        return x.mean(), len(x), x > 0, np.argmax(x), np.float64(x[0])

    kinds = [y.dtype.name for y in summary(np.float32(X))]
    assert kinds == ["float32", "int64", "bool", "int64", "float32"]
    halves = opsmith.op("(n)->(n)", dtypes="int32")(lambda x: np.zeros(len(x)) + x / 2)
    agrees(halves, np.int32([1, 2]))


def swap(a, i, j):
    a[i], a[j] = a[j], a[i]


def step(f, x, h=0.5):
    return x + h * f(x)


def test_helpers_are_inlined_and_may_change_their_arguments():
    square = opsmith.op(lambda x: x * x)
    built = opsmith.build(text="ops: {twice: {signature: (x), formula: 2 * x}}")
    twice = built.twice

    @opsmith.op("(n)")
    def f(x):
        y = step(np.sin, x) + square(x) + twice(x)
        for i in range(1, len(y)):
            j = i
            while j and y[j - 1] > y[j]:
                swap(y, j - 1, j)
                j -= 1
        return y

    agrees(f, X)


def test_a_write_through_a_view_reaches_its_array():
    @opsmith.op("(h,w)")
    def f(m):
        y = np.zeros_like(m)
        for i in range(1, len(m)):
            row, above = y[i], y[i - 1]
            here = y[i]
            for j in range(m.shape[1]):
                here[j] = above[j] + m[i, j] + row.size
        for line in y:
            line[1:] *= 2
        first = y[0]
        y[0, 0] = 7
        return y, first[0]

    agrees(f, M)


def test_a_view_on_the_right_is_read_when_it_is_stored():
    @opsmith.op("(h,w)")
    def f(m):
        y, z = m.copy(), m * 2
        y[0], y[1] = y[1], y[0]
        y[2, 0], y[2, 1] = y[2, 1], y[2, 0]
        z[0], z[1], z[2] = 9.0, z[0], z[0] + 1
        return y, z

    agrees(f, M)


def test_masks_add_as_or():
    @opsmith.op("(n)")
    def f(x):
        y, mask = x.copy(), x > 0
        y[(x < 0) + (x > 2)] = 9
        mask += x > 1
        return y, mask, x[(x < 0) + (x > 2)].sum()

    agrees(f, X)


@pytest.mark.parametrize("row", [[1, np.nan, 0.5, 2], [np.nan, 1.0]])
def test_python_s_min_and_max_keep_only_a_first_nan(row):
    agrees(opsmith.op("(n)")(lambda x: (min(x), max(x), max((x[0], x[1])))), np.array(row))


def test_a_single_value_is_reduced_and_a_matrix_is_flat():
    @opsmith.op("(h,w)")
    def f(m):
        total = m[0, 1].max()
        for value in m.flat:
            total = total / 2 + value
        return total

    agrees(f, M)


def test_python_s_own_meanings():
    @opsmith.op("(n)")
    def f(x):
        best, places = None, np.zeros(2, dtype=int)
        for i, v in enumerate(x):
            if best is None or v > best:
                best, where = v, i
        places[0] = 2.9
        if best > 100:
            raise ValueError("too large")
        return best + where, places, round(x[3] + 2), max(x[0], np.nan), math.floor(x[3]), sum(x)

    agrees(f, X)
    with pytest.raises(ValueError, match="too large"):
        f(X * 1000)


def test_a_grad_is_a_function():
    clipped = opsmith.op(grad=lambda d_result, x: np.where(abs(x) < 1, d_result, 0))(
        lambda x: np.sign(x)
    )
    assert clipped.vjp(np.full(5, 2.0), X)[0].tolist() == [0, 0, 0, 2, 0]


def changes_its_input(x):
    x[0] = 1
    return x


def changes_it_by_another_name(x):
    y = x
    if x[0] > 0:
        y = 2 * x
    y += 1
    return y


def reads_a_stale_view(x):
    old = x.copy()
    new = old
    for _ in range(3):
        new[0] = old[1] + 1
        new[1] = old[0] + 1
        old = new
    return old


def slices_a_list(x):
    a = [1.0, 2.0]
    b = a[:]
    b[0] = x[3]
    return a[0]


def repeats_a_list(x):
    a = [x[1], x[2]]
    a[0] = 5.0
    return len(a * 2)


def orders_tuples(x):
    return max((x[0], x[3]), (x[1], x[2]))[1]


def compares_tuples(x):
    return (x[0], x[3]) < (x[1], x[2])


def stores_a_view_twice(x):
    y, z = x.copy(), np.zeros(len(x) - 1)
    y[1:] = z[:] = y[:-1]
    return z


def uses_a_ufunc_s_method(x):
    return np.add.reduceat(x, [0, 2])


def changes_a_constant(x):
    taps = TAPS
    taps[0] = x[0]
    return taps


def prints(x):
    print(x)
    return x


def draws(x):
    return x + np.random.normal()


def recurses(x):
    return x if len(x) < 2 else recurses(x[1:])


def has_a_comprehension(x):
    return np.array([2 * v for v in x])


def selects(x):
    return x[x > 0]


def needs_an_fft(x):
    return np.fft.fft(x)


@pytest.mark.parametrize(
    ("function", "line", "words"),
    [
        (changes_its_input, 1, "is an input.*updates"),
        (changes_it_by_another_name, 4, "would change 'x'"),
        (reads_a_stale_view, 5, "'old' shares its memory with 'new'"),
        (slices_a_list, 2, "'a' is a list that is changed"),
        (repeats_a_list, 3, "'a' is a list that is changed"),
        (orders_tuples, 1, "have no order"),
        (compares_tuples, 1, "have no order"),
        (stores_a_view_twice, 2, "is a view, which an earlier target here changes"),
        (uses_a_ufunc_s_method, 1, "no function 'np.add.reduceat'"),
        (changes_a_constant, 2, "would change 'TAPS'"),
        (prints, 1, "py_func"),
        (draws, 1, "keeps a state.*random.normal"),
        (recurses, 1, "recursion"),
        (has_a_comprehension, 1, "comprehension.*loop"),
        (selects, 0, "length of the result depends"),
        (needs_an_fft, 1, "no function 'np.fft.fft'"),
    ],
)
def test_a_mistake_names_its_line(function, line, words):
    place = f"test_decorator.py:{function.__code__.co_firstlineno + line}:"
    with pytest.raises(opsmith.DeclarationError, match=f"(?s){place}.*{words}"):
        opsmith.op("(n)")(function)(X)


def test_a_wrong_signature_and_a_missing_source_are_explained():
    with pytest.raises(opsmith.DeclarationError, match="2 groups, for 1 input"):
        opsmith.op("(n),(n)")(selects)(X)
    with pytest.raises(opsmith.DeclarationError, match="source"):
        opsmith.op(eval("lambda x: x"))


def test_an_index_error_names_the_array_the_index_and_the_line():
    def pick(table, places):
        return table[places]

    line = pick.__code__.co_firstlineno + 1
    with pytest.raises(
        IndexError, match=rf"table\[places\], at line {line}: -6, for a length of 5"
    ):
        opsmith.op("(n),(k)", types={"places": int})(pick)(X, np.array([0] * 20 + [-6, 9]))
