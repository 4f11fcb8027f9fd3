"""Elementwise ops on pandas and xarray objects, and ops on rows of pandas objects."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from opsmith.runtime.ecosystem.calls import Call, as_tuple
from opsmith.runtime.ecosystem.masked import apply_where


class _LikeUfunc:
    """What these libraries' `__array_ufunc__` needs of a ufunc, so that they align and label as
    they do for NumPy's. The op's real ufunc would have to be given its defaults and weak numbers
    as arrays, and pandas would take one that is called `add` or `power` for its own operator."""

    signature = None

    def __init__(self, call: Call, present: Any = None) -> None:
        self._call, self._present = call, present
        self.__name__ = f"opsmith.{call.name}"
        self.nin, self.nout = len(call.names), len(call.entry["results"])

    def __repr__(self) -> str:
        return self.__name__

    def __call__(self, *arrays: Any) -> Any:
        if self._present is None:
            return self._call(*arrays)
        results = apply_where(self._call, arrays, self._present)
        return results if self.nout > 1 else results[0]


def _find_present(call: Call, arrays: Sequence[Any]) -> Any:
    """Where no nullable array is NA, if it matters: what lies under NA must not fail an assert."""
    if "may_fail" not in call.entry["flags"] or any(hasattr(x, "axes") for x in arrays):
        return None
    nullable = (x for x in arrays if isinstance(getattr(x, "_mask", None), np.ndarray))
    missing = [x.isna() for x in nullable if hasattr(x, "isna")]
    return ~reduce(np.logical_or, missing) if missing else None


def apply_elementwise(
    call: Call, arrays: Sequence[Any], types: tuple[type, ...]
) -> tuple[Any, ...]:
    ufunc = _LikeUfunc(call, _find_present(call, arrays))
    for array in arrays:
        if isinstance(array, types):
            results = array.__array_ufunc__(ufunc, "__call__", *arrays)  # type: ignore[attr-defined]
            if results is not NotImplemented:
                return as_tuple(results)
    listed = " and ".join(dict.fromkeys(type(array).__name__ for array in arrays))
    raise TypeError(f"{call.name}: {listed} can't be combined")


def apply_to_pandas(call: Call, arrays: Sequence[Any], types: tuple[type, ...]) -> tuple[Any, ...]:
    if call.is_elementwise:
        return apply_elementwise(call, arrays, types)
    aligned = _align(arrays)
    return as_tuple(call(*(np.asarray(x) if isinstance(x, types) else x for x in aligned)))


def _align(arrays: Sequence[Any]) -> list[Any]:
    """Series pair up with one another by label, and so do DataFrames."""
    aligned = list(arrays)
    for ndim in (1, 2):
        group = {i: x for i, x in enumerate(arrays) if hasattr(x, "reindex") and x.ndim == ndim}
        for axis in range(ndim if len(group) > 1 else 0):
            labels = reduce(_union, (x.axes[axis] for x in group.values()))
            for i in group:
                if not aligned[i].axes[axis].equals(labels):
                    aligned[i] = aligned[i].reindex(labels, axis=axis)
    return aligned


def _union(left: Any, right: Any) -> Any:
    return left if left.equals(right) else left.union(right)
