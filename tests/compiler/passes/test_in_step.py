import numpy as np
from support.passes import After, numbers, text
from support.programs import TARGETS


def test_a_recurrence_has_a_row_in_each_lane():
    formula = "s = 0.0\nfor i in range(n):\n    s = tanh(x[i] + s)\n    y[i] = s"
    tiled = After("in_step", "(x[n]) -> y[n]", formula, kernel="in_step")
    assert tiled.text == text("""
        var s: f64xN = splat_f64xN(0.0)
        var s_2: f64xN = splat_f64xN(0.0)
        for i in 0..n:
            t1 = i * (LANES64 * 2)
            let s_3: f64xN = tanh(load_f64xN(&x[t1]) + s)
            let s_4: f64xN = tanh(load_f64xN(&x[t1 + LANES64]) + s_2)
            store_f64xN(&y[t1], s_3)
            store_f64xN(&y[t1 + LANES64], s_4)
            next s = s_3
            next s_2 = s_4
    """)
    x = numbers(19, 5)
    y = np.tanh(x)
    for i in range(1, 5):
        y[:, i] = np.tanh(x[:, i] + y[:, i - 1])
    tiled.gives(y, x, rtol=1e-14)


def test_rows_stop_at_different_times():
    formula = "for i in range(n):\n    if x[i] > 2:\n        break\n    y[i] = x[i] / 4"
    tiled = After("add_polling", "(x[n]) -> y[n]", formula, "float32", kernel="in_step")
    x = numbers(35, 9, dtype="float32")
    tiled.gives(x / 4 * (np.cumsum(x > 2, axis=1) == 0), x)


def test_a_reduction_goes_in_step_only_on_short_rows():
    tiled = After("in_step", "(x[n])", "x - sum(x)", kernel="in_step")
    short, long = numbers(19, 5), numbers(19, 500)
    for target in TARGETS:
        assert tiled.runner(short).is_in_step(target) and not tiled.runner(long).is_in_step(target)
    tiled.gives(short - short.sum(axis=1, keepdims=True), short)


def test_a_row_that_grows_in_some_lanes_is_kept_in_the_others():
    formula = "t = z + 1\nif c > 0:\n    t = x * 2\nreturn sum(t * t)"
    tiled = After("in_step", "(x[n], z[m], c)", formula, kernel="in_step")
    x, z, c = numbers(19, 7), numbers(19, 2), numbers(19)
    tiled.gives(np.where(c > 0, (4 * x**2).sum(axis=1), ((z + 1) ** 2).sum(axis=1)), x, z, c)
    tiled.gives(np.where(c > 0, (4 * z**2).sum(axis=1), ((x + 1) ** 2).sum(axis=1)), z, x, c)
