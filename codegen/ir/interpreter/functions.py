"""What stands in for the functions that `call` nodes name.

The interpreter checks passes, not the math library. It needs only that a function gives the same
value wherever it is called, on a scalar or on a lane, and is near enough to compare with NumPy.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ...dtypes import DType
from .taint import Value

# A pass may turn these into operators, so they must round as their own type does.
_IN_OWN_TYPE = ("nextafter", "floor_divide", "remainder", "multiply", "divide")


def fused_multiply_add(a: Value, b: Value, c: Value) -> Value:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    return nearest(exact, np.finfo(a).nmant + 1, np.finfo(a).maxexp) if exact else a * b + c


def nearest(exact: Fraction, significand: int, max_exponent: int) -> float:
    """Rounds once, with ties to even, to a binary format that overflows at 2**max_exponent."""
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    spacing = Fraction(2) ** (max(exponent, 2 - max_exponent) - significand + 1)
    rounded = round(size / spacing) * spacing
    magnitude = math.inf if rounded >= 2**max_exponent else float(rounded)
    return -magnitude if exact < 0 else magnitude


def _lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


def _sigmoid(x: Value) -> Value:
    return 1 / (1 + np.exp(-x))


def _normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "erf": math.erf,
    "erfc": math.erfc,
    "lgamma": _lgamma,
    "digamma": lambda x: (_lgamma(x + 1e-5) - _lgamma(x - 1e-5)) / 2e-5,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
    "softplus": lambda x: np.logaddexp(x, 0),
    "gelu": lambda x: x * _normal_cdf(x),
    "gelu_slope": lambda x: _normal_cdf(x) + x * np.exp(-x * x / 2) / math.sqrt(2 * math.pi),
    "gelu_tanh": lambda x: x * _sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
}


def _arbitrary(*arguments: Value) -> Value:
    return sum(np.cos(argument + place) for place, argument in enumerate(arguments))


def _widened(number: Value) -> Value:
    return np.complex128(number) if isinstance(number, np.complexfloating) else np.float64(number)


def stand_in(name: str, returns: DType) -> Callable[..., Value]:
    """A function of NumPy scalars."""
    convert: Any = np.dtype(returns.name).type if returns.is_inexact else bool
    if name == "fma":
        return lambda *arguments: convert(fused_multiply_add(*arguments))
    function = _FUNCTIONS.get(name) or getattr(np, name, _arbitrary)
    if name in _IN_OWN_TYPE:
        return lambda *arguments: convert(function(*arguments))
    return lambda *arguments: convert(function(*map(_widened, arguments)))
