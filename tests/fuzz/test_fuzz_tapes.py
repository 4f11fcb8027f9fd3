"""A few seeds of the fuzzer of derivatives."""

import pytest

from .tapes import check


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 9])
def test_derivatives_of_random_loops(seed):
    check(seed)
