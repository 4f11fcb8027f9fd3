"""Functions as people write them, as ops, against the same functions run by Python."""

import numpy as np
import pytest

from benchmarks.everyday import CASES


@pytest.mark.parametrize("name", CASES)
def test_value(name):
    case = CASES[name]
    for batch, size in ((1, 5), (3, 7), (37, 18)):
        inputs = case.inputs(batch, size, seed=2)
        expected = case.in_python(*inputs)
        for layout in (np.ascontiguousarray, np.asfortranarray):
            got = case.op(*map(layout, inputs))
            np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-11, strict=True)
