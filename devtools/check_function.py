"""Compares the kernels of a decorated op with its Python function, run by NumPy in float64."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import CALL_SECONDS, as_tuple, run_each_layout
from opsmith.devtools.samples import ORDINARY, Array, Batch
from opsmith.devtools.search import Search, telling_results
from opsmith.devtools.time_limits import time_limit

_SAMPLES_PER_BATCH = 3
_ENOUGH_SAMPLES = 12
_NUDGES = 16
_MARGIN = 16


def _wide(values: Array) -> Any:
    """A copy, which is a scalar where the op has an element."""
    return values.astype({"f": np.float64, "c": np.complex128}.get(values.dtype.kind, values.dtype))


def _evaluate(function: Callable[..., Any], sample: Batch) -> tuple[Array, ...] | None:
    """None where Python raises, since a kernel may then give an IEEE result."""
    inputs = {name: _wide(values[0]) for name, values in sample.inputs.items()}
    updated = [given.name for given in sample.op.signature.updates]
    inputs |= {name: np.array(inputs[name]) for name in updated}
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(), time_limit(CALL_SECONDS):
            warnings.simplefilter("ignore")
            returned = function(*inputs.values(), **sample.parameters)
    except (ArithmeticError, AssertionError, IndexError, TimeoutError, TypeError, ValueError):
        return None
    results = () if returned is None else as_tuple(returned)
    return tuple(np.asarray(each)[None] for each in (*results, *map(inputs.get, updated)))


def _distance(found: Any, wanted: tuple[Array, ...]) -> float:
    """As a share of the largest element of each result."""
    if not isinstance(found, tuple) or list(map(np.shape, found)) != list(map(np.shape, wanted)):
        return np.inf
    distances = [0.0]
    for ours, theirs in zip(found, wanted, strict=True):
        with np.errstate(all="ignore"):
            stored = theirs.astype(ours.dtype)
            is_same = (ours == stored) | ((ours != ours) & (stored != stored))
            gap = np.where(is_same, 0, abs(ours.astype(complex) - theirs))
            scale = abs(theirs[np.isfinite(theirs)].astype(complex)).max(initial=0) or 1
        distances.append(float(np.nan_to_num(gap / scale, nan=np.inf).max(initial=0)))
    return max(distances)


def _sensitivity(
    function: Callable[..., Any], sample: Batch, wanted: tuple[Array, ...], step: float
) -> float:
    """How far the results move when each float moves by up to `step` of itself."""
    rng, moves = np.random.default_rng(0), []
    for _ in range(_NUDGES):
        nudged = {
            name: _wide(values) * (1 + step * rng.uniform(-1, 1, values.shape))
            for name, values in sample.inputs.items()
            if values.dtype.kind in "fc"
        }
        moved = _evaluate(function, replace(sample, inputs={**sample.inputs, **nudged}))
        moves.append(_distance(moved, wanted))
    return max(moves)


def _samples(search: Search, is_enough: Callable[[], bool]) -> Iterator[Batch]:
    sampler = search.usual_sampler()
    for batch in chain(sampler.example_batches(), sampler.batches(ORDINARY, 2)):
        yield from (batch.only([k]) for k in range(min(batch.count, _SAMPLES_PER_BATCH)))
    found = islice(search.batches(), 4 * _ENOUGH_SAMPLES)
    while not is_enough() and (searched := next(found, None)):
        yield searched.only([0])


def _ulp(t: DType) -> float:
    return 2.0 ** (1 - (t.significand or 53))


def check_function(
    function: Callable[..., Any], search: Search, kernels: Mapping[str, Callable[..., Any]]
) -> Finding:
    t, errors = search.t, list[float]()
    allowed = max(2 * _ulp(t), _ulp(t.computed) ** (2 / 3))
    for sample in _samples(search, lambda: len(errors) >= _ENOUGH_SAMPLES or search.is_late):
        wanted = _evaluate(function, sample)
        if wanted is None or not telling_results(sample, wanted):
            continue
        runs = {
            f"{target}, {layout}": results
            for target, kernel in kernels.items()
            for layout, results in run_each_layout(kernel, sample)
        }
        error, how = max((_distance(results, wanted), how) for how, results in runs.items())
        if error > allowed:
            if error > _MARGIN * _sensitivity(function, sample, wanted, 4 * _ulp(t.computed)):
                detail = f"{sample.describe(0)} gave {runs[how]} ({how}), but it gives {wanted}"
                return Finding("differs from the Python function", True, [detail])
        else:
            errors.append(error)
    if not errors:
        return not_checked(search.why_in_vain())
    worst = max(errors) / _ulp(t)
    return Finding(f"agrees with the Python function to {worst:.3g} ULP, on {len(errors)} inputs")
