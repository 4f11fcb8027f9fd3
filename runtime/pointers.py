"""Tensors as the `opsmith_tensor *` that a library's C functions take through cffi."""

from typing import Any

import _cffi_backend

from opsmith.runtime._core import Tensor, adopt_tensor, tensor_address

_ffi = _cffi_backend.FFI()
_POINTER_TYPE = "struct opsmith_tensor *"


def to_pointer(tensor: Tensor, /) -> Any:
    """A cffi pointer that any library accepts as an `opsmith_tensor *`. It keeps `tensor` alive."""
    # Each library has its own `opsmith_tensor` type, and only `void *` converts to them all.
    return _ffi.gc(_ffi.cast("void *", tensor_address(tensor)), lambda _: tensor)


def from_pointer(pointer: Any, /) -> Tensor:
    """The new tensor that a C function returned. It takes over the reference, so call this once."""
    if not isinstance(pointer, _ffi.CData) or _ffi.typeof(pointer).cname != _POINTER_TYPE:
        raise TypeError(f"from_pointer: expected a cffi 'opsmith_tensor *', not {pointer!r}")
    if not pointer:
        raise ValueError("from_pointer: the pointer is NULL")
    return adopt_tensor(int(_ffi.cast("uintptr_t", pointer)))
