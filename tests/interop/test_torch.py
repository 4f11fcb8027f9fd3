"""Ops on torch tensors. The same formulas in plain torch give the expected values."""

import runpy

import numpy as np
import pytest
from support.paths import ROOT

import opsmith as xp

torch = pytest.importorskip("torch")

OPS = """
ops:
  gated:
    signature: (gate, up=1, *, scale=1.0)
    dtypes: [bfloat16, float32, float64]
    formula: scale * gate * sigmoid(gate) * up
  norm:
    signature: (x[n], weight[n]=1, bias[n]=None) -> (y[n], size, top)
    dtypes: float64
    types: {top: int64}
    formula: |
      size = sqrt(mean(x * x))
      top = argmax(x)
      y[:] = x * weight / size
      if bias is not None:
          y[:] = y + bias
  steps:
    signature: (x[n], *, lag=1) -> d[max(n - lag, 0)]
    dtypes: float64
    formula: |
      for i in range(n - lag):
          d[i] = x[i + lag] - x[i]
  opaque: {signature: (x), dtypes: float64, c: result = x;}
"""


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def leaf(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def gated(gate, up=1, scale=1.0):
    return scale * torch.nn.functional.silu(gate) * up


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_any_layout_goes_in(lib, dtype):
    x = torch.randn(4, 6).to(dtype)
    for view in (x, x.T, x[1:, ::2], x[0].expand(3, 6), x[0, 0], x[:0]):
        want = gated(view.double(), 0.5, scale=2).to(dtype)
        torch.testing.assert_close(lib.gated(view, 0.5, scale=np.float32(2)), want)


def test_memory_is_shared(lib):
    x = torch.zeros(4, 6, dtype=torch.bfloat16).T[::2]
    back = torch.from_dlpack(xp.asarray(x))
    assert (back.data_ptr(), back.stride(), back.dtype) == (x.data_ptr(), x.stride(), x.dtype)
    with torch.profiler.profile() as profile:
        lib.gated(x)
    assert not {"aten::copy_", "aten::clone"} & {event.name for event in profile.events()}


def test_a_torch_input_decides_the_kind_of_result():
    x, values = torch.ones(3, dtype=torch.float64), np.arange(3.0)
    for other in (values, values[::-1].copy()[::-1], xp.asarray(values), [0, 1, 2]):
        torch.testing.assert_close(xp.add(other, x), torch.tensor([1.0, 2, 3]).double())
    assert xp.less(x.to(torch.uint8), 300).all()
    assert xp.sum(x, dtype=torch.float32).dtype == xp.sum(x, dtype="f4").dtype == torch.float32


def test_lazy_conjugates_and_negations_are_honoured():
    z = torch.tensor([1 + 2j]).conj()
    for out in (None, np.zeros(1, complex)):
        assert xp.positive(z, out=out).tolist() == [1 - 2j]
        assert xp.positive(z.imag, out=out).tolist() == [-2]
    assert xp.asarray(z.imag).tolist() == [-2]


def test_gradcheck(lib):
    check = torch.autograd.gradcheck
    assert check(lambda a, b: lib.gated(a.T, b, scale=3), (leaf(3, 2), leaf(3)))
    assert check(lambda b: lib.gated(0.5, up=b), (leaf(2),))
    assert check(lambda x, b: lib.norm(x, bias=b, axis=0), (leaf(3, 2), leaf(3)))
    assert check(lambda x: xp.add(x, x), (leaf(2),))
    assert check(lambda x: xp.sum(x, axis=(0, 2), keepdims=True), (leaf(2, 3, 2),))


def test_each_gradient_has_its_inputs_dtype(lib):
    gate, up = torch.randn(5, dtype=torch.bfloat16, requires_grad=True), leaf(2, 5)
    got = torch.autograd.grad(lib.gated(gate, up).sum(), (gate, up))
    torch.testing.assert_close(got, torch.autograd.grad(gated(gate.double(), up).sum(), (gate, up)))


def test_a_derivative_that_we_lack_is_never_zero(lib):
    x = leaf(3)
    with pytest.raises(NotImplementedError, match="complex"):
        torch.func.jvp(lambda a: xp.multiply(a, 1j), (x,), (x,))
    with pytest.raises(NotImplementedError, match="opaque"):
        torch.func.jvp(lib.opaque, (x,), (x,))
    with pytest.raises(NotImplementedError, match="complex"):
        xp.abs(x * 1j).sum().backward()
    with pytest.raises(NotImplementedError, match="opaque"):
        lib.opaque(x).sum().backward()
    with pytest.raises(TypeError, match="scale"):
        lib.gated(x, scale=leaf())


def test_out_is_written_in_place_and_autograd_sees_it(lib):
    x, weight = torch.randn(3), leaf(3)
    loss = (x * weight).sum()
    want = gated(x)
    assert lib.gated(x, out=x) is x
    torch.testing.assert_close(x, want)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()
    with pytest.raises(RuntimeError, match="gated: out="):
        lib.gated(weight, out=x)
    with torch.no_grad():
        assert lib.gated(weight, out=weight) is weight


def test_tensors_that_we_cannot_read(lib):
    with pytest.raises(ValueError, match="gated: .*'meta'"):
        lib.gated(torch.empty(2, device="meta"), torch.ones(2))
    with pytest.raises(ValueError, match="gated: .*'meta'"):
        lib.gated(np.ones(2), out=torch.empty(2, device="meta"))
    for tensor in (torch.eye(2).to_sparse(), torch.zeros(2, dtype=torch.float8_e5m2)):
        with pytest.raises(TypeError, match="gated"):
            lib.gated(tensor)
    with pytest.raises(ValueError, match="gated"):
        lib.gated(torch.ones(3, 2).T, torch.ones(2))
    with pytest.raises(TypeError, match="norm: 'axis'"):
        lib.norm(leaf(2, 2), axis=None)
    with pytest.raises(TypeError, match="gated: 'up'"):
        lib.gated(leaf(2), None)


def test_tracers_and_transforms_see_the_op():
    from torch.fx.experimental.proxy_tensor import make_fx

    x = torch.randn(2, 3)
    graph = make_fx(lambda a: xp.sin(a))(x)
    assert xp.sin.torch_op in [node.target for node in graph.graph.nodes]
    torch.testing.assert_close(graph(2 * x), torch.sin(2 * x))
    torch.testing.assert_close(torch.vmap(lambda row: xp.sum(row))(x), x.sum(1))


def test_opcheck(lib):
    torch.library.opcheck(
        lib.gated.torch_op, (leaf(3, 4).detach().T.requires_grad_(), leaf(3), 2.0)
    )
    torch.library.opcheck(lib.norm.torch_op, (leaf(3, 4), None, leaf(3), [0]))
    torch.library.opcheck(lib.steps.torch_op, (leaf(2, 5).detach(), 2))


def test_compile_traces_the_whole_graph_for_any_size(lib):
    def loss(x, weight):
        hidden = lib.norm(lib.gated(x, x.shape[1], scale=2.0), weight=weight, axis=0)
        return xp.sum(hidden.y.sin(), axis=0) * hidden.size + lib.steps(x.detach(), lag=2).sum()

    compiled = torch.compile(loss, fullgraph=True, dynamic=True, backend="aot_eager")
    for stance, rows, columns in (("default", 3, 5), ("fail_on_recompile", 7, 9)):
        inputs = leaf(rows, columns), leaf(rows)
        with torch.compiler.set_stance(stance):
            got, want = compiled(*inputs), loss(*inputs)
        torch.testing.assert_close(got, want)
        gradients = [torch.autograd.grad(result.sum(), inputs) for result in (got, want)]
        torch.testing.assert_close(*gradients)


def test_compile_with_out_and_with_other_arrays(lib):
    x, out = torch.randn(3), torch.empty(3)
    torch.compile(lambda: lib.gated(x, out=out), fullgraph=True, backend="eager")()
    torch.testing.assert_close(out, gated(x))
    assert torch.compile(lambda a: xp.add(a, 1), backend="eager")(np.ones(2)).tolist() == [2, 2]


def test_the_training_example_follows_plain_torch():
    example = runpy.run_path(str(ROOT / "examples" / "training.py"))
    ours, theirs = example["loss_curves"](steps=40)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)
    assert ours[-1] < ours[0] / 2


def test_astype_gives_a_torch_tensor_and_joins_autograd():
    x = torch.tensor([1.5, 300.0], requires_grad=True)
    assert torch.equal(xp.astype(x.detach(), xp.int8), torch.tensor([1, 127], dtype=torch.int8))
    (3 * xp.astype(x, xp.float64)).sum().backward()
    assert torch.equal(x.grad, torch.tensor([3.0, 3.0]))
