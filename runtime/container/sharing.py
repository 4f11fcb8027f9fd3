"""Which tensors go into one record.

Each view of a NumPy array arrives with a storage of its own, so only its memory can tell what it
shares. Testing every pair would be quadratic, and comparing address ranges spares none of those
tests for a matrix's columns. So tensors go into a tree of footprints, which know about strides, and
two subtrees are compared only if their footprints meet and they are not already in one group.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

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
    groups = _Groups(tensors)
    leaves = [_Node(_Footprint.of(x), name) for name, x in tensors.items() if x.size]
    by_storage: dict[tuple[int, int], str] = {}
    for leaf in leaves:
        storage = tensors[leaf.name].storage
        groups.join(leaf.name, by_storage.setdefault((storage.address, storage.nbytes), leaf.name))
    for cluster in _clusters(leaves):
        groups.join_within(_arranged(cluster))
    names: dict[str, list[str]] = {}
    for name in tensors:
        names.setdefault(groups.leader(name), []).append(name)
    return list(names.values())


class _Footprint(NamedTuple):
    """The bytes from `low` to `high` that lie in a run of `width` at `start + k * period`."""

    low: int
    high: int
    start: int
    width: int
    period: int  # 0 if there is only one run

    @classmethod
    def of(cls, tensor: Tensor) -> Self:
        """The faster dimensions make up the run, as many as leave the most of each period free."""
        low, high = bounds(tensor)
        dims = sorted((abs(stride), n) for n, stride in zip(tensor.shape, tensor.strides) if n > 1)
        width, period, filled = high - low, 0, 1.0
        run = tensor.dtype.itemsize
        for position, (stride, length) in enumerate(dims):
            step = math.gcd(*(slower for slower, _ in dims[position:]))
            if run < filled * step:
                width, period, filled = run, step, run / step
            run += (length - 1) * stride
        return cls(low, high, low, width, period)

    @property
    def place(self) -> tuple[int, int, int]:
        return self.period, _reduced(self.start, self.period), self.low

    def meets(self, other: Self) -> bool:
        if self.high <= other.low or other.high <= self.low:
            return False
        period = math.gcd(self.period, other.period)
        distance = _reduced(other.start - self.start, period)
        return distance < self.width or distance + other.width > period

    def union(self, other: Self) -> "_Footprint":
        low, high = min(self.low, other.low), max(self.high, other.high)
        period = math.gcd(self.period, other.period)
        distance = _reduced(other.start - self.start, period)
        if not period:
            return _Footprint(low, high, low, high - low, 0)
        return _Footprint(low, high, self.start, max(self.width, distance + other.width), period)


def _reduced(offset: int, period: int) -> int:
    return offset % period if period else offset


@dataclass
class _Node:
    footprint: _Footprint
    name: str  # of its first tensor
    children: Sequence["_Node"] = ()
    count: int = 1
    is_one_group: bool = True  # false until that is found to be so


def _clusters(leaves: Sequence[_Node]) -> Iterator[list[_Node]]:
    """Cuts the tensors apart at each address that none of them spans."""
    cluster: list[_Node] = []
    high = 0
    for leaf in sorted(leaves, key=lambda leaf: leaf.footprint.low):
        if cluster and leaf.footprint.low >= high:
            yield cluster
            cluster = []
        cluster.append(leaf)
        high = max(high, leaf.footprint.high)
    if cluster:
        yield cluster


def _arranged(cluster: Sequence[_Node]) -> list[_Node]:
    """The leaves in an order in which neighbours have a small union."""
    leaves = sorted(cluster, key=lambda leaf: leaf.footprint.place)
    periods = Counter(leaf.footprint.period for leaf in leaves if leaf.footprint.period)
    usual = max(periods, key=periods.__getitem__, default=0)
    # Parts of rows have no period. With the columns', their unions show which columns they miss.
    for leaf in leaves:
        leaf.footprint = leaf.footprint._replace(period=leaf.footprint.period or usual)
    return leaves


class _Groups:
    """A union-find structure over the names."""

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        self._tensors = tensors
        self._leaders = {name: name for name in tensors}

    def leader(self, name: str) -> str:
        leaders = self._leaders
        while leaders[name] != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    def join(self, name: str, other: str) -> None:
        self._leaders[self.leader(name)] = self.leader(other)

    def join_within(self, leaves: Sequence[_Node]) -> _Node:
        """Joins those that overlap, and gives their tree."""
        if len(leaves) == 1:
            return leaves[0]
        middle = len(leaves) // 2
        left, right = self.join_within(leaves[:middle]), self.join_within(leaves[middle:])
        self._join_across(left, right)
        node = _Node(left.footprint.union(right.footprint), left.name, (left, right), len(leaves))
        node.is_one_group = self._are_one_group(left, right)
        return node

    def _join_across(self, a: _Node, b: _Node) -> None:
        if not a.footprint.meets(b.footprint) or self._are_one_group(a, b):
            return
        larger, smaller = (a, b) if a.count >= b.count else (b, a)
        if larger.children:
            for child in larger.children:
                self._join_across(child, smaller)
            larger.is_one_group = self._are_one_group(*larger.children)
        elif _overlap(self._tensors[a.name], self._tensors[b.name]):
            self.join(a.name, b.name)

    def _are_one_group(self, a: _Node, b: _Node) -> bool:
        return a.is_one_group and b.is_one_group and self.leader(a.name) == self.leader(b.name)


def _as_raw_items(tensor: Tensor) -> NDArray[np.void]:
    item = np.dtype((np.void, tensor.dtype.itemsize))
    return np.ndarray(tensor.shape, item, memoryview(tensor.storage), tensor.offset, tensor.strides)


def _overlap(a: Tensor, b: Tensor) -> bool:
    items = _as_raw_items(a), _as_raw_items(b)
    return np.may_share_memory(*items, _OVERLAP_WORK)  # type: ignore[arg-type]
