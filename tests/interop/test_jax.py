"""Ops on JAX arrays, against NumPy and against JAX's own functions and their derivatives."""

import contextlib
import re
import runpy

import numpy as np
import pytest
from support.paths import ROOT

import opsmith

jax = pytest.importorskip("jax")
jnp, lax = jax.numpy, jax.lax

LIBRARY = """
ops:
  scaled:
    signature: (x[n], weight[n]=1, shift=None, *, eps=0.5) -> (y[n], norm, peak)
    types: {peak: int64}
    formula: |
      norm = sqrt(sum(x * x) + eps)
      y = x * weight / norm
      if shift is not None:
          y = y + shift * shift
      peak = argmax(x)
  pick:
    signature: (table[n], j)
    types: {j: int64}
    formula: table[j] * table[j]
  lagged:
    signature: (x[n], *, lag=1, share) -> y[n - lag]
    types: {share: float64}
    formula: |
      assert 0 < share < 1, "share must lie between 0 and 1"
      for i in range(n - lag):
          assert x[i] >= 0, "x is negative"
          y[i] = x[i + lag] - share * x[i]
  single:
    signature: (x, y)
    dtypes: float32
    formula: x * y
  double:
    signature: (x, seed=0, *, shift=0.0)
    dtypes: float64
    types: {seed: uint64}
    formula: (x + shift) - 1 + (seed >> 60)
  descend:
    signature: (weight, slope)
    updates: [weight]
    formula: weight -= slope
"""


@pytest.fixture(scope="module", autouse=True)
def quick_compiles():
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)


@pytest.fixture(scope="module")
def ops():
    return opsmith.build(text=LIBRARY)


@pytest.fixture
def wide():
    with jax.enable_x64(True):
        yield


@pytest.fixture(params=[False, True], ids=["32", "64"])
def mode(request):
    with jax.enable_x64(request.param):
        yield request.param


@opsmith.op("(n),()")
def smoothed(x, decay):
    y = np.zeros_like(x)
    level = 0.0
    for i in range(len(x)):
        level = decay * level + np.tanh(x[i] + level)
        y[i] = level
    return y


def smoothed_in_jax(x, decay):
    def step(level, value):
        return (decay * level + jnp.tanh(value + level),) * 2

    start = jnp.zeros(jnp.broadcast_shapes(x.shape[:-1], jnp.shape(decay)), x.dtype)
    return jnp.moveaxis(lax.scan(step, start, jnp.moveaxis(x, -1, 0))[1], 0, -1)


def scaled_in_jax(x, weight=1, shift=0.0, eps=0.5):
    norm = jnp.sqrt((x * x).sum(-1) + eps)
    return x * weight / norm[..., None] + jnp.square(shift)[..., None], norm, x.argmax(-1)


def normal(*shape, seed=0):
    return jnp.asarray(np.random.default_rng(seed).normal(size=shape))


def check(got, expected):
    for x, y in zip(jax.tree.leaves(got), jax.tree.leaves(expected), strict=True):
        assert isinstance(x, jax.Array)
        assert (x.shape, x.dtype) == (y.shape, y.dtype)
        tolerance = (
            50 * float(jnp.finfo(x.dtype).eps) if jnp.issubdtype(x.dtype, jnp.inexact) else 0
        )
        tolerance = min(tolerance, 0.02)
        np.testing.assert_allclose(
            np.asarray(x).astype(complex), np.asarray(y).astype(complex), tolerance, tolerance
        )


def calls_in(function, *args):
    text = jax.jit(function).lower(*args).as_text()
    assert "callback" not in text
    return text.count("custom_call @opsmith"), "while" in text


# ---- Values ----


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_results_are_jax_arrays_of_the_mode(mode, wrap):
    x, whole = normal(3, 4), jnp.arange(12).reshape(3, 4)
    check(wrap(opsmith.exp)(x), jnp.exp(x))
    check(wrap(opsmith.argmax)(x), jnp.argmax(x))
    check(wrap(opsmith.sum)(whole), whole.sum())
    check(wrap(opsmith.sqrt)(whole), jnp.sqrt(whole))
    check(wrap(opsmith.less)(x, whole), x < whole)
    check(wrap(opsmith.multiply)(x + 1j, x), (x + 1j) * x)
    check(wrap(opsmith.exp)(x[:0]), x[:0])


@pytest.mark.parametrize(
    "options",
    [{"axis": 0}, {"axis": (2, 0), "keepdims": True}, {"axis": ()}, {"dtype": jnp.float16}],
    ids=str,
)
def test_axis_keepdims_and_dtype(options):
    x = normal(2, 3, 4)
    ours, theirs = (lambda x, f=f: f(x, **options) for f in (opsmith.sum, jnp.sum))
    check(jax.jit(ours)(x), theirs(x))
    check(*(jax.jit(jax.grad(lambda x, f=f: jnp.sin(f(x)).sum()))(x) for f in (ours, theirs)))
    check(*(jax.jit(jax.vmap(f, 1))(jnp.stack([x, -x], 1)) for f in (ours, theirs)))


def test_bfloat16_and_its_gradient():
    x = normal(5).astype(jnp.bfloat16)
    check(opsmith.tanh(x), jnp.tanh(x))
    check(*(jax.grad(lambda x, f=f: f(x).sum())(x) for f in (opsmith.tanh, jnp.tanh)))


def test_optional_inputs_and_several_results(ops):
    x, weight = normal(3, 4), normal(4, seed=1)
    results = jax.jit(ops.scaled)(x)
    assert results._fields == ("y", "norm", "peak")
    check(results, scaled_in_jax(x))
    check(ops.scaled(x, shift=3.0, eps=np.float32(2)), scaled_in_jax(x, shift=3.0, eps=2))
    check(ops.scaled(x, weight, None), scaled_in_jax(x, weight))


def test_weak_values_promote_as_numbers_do(ops, mode):
    half, small = jnp.ones(3, jnp.float16), jnp.arange(3, dtype=jnp.int8)
    assert opsmith.add(half, 2.5).dtype == jax.jit(opsmith.add)(half, 2.5).dtype == jnp.float16
    assert opsmith.add(half, jnp.full(3, 2.5)).dtype == jnp.float16
    assert jax.jit(opsmith.add)(small, 2).dtype == jnp.int8
    assert jax.jit(opsmith.less)(small, 256).all()
    assert jax.jit(opsmith.clip)(small, -300, 257).tolist() == [0, 1, 2]
    check(jax.jit(ops.single)(2.0, 3), jnp.float32(6))
    check(ops.single(jnp.float32(2), [1.0, 2.0]), jnp.float32([2, 4]))
    check(jax.grad(lambda t: opsmith.multiply(half, t).sum())(2.0), jnp.asarray(3.0))
    with pytest.raises(OverflowError, match="300"):
        opsmith.add(small, 300)


def test_numbers_keep_their_bits_outside_64_bit_mode(ops):
    assert float(ops.double(jnp.ones(()), shift=1e-10)) == pytest.approx(1e-10, rel=1e-5)
    assert jax.jit(lambda x: ops.double(x, 2**63 + 5))(jnp.ones(())) == 8


def test_numpy_arrays_and_tensors_may_be_mixed_in(mode):
    x, other = normal(3), np.arange(3.0)
    for y in (other, opsmith.asarray(other), list(other), [x[0] * 0, 1, 2]):
        check(jax.jit(lambda x, y=y: opsmith.add(x, y))(x), x + other)
    with contextlib.nullcontext() if mode else pytest.raises(OverflowError, match="64-bit mode"):
        opsmith.add(x, np.array([2**40]))
    with pytest.raises(TypeError, match="mask"):
        jax.jit(lambda x: opsmith.add(x, np.ma.masked_array(other)))(x)


def test_64_bit_mode_within_one_function():
    def precise(x):
        with jax.enable_x64(True):
            return opsmith.subtract(opsmith.add(x, np.float64(1e-10)), 1).astype(jnp.float32)

    assert float(jax.jit(precise)(jnp.ones(()))) == pytest.approx(1e-10, rel=1e-5)


def test_subnormal_numbers_are_not_flushed():
    x = np.full(10**5, -100, np.float32)
    assert np.asarray(jax.jit(opsmith.exp)(x)).view(np.int32).min() == 27  # of 2**-149 each


def test_new_numbers_are_not_compiled_again(ops, caplog):
    x = normal(3, 4)
    expected = scaled_in_jax(x, shift=4.0, eps=3.0)
    ops.scaled(x, shift=1.0, eps=2.0)
    with jax.log_compiles():
        results = ops.scaled(x, shift=4.0, eps=3.0)
    assert "Compiling" not in caplog.text
    check(results, expected)
    assert opsmith.add(jnp.ones(1, bool), 1).dtype != opsmith.add(jnp.ones(1, bool), True).dtype


def test_shapes_alone(ops):
    x = jax.ShapeDtypeStruct((2**20, 2**20), jnp.float16)
    found = jax.eval_shape(lambda x: ops.lagged(x, lag=3, share=0.5, axis=0), x)
    assert (found.shape, found.dtype) == ((2**20 - 3, 2**20), jnp.float16)


def test_export_with_a_symbolic_length(ops):
    unchecked = [jax.export.DisabledSafetyCheck.custom_call("opsmith")]
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, n"), jnp.float32)
    exported = jax.export.export(jax.jit(lambda x: ops.scaled(x).y), disabled_checks=unchecked)(
        rows
    )
    check(exported.call(normal(3, 4)), scaled_in_jax(normal(3, 4))[0])


# ---- Parameters and errors ----


@pytest.mark.slow
def test_a_parameter_may_be_traced(ops):
    x, eps = normal(3, 4), jnp.array([1.0, 2.0])
    check(jax.jit(lambda eps: ops.scaled(np.asarray(x), eps=eps))(2), scaled_in_jax(x, eps=2))

    def slopes(f):
        return jax.vmap(lambda eps: jax.grad(lambda x: f(x, eps=eps)[0].sum())(x))(eps)

    check(slopes(ops.scaled), slopes(scaled_in_jax))
    check(jax.jit(ops.lagged)(abs(x), share=0.25), abs(x)[:, 1:] - 0.25 * abs(x)[:, :-1])


def test_what_a_traced_parameter_cannot_do(ops):
    x = jnp.ones(4)
    with pytest.raises(TypeError, match="a shape depends on the parameter 'lag'"):
        jax.jit(ops.lagged)(x, lag=2, share=0.5)
    with pytest.raises(TypeError, match="'eps' has no gradient"):
        jax.grad(lambda eps: ops.scaled(x, eps=eps).norm)(1.0)
    with pytest.raises(TypeError, match="'eps' must be a number"):
        jax.jit(ops.scaled)(x, eps=x)


FAILURES = (jax.errors.JaxRuntimeError, ValueError)  # which one depends on JAX's path for the call


def test_a_failed_check_is_an_error_with_our_message(ops):
    x = jnp.arange(4.0)
    with pytest.raises(FAILURES, match="lagged: x is negative"):
        ops.lagged(x - 1, share=0.5)
    with pytest.raises(FAILURES, match="share must lie between 0 and 1"):
        jax.jit(ops.lagged)(x, share=2.0).block_until_ready()
    mapped = jax.vmap(ops.pick, (None, 0))
    for f, j in ((ops.pick, 7), (jax.grad(ops.pick), 7), (mapped, jnp.array([1, 7]))):
        with pytest.raises(FAILURES, match="pick.*table.*7"):
            jax.jit(f)(x, j).block_until_ready()
    assert ops.pick(x, 3) == 9


def test_bad_shapes_and_dtypes_fail_when_traced(ops):
    with pytest.raises(ValueError, match="scaled: size n is 4"):
        jax.eval_shape(ops.scaled, jnp.ones(4), jnp.ones(3))
    with pytest.raises(TypeError, match="exp: .*float8"):
        opsmith.exp(jnp.ones(2, jnp.float8_e5m2))


def test_no_jax_array_is_changed(ops):
    x, plain = jnp.ones(3), np.ones(3, np.float32)
    for attempt in (
        lambda: opsmith.exp(plain, out=x),
        lambda: ops.descend(x, plain),
        lambda: jax.jit(lambda x: opsmith.exp(x, out=plain))(x),
    ):
        with pytest.raises(TypeError, match="JAX's arrays never change"):
            attempt()
    assert opsmith.add(x, x, out=plain) is plain
    assert plain.tolist() == [2, 2, 2]


def test_jax_keeps_no_memory_that_may_be_written_later():
    ours, x = opsmith.ones(1024, dtype=opsmith.float32), jnp.ones(1024)
    _, pull_back = jax.vjp(lambda x: opsmith.multiply(x, ours), x)
    view = opsmith.broadcast_arrays(x, ours)[1]
    ours[:] = 5
    check((pull_back(x)[0], view), (x, x))


# ---- Derivatives and vmap ----


def in_scan(f):
    return lambda x, decay: lax.scan(lambda x, _: (f(x, decay), None), x, length=2)[0]


def total(f):
    return lambda x, decay: jnp.sin(f(x, decay)).sum()


TRANSFORMS = {
    "grad": lambda f: jax.grad(total(f), (0, 1)),
    "jvp": lambda f: lambda *inputs: jax.jvp(f, inputs, inputs),
    "hessian": lambda f: jax.hessian(total(f), (0, 1)),
    "vmap of grad": lambda f: jax.vmap(jax.grad(total(f), (0, 1)), (0, None)),
    "grad of scan": lambda f: jax.grad(total(in_scan(f)), (0, 1)),
}
MORE_TRANSFORMS = {
    "jacfwd": lambda f: jax.jacfwd(f, (0, 1)),
    "jacrev": lambda f: jax.jacrev(f, (0, 1)),
    "grad of vmap": lambda f: jax.grad(total(jax.vmap(f, (1, None), 1)), (0, 1)),
    "grad of checkpoint": lambda f: jax.grad(total(jax.checkpoint(f)), (0, 1)),
    "reverse twice": lambda f: jax.jacrev(jax.grad(total(f), (0, 1)), (0, 1)),
    "forward twice": lambda f: jax.jacfwd(jax.jacfwd(f, 1), (0, 1)),
    "reverse of forward": lambda f: jax.jacrev(jax.jacfwd(f, (0, 1)), (0, 1)),
    "third": lambda f: jax.jacrev(jax.hessian(total(f), 1), (0, 1)),
    "hessian of scan": lambda f: jax.hessian(total(in_scan(jax.checkpoint(f))), 1),
}


@pytest.mark.parametrize(
    "name", [*TRANSFORMS, *(pytest.param(name, marks=pytest.mark.slow) for name in MORE_TRANSFORMS)]
)
def test_transforms_of_a_loop(wide, name):
    transform, inputs = (TRANSFORMS | MORE_TRANSFORMS)[name], (normal(2, 3), jnp.float64(0.7))
    check(*(jax.jit(transform(f))(*inputs) for f in (smoothed, smoothed_in_jax)))


@pytest.mark.slow
def test_derivatives_outside_64_bit_mode_and_outside_jit():
    x, y = normal(3, 1), jnp.arange(1, 3)  # so T is float64
    for transform in (jax.jacrev, jax.jacfwd):
        check(transform(opsmith.atan2)(x, y), transform(jnp.atan2)(x, y))


@pytest.mark.slow
def test_gradients_along_an_axis_with_some_results_unused(ops):
    x, weight, shift = normal(4, 3), normal(4, seed=1), normal(3, seed=2)
    ours = jax.grad(lambda *inputs: ops.scaled(*inputs, axis=0).y[1].sum(), (0, 1, 2))
    theirs = jax.grad(lambda x, *more: scaled_in_jax(x.T, *more)[0][:, 1].sum(), (0, 1, 2))
    check(jax.jit(ours)(x, weight, shift), jax.jit(theirs)(x, weight, shift))


@pytest.mark.slow
def test_the_gradient_of_lookups_in_a_shared_table(ops):
    table, j = normal(5), jnp.array([[1, 4], [1, 0]])
    ours, theirs = (lambda t: ops.pick(t, j).sum()), (lambda t: (t[j] ** 2).sum())
    check(jax.grad(ours)(table), jax.grad(theirs)(table))


def test_what_has_no_derivative():
    x = normal(3)
    check(jax.grad(lambda x: (x * opsmith.greater(x, 0)).sum())(x), jnp.float32(x > 0))
    with pytest.raises(NotImplementedError, match="complex"):
        jax.grad(lambda x: opsmith.abs(x + 1j).sum())(x)
    with pytest.raises(NotImplementedError, match="can't transpose"):
        jax.linear_transpose(opsmith.exp, x)(x)


def test_vmap_is_one_call(ops):
    x, weight = normal(5, 2, 4), normal(4, 2, seed=1)
    ours, theirs = (jax.vmap(jax.vmap(f, (0, 1)), (0, None)) for f in (ops.scaled, scaled_in_jax))
    check(jax.jit(ours)(x, weight), jax.jit(theirs)(x, weight))
    assert calls_in(ours, x, weight) == (1, False)
    assert calls_in(jax.vmap(jax.grad(lambda x: opsmith.sum(x))), x) == (1, False)


@pytest.mark.slow
def test_a_gradient_in_shard_map():
    mesh = jax.make_mesh((1,), ("rows",), axis_types=(jax.sharding.AxisType.Auto,))
    specs = {"in_specs": (jax.P("rows"), jax.P()), "out_specs": jax.P("rows")}
    ours, theirs = (
        jax.jit(jax.grad(total(jax.shard_map(f, mesh=mesh, **specs)), (0, 1)))
        for f in (opsmith.atan2, jnp.atan2)
    )
    check(ours(normal(2, 3), normal(3, seed=1)), theirs(normal(2, 3), normal(3, seed=1)))


# ---- The op's own methods ----


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
@pytest.mark.slow
def test_the_methods_that_differentiate(wide, wrap):
    x, c = normal(2, 3), normal(2, 3, seed=1)
    value, pull = jax.vjp(smoothed_in_jax, x, jnp.float64(0.7))
    check(wrap(lambda x: smoothed.vjp(c, x, 0.7))(x), pull(c))
    check(
        wrap(lambda x: smoothed.value_and_grad(x, 0.7))(x),
        (value.sum(), pull(jnp.ones_like(c))),
    )
    check(
        wrap(lambda x: smoothed.jvp((c, 1), x, 0.7))(x),
        jax.jvp(smoothed_in_jax, (x, 0.7), (c, 1.0))[1],
    )
    check(
        wrap(lambda x: opsmith.atan2.hessian(x, c, wrt="x1"))(x),
        jax.jit(jax.hessian(lambda x: jnp.atan2(x, c).sum()))(x),
    )


def test_what_those_methods_leave_out_and_refuse():
    x, whole = normal(3), jnp.arange(3)
    assert opsmith.multiply.vjp(1.0, x, x, wrt="x2")[0] is None
    assert opsmith.multiply.vjp(1.0, x, whole)[1] is None
    assert opsmith.argmax.jvp((x,), x) is None
    check(opsmith.argmax.vjp(None, x), 0 * x)
    with pytest.raises(ValueError, match=r"the cotangent has shape \(1,\)"):
        opsmith.exp.vjp(x[:1], x)
    with pytest.raises(TypeError, match="'x2' is not a float"):
        opsmith.multiply.jvp((x, x), x, whole)


# ---- Native ops, and the manual ----

NATIVE_CALLS = [
    lambda xp, x: xp.reshape(x, (-1, 2)),
    lambda xp, x: xp.squeeze(xp.expand_dims(x), 0),
    lambda xp, x: xp.moveaxis(xp.broadcast_to(x, (4, 2, 3)), 0, -1),
    lambda xp, x: xp.broadcast_arrays(xp.permute_dims(x, (1, 0)), x[0, :2]),
    lambda xp, x: xp.concat([x, np.ones((1, 3), np.int8)], axis=0),
    lambda xp, x: xp.unstack(xp.stack([x, xp.flip(x, axis=1)], axis=2), axis=1),
    lambda xp, x: xp.roll(xp.tile(xp.tril(x, k=1), (2, 1)), 1, axis=0),
    lambda xp, x: xp.matmul(xp.triu(x), xp.matrix_transpose(x)),
    lambda xp, x: xp.tensordot(x, x, axes=((1,), (1,))),
    lambda xp, x: xp.linalg.diagonal(xp.linalg.outer(x[0], x[1]), offset=1),
    lambda xp, x: xp.linalg.vecdot(x, x, axis=0),
    lambda xp, x: (xp.sort(x, descending=True), xp.argsort(x, axis=0)),
    lambda xp, x: (xp.zeros_like(x, dtype=xp.int8), xp.ones_like(x), xp.full_like(x, 2)),
]


@pytest.mark.parametrize("call", NATIVE_CALLS)
def test_a_native_op_gives_what_it_does_on_numpy_arrays(wide, call):
    x = normal(2, 3)
    expected = call(opsmith, np.asarray(x))
    check(call(opsmith, x), expected)
    check(jax.jit(lambda x: call(opsmith, x))(x), expected)


def test_the_other_native_ops_refuse_tracers():
    x = 2 * jnp.eye(2)
    check(opsmith.linalg.inv(x), x / 4)
    with pytest.raises(TypeError, match="inv: this native op works on memory"):
        jax.jit(opsmith.linalg.inv)(x)


@pytest.mark.slow
def test_the_assertions_of_the_manual(tmp_path):
    page = (ROOT / "docs/jax.md").read_text(encoding="utf-8")
    program = "".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    assert program.count("assert ") >= 5
    (tmp_path / "manual.py").write_text(program, encoding="utf-8")  # for the decorator to read
    runpy.run_path(str(tmp_path / "manual.py"))
