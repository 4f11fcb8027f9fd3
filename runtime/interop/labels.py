"""What pandas and xarray share: their protocol for ufuncs, and labels in gradients."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from opsmith.runtime.interop.calls import Call, as_tuple

# Takes a call, its cotangents and its arrays, none labelled, and gives each array's gradient.
Differentiate = Callable[[Call, Sequence[Any], Sequence[Any]], list[Any]]


class Paired(NamedTuple):
    """A call whose arrays have been aligned by their labels, and have lost them."""

    call: Call
    arrays: Sequence[Any]
    integers: Sequence[str]  # the inputs that have no derivative, though NaN may have made floats
    # A tangent of the k-th array, labelled or in that array's own order, aligned as the array was.
    move: Callable[[int, Any], Any]
    as_result: Callable[[int, Any], Any]  # the tangent of a result, ordered as the op's would be

    def hessian_back(self, k: int, hessian: Any, shape: tuple[int, ...]) -> Any:
        """The Hessian by the k-th array, which has this shape, from that by its aligned copy."""
        size, aligned = math.prod(shape), np.asarray(hessian)
        sources = self.move(k, np.arange(1, size + 1).reshape(shape)).ravel()  # 0 for none
        total = np.zeros((size + 1, size + 1), aligned.dtype)
        np.add.at(total, np.ix_(sources, sources), aligned.reshape(sources.size, sources.size))
        return total[1:, 1:].reshape(shape + shape)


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


def _taken(x: Any, axis: int, indexer: Any) -> Any:
    """With zeros where the indexer has -1."""
    moved, present = np.moveaxis(x, axis, 0), indexer >= 0
    taken = np.zeros((len(indexer), *moved.shape[1:]), moved.dtype)
    taken[present] = moved[indexer[present]]
    return np.moveaxis(taken, 0, axis)


def on_labels(
    name: str, seed: Any, axis: int, own: Any, wanted: Any, *, is_tangent: bool = False
) -> Any:
    """A NumPy cotangent, moved from its own labels along an axis to those of the result, or a
    tangent to those of its input. One that it lacks counts for nothing."""
    if own.equals(wanted):
        return seed
    role, owner = ("jvp: the tangent", "input") if is_tangent else ("vjp: the cotangent", "result")
    if not own.is_unique:
        raise ValueError(f"{name}.{role} has a label twice, and not the {owner}'s labels")
    indexer = own.get_indexer(wanted)
    if len(wanted) and (indexer < 0).all():
        raise ValueError(f"{name}.{role} has none of the {owner}'s labels")
    return _taken(seed, axis, indexer)


def align(
    call: Call, k: int, tangent: Any, indexers: Mapping[int, Any], shape: Sequence[int]
) -> Any:
    """The tangent of the aligned copy of the k-th array, which has this shape. See `unalign`."""
    if tangent.shape != tuple(shape):
        cause = f"the tangent has shape {tangent.shape}, but '{call.names[k]}' has shape {shape}"
        raise ValueError(f"{call.name}.jvp: {cause}")
    for axis, indexer in indexers.items():
        tangent = _taken(tangent, axis, indexer)
    return tangent


def unalign(gradient: Any, indexers: Mapping[int, Any], shape: Sequence[int]) -> Any:
    """The gradient of an array of this shape, from that of its aligned copy.

    The copy has element `indexers[axis][i]` at place i of that axis, or nothing for -1."""
    for axis, indexer in indexers.items():
        moved, present = np.moveaxis(gradient, axis, 0), indexer >= 0
        total = np.zeros((shape[axis], *moved.shape[1:]), moved.dtype)
        np.add.at(total, indexer[present], moved[present])
        gradient = np.moveaxis(total, 0, axis)
    return gradient
