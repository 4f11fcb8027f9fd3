"""Functions of everyday.py as one writes them for JAX. Only JAX's own process imports this."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .model import Call

JAX = f"JAX {jax.__version__}"


def garch(theta, returns):
    omega, alpha, beta = theta

    def step(variance, r):
        return omega + alpha * r * r + beta * variance, jnp.log(variance) + r * r / variance

    return 0.5 * jax.lax.scan(step, returns.var(), returns)[1].sum()


def kalman(observed, F, H, Q, R=0.5):
    def step(state, y):
        x, P = state
        PH = P @ H
        S = H @ PH + R
        error = y - H @ x
        return (F @ (x + PH * error / S), F @ (P - jnp.outer(PH, PH) / S) @ F.T + Q), (S, error)

    _, (S, errors) = jax.lax.scan(step, (jnp.zeros(len(H)), jnp.eye(len(H))), observed)
    return 0.5 * jnp.sum(jnp.log(2 * np.pi * S) + errors**2 / S)


def selective_scan(u, delta, A, B):
    def step(h, given):
        u, delta, B = given
        h = jnp.exp(delta[:, None] * A) * h + (delta * u)[:, None] * B
        return h, h.sum(axis=1)

    return jax.lax.scan(step, jnp.zeros(A.shape), (u, delta, B))[1]


def selective_scan_of_terms(u, delta, A, B):
    """Faster for one series, and slower for many."""

    def step(h, terms):
        decay, drive = terms
        h = decay * h + drive
        return h, h

    terms = jnp.exp(delta[:, :, None] * A), (delta * u)[:, :, None] * B[:, None]
    return jax.lax.scan(step, jnp.zeros(A.shape), terms)[1].sum(axis=-1)


FORMS = {
    "garch": {JAX: garch},
    "kalman": {JAX: kalman},
    "selective_scan": {JAX: selective_scan, f"{JAX}, terms first": selective_scan_of_terms},
}


def jitted(function: Callable[..., Any], arrays: Sequence[np.ndarray]) -> Call:
    """The arrays are JAX's own before the call, which waits for its results."""
    compiled, own = jax.jit(function), [jnp.array(array) for array in arrays]
    return lambda: jax.block_until_ready(compiled(*own))


def value_and_grad(
    function: Callable[..., Any],
    arrays: Sequence[np.ndarray],
    are_batched: Sequence[bool],
    wrt: Sequence[int],
) -> Call:
    """Of the sum of the results."""
    if any(are_batched):
        function = jax.vmap(function, [0 if is_batched else None for is_batched in are_batched])
    return jitted(jax.value_and_grad(lambda *given: function(*given).sum(), wrt), arrays)
