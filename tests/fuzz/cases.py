"""Chooses the arguments with which an op is called."""

from collections.abc import Iterator
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from .formula import Formula, Operand, kind_of

SHORT_LENGTHS = (2, 3, 4, 5, 7, 8, 9)
# On both sides of a vector, and of the blocks in which kernels and the iterator work.
MEDIUM_LENGTHS = (15, 16, 17, 24, 25, 31, 32, 33, 37, 64, 65, 83, 100)
LONG_LENGTHS = (255, 256, 257, 300, 513)
LONGEST_LENGTHS = (2047, 2049, 4100)
SMALL_INTEGERS = (0, 1, 1, 2, 3, 4, -1, -2)
# As indices, these point to unmapped memory. The limits may wrap round to a valid address.
FAR_INTEGERS = (10**12, -(10**12))
LIMIT_INTEGERS = (-(2**63), -(2**63), 2**63 - 1, 2**63 - 2, 2**31, 2**32, -(2**31) - 1)

Sample = dict[str, np.ndarray]  # the inputs for one element or row


@dataclass(frozen=True)
class Case:
    """Samples of equal sizes, which can therefore be stacked into one call."""

    samples: list[Sample]
    parameters: dict[str, int | float]
    shared: set[str]  # inputs that are equal in all samples, and so can be broadcast
    numbers: dict[str, int | float]  # inputs that are passed as Python numbers


def cases(formula: Formula, rng: np.random.Generator) -> Iterator[Case]:
    yield case(formula, rng, SHORT_LENGTHS, "dyadic")
    yield case(formula, rng, SHORT_LENGTHS, "uniform")
    yield case(formula, rng, (0, 1), "dyadic")
    yield case(formula, rng, SHORT_LENGTHS, "dyadic", FAR_INTEGERS)
    yield case(formula, rng, (0, 1), "dyadic", FAR_INTEGERS)
    yield case(formula, rng, SHORT_LENGTHS, "dyadic", LIMIT_INTEGERS)
    yield case(formula, rng, SHORT_LENGTHS, "extreme")
    yield case(formula, rng, MEDIUM_LENGTHS, "huge")
    # Python is slow to loop over the longest rows, so few formulas with loops get them.
    is_quick = "for " not in formula.body or rng.random() < 0.15
    lengths = LONG_LENGTHS + LONGEST_LENGTHS * 2 * is_quick
    yield case(formula, rng, lengths, rng.choice(["dyadic", "uniform"]))


def case(
    formula: Formula,
    rng: np.random.Generator,
    lengths: tuple[int, ...],
    style: str,
    extreme_indices: tuple[int, ...] = (),
) -> Case:
    given = [each for each in formula.inputs if not each.default or rng.random() < 0.5]
    sizes = _sizes(formula, rng, lengths)
    numbers = {name: values[0] for name, values in formula.shortcuts.items() if rng.random() < 0.5}

    def draw(operand: Operand) -> np.ndarray:
        shape = tuple(sizes[size] for size in operand.shape)
        if operand.name in numbers:
            return np.array(numbers[operand.name], operand.dtype)
        if not operand.is_index:
            return random_values(rng, operand.dtype, shape, style)
        indices = rng.integers(-1, min(sizes.values(), default=3) or 1, shape)
        if extreme_indices:
            indices = _sprinkle(rng, indices, extreme_indices)
        return indices.astype(operand.dtype)

    shared = {each.name: draw(each) for each in given if each.name in numbers or rng.random() < 0.2}
    longest = max(sizes.values(), default=0)
    count = 5 if not sizes else 2 if longest <= MEDIUM_LENGTHS[-1] else 1
    samples = [{each.name: draw(each) for each in given} | shared for _ in range(count)]
    integers = extreme_indices or SMALL_INTEGERS
    parameters = {
        name: int(rng.choice(integers)) if isinstance(default, int) else rng.uniform(-2, 2)
        for name, default in formula.parameters.items()
        if extreme_indices or rng.random() < 0.7
    }
    return Case(samples, parameters, set(shared), numbers)


def _sizes(formula: Formula, rng: np.random.Generator, lengths: tuple[int, ...]) -> dict[str, int]:
    """One size has one of the lengths. The others are short, so that matrices stay small."""
    shapes = [operand.shape for operand in formula.inputs]
    names = sorted({size for shape in shapes for size in shape})
    sizes = {name: int(name if name.isdigit() else rng.choice(SHORT_LENGTHS)) for name in names}
    if free := [name for name in names if not name.isdigit()]:
        name, length = str(rng.choice(free)), int(rng.choice(lengths))
        sizes[name] = min(length, 37) if (name, name) in shapes else length
    return sizes


def random_values(
    rng: np.random.Generator, dtype: str, shape: tuple[int, ...], style: str
) -> np.ndarray:
    """Dyadic values add up exactly and often tie. Uniform ones use every bit, and never tie."""
    kind = kind_of(dtype)
    if kind == "c":
        real, imag = (
            random_values(rng, "float32", shape, style.replace("extreme", "huge")) for _ in "ri"
        )
        return np.asarray(real + 1j * imag, dtype)
    if kind in "iu":
        info = np.iinfo(dtype)
        if style == "uniform":
            return rng.integers(info.min, info.max, shape, dtype, endpoint=True)
        small = rng.integers(max(info.min, -9), 10, shape, dtype)
        limits = (info.min, info.min, info.min + 1, info.max, info.max - 1)
        return small if style == "dyadic" else _sprinkle(rng, small, limits)
    if style == "dyadic":
        return np.asarray(rng.integers(-12, 13, shape) / 4).astype(dtype)
    values, info = rng.uniform(-3, 3, shape), ml_dtypes.finfo(dtype)
    if style == "huge":
        scales = np.minimum([1e7, 1e12, 1e18], float(info.max) / 4)
        values = values * _sprinkle(rng, np.ones(shape), scales)
    if style == "extreme":
        limits = [info.max, info.min, info.smallest_subnormal, np.inf, -np.inf, np.nan, -0.0, 6e4]
        values = _sprinkle(rng, values, list(map(float, limits)))
    return np.asarray(values).astype(dtype)


def _sprinkle(rng: np.random.Generator, values: np.ndarray, specials) -> np.ndarray:
    chosen = rng.choice(np.array(specials, values.dtype), values.shape)
    return np.where(rng.random(values.shape) < 0.3, chosen, values)
