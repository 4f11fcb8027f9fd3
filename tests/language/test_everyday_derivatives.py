"""The derivatives of functions as people write them, against differences of those run by Python."""

import numpy as np
import pytest
from support.derivatives import directions_for, dot, moved

from benchmarks.everyday import CASES

pytestmark = pytest.mark.slow


@pytest.fixture(params=[name for name, case in CASES.items() if case.is_smooth])
def line(request):
    """A case, a point, and a direction."""
    case = CASES[request.param]
    inputs = case.inputs(3, 7)
    return case, inputs, directions_for(inputs, np.random.default_rng(1))


def test_both_modes(line):
    case, inputs, along = line
    low, high = (case.in_python(*moved(inputs, along, step)) for step in (-1e-6, 1e-6))
    slope, cotangent = (high - low) / 2e-6, np.random.default_rng(3).normal(size=low.shape)
    np.testing.assert_allclose(case.op.jvp(tuple(along), *inputs), slope, rtol=1e-5, atol=1e-6)
    found = dot(case.op.vjp(cotangent, *inputs), along)
    assert found == pytest.approx((cotangent * slope).sum(), rel=1e-5, abs=1e-6)


def curvature(case, inputs, along, step=1e-4):
    low, middle, high = (case.in_python(*moved(inputs, along, s)).sum() for s in (-step, 0, step))
    return pytest.approx((low - 2 * middle + high) / step**2, rel=1e-3, abs=1e-3)


@pytest.fixture
def quick_builds(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O1")


def test_a_second_derivative_in_torch(line, quick_builds):
    torch = pytest.importorskip("torch")
    case, inputs, along = line
    t = torch.zeros((), dtype=torch.float64, requires_grad=True)
    tensors = [[x if x is None else torch.tensor(x) for x in each] for each in (inputs, along)]
    (slope,) = torch.autograd.grad(case.op(*moved(*tensors, t)).sum() + t * t, t, create_graph=True)
    assert torch.autograd.grad(slope, t)[0].item() - 2 == curvature(*line)


def test_a_second_derivative_in_jax(line, quick_builds):
    jax = pytest.importorskip("jax")
    case, inputs, along = line
    with jax.enable_x64():
        found = jax.jit(jax.hessian(lambda t: case.op(*moved(inputs, along, t)).sum()))(0.0)
    assert float(found) == curvature(*line)
