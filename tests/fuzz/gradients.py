"""Compares `op.vjp` with differences of the oracle, along a random direction in each input."""

import ml_dtypes
import numpy as np

from .cases import MEDIUM_LENGTHS, SHORT_LENGTHS, Case, Sample, case
from .checks import Checker, Mismatch, describe
from .functions import compute_type
from .layouts import LAYOUTS
from .oracle import ERRORS, Oracle
from .values import Undecided, Value

STEP = 2.0**-17


def check_gradient(checker: Checker) -> None:
    formula, rng = checker.formula, checker.rng
    oracle = Oracle(formula, "float64")
    for lengths in ((1, 2), SHORT_LENGTHS, SHORT_LENGTHS, (*MEDIUM_LENGTHS, 257)):
        chosen = case(formula, rng, lengths, "uniform")
        for sample in chosen.samples[:2]:
            try:
                with np.errstate(all="ignore"):
                    _check_sample(checker, oracle, chosen, sample)
            except Undecided:
                checker.counts["slopes undecided"] += 1
    checker.counts["formulas with slopes compared"] += checker.counts["slopes compared"] > 0


def _check_sample(checker: Checker, oracle: Oracle, chosen: Case, sample: Sample) -> None:
    formula, rng = checker.formula, checker.rng
    floats = [each.name for each in formula.inputs if each.name in sample and not each.is_index]

    def run(radius: float, moves: dict[str, np.ndarray]) -> list[Value]:
        inputs = {name: Value(array) for name, array in sample.items()}
        for name in floats:
            data = sample[name].astype(np.float64) + moves.get(name, 0)
            inputs[name] = Value(data, np.full(data.shape, radius))
        try:
            return oracle(inputs, chosen.parameters)
        except ERRORS:
            raise Undecided from None

    # With inputs this uncertain, the run proves that no test changes within a step. Its radii also
    # bound the terms of each slope before they cancel, and so the kernel's rounding error.
    center = run(STEP, {})
    cotangents = [rng.uniform(-1, 1, value.data.shape).astype(formula.dtype) for value in center]

    def weighted(values: list[Value]) -> tuple[float, float]:
        pairs = [(each.astype(np.float64), value) for each, value in zip(cotangents, values)]
        total = sum(np.sum(weights * value.data) for weights, value in pairs)
        return total, sum(np.sum(np.abs(weights) * value.radii) for weights, value in pairs)

    info = ml_dtypes.finfo(formula.dtype)
    middle, reach = weighted(center)
    rounding = 64 * np.finfo(compute_type(formula.dtype)).eps * reach / STEP
    gradients = _call_vjp(checker, chosen, sample, cotangents)
    for name in floats:
        direction = rng.uniform(-1, 1, sample[name].shape)
        (low, low_noise), (high, high_noise) = (
            weighted(run(1e-15, {name: side * STEP * direction})) for side in (-1, 1)
        )
        slope, bend = (high - low) / (2 * STEP), abs(high - 2 * middle + low) / STEP
        terms = gradients[name].astype(np.float64) * direction
        tolerance = rounding + 2 * bend + 2 * (low_noise + high_noise) / STEP + 1e-7 * abs(slope)
        if not (reach / STEP < float(info.max) and tolerance < 0.02 * max(abs(slope), 1)):
            checker.counts["slopes undecided"] += 1
            continue
        # The gradient is rounded once more as it is stored.
        tolerance += float(info.eps) * np.sum(np.abs(terms) + float(info.smallest_normal))
        if np.isfinite(terms).all() and abs(terms.sum() - slope) <= tolerance:
            checker.counts["slopes compared"] += 1
        else:
            raise Mismatch(
                "wrong gradient",
                f"along {direction} in {name}, the slope is {terms.sum()}, but differences give "
                f"{slope} ± {tolerance:.2g}; the gradient is {gradients[name]}",
            )


def _call_vjp(
    checker: Checker, chosen: Case, sample: Sample, cotangents: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """The gradients for one of several copies of the sample."""
    rng = checker.rng
    layout, count = rng.choice([each for each in LAYOUTS if each != "cast"]), rng.choice([1, 3, 35])
    is_along_axis_0 = checker.formula.has_axis and rng.random() < 0.3

    def turned(array: np.ndarray) -> np.ndarray:
        return array.T if is_along_axis_0 else array

    def repeated(array: np.ndarray) -> np.ndarray:
        return LAYOUTS[layout](turned(np.stack([array] * count)))

    keywords = chosen.parameters | ({"axis": 0} if is_along_axis_0 else {})
    text = describe(sample, keywords)
    checker.announce(f"vjp of {count} of these ({layout}): {text}, with cotangents {cotangents}")
    weights = tuple(map(repeated, cotangents))
    inputs = {name: repeated(array) for name, array in sample.items()}
    gradients = checker.op.vjp(weights if len(weights) > 1 else weights[0], **inputs, **keywords)
    row = rng.integers(count)
    return {name: turned(each)[row] for name, each in zip(sample, gradients) if each is not None}
