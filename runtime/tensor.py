"""The methods of Tensor that need no speed: text, pickling, and the protocols of NumPy."""

import operator
import pickle
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Storage, Tensor

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# The ufuncs through which a NumPy array's operators reach a Tensor on their right.
_REFLECTED: dict[np.ufunc, str] = {
    np.add: "__radd__",
    np.subtract: "__rsub__",
    np.multiply: "__rmul__",
    np.divide: "__rtruediv__",
    np.floor_divide: "__rfloordiv__",
    np.remainder: "__rmod__",
    np.divmod: "__rdivmod__",
    np.power: "__rpow__",
    np.matmul: "__rmatmul__",
    np.bitwise_and: "__rand__",
    np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__",
    np.left_shift: "__rlshift__",
    np.right_shift: "__rrshift__",
    np.less: "__gt__",
    np.less_equal: "__ge__",
    np.greater: "__lt__",
    np.greater_equal: "__le__",
    np.equal: "__eq__",
    np.not_equal: "__ne__",
}

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _method(name: str) -> Callable[[_Function], _Function]:
    def install(function: _Function) -> _Function:
        function.__name__, function.__qualname__ = name, f"Tensor.{name}"
        setattr(Tensor, name, function)
        return function

    return install


def _text(x: Tensor, **layout: Any) -> str:
    if x.dtype.name != "bfloat16":
        return np.array2string(x.__array__(), **layout)
    # Its bits are a float32's upper half, so printing needs neither ml_dtypes nor a copy.
    bits = Tensor.from_storage(x.storage, "uint16", x.shape, x.strides, x.offset).__array__()
    return np.array2string(bits, formatter={"int": _bfloat16_text}, **layout)


def _bfloat16_text(bits: Any) -> str:
    value = np.uint32(int(bits) << 16).view(np.float32)
    return f"{value:.4g}"


@_method("__repr__")
def _repr(self: Tensor) -> str:
    values = _text(self, separator=", ", prefix="Tensor(", suffix=",")
    summarised = self.size > np.get_printoptions()["threshold"]
    hides_shape = summarised or (self.size == 0 and self.ndim > 1)
    shape = f", shape={self.shape}" if hides_shape else ""
    return f"Tensor({values}{shape}, dtype={self.dtype})"


@_method("__str__")
def _str(self: Tensor) -> str:
    return _text(self) if self.dtype.name == "bfloat16" else str(self.__array__())


@_method("__format__")
def _format(self: Tensor, spec: str, /) -> str:
    if not spec:
        return str(self)
    if self.ndim:
        raise TypeError(f"only a 0-dim tensor takes a format, not one of shape {self.shape}")
    return format(self.item(), spec)


@_method("__contains__")
def _contains(self: Tensor, value: object, /) -> bool:
    return bool(np.asarray(operator.eq(self, value)).any())


@_method("__copy__")
def _copy(self: Tensor) -> Tensor:
    return _core.asarray(self, copy=True)


@_method("__deepcopy__")
def _deepcopy(self: Tensor, memo: object, /) -> Tensor:
    return _copy(self)


@_method("__reduce_ex__")
def _reduce(self: Tensor, protocol: int, /) -> tuple[Any, ...]:
    itemsize = self.dtype.itemsize
    flat = _core.reshape(self, -1)
    if flat.strides != (itemsize,):
        flat = _copy(flat)
    raw = memoryview(flat.storage)[flat.offset : flat.offset + flat.size * itemsize]
    data = pickle.PickleBuffer(raw) if protocol >= 5 else raw.tobytes()
    return restore, (self.dtype, self.shape, data)


def restore(dtype: DType, shape: tuple[int, ...], data: bytes) -> Tensor:
    """Unpickle a tensor. The copy is aligned and writable, whatever `data` is."""
    return _copy(Tensor.from_storage(Storage.from_buffer(data), dtype, shape))


@_method("to_device")
def _to_device(self: Tensor, device: str, /, *, stream: None = None) -> Tensor:
    """The tensor itself, since 'cpu' is the only device."""
    if device != "cpu":
        raise ValueError(f"to_device: the only device is 'cpu', not {device!r}")
    if stream is not None:
        raise ValueError(f"to_device: the CPU has no streams, but got {stream!r}")
    return self


@_method("__array_namespace__")
def _namespace(self: Tensor, /, *, api_version: str | None = None) -> ModuleType:
    """The `opsmith` module."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"Array API version {api_version!r} is not one of {API_VERSIONS}")
    return sys.modules["opsmith"]


def _as_numpy(value: Any) -> Any:
    """The same argument with NumPy views in place of tensors, inside lists and tuples too."""
    if type(value) in (list, tuple):
        return type(value)(map(_as_numpy, value))
    return value.__array__() if isinstance(value, Tensor) else value


@_method("__array_ufunc__")
def _array_ufunc(self: Tensor, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
    # `__array_priority__` would also win `array + tensor`, but would make `array += tensor` rebind
    # the name and leave the array as it was.
    is_operator = ufunc in _REFLECTED and method == "__call__" and not kwargs
    if is_operator and (type(inputs[0]) is np.ndarray or isinstance(inputs[0], np.generic)):
        return getattr(self, _REFLECTED[ufunc])(inputs[0])
    options = {name: _as_numpy(value) for name, value in kwargs.items()}
    results = getattr(ufunc, method)(*_as_numpy(inputs), **options)
    if "out" not in kwargs:
        return results
    outs = kwargs["out"]
    if len(outs) == 1:
        return outs[0]
    return tuple(result if out is None else out for result, out in zip(results, outs))


@_method("__array_function__")
def _array_function(
    self: Tensor, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any], /
) -> Any:
    # Left alone, NumPy would call a tensor's methods with arguments that only its own have.
    if all(issubclass(kind, Tensor) or kind is np.ndarray for kind in types):
        function = getattr(function, "__wrapped__", function)
    options = {name: _as_numpy(value) for name, value in kwargs.items()}
    return function(*_as_numpy(args), **options)
