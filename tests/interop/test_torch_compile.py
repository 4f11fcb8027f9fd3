"""torch.compile, torch.export, meta tensors and autocast. Plain torch gives the expected values."""

import numpy as np
import pytest

import opsmith as xp

torch = pytest.importorskip("torch")

OPS = """
ops:
  step:
    signature: (weight, gradient, *, rate=1.0)
    dtypes: float64
    updates: weight
    formula: weight -= rate * gradient
  head:
    signature: (x[n], *, share=1.0)
    dtypes: float64
    formula: x[:int64(n * share)]
  steps:
    signature: (x[n], *, lag=1) -> d[max(n - lag, 0)]
    dtypes: float64
    formula: |
      for i in range(n - lag):
          d[i] = x[i + lag] - x[i]
"""
X = torch.tensor([1.0, -2.0, 4.0, 8.0], dtype=torch.float64)


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def export(function, *inputs, **options):
    class Model(torch.nn.Module):
        def forward(self, *args):
            return function(*args)

    return torch.export.export(Model(), inputs, **options)


def rms_norm(x, eps):
    return x / (x.square().mean() + eps).sqrt()


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_a_float_that_changes_compiles_twice_and_is_never_stale(lib, backend):
    def function(x, weight, rate):
        lib.step(weight, x.detach(), rate=rate)
        return xp.multiply(xp.rms_norm(x, eps=rate), rate / 2)

    compiled = torch.compile(function, fullgraph=True, backend=backend)
    x = X.clone().requires_grad_()
    for count, rate in enumerate([0.5, 0.25, 0.1, 1e-300, 1.0]):
        weight = torch.zeros_like(X)
        with torch.compiler.set_stance("fail_on_recompile" if count > 1 else "default"):
            got, want = compiled(x, weight, rate), rms_norm(x, rate) * rate / 2
        assert torch.equal(weight, -rate * X)
        torch.testing.assert_close(got, want, atol=0, rtol=1e-12)
        torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (got, want)))


def test_a_tensor_or_a_numpy_scalar_for_a_parameter_is_read_at_each_call():
    compiled = torch.compile(lambda eps: xp.rms_norm(X, eps=eps), fullgraph=True, backend="eager")
    for eps in (torch.tensor(0.5), torch.tensor(4.0), np.float64(1.0), np.float64(2.0)):
        torch.testing.assert_close(compiled(eps), rms_norm(X, eps))


def test_a_gradient_uses_the_value_that_a_parameters_tensor_had():
    x, eps = X.clone().requires_grad_(), torch.tensor(0.5).double()
    got, want = xp.rms_norm(x, eps=eps), rms_norm(x, 0.5)
    eps += 1
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (got, want)))


@pytest.mark.slow
def test_a_float_that_decides_a_size_compiles_again(lib):
    def function(x, share):
        return lib.head(x, share=share) * share

    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    for share in (0.5, 0.25, 0.75):
        assert torch.equal(compiled(X, share), X[: int(4 * share)] * share)


def test_lengths_may_depend_on_data(lib):
    def function(x, lag):
        kept, large = x[x > 0], x[x.abs() > 1]
        return (
            xp.add(xp.multiply(kept, x[:1]), large),
            xp.vecdot(kept, large),
            lib.steps(kept),
            lib.steps(x, lag=lag.item()),
            lib.head(kept, share=0.5),
        )

    program = export(function, X, torch.tensor(1)).module()
    for x, lag in ((X, 2), (X.abs() + 1, 1), (X.abs() * (X > 4), 3)):
        kept, large = x[x > 0], x[x.abs() > 1]
        want = kept * x[0] + large, kept @ large, kept.diff(), x[lag:] - x[:-lag]
        torch.testing.assert_close(program(x, torch.tensor(lag)), (*want, kept[: len(kept) // 2]))
    with pytest.raises(RuntimeError, match="assertion failed"):
        program(X.abs(), torch.tensor(1))


def test_meta_tensors_give_shapes_and_dtypes(lib):
    x = torch.empty(4, 3, device="meta", requires_grad=True)
    y = xp.matmul(lib.steps(xp.add(x, torch.tensor(1.0)), axis=0), xp.reshape(x, (3, 4)))
    assert (y.shape, y.dtype, y.device.type) == ((3, 4), torch.float64, "meta")
    assert torch.autograd.grad(y.sum(), x)[0].shape == x.shape
    out = torch.empty(4, device="meta")
    assert xp.sum(x.detach(), axis=1, out=out) is out
    assert lib.step(out.double(), 1.0) is None
    with pytest.raises(ValueError, match="add: .*broadcast"):
        xp.add(x, x.T)
    with pytest.raises(ValueError, match="rms_norm: .*'meta'"):
        xp.rms_norm(X, eps=torch.empty((), device="meta"))


def test_autocast_leaves_an_op_its_inputs_dtypes():
    x = torch.ones(2, 2, requires_grad=True)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        narrow = x @ x
        results = xp.softmax(x), xp.softmax(narrow), xp.add(narrow, x), torch.vmap(xp.sum)(narrow)
    assert [y.dtype for y in results] == [torch.float32, torch.bfloat16] * 2
    assert torch.equal(torch.autograd.grad(results[2].sum(), x)[0], torch.full((2, 2), 5.0))


def test_promotion_is_numpys():
    small, count = torch.ones(2), torch.ones(2, dtype=torch.int64)
    for call in (xp.add, torch.vmap(xp.add)):
        assert call(small, count).dtype == torch.float64
    assert xp.add(small, torch.tensor(1.0).double()).dtype == torch.float64
    assert xp.add(small, 1.0).dtype == torch.float32


def updated(lib, x):
    weight = torch.ones_like(x)
    lib.step(weight[1:], x[1:], rate=0.5)
    return weight


@pytest.mark.parametrize("tracer", ["make_fx", "export", "decomposed", "functionalize", "vmap"])
def test_a_tracer_sees_an_update(lib, tracer):
    from torch.fx.experimental.proxy_tensor import make_fx

    trace = {
        "make_fx": lambda f: make_fx(f)(X),
        "export": lambda f: export(f, X).module(),
        "decomposed": lambda f: export(f, X).run_decompositions({}).module(),
        "functionalize": torch.func.functionalize,
        "vmap": lambda f: lambda x: torch.vmap(f)(x[None])[0],
    }[tracer]
    assert trace(lambda x: updated(lib, x))(2 * X).tolist() == [1, 3, -3, -7]


def test_an_update_drops_no_derivative(lib):
    with pytest.raises(RuntimeError, match="step: .*no_grad"):
        torch.func.grad(lambda x: updated(lib, x).sum())(X)
    with pytest.raises(RuntimeError, match="step: .*no_grad"):
        lib.step.torch_op(X.clone(), X.clone().requires_grad_())
    with pytest.raises(NotImplementedError, match="step: .*forward-mode"):
        torch.func.jvp(lambda x: updated(lib, x), (X,), (X,))
    with pytest.raises(NotImplementedError, match="step: .*forward-mode"):
        inner = torch.func.grad(lambda b, a: (updated(lib, a) * b).sum())
        torch.func.jvp(lambda a: inner(X, a), (X,), (X,))

    def overwritten(x):
        saved = torch.ones_like(x)
        y = x * saved
        lib.step(saved, 1.0)
        return y.sum()

    with pytest.raises(RuntimeError, match="modified by an inplace"):
        torch.func.grad(overwritten)(X)
