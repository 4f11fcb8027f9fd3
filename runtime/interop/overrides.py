"""Arrays of other libraries that override `__array_ufunc__`, as quantities with units do. Their
elements alone are not their meaning, so they have the last word on an op, or are refused."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from opsmith.runtime._core import Tensor
from opsmith.runtime.interop.libraries import has

_PLAIN = np.ndarray.__array_ufunc__
ADVICE = "opsmith.asarray(x) gives the bare numbers"
_KNOWN = ("xarray", "dask.array", "dask.dataframe", "pandas", "polars")


def is_override(value: Any) -> bool:
    handler = getattr(type(value), "__array_ufunc__", _PLAIN)
    if handler is _PLAIN or isinstance(value, Tensor):
        return False
    if handler is None:  # it takes no part in ufuncs, but may offer its elements by DLPack
        return isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__")
    return not has([value], *_KNOWN)


def refuse(name: str, values: Iterable[Any], reason: str = "this function is no ufunc") -> None:
    for value in filter(is_override, values):
        raise TypeError(
            f"{name}: {type(value).__name__} overrides __array_ufunc__, so its meaning, such as a"
            f" unit, would be lost: {reason}; {ADVICE}"
        )


def check_assigned(value: Any) -> None:
    """Called before a value goes into a tensor by any way but `asarray`."""
    refuse("cast", [value], "a tensor holds only numbers")
