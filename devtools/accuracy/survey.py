"""The worst errors of one function, by dtype and on each target."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import ml_dtypes
import numpy as np

from . import samples
from .functions import Array, Function
from .measure import Truth, Worst, true_values
from .targets import BLOCK_LENGTH, Target, consecutive_floats

Findings: TypeAlias = dict[str, dict[str, Worst]]  # by target, then "relative" or "absolute"
Record: TypeAlias = dict[str, Findings]  # of one function, by dtype

DTYPES = {
    np.dtype(scalar).name: np.dtype(scalar)
    for scalar in (np.float32, np.float64, np.float16, ml_dtypes.bfloat16)
}
SAMPLES, QUICK_SAMPLES = 100_000, 5_000
PROBES = np.linspace(0, BLOCK_LENGTH - 1, 14).astype(np.intp)


def every_dtype(function: Function, count: int, targets: Sequence[Target], sweep: bool) -> Record:
    """Unary functions get every 16-bit argument, and with `sweep` every float32 one."""
    record = {}
    for name, dtype in DTYPES.items():
        if function.arity == 1 and dtype.itemsize == 2:
            record[name] = sweep_half(function, dtype, targets)
        elif function.arity == 1 and dtype.itemsize == 4 and sweep:
            record[name] = sweep_float32(function, targets)
        else:
            record[name] = sample(function, dtype, count, targets)
    return record


@np.errstate(all="ignore")
def sample(function: Function, dtype: np.dtype, count: int, targets: Sequence[Target]) -> Findings:
    """`count` seeded arguments against mpmath."""
    arguments = samples.arguments(function, dtype, count)
    truth = Truth(function, arguments, true_values(function, arguments))
    return {target.name: truth.worst(target.call(function, arguments)) for target in targets}


@np.errstate(all="ignore")
def sweep_half(function: Function, dtype: np.dtype, targets: Sequence[Target]) -> Findings:
    """Every 16-bit argument against float64, and the worst of them against mpmath."""
    x = samples.every_value(dtype)
    truth = Truth(function, [x], function.fast(x.astype(np.float64)))
    found = {target.name: truth.worst(target.call(function, [x])) for target in targets}
    return _confirmed(function, dtype, found, targets)


@np.errstate(all="ignore")
def sweep_float32(function: Function, targets: Sequence[Target]) -> Findings:
    """Every float32 argument against float64, and the worst of them against mpmath."""
    found: Findings = {target.name: {} for target in targets}
    for start in range(0, 1 << 32, BLOCK_LENGTH):
        x = consecutive_floats(start, BLOCK_LENGTH)
        blocks = [target.call_on_block(function, x) for target in targets]
        if _is_settled(function, x, blocks):
            continue
        values = function.fast(x.astype(np.float64))
        plain = not (function.zone and function.zone.holds(values, x).any())
        unit = _least_unit(values) if plain else 0
        truth = None
        for so_far, block in zip(found.values(), blocks):
            if so_far and unit and _is_within(block, values, so_far["relative"].error * unit):
                continue
            truth = truth or Truth(function, [x], values)
            for kind, worst in truth.worst(block).items():
                so_far[kind] = max(worst, so_far.get(kind, worst), key=lambda w: w.error)
    return _confirmed(function, np.dtype(np.float32), found, targets)


def _is_settled(function: Function, x: Array, blocks: Sequence[Array]) -> bool:
    """Whether the function rounds to NaN, to one value or to x all along, and every result does.

    That is so for most floats, and spares the reference its slowest arguments.
    """
    probed = function.fast(x[PROBES].astype(np.float64)).astype(np.float32)
    if np.isnan(probed).all():
        return all(np.isnan(block).all() for block in blocks)
    bits = probed.view(np.uint32)
    if (bits == bits[0]).all():
        return all((block.view(np.uint32) == bits[0]).all() for block in blocks)
    return np.array_equal(probed, x[PROBES]) and all(
        np.array_equal(block.view(np.uint32), x.view(np.uint32)) for block in blocks
    )


def _least_unit(values: Array) -> float:
    """The ULP of the least value, which allows a quick test; 0 if they cross 0 or aren't finite."""
    least = max(values.min(), -values.max())
    return 2.0 ** max(math.frexp(least)[1] - 24, -149) if 0 < least < math.inf else 0


def _is_within(results: Array, values: Array, allowed: float) -> bool:
    differences = results.astype(np.float64)
    differences -= values
    return bool(differences.max() <= allowed and differences.min() >= -allowed)


def _confirmed(
    function: Function, dtype: np.dtype, found: Findings, targets: Sequence[Target]
) -> Findings:
    for target in targets:
        for worst in found[target.name].values():
            arguments = [np.array([x], dtype) for x in worst.arguments]
            truth = Truth(function, arguments, true_values(function, arguments))
            error = float(truth.errors(target.call(function, arguments))[0])
            if not np.isclose(error, worst.error, rtol=1e-3, atol=1e-3):
                raise ArithmeticError(
                    f"{function.name}{worst.arguments} in {dtype} on {target.name} is off by"
                    f" {worst.error} according to float64, but by {error} according to mpmath"
                )
    return found
