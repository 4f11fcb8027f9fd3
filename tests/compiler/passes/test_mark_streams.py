import pytest
from support.passes import After, numbers, text


def test_only_a_row_that_is_read_in_order_is_streamed():
    marked = After("mark_streams", "(x[n], w[n])", "sum(x * w[::-1])")
    assert marked.text == text("""
        map i in 0..n:  # streams x
            reduce sum: float64 = sum(x[i] * w[n - 1 + i * -1])
        result[0] = sum
    """)


@pytest.mark.parametrize(
    ("formula", "is_streamed", "compute"),
    [
        ("sum(x[16:] - x[0])", True, lambda x: (x[16:] - x[0]).sum()),
        ("sum(x[17:])", False, lambda x: x[17:].sum()),
        ("sum(x) + x[-1]", False, lambda x: x.sum() + x[-1]),
    ],
)
def test_every_load_lies_in_a_window_or_in_the_head(formula, is_streamed, compute):
    """The interpreter traps on one that doesn't, in a row that is longer than the head."""
    scheduled = After("add_polling", "(x[n])", formula, "float32")
    assert ("streams x" in scheduled.text) == is_streamed
    x = numbers(1, 4200, dtype="float32")
    scheduled.gives(compute(x[0])[None], x)
