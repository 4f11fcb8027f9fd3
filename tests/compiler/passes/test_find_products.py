import pytest
from support.passes import After, numbers

from opsmith.codegen.transforms.dot_loops import find_products

X, W = numbers(1, 6), numbers(1, 6, 7)
SIGNATURE = "(x[k], w[k, n]) -> y[n]"


def test_a_loop_of_sums_is_a_contraction():
    found = After([find_products], SIGNATURE, "for j in range(n):\n    y[j] = sum(x * w[:, j]) + j")
    assert "contract" in found.text
    assert "contract" not in found.before
    found.gives(X @ W[0] + range(7), X, W)


@pytest.mark.parametrize(
    "statement",
    ["y[0] += sum(x * w[:, j])", "y[j] = sum(y[:1] * x * w[:, j])", "y[j] = sum(x[:j] * w[:j, j])"],
)
def test_columns_that_depend_on_one_another_or_differ_in_length_stay_a_loop(statement):
    found = After([find_products], SIGNATURE, f"for j in range(n):\n    {statement}")
    assert found.text == found.before
