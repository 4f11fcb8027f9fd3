"""Random numbers that are pure functions of a seed and a counter, both integers or arrays of them.

An op that calls these gets the same numbers as Python does, whatever its threads and layout.
"""

from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from opsmith.runtime.building import build

__all__ = ["bits", "normal", "uniform"]

_DECLARATION = """
library: opsmith_random
ops:
  uniform: &draw
    signature: (seed, counter)
    dtypes: float64
    types: {seed: uint64, counter: uint64}
    formula: random.uniform(seed, counter)
  normal: {<<: *draw, formula: "random.normal(seed, counter)"}
  bits:
    <<: *draw
    types: {seed: uint64, counter: uint64, result: uint64}
    formula: random.bits(seed, counter)
"""


@cache
def _library() -> ModuleType:
    return build(text=_DECLARATION)


def _draw(name: str, seed: Any, counter: Any) -> Any:
    def unsigned(x: Any) -> Any:
        array = np.asarray(x)
        if array.dtype.kind not in "biu":
            raise TypeError(
                f"random.{name}: the seed and the counter are integers, not {array.dtype}"
            )
        return (
            array.view(np.uint64)
            if array.dtype == np.int64
            else array.astype(np.uint64, copy=False)
        )

    return getattr(_library(), name)(unsigned(seed), unsigned(counter))[()]


def uniform(seed: Any, counter: Any) -> Any:
    """Evenly spread between 0 and 1, and never either."""
    return _draw("uniform", seed, counter)


def normal(seed: Any, counter: Any) -> Any:
    """Normal, with mean 0 and variance 1."""
    return _draw("normal", seed, counter)


def bits(seed: Any, counter: Any) -> Any:
    """64 random bits, as a uint64."""
    return _draw("bits", seed, counter)
