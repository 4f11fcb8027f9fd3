"""The functions that NumPy lacks. mpmath gives their values, and SciPy's are the ones to time."""

import math
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import mpmath
import numpy as np

from opsmith.devtools.numpy_functions import Function, NoEquivalent

_mp = mpmath.mp.clone()
_mp.prec = 80


def _ndtri(p: float) -> Any:
    with _mp.extraprec(max(-math.frexp(p)[1], 0)):  # or `2 * p - 1` would lose a small p
        return _mp.sqrt(2) * _mp.erfinv(2 * _mp.mpf(p) - 1)


def _is_pole(x: float) -> bool:
    return x <= 0 and x == np.floor(x)


def _beside_poles(function: Callable[[float], Any], sign: int) -> Callable[[float], Any]:
    return lambda x: function(x) if not _is_pole(x) else math.nan if x else sign / np.float64(x)


# By SciPy's names.
_OF_ONE_FLOAT: dict[str, Callable[[float], Any]] = {
    "erf": math.erf,
    "erfc": math.erfc,
    "gammaln": lambda x: math.inf if _is_pole(x) or x > 1e305 else math.lgamma(x),
    "gamma": _beside_poles(_mp.gamma, 1),
    "digamma": _beside_poles(_mp.digamma, -1),
    "ndtr": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "erfinv": lambda y: _mp.erfinv(y) if abs(y) <= 1 else math.nan,
    "ndtri": lambda p: _ndtri(p) if 0 <= p <= 1 else math.nan,
    "logit": lambda p: _mp.log(p) - _mp.log1p(-p) if 0 <= p <= 1 else math.nan,
    "expit": lambda x: 1 / (1 + _mp.exp(-x)),
}
SPECIAL_NAMES = frozenset(_OF_ONE_FLOAT)


def special_function(name: str, is_timed: bool) -> Function:
    if not is_timed:
        of_one = _OF_ONE_FLOAT[name]
        return np.vectorize(lambda x: float(x if x != x else of_one(float(x))), [float])
    if not find_spec("scipy"):
        raise NoEquivalent(f"it takes SciPy for '{name}'")
    function: Function = getattr(import_module("scipy.special"), name)
    return function
