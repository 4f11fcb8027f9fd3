import numpy as np
import pytest
from support.passes import After, numbers

M = numbers(2, 5, 7)


def test_rows_that_do_not_meet_are_shared():
    formula = """
        for i in range(1, h):
            for j in range(w):
                y[i, j] = m[i, j] - m[i - 1, j]
    """
    shared = After("share_loops", "(m[h, w]) -> y[h, w]", formula)
    assert "shared" in shared.text
    assert "shared" not in shared.before
    shared.gives(np.diff(M, axis=1, prepend=M[:, :1]), M)


@pytest.mark.parametrize(
    "statement", ["y[i, j] = y[i - 1, j] + m[i, j]", "y[0, j] += m[i, j]", "y[i // 2, j] = m[i, j]"]
)
def test_rows_that_meet_stay_on_one_thread(statement):
    formula = f"for i in range(1, h):\n    for j in range(w):\n        {statement}"
    assert "shared" not in After("share_loops", "(m[h, w]) -> y[h, w]", formula).text
