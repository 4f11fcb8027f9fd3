"""Each kind of operand that XLA's handler reads. It is short, so the sanitizers can run it."""

import re

import numpy as np
import pytest

import opsmith

jax = pytest.importorskip("jax")
jnp = jax.numpy
FAILURES = (jax.errors.JaxRuntimeError, ValueError)
X = np.arange(1.0, 13.0, dtype=np.float32).reshape(3, 4)
CASES = {
    "number": (lambda x: opsmith.multiply(x, 2.0), 2 * X),
    "no dimensions": (lambda x: opsmith.square(x[0, 1]), 4),
    "no elements": (lambda x: opsmith.sum(x[:0], axis=0), np.zeros(4)),
    "axes": (lambda x: opsmith.sum(x, axis=(0, 1), keepdims=True), np.full((1, 1), 78)),
    "narrowed result": (lambda x: opsmith.argmax(x, axis=0), np.full(4, 2)),
    "traced parameter": (lambda x: opsmith.var(x, correction=x[0, 0]), 13),
    "permuted view": (jax.grad(lambda x: opsmith.max(x, axis=0).sum()), X > 8),
    "summed gradient": (lambda x: opsmith.multiply.vjp(x, x[0], x)[0], (X * X).sum(0)),
    "tangent": (lambda x: jax.jvp(opsmith.square, (x,), (x,))[1], 2 * X * X),
}


@pytest.mark.parametrize("case", CASES)
def test_an_operand(case):
    function, expected = CASES[case]
    np.testing.assert_allclose(jax.jit(function)(X), expected, rtol=1e-6)


def test_a_program_that_does_not_fit_the_op_is_refused():
    x = jnp.ones(3)
    (key,) = re.findall(r'op = "(exp[^"]*)"', jax.jit(opsmith.exp).lower(x).as_text())

    def run(recipe, key=key):
        call = jax.ffi.ffi_call("opsmith", jax.ShapeDtypeStruct(x.shape, x.dtype))
        return call(x, op=key, recipe=np.int64([0, -1, -1, *recipe])).block_until_ready()

    np.testing.assert_allclose(run([0, -1, 0, -1]), np.e, rtol=1e-6)
    too_few, no_such_buffer, beyond_the_end = [0, -1], [1, -1, 0, -1], [0, 1, 3, 8, 0, -1]
    no_such_number, too_long = [-2, -1, 0, -1], [0, -1, 0, -1, 0]
    for recipe in (too_few, no_such_buffer, beyond_the_end, no_such_number, too_long):
        with pytest.raises(FAILURES, match="exp: the program was made for another version"):
            run(recipe)
    with pytest.raises(FAILURES, match="needs the op gone"):
        run([0, -1, 0, -1], "gone")
