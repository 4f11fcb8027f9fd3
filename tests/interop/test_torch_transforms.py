"""Under torch's tracers and derivatives, a call gives what plain torch does, or raises."""

import itertools

import numpy as np
import pytest

import opsmith as xp

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:.*torch.jit"),
]
X = torch.tensor([0.5, 1.0, 2.0])
CONSTANT = torch.tensor([3.0, 1.0, 2.0])


def make_fx(function, **options):
    from torch.fx.experimental.proxy_tensor import make_fx

    return make_fx(function, **options)(X.clone())


def export(function):
    class Model(torch.nn.Module):
        def forward(self, x):
            return function(x)

    return torch.export.export(Model(), (X.clone(),)).module()


TRACERS = {
    "make_fx": make_fx,
    "pre_dispatch": lambda f: make_fx(f, pre_dispatch=True),
    "fake": lambda f: make_fx(f, tracing_mode="fake", _allow_non_fake_inputs=True),
    "jit": lambda f: torch.jit.trace(f, X.clone(), check_trace=False),
    "export": export,
    "functionalize": torch.func.functionalize,
    "vmap": lambda f: lambda x: torch.vmap(f)(x[None])[0],
}


def written(x):
    out = x.new_zeros(2, 3)
    xp.sin(x, out=out)
    return xp.add(out, x, out=out)


def assigned(x):
    ours = xp.zeros(3, dtype=xp.float32)
    ours[...] = x
    return torch.from_dlpack(ours)


SEEN = {
    "matmul": lambda x: xp.matmul(x, x),
    "reshape": lambda x: xp.reshape(x, (3, 1)),
    "concat": lambda x: xp.concat([CONSTANT, x]),
    "vjp": lambda x: xp.sin.vjp(1.0, x)[0],
    "cotangent": lambda x: xp.sin.vjp(x, CONSTANT)[0],
    "parameter": lambda x: xp.rms_norm(CONSTANT, eps=x[0]),
}
UNSEEN = {
    "fft": lambda x: xp.fft.rfft(x),
    "keyword": lambda x: xp.diff(CONSTANT, prepend=x),
    "asarray": lambda x: torch.from_dlpack(xp.sin(xp.asarray(x))),
    "assignment": assigned,
    "numpy out": lambda x: torch.from_numpy(xp.sin(x, out=np.zeros(3))),
}


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_graph_holds_a_write_to_out(tracer):
    want = (torch.sin(2 * X) + 2 * X).expand(2, 3)
    torch.testing.assert_close(TRACERS[tracer](written)(2 * X), want)


@pytest.mark.parametrize(
    ("tracer", "case"),
    [pair for pair in itertools.product(TRACERS, SEEN) if pair != ("vmap", "parameter")],
)
def test_a_graph_holds_native_ops_gradients_and_parameters(tracer, case):
    torch.testing.assert_close(TRACERS[tracer](SEEN[case])(2 * X), SEEN[case](2 * X))


@pytest.mark.parametrize("case", UNSEEN)
@pytest.mark.parametrize("tracer", TRACERS)
def test_what_a_graph_cannot_hold_is_refused(tracer, case):
    with pytest.raises(NotImplementedError, match="can't take part"):
        TRACERS[tracer](UNSEEN[case])(2 * X)


@pytest.mark.filterwarnings("ignore:Dynamo does not know", "ignore:Dynamo detected a call to")
@pytest.mark.parametrize("case", SEEN | UNSEEN)
def test_compile_runs_what_it_cannot_trace_between_its_graphs(case):
    torch.compiler.reset()
    function = (SEEN | UNSEEN)[case]
    compiled = torch.compile(function, backend="aot_eager")
    for x in (X, 2 * X):
        torch.testing.assert_close(compiled(x), function(x))


@pytest.mark.parametrize("tracer", ["make_fx", "jit", "vmap", "export"])
def test_native_ops_take_a_traces_constants(tracer):
    graph = TRACERS[tracer](lambda x: x + xp.unique_values(CONSTANT))
    torch.testing.assert_close(graph(2 * X), 2 * X + CONSTANT.sort().values)


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_graph_makes_a_new_tensor_like_another(tracer):
    graph = TRACERS[tracer](lambda x: xp.zeros_like(x).add_(x) + xp.full_like(x, 2))
    for x in (X, 2 * X):
        torch.testing.assert_close(graph(x), x + 2)


def test_a_mode_that_only_watches_refuses_nothing():
    from torch.utils.flop_counter import FlopCounterMode

    with FlopCounterMode(display=False):
        assert xp.matmul(X, X) == X @ X
        torch.testing.assert_close(written(X), (X.sin() + X).expand(2, 3))


@pytest.mark.parametrize("inner", ["jacfwd", "jacrev", "grad"])
def test_a_mixed_derivative_is_not_silently_zero(inner):
    def mixed(function):
        by_b = getattr(torch.func, inner)(lambda a, b: (function(a) * b).sum(), argnums=1)
        return torch.func.jacfwd(by_b, argnums=0)(X, X)

    torch.testing.assert_close(mixed(xp.sin), X.cos().diag())
    for function in (lambda a: a * xp.less(a, 1), lambda a: a * xp.sin(CONSTANT)):
        torch.testing.assert_close(mixed(function), function(X).div(X).diag())


@pytest.mark.parametrize("function", [xp.sin.torch_op, torch.vmap(lambda x: xp.sin(x)), written])
def test_a_tangent_is_carried(function):
    want = (X * (X.cos() + 1)).expand(2, 3) if function is written else X * X.cos()
    torch.testing.assert_close(torch.func.jvp(function, (X,), (X,))[1], want)
    with forward_ad.dual_level():
        got = forward_ad.unpack_dual(function(forward_ad.make_dual(X, X))).tangent
    torch.testing.assert_close(got, want)


@pytest.mark.parametrize("function", UNSEEN.values())
def test_a_tangent_is_never_dropped(function):
    with pytest.raises(NotImplementedError, match="forward-mode|torch.func"):
        torch.func.jvp(function, (X,), (X,))
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        function(forward_ad.make_dual(X, X))


@pytest.mark.filterwarnings("ignore:Dynamo does not know")
@pytest.mark.parametrize("function", [lambda x: xp.sin(x), SEEN["matmul"]])
def test_a_tangent_is_not_dropped_by_a_compiled_function(function):
    compiled = torch.compile(function, backend="aot_eager")
    with forward_ad.dual_level():
        got = forward_ad.unpack_dual(compiled(forward_ad.make_dual(X, X))).tangent
    torch.testing.assert_close(got, torch.func.jvp(function, (X,), (X,))[1])


def test_a_tangent_never_enters_a_graph_that_does_not_know_of_it():
    """Inductor would double the result in place, and leave the tangent as it was."""
    torch.compiler.reset()
    compiled = torch.compile(lambda x: 2 * xp.sin(x), fullgraph=True, backend="eager")
    compiled(X)
    with forward_ad.dual_level(), pytest.raises(RuntimeError, match="can't enter a graph"):
        compiled(forward_ad.make_dual(X, X))


def test_a_result_of_integers_needs_no_tangent():
    with forward_ad.dual_level():
        x = forward_ad.make_dual(CONSTANT, X)
        assert xp.argsort(x).tolist() == [1, 2, 0] and xp.argmax(x) == 0
        assert xp.searchsorted(X, x).tolist() == [3, 1, 2]


def test_a_write_clears_the_tangent_of_out():
    with forward_ad.dual_level():
        out = xp.sin(X, out=forward_ad.make_dual(X.clone(), X.clone()))
        assert forward_ad.unpack_dual(out).tangent.tolist() == [0, 0, 0]


def test_autograd_sees_a_cast_into_a_tensor():
    x = X.clone().requires_grad_()
    saved = X.clone()
    loss = (x * saved).sum()
    xp.astype(np.ones(3), xp.float32, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_pandas_objects_beside_a_tensor():
    pd = pytest.importorskip("pandas")
    a, b = pd.Series({"p": 1.0, "q": 2.0}), pd.Series({"q": 10.0, "p": 20.0})
    assert xp.fma(a, b, torch.zeros(2)).tolist() == [20, 20]
    with pytest.raises(TypeError, match="less: .*missing values"):
        xp.less(torch.zeros(2), pd.Series([1, None], dtype="Int64"))
