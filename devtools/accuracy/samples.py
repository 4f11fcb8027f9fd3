"""Seeded arguments that cover a dtype's whole range and crowd around a function's seams."""

import math

import ml_dtypes
import numpy as np

from .functions import Array, Function, Limits


def arguments(function: Function, dtype: np.dtype, count: int, seed: int = 0) -> list[Array]:
    """About `count` values for each argument, and every combination of special values."""
    random = np.random.default_rng(seed)
    limits = ml_dtypes.finfo(dtype)
    columns = [_spread(function, limits, count, random) for _ in range(function.arity)]
    if function.partner:
        x = columns[0][::2]
        columns[1][::2] = function.partner(x, random.uniform(-1, 1, len(x)))
    grid = np.meshgrid(*[_special_values(limits, function.arity)] * function.arity)
    return [np.append(column, axis.astype(dtype)) for column, axis in zip(columns, grid)]


def every_value(dtype: np.dtype) -> Array:
    return np.arange(1 << 16, dtype=np.uint16).view(dtype)


def _spread(function: Function, limits: Limits, count: int, random: np.random.Generator) -> Array:
    share = count // 10
    seams = random.choice([1.0, *function.seams(limits)], 4 * share)
    nearness = np.exp2(-random.uniform(1, limits.nmant + 2, len(seams)) * random.random(len(seams)))
    magnitudes = np.concatenate(
        [
            np.exp2(random.uniform(limits.minexp - limits.nmant, limits.maxexp, share)),
            np.exp2(random.uniform(-limits.nmant - 8, limits.nmant + 8, share)),
            random.uniform(0, 1.1 * math.log(limits.max), share),
            random.uniform(0, 8, share),
            random.uniform(0, 1, 2 * share),
            function.seams(limits),
            seams * (1 + nearness * random.choice([-1, 1], len(seams))),
        ]
    )
    values = magnitudes * random.choice([-1, 1], len(magnitudes))
    return random.permutation(values).astype(limits.dtype)


def _special_values(limits: Limits, arity: int) -> Array:
    values = [0, 1, np.inf, np.nan, limits.max, limits.smallest_subnormal]
    if arity < 3:
        whole = 2.0**limits.nmant  # from here up there are no fractions
        values += [0.5, 2, 3, 1000, limits.tiny, whole - 0.5, whole + 1, 2 * whole + 2]
    magnitudes = np.array(values, np.float64)
    return np.append(magnitudes, -magnitudes)
