"""The steps that take an array to a derivative op and back. Array libraries have each of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Tensor
from opsmith.runtime.gradient.facts import Shape
from opsmith.runtime.library import standard


@dataclass(frozen=True)
class Permute:
    axes: tuple[int, ...]

    def __call__(self, x: Tensor) -> Tensor:
        return _core.permute_dims(x, self.axes)


@dataclass(frozen=True)
class Reshape:
    shape: Shape

    def __call__(self, x: Tensor) -> Tensor:
        return _core.reshape(x, self.shape)


@dataclass(frozen=True)
class Broadcast:
    shape: Shape

    def __call__(self, x: Tensor) -> Tensor:
        return _core.broadcast_to(x, self.shape)


@dataclass(frozen=True)
class Sum:
    """It keeps the axes, with length 1."""

    axes: tuple[int, ...]

    def __call__(self, x: Tensor) -> Tensor:
        total: Tensor = standard.sum(x, axis=self.axes, keepdims=True)
        return total


@dataclass(frozen=True)
class Cast:
    dtype: DType

    def __call__(self, x: Tensor) -> Tensor:
        cast: Tensor = _core.astype(x, self.dtype, copy=False)
        return cast


Step = Permute | Reshape | Broadcast | Sum | Cast


def take_steps(x: Tensor, steps: Iterable[Step]) -> Tensor:
    for step in steps:
        x = step(x)
    return x
