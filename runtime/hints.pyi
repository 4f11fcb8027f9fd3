"""The types with which generated stubs describe ops. Only type checkers read this."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike as _NumPyDTypeLike
from numpy.typing import NDArray

from opsmith.runtime._core import DType as DType
from opsmith.runtime._core import Tensor as Tensor

class _HasArray(Protocol):
    def __array__(self) -> Any: ...

class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...

class _HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...

Array: TypeAlias = NDArray[Any]
DTypeLike: TypeAlias = DType | _NumPyDTypeLike
_Plain: TypeAlias = bool | int | float | complex | list[Any] | tuple[Any, ...] | range

# Inputs that give a Tensor, inputs that give a NumPy array, and all inputs.
TensorLike: TypeAlias = Tensor | _Plain
ArrayLike: TypeAlias = Array | np.generic | _Plain
Operand: TypeAlias = TensorLike | ArrayLike | _HasArray | _HasDLPack | _HasBuffer

class Kernel:
    """What every kernel op has, beside its own `__call__`."""

    __name__: str
    @property
    def ufunc(self) -> np.ufunc: ...
    @property
    def torch_op(self) -> Any: ...
    # `wrt` is a name or several, and is any value for an op that has its own argument of that name.
    def vjp(
        self, cotangent: Any, /, *inputs: Any, wrt: Any = None, **parameters: Any
    ) -> tuple[Any, ...]: ...
    def jvp(
        self, tangents: tuple[Any, ...] | list[Any], /, *inputs: Any, **parameters: Any
    ) -> Any: ...
    def value_and_grad(
        self, /, *inputs: Any, wrt: Any = None, **parameters: Any
    ) -> tuple[Any, Any]: ...
    def hessian(self, /, *inputs: Any, wrt: Any = None, **parameters: Any) -> Any: ...
