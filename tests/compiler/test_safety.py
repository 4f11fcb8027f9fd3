"""Formulas that could make a kernel crash, or leave its arrays. Risky calls run in a child."""

import numpy as np
import pytest
from support.children import run
from support.declarations import build_op, library, op

import opsmith

FAR = 10**12


def outcomes(calls, **ops):
    """For each call, its value as a list or the name of its error. At -O0 no load is dropped."""
    code = f"""
        globals().update(vars(opsmith.build(text=text)))
        for call in {calls!r}:
            try:
                print(np.asarray(eval(call)).tolist())
            except (IndexError, ValueError) as error:
                print(type(error).__name__)
    """
    return run(code, library(**ops), CFLAGS="-O0").splitlines()


def test_an_index_that_a_loop_does_not_change_is_checked_before_it_is_read():
    statements = ["y[i] = sin(x[i]) * x[k]", "y[0] = x[k] * exp(x[k])", "y[:] = y + x[i] * x[k]"]
    ops = {
        f"f{number}": op("(x[n], *, k=0) -> y[n]", f"for i in range(n):\n    {statement}")
        for number, statement in enumerate(statements)
    }
    calls = [f"{name}(np.ones({n}), k={FAR})" for name in ops for n in (5, 0)]
    assert outcomes(calls, **ops) == ["IndexError", "[]"] * len(ops)


def test_a_check_that_leaves_a_loop_still_guards_the_loop_s_first_value():
    formula = """
        s = x[k] if 0 <= k < n else -1.0
        for i in range(m):
            s = s * x[k] + x[i]
        return s
    """
    calls = [f"f(np.ones(3), k={FAR}, m=0)", f"f(np.ones(3), k={FAR}, m=2)", "f(np.ones(3), m=2)"]
    assert outcomes(calls, f=op("(x[n], *, k=0, m=0)", formula)) == ["-1.0", "IndexError", "3.0"]


@pytest.mark.parametrize(
    "use", ["for i in range(n):\n        s += x[i] * exp(r[-1])", "s = sum(x * exp(r[-1]))"]
)
def test_a_scratch_row_is_not_read_in_a_branch_that_is_not_taken(use):
    formula = f"s = 0.0\nif m < 1000:\n    r = zeros(m)\n    r[0] = x[0]\n    {use}\nreturn s"
    calls = [f"f(np.ones(3), m={FAR})", "f(np.ones(3), m=2)"]
    assert outcomes(calls, f=op("(x[n], *, m=1)", formula)) == ["0.0", "3.0"]


def test_a_row_in_an_arm_that_is_not_selected_is_not_read():
    twice = "a = m[k] if k < r else x\nb = m[k] if k < r else x\nreturn sum(a + b)"
    costly = "a = exp(x) if k < 0 else x\nb = exp(x) if k < 0 else x\nreturn sum(a + b)"
    ops = {
        "twice": op("(m[r, n], x[n], *, k=0)", twice),
        "costly": op("(x[n], *, k=0)", costly),
        "same": op("(x[n], w[m])", "sum(x + w if n == m else x)"),
    }
    calls = [
        f"twice(np.ones((2, 3)), np.ones(3), k={FAR})",
        "costly(np.ones(10**6))",
        "same(np.ones(10**7), np.ones(1))",
    ]
    assert outcomes(calls, **ops) == ["6.0", "2000000.0", "10000000.0"]


UNSELECTED = {
    "m[k] if x > 0 else x": IndexError,
    "x + x[k:] if x > 0 else x": ValueError,
    "x + sum(zeros(-k)) if x > 0 else x": ValueError,
    "(x if x > 5 else m[k]) if x > 0 else x": IndexError,
    "x > 0 and m[k] or x": IndexError,
    "x * (0 < x < m[k]) + x": IndexError,
    "(x[k] if m * x > 0 else x)[0]": IndexError,
    "(_negative(x) if m * x > 0 else x)[0]": ValueError,
    "sum(_negative(x)) if x < 0 else x": None,
}


@pytest.fixture(scope="module")
def unselected():
    ops = {f"f{k}": op("(x[n], m[r, n], *, k=9)", text) for k, text in enumerate(UNSELECTED)}
    return opsmith.build(text=library(**ops, _negative=op("(x)", "assert x < 0\nreturn x")))


@pytest.mark.parametrize(("number", "formula"), list(enumerate(UNSELECTED)))
def test_an_operand_raises_only_if_it_is_selected(unselected, number, formula):
    f, m = getattr(unselected, f"f{number}"), np.ones((2, 2))
    if UNSELECTED[formula]:
        assert f(np.array([-1.0, -2.0]), m).tolist() == [-1, -2]
    else:
        assert f(np.array([1.0, 2.0]), m).tolist() == [1, 2]
    with pytest.raises(UNSELECTED[formula] or ValueError):
        f(np.array([-1.0, 2.0]), m)


@pytest.mark.parametrize(("dtype", "scale"), [("float32", 1e7), ("float64", 1e18)])
def test_a_store_under_a_test_of_sin_of_a_large_number(dtype, scale):
    formula = "for i in range(n):\n    if sin(x[i]) > 0:\n        y[i] = 1"
    x = (np.linspace(1, 10, 200) * scale).astype(dtype)
    x[::3] = np.arange(67)
    found = build_op("(x[n]) -> y[n]", formula, dtype)(x)
    np.testing.assert_array_equal(found, np.sin(x.astype(float)) > 0)


def wrapped(number, dtype):
    limits = np.iinfo(dtype)
    return (number - limits.min) % 2**limits.bits + limits.min


DIVISIONS = ["x // 3 - (-x) // 3", "x % 3 + (-x) % 3", "x // -3 + (-x) // -3", "x // -1 + x % -7"]


def test_the_least_integer_wraps_when_it_is_negated_and_divided():
    """gcc 12 turns `-x / 3` into `-(x / 3)` if it has that already, in spite of -fwrapv."""
    ops = {f"f{k}": op("(x, d)", text, "signed") for k, text in enumerate(DIVISIONS)}
    ops |= {f"g{k}": op("(x, d)", t.replace("3", "d"), "signed") for k, t in enumerate(DIVISIONS)}
    built = opsmith.build(text=library(**ops))
    for dtype in (np.int8, np.int16, np.int32, np.int64):
        limits = np.iinfo(dtype)
        values = [limits.min, limits.min + 1, -4, -3, -1, 0, 1, 3, 4, limits.max]
        for number, text in enumerate(DIVISIONS):
            expected = [
                wrapped(eval(text.replace("(-x)", "y"), {"x": x, "y": wrapped(-x, dtype)}), dtype)
                for x in values
            ]
            for name in "fg":
                found = getattr(built, f"{name}{number}")(np.array(values, dtype), dtype(3))
                assert found.tolist() == expected, (text, dtype)


def test_the_remainder_of_the_least_integer_is_an_index_in_range():
    f = build_op("(j) -> y[3]", "y[j % 3] = 1\ny[-j % 3] = 2", types={"j": "int64"})
    assert f(np.array([-(2**63)] * 2)).tolist() == [[0, 2, 0]] * 2


@pytest.mark.parametrize("dtype", ["np.float16", "ml_dtypes.bfloat16"])
def test_a_half_shortcut_does_not_read_the_input_that_it_replaces(dtype):
    code = f"""
        import ml_dtypes
        x = np.full(1_000_001, 4, {dtype})
        print([float(opsmith.pow(x, k).astype(float).mean()) for k in (2, 3, 0.5, -1)])
    """
    assert run(code) == "[16.0, 64.0, 2.0, 0.25]"


def test_a_call_that_fails_on_an_empty_slice_leaves_out_as_it_was():
    f, out = build_op("(x[n], j)", "max(x[:j])", types={"j": "int64"}), np.full(2, 9.0)
    with pytest.raises(ValueError, match="empty"):
        f(np.ones((2, 4)), np.array([2, 0]), out=out)
    assert out.tolist() == [9, 9]


def test_a_counter_that_is_a_step_of_0_fails_only_a_call_that_gets_there():
    formula = "s = 0\nfor i in range(3):\n    if i >= k:\n        s += sum(x[::i])\nreturn s"
    f = build_op("(x[n], *, k=1)", formula)
    assert f(np.ones(4)) == 6
    with pytest.raises(ValueError, match="step"):
        f(np.ones(4), k=0)


def test_each_of_several_additions_to_one_element_counts_in_a_gradient():
    formula = "r = x\nr[0] = 1\nreturn max(x) + sum(r) - r[1] - r[1] - r[1]"
    (slope,) = build_op("(x[n])", formula).vjp(1.0, np.array([1.0, 2.0, 3.0]))
    assert slope.tolist() == [0, -2, 2]


def test_an_assert_message_goes_on_after_a_nul():
    with pytest.raises(ValueError, match="before.*after"):
        build_op("(x)", 'assert x > 0, "before\\0after"\nreturn x')(-1.0)


def test_kernels_fit_a_thread_with_a_small_stack():
    rows = "".join(f"r{k} = zeros(64)\nr{k}[j] = x\ns += r{k}[j]\n" for k in range(150))
    names = [f"y{k}" for k in range(60)]
    ops = {
        "small_rows": op("(x, *, j=0)", f"s = x\n{rows}return s", "complex128"),
        "results": op(f"(x) -> ({', '.join(names)})", f"{' = '.join(names)} = sin(x)"),
    }
    code = """
        import threading
        lib, x = opsmith.build(text=text), np.ones((64, 5000))
        def work():
            print(*(f(x, axis=0)[0] for f in (opsmith.var, opsmith.sum, opsmith.argmax)))
            print(lib.small_rows(1j), lib.results(x * 0)[-1].max())
        threading.stack_size(128 * 1024)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    """
    assert run(code, library(**ops), CFLAGS="-O0").split() == ["0.0", "64.0", "0", "151j", "0.0"]


def test_a_variable_that_turns_out_constant_keeps_its_type_and_its_sign():
    helper = op("(a)", "t = zeros(2)\nt[0], t[1] = a * a, -a\nreturn sum(t)", "int64")
    lib = opsmith.build(text=library(_g=helper, f=op("(x[n])", "_g(x * 0 - 100000)", "int64")))
    assert lib.f(np.array([1, 2])).tolist() == [10**10 + 10**5] * 2
