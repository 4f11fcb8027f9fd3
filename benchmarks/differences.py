"""Checks a gradient that no peer computes, against differences of the op."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .model import DisagreementError

TOLERANCE = 1e-3


def check_gradients(
    op: Callable[..., Any],
    cotangent: Any,
    inputs: Sequence[Any],
    gradients: Sequence[Any],
    step: float = 1e-9,
) -> None:
    """Along a random direction for each input of float64.

    The usual step is so short that it crosses no jump, even among a million comparisons."""
    generator = np.random.default_rng(0)
    for k, (x, gradient) in enumerate(zip(inputs, gradients, strict=True)):
        if x.dtype == np.float64:
            move = step * generator.normal(size=x.shape)
            after, before = (op(*inputs[:k], x + way * move, *inputs[k + 1 :]) for way in (1, -1))
            terms = 2 * gradient * move
            error = np.sum(cotangent * (after - before)) - terms.sum()
            if not abs(error) <= TOLERANCE * np.linalg.norm(terms.ravel()):
                raise DisagreementError(f"the gradient of input {k} is not that of differences")
