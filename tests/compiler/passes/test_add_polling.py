import numpy as np
from support.passes import After, numbers, text
from support.programs import TARGETS

RUNNING = "s = 0.0\nfor i in range(n):\n    s = max(s + x[i], 0)\nreturn s"


def test_a_long_loop_is_cut_into_chunks_and_a_short_one_is_not():
    polled = After("add_polling", "(x[n])", RUNNING)
    lines = [line.strip() for line in polled.text.splitlines()]
    short, long = lines[: lines.index("else:")], lines[lines.index("else:") :]
    assert short[0] == "if uint64(n) <= 256:" and not any("poll" in line for line in short)
    assert [line for line in long if line.startswith(("for", "fetch", "poll"))] == text("""
        for begin in 0..n by 4096:
        fetch x[begin..end]
        for i in begin..end:
        poll (end - begin) * 4
    """).splitlines()
    for x in (numbers(1, length) for length in (0, 256, 257, 4100)):
        sums = np.pad(x, [(0, 0), (1, 0)]).cumsum(axis=1)
        polled.gives(sums[:, -1] - sums.min(axis=1), x)


def test_leaving_a_loop_leaves_its_chunks_and_counts_only_what_was_done():
    formula = """
        last = 0
        for i in range(k):
            last = i
            if i >= x[0]:
                break
        return last
    """
    polled = After("add_polling", "(x[1], *, k=0)", formula)
    works = []
    for stop in (1000, 5000):
        runner = polled.runner(np.full((1, 1), float(stop)), k=2**63 - 1)
        assert runner.run(polled.step, TARGETS[0])[0].tolist() == [stop]
        works.append(runner.outcomes[-1].work / (stop + 1))
    assert 1 <= works[0] == works[1] <= 16


def test_short_inner_loops_are_counted_by_the_loop_that_holds_them():
    formula = "s = 0.0\nfor j in range(k):\n    for i in range(n):\n        s += x[i]\nreturn s"
    polled = After("add_polling", "(x[n], *, k=0)", formula)
    x = numbers(1, 20)
    runner = polled.runner(x, k=600)
    assert runner.run(polled.step, TARGETS[0])[0] == 600 * x.sum()
    assert runner.outcomes[-1].work >= 600 * 20
