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


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.is_smooth])
def test_gradient(name):
    case, rng = CASES[name], np.random.default_rng(1)
    inputs = case.inputs(3, 7)
    along = [rng.normal(size=x.shape) if x.dtype.kind == "f" else None for x in inputs]
    low, high = (
        case.in_python(*(x if d is None else x + step * d for x, d in zip(inputs, along)))
        for step in (-1e-6, 1e-6)
    )
    cotangent = rng.normal(size=low.shape)
    gradients = case.op.vjp(cotangent, *inputs)
    got = sum((g * d).sum() for g, d in zip(gradients, along) if d is not None)
    assert got == pytest.approx((cotangent * (high - low)).sum() / 2e-6, rel=1e-5, abs=1e-6)
