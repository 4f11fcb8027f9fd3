import numpy as np
import pytest
from support.passes import LENGTHS, After, numbers, text
from support.programs import TARGETS


def test_whole_vectors_and_a_masked_tail():
    negated = After("vectorise", "(x)", "-x", "float32")
    assert negated.text == text("""
        rest = count & (LANES32 - 1)
        for i in 0..count - rest by LANES32:
            store_f32xN(&result[i], -load_f32xN(&x[i]))
        if 0 < rest:
            store_first_f32xN(&result[count - rest], -load_first_f32xN(&x[count - rest], rest), rest)
    """)  # noqa: E501
    for x in (numbers(length, dtype="float32") for length in LENGTHS):
        negated.gives(-x, x)


def test_a_short_map_becomes_a_scalar_loop():
    negated = After("vectorise", "(x[3])", "-x")
    assert negated.text == "for i in 0..3:\n    result[i] = -x[i]\n"
    negated.gives(-numbers(2, 3), numbers(2, 3))


@pytest.mark.parametrize(
    ("formula", "primitive", "compute"),
    [
        ("y[:] = x[::-1] * 2", "load_strided_f32xN", lambda x: x[:, ::-1] * 2),
        (
            "for i in range(n):\n    if x[i] > 0:\n        y[i] = x[i]",
            "store_if",
            lambda x: x.clip(0),
        ),
        (
            "for i in range(n):\n    y[i] = floor(exp(x[i // 3]))",
            "gather_f32xN",
            lambda x: np.floor(np.exp(x[:, np.arange(x.shape[1]) // 3])),
        ),
    ],
)
def test_an_access_follows_its_index(formula, primitive, compute):
    vectorised = After("vectorise", "(x[n]) -> y[n]", formula, "float32")
    assert primitive in vectorised.text
    for x in (numbers(1, length, dtype="float32") for length in LENGTHS):
        vectorised.gives(compute(x), x)


def test_a_wider_value_takes_two_registers():
    widened = After("vectorise", "(x)", "float32(float64(x) / 3)", "float32")
    assert all(f"f64xN_from_{half}_f32xN" in widened.text for half in ("low", "high"))
    x = numbers(83, dtype="float32")
    widened.gives((x.astype(np.float64) / 3).astype(np.float32), x)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32", "int64"])
@pytest.mark.parametrize("sign", ["//", "%", "<<", ">>"])
def test_an_operation_without_a_primitive_is_expanded(sign, dtype):
    expanded = After("vectorise", "(a, b)", f"a {sign} b", dtype)
    assert "store_first" in expanded.text
    info = np.iinfo(dtype)
    edges = np.array([-7, -1, 0, 1, 3, info.bits - 1, info.bits]).astype(dtype)
    edges = np.append(edges, np.array([info.min, info.max], dtype))
    a, b = (each.ravel() for each in np.meshgrid(edges, edges))
    with np.errstate(all="ignore"):
        expanded.gives(eval(f"a {sign} b"), a, b)


def test_a_loop_runs_until_its_last_lane_has_left():
    formula = """
        z = c
        steps = 0
        for k in range(20):
            if z > 2:
                break
            z = z * z + c
            steps += 1
        return steps
    """
    escape = After("vectorise", "(c)", formula)
    assert "break if not any_m64xN(" in escape.text
    c = np.linspace(-1, 3, 37)
    z, steps = c, np.zeros_like(c)
    for _ in range(20):
        z, steps = np.where(z > 2, z, z * z + c), steps + (z <= 2)
    escape.gives(steps, c)


def test_a_loop_with_a_break_ends_at_a_stop_in_which_the_position_cancels():
    formula = """
        for i in range(n - w):
            low, high = i, i + w
            s = 0.0
            for k in range(high - low):
                s += x[low + k] * x[i] * 0.5 + 1
                if s > 4:
                    break
            y[i] = s
    """
    windows = After("vectorise", "(x[n], *, w=2) -> y[n]", formula)
    assert "break if not any_m64xN(" in windows.text
    x = numbers(2, 37)
    first, second = (x[:, k : k - 2] * x[:, :-2] * 0.5 + 1 for k in range(2))
    windows.gives(np.pad(first + second * (first <= 4), [(0, 0), (0, 2)]), x)


def test_a_count_of_iterations_that_would_wrap_is_not_shared_by_the_lanes():
    formula = """
        for i in range(n):
            for k in range(w, i - (i + 5)):
                y[i] += x[i] * x[i] + 1
    """
    empty = After("vectorise", "(x[n], *, w=0) -> y[n]", formula)
    assert "f64xN" in empty.text
    x = numbers(2, 9)
    empty.gives(2 * (x * x + 1), x, w=-7)
    empty.gives(0 * x, x, w=2**63 - 1)


def test_a_lane_that_has_finished_does_not_divide_by_zero():
    formula = "t = 0\nfor j in range(b & 3, 5):\n    t += a % (5 - j)\nreturn t"
    remainders = After("vectorise", "(a, b)", formula, "int64")
    assert "u64xN" in remainders.text
    a, b = numbers(2, 37, dtype="int64")
    remainders.gives(sum(a % (5 - j) * (j >= b & 3) for j in range(5)), a, b)


def test_a_reduction_is_a_fold_of_blocks_that_are_reduced_in_lanes():
    total = After("vectorise", "(x[n])", "sum(x)")
    lines = total.text.splitlines()
    assert lines[0].startswith("fold begin..end in 0..n:")
    assert "total_f64xN(" in lines[-3] and lines[-2].startswith("    merge ")
    for x in (numbers(1, length) for length in (*LENGTHS, 2100)):
        total.gives(x.sum(axis=1), x)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
@pytest.mark.parametrize("name", ["min", "argmax"])
def test_the_first_best_or_nan_wins_across_lanes_and_blocks(name, dtype):
    kinds = {"types": {"result": "int64"}} if name == "argmax" else {}
    found = After("vectorise", "(x[n])", f"{name}(x)", dtype, **kinds)
    for x in (numbers(2, length, dtype=dtype) for length in (1, 83, 2100)):
        if dtype != "int8":
            x[1, len(x[1]) // 2 :: 7] = np.nan
        found.gives(getattr(x, name)(axis=1), x)


def test_a_limit_leaves_the_sign_of_zero_alone_in_scalars_and_in_lanes():
    """Whether rows run in step depends on the number of threads, which must not change a bit."""
    limited = After("vectorise", "(x)", "max(x, 0)")
    runner = limited.runner(np.array([-0.0, 0.0, -1.0]))
    for step in (limited.history.steps[0], limited.step):
        assert np.signbit(runner.run(step, TARGETS[0])[0]).tolist() == [True, False, False]
