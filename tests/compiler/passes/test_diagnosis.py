import numpy as np
import pytest
from support.declarations import build_op
from support.passes import After, numbers, text
from support.programs import TARGETS, Refused

LOOKUP = "(x[m], k[n]) -> y[n]", "for i in range(n):\n    y[i] = exp(x[k[i]])"


def lookup(name, kernel):
    return After(name, *LOOKUP, kernel=kernel, types={"k": "int64"})


def test_only_the_checks_are_kept():
    assert lookup("diagnosis", "diagnosis").text == text("""
        map i in 0..n:
            check 0 <= wrap(k[i], m) < m, 'index out of range in x[k[i]], at line 6'
    """)


@pytest.mark.parametrize("target", TARGETS)
def test_it_finds_the_first_failure_that_the_vector_loop_only_noticed(target):
    k = np.array([[0, 1, 2, -1, 7, 9, 0]])
    values = {}
    for kernel in ("along", "diagnosis"):
        scheduled = lookup("add_polling", kernel)
        assert ("gather" in scheduled.text) == (kernel == "along")
        with pytest.raises(Refused, match="index out of range") as caught:
            scheduled.runner(numbers(1, 3), k).run(scheduled.step, target)
        values[kernel] = caught.value.args[1]
    assert values == {"along": (), "diagnosis": (7, 3)}


def test_it_does_not_fetch_a_streamed_row_that_no_check_needs():
    formula = """
        total, shift = 0.0, 0
        for i in range(n):
            total += x[i]
            shift += w[i] > 0
        t = zeros(m)
        for j in range(m):
            t[j] = exp(z[j - shift])
        return total + sum(t)
    """
    f, ones = build_op("(x[n], w[n], z[m])", formula), np.ones(200_000)[::2]
    assert f(ones, -ones, np.zeros(3)) == 100_003
    with pytest.raises(IndexError, match="-100000, for a length of 3"):
        f(ones, ones, np.zeros(3))
