"""True values, and how far results are from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import ml_dtypes
import numpy as np
from mpmath import mp

from .functions import Array, Function

WORKING_BITS = 160
EXPONENT_FIELD = np.uint64(0x7FF << 52)


@dataclass(frozen=True, order=True)
class Worst:
    error: float  # in ULP, or in epsilons if it is absolute
    arguments: tuple[float, ...]


def true_values(function: Function, arguments: Sequence[Array]) -> Array:
    """As long doubles, whose spare bits resolve a float64 error to a thousandth of an ULP."""
    wide = [argument.astype(np.float64) for argument in arguments]
    values = function.fast(*wide).astype(np.longdouble)
    ordinary = np.all([np.isfinite(x) & (x != 0) for x in wide], axis=0) & ~np.isnan(values)
    with mp.workprec(WORKING_BITS):
        for i in np.flatnonzero(ordinary):
            try:
                value = function.exact(*(mp.mpf(float(x[i])) for x in wide))
            except ValueError:  # a pole
                continue
            if value and mp.isfinite(value):  # mpmath's zero has no sign
                fraction, exponent = mp.frexp(value)
                head = float(fraction)
                fraction = np.longdouble(head) + float(fraction - head)
                values[i] = np.ldexp(fraction, min(max(exponent, -2000), 2000))
    return values


class Truth:
    """What a function should give for some arguments of one dtype."""

    def __init__(self, function: Function, arguments: Sequence[Array], values: Array) -> None:
        limits = ml_dtypes.finfo(arguments[0].dtype)
        self.arguments, self.values = arguments, values
        self.overflow = np.ldexp(values.dtype.type(1), limits.maxexp)
        self.unit = np.maximum(_binade(values), float(limits.tiny)) * float(limits.eps)
        self.zeros = np.flatnonzero(values == 0)
        self.absolute = np.empty(0, np.intp)
        # In 16 bits, unary functions are held to their relative bound everywhere.
        if function.zone and (limits.bits > 16 or function.arity > 1):
            self.absolute = np.flatnonzero(function.zone.holds(values, *arguments))
            self.unit[self.absolute] = float(limits.eps)

    def errors(self, results: Array) -> Array:
        """Infinite for a wrong NaN, a wrong infinity, or a zero of the wrong sign."""
        got = results.astype(np.float64, copy=False)
        errors: Array = np.abs(got - self.values) / self.unit
        odd = np.flatnonzero(~(errors < 1) | (np.abs(self.values) >= self.overflow))
        errors[odd] = self._edge_errors(got[odd], self.values[odd], self.unit[odd])
        flipped = np.signbit(got[self.zeros]) != np.signbit(self.values[self.zeros])
        errors[self.zeros[flipped]] = np.inf
        return errors

    def worst(self, results: Array) -> dict[str, Worst]:
        """The worst "relative" error, and the worst "absolute" one if that applies anywhere."""
        errors = self.errors(results)
        found = {}
        if len(self.absolute):
            found["absolute"] = self._at(errors, self.absolute[errors[self.absolute].argmax()])
            errors[self.absolute] = 0
        return {"relative": self._at(errors, errors.argmax()), **found}

    def _at(self, errors: Array, i: np.intp) -> Worst:
        return Worst(float(errors[i]), tuple(float(x[i]) for x in self.arguments))

    def _edge_errors(self, got: Array, values: Array, unit: Array) -> Array:
        """Infinity counts as the number after the largest, and is due from that number up."""
        errors = np.abs(np.clip(got, -self.overflow, self.overflow) - values) / unit
        beyond = np.abs(values) >= self.overflow
        errors[np.isnan(errors) | beyond] = np.inf
        errors[beyond & (got == values * np.inf) | np.isnan(got) & np.isnan(values)] = 0
        return np.asarray(errors)


def bound(function: Function, dtype: np.dtype, kind: str) -> float:
    if kind == "absolute":
        return 1
    if dtype.itemsize == 2:  # computed in float32, so rounded twice
        return 1 if function.bound else 0
    return function.bound


def _binade(values: Array) -> Array:
    """The power of two at or below each magnitude."""
    if values.dtype == np.float64:  # ten times as fast, which the sweep needs
        return (values.view(np.uint64) & EXPONENT_FIELD).view(np.float64)
    return np.where(values == 0, 0, np.ldexp(np.longdouble(0.5), np.frexp(values)[1]))
