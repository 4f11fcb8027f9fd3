"""Passing memory to and from torch, without a copy."""

from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from opsmith.runtime._core import DType, Tensor, asarray, dtypes, from_dlpack

_OURS = {getattr(torch, name): dtype for name, dtype in dtypes.items()}


def check(name: str, tensor: torch.Tensor) -> None:
    """Refuse a tensor that has no elements in strided CPU memory, in the name of an op."""
    if not tensor.is_cpu:
        raise ValueError(f"{name}: a tensor is on the device '{tensor.device}'; ops run on the CPU")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError(f"{name}: a tensor is sparse or nested; ops take dense ones")
    if tensor.dtype not in _OURS:
        raise TypeError(f"{name}: the dtype {tensor.dtype} is not supported")


def our_dtype(dtype: torch.dtype) -> DType:
    return _OURS[dtype]


def torch_dtype(dtype: Any) -> torch.dtype:
    found: torch.dtype = (
        dtype if isinstance(dtype, torch.dtype) else getattr(torch, DType(dtype).name)
    )
    return found


def borrow(tensor: torch.Tensor) -> Tensor:
    """Its elements, outside autograd. A conjugation or negation that torch put off is done now."""
    plain = tensor.detach() if tensor.requires_grad else tensor
    if plain.is_conj() or plain.is_neg():
        plain = plain.resolve_conj().resolve_neg()
    return from_dlpack(to_dlpack(plain))


def lend(array: object) -> torch.Tensor:
    """A torch tensor of anything array-like, copied only if torch couldn't use its layout."""
    if isinstance(array, torch.Tensor):
        return array
    x = asarray(array)
    itemsize = x.dtype.itemsize
    if min(x.strides, default=0) < 0 or (x.storage.address + x.offset) % itemsize:
        x = asarray(x, copy=True)
    return torch.from_dlpack(x.__dlpack__(max_version=(1, 0)))


def full_like(tensor: torch.Tensor, value: Any, dtype: Any) -> Any:
    """By torch's own operators, which a tracer records."""
    dtype = torch_dtype(tensor.dtype if dtype is None else dtype)
    result = torch.empty_like(tensor, dtype=dtype, memory_format=torch.contiguous_format)
    return result.copy_(lend(asarray(value, dtype=our_dtype(dtype))))
