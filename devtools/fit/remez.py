"""Weighted minimax polynomials with floating-point coefficients, by Remez exchange on a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # an mpmath number; mpmath has no type annotations
Function: TypeAlias = Callable[[Real], Real]

POINTS_PER_COEFFICIENT = 40
MAX_EXCHANGES = 40


@dataclass(frozen=True)
class Sample:
    x: Real
    value: Real
    weight: Real

    def error(self, coefficients: Sequence[Real]) -> Real:
        return self.weight * (mp.polyval(list(coefficients[::-1]), self.x) - self.value)

    def deflated(self, constant: Real) -> "Sample":
        """What is left for q to fit, once the polynomial is `constant + x * q(x)`."""
        return Sample(self.x, (self.value - constant) / self.x, self.weight * abs(self.x))


def rounded(value: Real, bits: int) -> Real:
    """The nearest number with a significand of `bits` bits."""
    exact = mp.mpf(value)
    with mp.workprec(bits):
        return +exact


def minimax(
    function: Function, weight: Function, interval: tuple[Real, Real], degree: int, bits: int
) -> tuple[list[Real], Real]:
    """Coefficients, lowest first, that minimise `|weight * (p - function)|`, and that error.

    They are rounded to `bits` one at a time, so that the later ones make up for the rounding.
    """
    grid = _chebyshev_nodes(*interval, POINTS_PER_COEFFICIENT * (degree + 1))
    samples = remaining = [Sample(x, function(x), abs(weight(x))) for x in grid]
    coefficients = []
    for count in range(degree + 1, 0, -1):
        coefficients.append(rounded(_exchange(remaining, count)[0], bits))
        remaining = [sample.deflated(coefficients[-1]) for sample in remaining]
    return coefficients, max(abs(sample.error(coefficients)) for sample in samples)


def _chebyshev_nodes(low: Real, high: Real, count: int) -> list[Real]:
    """An even count misses both ends and the middle, where a quotient may be 0/0."""
    middle, radius = (mp.mpf(high) + low) / 2, (mp.mpf(high) - low) / 2
    return [middle - radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]


def _exchange(samples: Sequence[Sample], count: int) -> list[Real]:
    reference = [(2 * i + 1) * len(samples) // (2 * count + 2) for i in range(count + 1)]
    for _ in range(MAX_EXCHANGES):
        coefficients = _level([samples[i] for i in reference])
        errors = [sample.error(coefficients) for sample in samples]
        if max(map(abs, errors)) <= abs(errors[reference[0]]) * (1 + mp.sqrt(mp.eps)):
            return coefficients
        reference = _alternating_peaks(errors, count + 1)
        if len(reference) <= count:  # exact, but for noise
            return coefficients
    raise ArithmeticError("the Remez exchange did not settle; is the function smooth?")


def _level(reference: Sequence[Sample]) -> list[Real]:
    """The polynomial whose errors at these samples are equal and alternate in sign."""
    rows = [
        [*(sample.x**power for power in range(len(reference) - 1)), (-1) ** i / sample.weight]
        for i, sample in enumerate(reference)
    ]
    return list(mp.lu_solve(rows, [sample.value for sample in reference]))[:-1]


def _alternating_peaks(errors: Sequence[Real], count: int) -> list[int]:
    """Up to `count` positions where the error peaks with alternating sign, the worst among them."""

    def size(i: int) -> Real:
        return abs(errors[i])

    def peaks_of(positions: Sequence[int]) -> list[int]:
        return [max(run, key=size) for _, run in groupby(positions, lambda i: errors[i] > 0)]

    peaks = peaks_of(range(len(errors)))
    while len(peaks) > count:
        # Dropping an inner peak merges its neighbours, so the last one to go must be an end.
        peaks.remove(min(peaks if len(peaks) > count + 1 else (peaks[0], peaks[-1]), key=size))
        peaks = peaks_of(peaks)
    return peaks
