"""Arrays that know which of their elements exist, which were written, and who touched them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...dtypes import DType
from ..nodes import Array
from .scalars import round_to_half, scalar
from .taint import Tainted, Trap, Value

STREAM_HEAD = 4096  # OPSMITH_STREAM_HEAD
STREAM_MARGIN = 16  # OPSMITH_STREAM_MARGIN

_MANY = -1  # in place of an iteration
# As an index, this lies far outside any array.
_GARBAGE = 0x5555_5555_5555_5555


def _garbage(dtype: DType) -> Value:
    return scalar(_GARBAGE if dtype.is_inexact else _GARBAGE & dtype.limits[1], dtype)


class Memory:
    """The elements of one array, by their indices, in its compute type."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.elements: dict[int, Value] = {}
        self._unwritten = Tainted(
            _garbage(array.dtype.computed), f"memory of '{array.name}' that was never written"
        )
        self.window: range | None = None  # of a streamed input, the indices that can be read now
        self.iteration: int | None = None  # of the running map, if that writes to this array
        self._readers: dict[int, int] = {}
        self._writers: dict[int, int] = {}
        self.elements.update(enumerate(scalar(value, array.dtype) for value in array.values))
        if array.role == "scratch":
            self.discard()

    def allocate(self, length: int, *, keeps: bool) -> None:
        if length > len(self.elements):
            first = len(self.elements) if keeps else 0
            self.elements.update(dict.fromkeys(range(first, length), self._unwritten))

    def discard(self) -> None:
        self.elements.clear()
        self.allocate(self.array.capacity or 0, keeps=True)

    def read_operand(self, operand: NDArray[Any]) -> None:
        """Its strides place its elements. Any gaps between them lie outside the array."""
        dtype = self.array.dtype.computed
        held = operand.astype(dtype.name).ravel()
        values = list(held) if dtype.is_inexact else held.tolist()
        if self.array.role == "result":
            values = [self._unwritten] * operand.size
        self.elements.update(zip(_indices(operand), values, strict=True))

    def write_result(self, operand: NDArray[Any]) -> None:
        values = [self.elements[index] for index in _indices(operand)]
        for index, value in zip(_indices(operand), values, strict=True):
            if type(value) is Tainted:
                raise Trap(f"{self.array.name}[{index}] depends on {value.cause}")
        operand[...] = np.array(values, self.array.dtype.computed.name).reshape(operand.shape)

    def load(self, index: int) -> Value:
        if index not in self.elements:
            raise self._outside("a load", index)
        if self.window is not None and index not in self.window:
            allowed = f"{self.window.start}..{self.window.stop}"
            raise Trap(f"the streamed {self.array.name}[{index}] is outside its window {allowed}")
        if self.iteration is not None:
            self._require_alone(self._writers, index)
            is_alone = self._readers.get(index, self.iteration) == self.iteration
            self._readers[index] = self.iteration if is_alone else _MANY
        return self.elements[index]

    def store(self, index: int, value: Value) -> None:
        if index not in self.elements:
            raise self._outside("a store", index)
        if self.iteration is not None:
            self._require_alone(self._readers, index)
            self._require_alone(self._writers, index)
            self._writers[index] = self.iteration
        if self.array.dtype.is_half and type(value) is not Tainted:
            value = round_to_half(value, self.array.dtype)
        self.elements[index] = value

    def end_map(self) -> None:
        self.iteration = None
        self._readers.clear()
        self._writers.clear()

    def _require_alone(self, visitors: dict[int, int], index: int) -> None:
        if visitors.get(index, self.iteration) != self.iteration:
            raise Trap(f"iterations of a map collide at {self.array.name}[{index}]")

    def _outside(self, access: str, index: int) -> Trap:
        where = f"{self.array.name}[{index}]"
        return Trap(f"{access} of {where} is outside its {len(self.elements)} elements")


def _indices(operand: NDArray[Any]) -> list[int]:
    indices = np.zeros((), np.int64)
    for length, stride in zip(operand.shape, operand.strides, strict=True):
        indices = indices[..., None] + np.arange(length) * (stride // operand.itemsize)
    found: list[int] = indices.ravel().tolist()
    return found
