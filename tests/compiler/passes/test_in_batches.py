import numpy as np
import pytest
from support.passes import After, numbers, text
from support.programs import Refused

from opsmith.codegen.schedule.batches import in_batches

NORMALISE = "(x[n])", "x / sqrt(sum(x * x))"


def test_what_lies_between_two_maps_becomes_a_map_over_rows():
    batched = After([in_batches], *NORMALISE)
    assert text(batched.text.partition(":\n")[2]) == text("""
        first = batch * batch_size
        rows = minimum(maximum(count - first, 0), batch_size)
        for row in 0..rows:
            x_start = (first + row) * x_step
            map i in 0..n:
                reduce sum: float64 = sum(x[x_start + i] * x[x_start + i])
            sum_by_row[row] = sum
        map i in 0..rows:
            value_by_row[i] = sqrt(sum_by_row[i])
        for row in 0..rows:
            result_start = (first + row) * result_step
            x_start_2 = (first + row) * x_step
            map i in 0..n:
                result[result_start + i] = x[x_start_2 + i] / value_by_row[row]
    """)


@pytest.mark.parametrize("shape", [(1, 5), (35, 3), (15, 150)])
def test_whole_batches_and_a_short_one(shape):
    x = numbers(*shape)
    After([in_batches], *NORMALISE).gives(x / np.sqrt((x * x).sum(axis=1, keepdims=True)), x)


def test_a_length_is_checked_before_it_is_allocated():
    batched = After(
        [in_batches], "(x[n], *, k=1)", "r = zeros(k)\nr[0] = sum(x)\nreturn x * sum(r)"
    )
    assert "for batch in" in batched.text
    x = numbers(3, 5)
    batched.gives(x * x.sum(axis=1, keepdims=True), x, k=4)
    with pytest.raises(Refused, match="too large"):
        batched.gives(x, x, k=2**62)


def test_the_first_row_that_fails_is_the_one_reported():
    formula = 'assert x[0] > 0, "start"\ns = sum(x)\nassert s > 0, "total"\nreturn x / s'
    x = np.array([[1.0, -5.0], [-1.0, 5.0]])
    with pytest.raises(Refused, match="total"):
        After([in_batches], "(x[n])", formula).gives(x, x)
