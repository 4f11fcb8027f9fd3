"""Tests of the lowest bit, at both ends of each integer type."""

import numpy as np
import pytest
from support.declarations import build_op

DTYPES = ["int8", "uint16", "int32", "int64", "uint64"]
TESTS = ["n & 1 != 0", "n & 1 == 0", "n % 2 == 1", "n % 2 != 1", "0 == n % 2", "(n >> 2) & 1 == 1"]


@pytest.fixture(scope="module")
def parities():
    terms = (f"(T({1 << place}) if {test} else T(0))" for place, test in enumerate(TESTS))
    return build_op("(n)", " + ".join(terms), DTYPES)


@pytest.mark.parametrize("dtype", DTYPES)
def test_parity_is_as_in_python(parities, dtype):
    limits = np.iinfo(dtype)
    numbers = [*range(limits.min, limits.min + 70), *range(limits.max - 70, limits.max + 1)]
    expected = [
        sum(eval(test, {"n": n}) << place for place, test in enumerate(TESTS)) for n in numbers
    ]
    assert parities(np.array(numbers, dtype)).tolist() == expected
