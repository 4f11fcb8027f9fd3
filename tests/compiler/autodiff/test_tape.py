"""What reverse mode keeps of a loop, and where."""

import numpy as np
import pytest
from support import children
from support.declarations import build_op, library, op
from support.derivatives import assert_derivatives, interpreted, short_tapes

from opsmith.codegen.derivative import Derivative
from opsmith.codegen.ir.statements import Allocate, Loop
from opsmith.codegen.ir.traversal import descend

X = np.array([0.7, -0.4, 1.3, 0.2, -0.9])
BY_X = Derivative((0,))


def allocations(f):
    """The names of the arrays that are allocated outside any loop, and those within one."""
    body = f.traced(BY_X).program.body
    looped = descend(each for each in body if isinstance(each, Loop))
    return [{s.array.name for s in block if isinstance(s, Allocate)} for block in (body, looped)]


def test_a_tape_of_known_length_is_allocated_once():
    f = interpreted("(x[n])", "s = 1.0\nfor v in x:\n    s = sin(s * v) * exp(v)\nreturn s")
    assert allocations(f) == [{"s_tape"}, set()]


def test_a_linear_loop_has_no_tape():
    f = interpreted(
        "(x[n]) -> y[n]", "s = 0.0\nfor i in range(n):\n    s = s / 2 + x[i]\n    y[i] = s"
    )
    assert allocations(f) == [set(), set()]


def test_an_iteration_that_stands_alone_is_run_again():
    formula = "for i in range(n):\n    u = x * x[i]\n    u[0] = 1\n    y[i] = sum(u * u)"
    f = interpreted("(x[n]) -> y[n]", formula)
    assert allocations(f) == [set(), {"u", "d_u"}]
    assert_derivatives(f, [X])


def test_a_loop_for_each_element_is_reversed_in_strips_of_vectors():
    formula = """
        total = 0.0
        for j in range(n):
            s = 0.0
            for k in range(m):
                s = s * x[j] + c[k]
            y[j] = s
            total += s * s
        z = total
    """
    f, x = interpreted("(x[n], c[m]) -> (y[n], z)", formula), np.linspace(-1, 1, 131)
    assert allocations(f)[0] == set()
    d_x, d_c = f.derivative([x, X], cotangents=[np.ones(131), np.array(0.5)])
    seed = 1 + np.polyval(X, x)
    np.testing.assert_allclose(d_x, seed * np.polyval(np.polyder(X), x))
    np.testing.assert_allclose(d_c, seed @ np.vander(x, 5))


def test_a_triangle_of_loops_has_one_tape():
    formula = """
        y[:] = x
        for i in range(n):
            for j in range(i):
                y[i] = sin(y[i] * y[j])
    """
    f = interpreted("(x[n]) -> y[n]", formula)
    assert allocations(f) == [{"y", "d_y", "y_before"}, set()]
    assert_derivatives(f, [X])


LOOPS = {
    "state": "h = x * 1\nfor _ in range(steps):\n    h = sin(h) * h[::-1] + 0.5\nreturn h",
    "while": "s, k = x[0], 0\nwhile k < steps:\n    s, k = cos(s) * x[k % n], k + 1\nreturn s",
    "break": """
        h = x * 1
        for i in range(100):
            h[i % n] = cos(h[(i + 1) % n] * h[i % n])
            if i >= steps:
                break
        return h
    """,
    "nested": """
        h = x * 1
        for _ in range(2):
            for i in range(steps):
                h = cos(h * x[i % n])
        return h
    """,
    "a length that a branch sets": """
        h = x[:2] * 1
        if x[0] > 0:
            h = x * 2
        for _ in range(steps):
            h[:] = sin(h) * h[::-1] + 0.5
        return sum(h)
    """,
    "that length, and break": """
        h = x[:2] * 1
        if x[0] > 0:
            h = x * 2
        for i in range(100):
            h[:] = sin(h) * h[::-1] + 0.5
            if i >= steps:
                break
        return sum(h)
    """,
}


@pytest.mark.parametrize("steps", [-1, 0, 1, 2, 11])
@pytest.mark.parametrize("name", LOOPS)
def test_checkpoints_at_any_count_of_steps(name, steps):
    f = interpreted("(x[n], *, steps=1)", LOOPS[name], steps)
    with short_tapes():
        assert "segment" in f.text(BY_X)
        assert_derivatives(f, [X], order=1)


def test_checkpoints_in_lanes_that_leave_at_different_times():
    formula = """
        s, k = 0.0, 0
        while k < stop:
            s, k = s * 0.9999 + sin(x * s) / 99999 + x, k + 1
        return s
    """
    f = build_op("(x, stop)", formula, types={"stop": "int64"})
    x, stop = np.linspace(0.001, 0.002, 11), np.arange(11) * 9000
    wanted = (f(x + 1e-9, stop) - f(x - 1e-9, stop)) / 2e-9
    np.testing.assert_allclose(f.vjp(1.0, x, stop)[0], wanted, rtol=1e-6)


@pytest.mark.skipif(children.IS_SANITIZED, reason="the sanitizer keeps freed memory")
@pytest.mark.parametrize(
    "loop", ["for _ in range(steps):", "for _ in range(2):\n  for k in range(steps // 2):"]
)
def test_a_million_steps_of_a_hundred_numbers_take_little_memory(loop):
    """The whole tape would be 800 MB."""
    code = """
        f, x = opsmith.build(text=text).f, np.linspace(0.5, 1.5, 100)
        f.vjp(1.0, x)
        assert extra_bytes(lambda: f.vjp(1.0, x, steps=10**6)) < 50e6
        # The loop is Euler's method for h' = -h * h.
        np.testing.assert_allclose(f.vjp(1.0, x, steps=10**6)[0], 1 / (1 + x) ** 2, rtol=1e-5)
    """
    formula = f"h = x * 1\n{loop}\n    h = h - 1e-6 * h * h\nreturn sum(h)"
    children.run(code, library(f=op("(x[n], *, steps=1)", formula)))
