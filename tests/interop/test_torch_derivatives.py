"""Nested derivatives and vmap. The same formulas in plain torch give the expected values."""

import functools
import itertools

import numpy as np
import pytest

import opsmith as xp

torch = pytest.importorskip("torch")
func, forward_ad = torch.func, torch.autograd.forward_ad

OPS = """
ops:
  bend:
    signature: (x, *, rate=1.0)
    dtypes: float64
    formula: rate * x * x * x * x
  smooth:
    signature: (x[n], decay, bias[n]=None) -> (y[n], last, top)
    dtypes: float64
    types: {top: int64}
    formula: |
      last = 0.0
      for i in range(n):
          last = decay * last + x[i] * x[i]
          y[i] = last if bias is None else last + bias[i]
      top = argmax(x)
"""


@pytest.fixture(scope="module")
def lib():
    return xp.build(text=OPS)


def sample(*shape, requires_grad=False):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator, dtype=torch.float64).requires_grad_(
        requires_grad
    )


def smooth(x, decay):
    totals = itertools.accumulate(x.square().unbind(-1), lambda last, new: decay * last + new)
    return torch.stack(torch.broadcast_tensors(*totals), -1)


def tangent_of(function):
    return lambda x: func.jvp(function, (x,), (x.cos(),))[1]


def gradient_of(function):
    return func.grad(lambda x: function(x).sin().sum())


def mapped(function):
    return lambda x: torch.vmap(function, in_dims=-1)(torch.stack([x, x / 2], -1))


TRANSFORMS = {"jvp": tangent_of, "grad": gradient_of, "vmap": mapped}


@pytest.mark.parametrize("names", list(itertools.product(TRANSFORMS, repeat=3)), ids="-".join)
def test_transforms_nest_in_any_order(lib, names):
    ours, theirs = lambda x: lib.bend(x, rate=0.5), lambda x: 0.5 * x**4
    for name in names:
        ours, theirs = TRANSFORMS[name](ours), TRANSFORMS[name](theirs)
    torch.testing.assert_close(ours(sample(3)), theirs(sample(3)))


@pytest.mark.parametrize(
    ("outer", "inner"), [*itertools.product(["jacrev", "jacfwd"], repeat=2), ("hessian", "vmap")]
)
@pytest.mark.slow
def test_second_derivatives_of_a_loop(lib, outer, inner):
    def twice(function):
        first = torch.vmap(function, (1, None)) if inner == "vmap" else function
        first = first if inner == "vmap" else getattr(func, inner)(function, argnums=(0, 1))
        return getattr(func, outer)(first, argnums=(0, 1))(sample(3, 2), sample())

    torch.testing.assert_close(twice(lambda x, decay: lib.smooth(x, decay).y), twice(smooth))


def check_both_orders(function, *inputs):
    assert torch.autograd.gradcheck(
        function,
        inputs,
        check_forward_ad=True,
        check_batched_grad=True,
        check_batched_forward_grad=True,
    )
    assert torch.autograd.gradgradcheck(
        function, inputs, check_fwd_over_rev=True, check_batched_grad=True
    )


def test_torchs_checks_of_both_orders(lib):
    check_both_orders(lambda x: lib.bend(x.T, rate=2), sample(2, 2, requires_grad=True))


@pytest.mark.slow
def test_torchs_checks_with_axes_broadcasts_and_several_results(lib):
    x, decay, bias = (sample(*shape, requires_grad=True) for shape in ((3, 2), (), (3,)))
    check_both_orders(lambda *a: lib.smooth(a[0], a[1], bias=a[2], axis=0), x, decay, bias)
    check_both_orders(lambda a: lib.smooth(a, 0.5).last, x)
    check_both_orders(lambda a, b: xp.multiply(a, xp.sum(b, keepdims=True)), bias, x)


def test_a_gradient_penalty(lib):
    def penalised(activation):
        weight, x = sample(3, 3, requires_grad=True), sample(2, 3, requires_grad=True)
        (slope,) = torch.autograd.grad(activation(x @ weight).sum(), x, create_graph=True)
        return torch.autograd.grad((slope.norm(dim=1) - 1).square().mean(), weight)

    torch.testing.assert_close(penalised(lib.bend), penalised(lambda x: x**4))


def test_forward_mode_through_the_backward_pass(lib):
    x = sample(3, requires_grad=True)
    y = lib.bend(x)
    with forward_ad.dual_level():
        (slope,) = torch.autograd.grad(y, x, forward_ad.make_dual(x.detach(), x.detach().cos()))
        torch.testing.assert_close(forward_ad.unpack_dual(slope).tangent, 4 * x**3 * x.cos())


@pytest.mark.parametrize("strategy", ["reverse-mode", "forward-mode"])
def test_autograds_vectorised_hessian(lib, strategy):
    x = sample(3)
    got = torch.autograd.functional.hessian(
        lambda a: lib.bend(a).sum(), x, vectorize=True, outer_jacobian_strategy=strategy
    )
    torch.testing.assert_close(got, (12 * x**2).diag())


@pytest.mark.parametrize(
    ("ours", "theirs", "shapes", "axes"),
    [
        (xp.add, torch.add, [(3, 4, 2), (3, 4, 1)], (1, 1)),
        (xp.add, torch.add, [(4,), (3, 2)], (0, None)),
        (xp.sum, torch.sum, [(3, 4, 2)], (1,)),
        (lambda x: xp.softmax(x, axis=0), lambda x: x.softmax(0), [(3, 2, 4)], (2,)),
        (xp.vecdot, torch.linalg.vecdot, [(2, 3), (3, 4)], (None, 1)),
    ],
)
def test_vmap_is_one_call_and_so_are_gradients_by_example(ours, theirs, shapes, axes):
    def by_example(function):
        both = func.grad_and_value(lambda *a: function(*a).sin().sum(), tuple(range(len(axes))))
        return torch.vmap(both, axes)(*(sample(*shape) for shape in shapes))

    with KernelCalls() as calls:
        got = by_example(ours)
    assert calls.count == 2
    torch.testing.assert_close(got, by_example(theirs))
    inputs = [sample(*shape, requires_grad=True) for shape in shapes]
    for _ in range(2):  # with nothing else watching, the second call has its moves from the first
        got, want = (torch.vmap(f, axes)(*inputs).sin() for f in (ours, theirs))
        torch.testing.assert_close(got, want)
        torch.testing.assert_close(*(torch.autograd.grad(y.sum(), inputs) for y in (got, want)))


class KernelCalls(torch.utils._python_dispatch.TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.count += operator.namespace == "opsmith"
        return operator(*args, **kwargs or {})


def test_a_parameter_has_no_derivative_and_is_not_mapped():
    x, eps = sample(3), torch.tensor(0.5)
    with pytest.raises(TypeError, match="rms_norm: the parameter 'eps'"):
        func.jvp(lambda e: xp.rms_norm(x, eps=e), (eps,), (eps,))
    with pytest.raises(TypeError, match="rms_norm: the parameter 'eps'"):
        inner = func.grad(lambda a, e: xp.rms_norm(a, eps=e.clone()).sum())
        func.grad(lambda e: inner(x, e).sum())(eps)
    with pytest.raises(NotImplementedError, match="rms_norm: vmap can't map a parameter"):
        torch.vmap(lambda e: xp.rms_norm(x, eps=e))(eps[None])


def test_checkpointing_keeps_no_input(lib):
    from torch.utils.checkpoint import checkpoint

    x, calls = sample(3, requires_grad=True), []
    y = checkpoint(lambda a: calls.append(1) or lib.bend(2 * a), x, use_reentrant=False)
    torch.testing.assert_close(torch.autograd.grad(y.sum(), x)[0], 64 * x**3)
    assert len(calls) == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grad", "jvp", "vmap", "hessian"])
def test_transforms_inside_a_compiled_function(lib, name):
    torch.compiler.reset()
    transform = TRANSFORMS.get(name, func.hessian)
    compiled = torch.compile(transform(lambda x: lib.bend(x)), fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(sample(3)), transform(lambda x: x**4)(sample(3)))


METHODS = {
    "vjp": (lambda op, x: op.vjp(x.cos(), x)[0], lambda x: 4 * x**3 * x.cos()),
    "jvp": (lambda op, x: op.jvp((x.cos(),), x, rate=2), lambda x: 8 * x**3 * x.cos()),
    "value": (lambda op, x: op.value_and_grad(x)[0], lambda x: (x**4).sum()),
    "grad": (lambda op, x: op.value_and_grad(x, wrt="x")[1], lambda x: 4 * x**3),
    "hessian": (lambda op, x: op.hessian(x), lambda x: (12 * x**2).diag()),
}


@pytest.mark.parametrize("method", METHODS)
def test_the_methods_can_be_differentiated_and_mapped(lib, method):
    ours, theirs = functools.partial(METHODS[method][0], lib.bend), METHODS[method][1]
    for transform in TRANSFORMS.values():
        torch.testing.assert_close(transform(ours)(sample(3)), transform(theirs)(sample(3)))
    x = sample(3, requires_grad=True)
    torch.testing.assert_close(*(torch.autograd.grad(f(x).sum(), x) for f in (ours, theirs)))


def test_the_methods_take_the_same_arguments_when_torch_follows():
    x, count = sample(2, 3, requires_grad=True), torch.tensor(2)
    by_x, by_number = xp.multiply.vjp(1.0, x, 0.5)
    torch.testing.assert_close((by_x, by_number), (torch.full_like(x, 0.5), x.sum()))
    assert isinstance(xp.multiply.vjp(1, x, np.ones(3))[1], np.ndarray)
    assert xp.multiply.vjp(x, x, count)[1] is xp.multiply.vjp(x, x, x, wrt="x1")[1] is None
    assert not xp.less.vjp(None, x, 0.5)[0].any() and not xp.sin.jvp((None,), x).any()
    with pytest.raises(ValueError, match=r"sin.vjp: the cotangent has shape \(3,\)"):
        xp.sin.vjp(x[0], x)
    with pytest.raises(TypeError, match="'x2' is not a float"):
        xp.multiply.jvp((x, count), x, count)
