"""What pandas and xarray share: their protocol for ufuncs, and labels in gradients."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.runtime.interop.calls import Call, as_tuple

# Takes a call, its cotangents and its arrays, none labelled, and gives each array's gradient.
Differentiate = Callable[[Call, Sequence[Any], Sequence[Any]], list[Any]]


class _LikeUfunc:
    """What these libraries' `__array_ufunc__` needs of a ufunc, so that they label results as they
    do for NumPy's. The op's real ufunc would have to be given its defaults and weak numbers as
    arrays, and pandas would take one that is called `add` or `power` for its own operator."""

    signature = None

    def __init__(self, call: Call, function: Callable[..., Any]) -> None:
        self._function = function
        self.__name__ = f"opsmith.{call.name}"
        self.nin, self.nout = len(call.names), len(call.entry["results"])

    def __repr__(self) -> str:
        return self.__name__

    def __call__(self, *arrays: Any) -> Any:
        return self._function(*arrays)


def apply_as_ufunc(
    call: Call, function: Callable[..., Any], arrays: Sequence[Any], types: tuple[type, ...]
) -> tuple[Any, ...]:
    """`function` is given the arrays without their labels."""
    ufunc = _LikeUfunc(call, function)
    for array in arrays:
        if isinstance(array, types):
            results = array.__array_ufunc__(ufunc, "__call__", *arrays)  # type: ignore[attr-defined]
            if results is not NotImplemented:
                return as_tuple(results)
    listed = " and ".join(dict.fromkeys(type(array).__name__ for array in arrays))
    raise TypeError(f"{call.name}: {listed} can't be combined")


def are_permutations(left: Any, right: Any) -> bool:
    """Whether two pandas indexes have the same labels, each of them once."""
    if len(left) != len(right) or not (left.is_unique and right.is_unique):
        return False
    return bool((left.get_indexer(right) >= 0).all())


def on_labels(name: str, cotangent: Any, axis: int, own: Any, wanted: Any) -> Any:
    """A NumPy cotangent, moved from its own labels along an axis to those of the result. One that
    it lacks counts for nothing."""
    if own.equals(wanted):
        return cotangent
    if not own.is_unique:
        raise ValueError(
            f"{name}.vjp: the cotangent has a label twice, and not the result's labels"
        )
    indexer = own.get_indexer(wanted)
    if len(wanted) and (indexer < 0).all():
        raise ValueError(f"{name}.vjp: the cotangent has none of the result's labels")
    moved = np.moveaxis(cotangent, axis, 0)[indexer]
    moved[indexer < 0] = 0
    return np.moveaxis(moved, 0, axis)


def unalign(gradient: Any, indexers: Mapping[int, Any], shape: Sequence[int]) -> Any:
    """The gradient of an array of this shape, from that of its aligned copy.

    The copy has element `indexers[axis][i]` at place i of that axis, or nothing for -1."""
    for axis, indexer in indexers.items():
        moved, present = np.moveaxis(gradient, axis, 0), indexer >= 0
        total = np.zeros((shape[axis], *moved.shape[1:]), moved.dtype)
        np.add.at(total, indexer[present], moved[present])
        gradient = np.moveaxis(total, 0, axis)
    return gradient
