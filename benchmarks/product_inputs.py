"""The ops of products.yaml, and arrays for them. Light enough for a fresh process."""

import math
from functools import cache
from typing import Any

import numpy as np

import opsmith

from .inputs import ROOT, uniform

HEADS, HEAD_SIZE = 8, 64
CENTRES, DIMENSIONS = 1000, 64


@cache
def product_ops() -> Any:
    return opsmith.build(ROOT / "benchmarks/products.yaml")


def operands(*shapes: tuple[int, ...], dtype: str = "float32") -> list[np.ndarray]:
    """Independent values between -1 and 1."""
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    (values,) = uniform(int(ends[-1]), dtype, (-1, 1))
    return [part.reshape(shape) for part, shape in zip(np.split(values, ends), shapes)]


def layer_operands(name: str, rows: int, inner: int, outer: int) -> list[np.ndarray]:
    """The weights are scaled as in a model, so that the activation sees values near 1."""
    last = (inner, outer) if name == "gated" else (outer,)
    x, *weights = operands((rows, inner), (inner, outer), last)
    for weight in weights:
        weight *= 3 / math.sqrt(inner)
    return [x, *weights]


def heads(tokens: int) -> list[np.ndarray]:
    """Queries, keys and values. torch's fused attention needs the leading batch of one."""
    return uniform((1, HEADS, tokens, HEAD_SIZE), "float32", *[(-2, 2)] * 3)


def points_and_centres(count: int) -> list[np.ndarray]:
    """Each point is clearly nearest to one centre, so that rounding can't change the answer."""
    points, centres = operands((count, DIMENSIONS), (CENTRES, DIMENSIONS))
    points *= 0.5
    points += centres[np.random.default_rng(0).integers(CENTRES, size=count)]
    return [points, centres]


def narrow_operands(dtype: str, outer: int, inner: int) -> list[np.ndarray]:
    """Weights, their rows' scales and a vector. Every narrow dtype holds these weights exactly."""
    import ml_dtypes  # noqa: F401  (it gives NumPy the name bfloat16)

    levels = np.random.default_rng(0).integers(-127, 128, (outer, inner), np.int8)
    return [levels.astype(dtype, copy=False), *operands((outer,), (inner,))]
