"""Which tensors go into one record."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from opsmith.runtime._core import Tensor
from opsmith.runtime.container.contents import extent

# Deciding overlap exactly can take exponential time, though not for views made by indexing.
_OVERLAP_WORK = 100_000


def address(tensor: Tensor) -> int:
    return tensor.storage.address + tensor.offset


def bounds(tensor: Tensor) -> tuple[int, int]:
    """The addresses between which its elements lie."""
    low, high = extent(tensor.shape, tensor.strides, tensor.dtype.itemsize)
    return address(tensor) + low, address(tensor) + high


def group_by_memory(tensors: Mapping[str, Tensor]) -> list[list[str]]:
    """Group the names of tensors with one storage, and of arrays that have elements in common.

    Groups, and the names in each, keep the order given. An empty tensor shares nothing.
    """
    leaders = {name: name for name in tensors}

    def leader(name: str) -> str:
        while leaders[name] != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    spans = {name: bounds(tensor) for name, tensor in tensors.items() if tensor.size}
    by_storage: dict[tuple[int, int], str] = {}
    for name in spans:
        storage = tensors[name].storage
        leaders[name] = by_storage.setdefault((storage.address, storage.nbytes), name)
    # Each view of a NumPy array arrives with a storage of its own, so only its memory can tell.
    elements = {name: _as_raw_items(tensors[name]) for name in spans}
    reaching: list[str] = []
    for name in sorted(spans, key=spans.__getitem__):
        reaching = [other for other in reaching if spans[other][1] > spans[name][0]]
        for other in reaching:
            if leader(other) != leader(name) and _overlap(elements[name], elements[other]):
                leaders[leader(name)] = leader(other)
        reaching.append(name)

    groups: dict[str, list[str]] = {}
    for name in tensors:
        groups.setdefault(leader(name), []).append(name)
    return list(groups.values())


def _as_raw_items(tensor: Tensor) -> NDArray[np.void]:
    item = np.dtype((np.void, tensor.dtype.itemsize))
    return np.ndarray(tensor.shape, item, memoryview(tensor.storage), tensor.offset, tensor.strides)


def _overlap(a: NDArray[np.void], b: NDArray[np.void]) -> bool:
    return np.may_share_memory(a, b, _OVERLAP_WORK)  # type: ignore[arg-type]
