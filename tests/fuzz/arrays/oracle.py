"""Runs a written function in Python."""

import warnings
from functools import lru_cache

import numpy as np
from scipy import special

from . import threefry
from .declarations import HELPERS

_NAMES = {"np": np, "special": special, "random": threefry}
exec(HELPERS, _NAMES)


@lru_cache(maxsize=1)
def _function(text: str):
    exec(text, names := dict(_NAMES))
    return names["f"]


def results_and_update(function, inputs: list[np.ndarray], c: int) -> list[np.ndarray]:
    given = [x.copy() for x in inputs]
    returned = function(*given, c=c)
    return [*map(np.asarray, returned if isinstance(returned, tuple) else [returned]), given[-1]]


def by_python(text: str, inputs: list[np.ndarray], c: int) -> list[np.ndarray] | Exception:
    with warnings.catch_warnings(action="ignore"):
        # What NaN becomes as an integer is the machine's choice.
        warnings.filterwarnings("error", "invalid value encountered in cast")
        warnings.filterwarnings("error", category=DeprecationWarning)
        try:
            return results_and_update(_function(text), inputs, c)
        except Exception as error:
            return error


def are_close(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and np.allclose(first, second, 1e-7, 1e-7, equal_nan=True)


def rests_on_rounding(text: str, inputs: list[np.ndarray], c: int) -> bool:
    """Whether the outcome jumps when the last digits of the inputs change. Ties stay ties."""
    wanted = by_python(text, inputs, c)
    for turn in range(1, 9):
        near = [
            x * (1 + 1e-13 * np.sin(77 * turn * x + 1)) if x.dtype == float else x for x in inputs
        ]
        found = by_python(text, near, c)
        if type(found) is not type(wanted):
            return True
        if isinstance(found, list) and not all(map(are_close, found, wanted)):
            return True
    return False
