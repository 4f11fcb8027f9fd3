"""Passing memory to and from torch, without a copy."""

from collections.abc import Iterable
from typing import Any

import torch
from torch._C import _dispatch_keys, _from_dlpack, _to_dlpack

from opsmith.runtime._core import DType, Tensor, asarray, dtypes, from_dlpack
from opsmith.runtime.interop.torch_transforms import constant

_OURS = {getattr(torch, name): dtype for name, dtype in dtypes.items()}
_REAL = {dtype for dtype in _OURS if not dtype.is_complex}
_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def _plain_keys() -> set[int]:
    """Those of a dense CPU tensor that nothing wraps, made in inference mode or outside it."""
    key = torch._C.DispatchKey
    inference = torch._C.DispatchKeySet(key.CPU).add(key.AutocastCPU)
    return {
        inference.raw_repr(),
        inference.add(key.ADInplaceOrView).add(key.AutogradCPU).raw_repr(),
    }


_PLAIN_KEYS = _plain_keys()


def are_plain(values: Iterable[Any], *, is_real: bool = False) -> bool:
    """Whether each is a tensor whose memory holds just its elements, with no rules of its own."""
    allowed = _REAL if is_real else _OURS
    for x in values:
        if not (
            type(x) in _PLAIN_TYPES
            and _dispatch_keys(x).raw_repr() in _PLAIN_KEYS
            and x.dtype in allowed
        ):
            return False
    return True


def check(name: str, tensor: torch.Tensor) -> None:
    """Refuse a tensor that is not dense, or on the CPU or `meta`, in the name of an op."""
    if not (tensor.is_cpu or tensor.is_meta):
        raise ValueError(f"{name}: a tensor is on the device '{tensor.device}'; ops run on the CPU")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError(f"{name}: a tensor is sparse or nested; ops take dense ones")
    if tensor.dtype not in _OURS:
        raise TypeError(f"{name}: the dtype {tensor.dtype} is not supported")


def our_dtype(dtype: torch.dtype) -> DType:
    if dtype not in _OURS:
        raise TypeError(f"the dtype {dtype} is not supported")
    return _OURS[dtype]


@constant
def torch_dtype(dtype: Any) -> torch.dtype:
    found: torch.dtype = (
        dtype if isinstance(dtype, torch.dtype) else getattr(torch, DType(dtype).name)
    )
    return found


def borrow(tensor: torch.Tensor) -> Tensor:
    """Its elements, outside autograd. A conjugation or negation that torch put off is done now."""
    if tensor.is_conj() or tensor.is_neg():
        tensor = tensor.detach().resolve_conj().resolve_neg()
    return borrow_plain(tensor)


def borrow_plain(tensor: torch.Tensor) -> Tensor:
    return from_dlpack(_to_dlpack(tensor))


def lend_new(result: Any) -> torch.Tensor:
    """A torch tensor of a Tensor that an op has just made."""
    return _from_dlpack(result.__dlpack__())


def lend(array: object) -> torch.Tensor:
    """A torch tensor of anything array-like, copied only if torch couldn't use its layout."""
    if isinstance(array, torch.Tensor):
        return array
    x = asarray(array)
    itemsize = x.dtype.itemsize
    if min(x.strides, default=0) < 0 or (x.storage.address + x.offset) % itemsize:
        x = asarray(x, copy=True)
    return torch.from_dlpack(x.__dlpack__(max_version=(1, 0)))


def _holds_exactly(dtype: torch.dtype, value: int) -> bool:
    if dtype == torch.bool:
        return value in (0, 1)
    if dtype.is_floating_point or dtype.is_complex:
        return bool(abs(value) <= 1 / torch.finfo(dtype).eps)
    return bool(torch.iinfo(dtype).min <= value <= min(torch.iinfo(dtype).max, 2**63 - 1))


def full_like(tensor: torch.Tensor, value: Any, dtype: Any) -> Any:
    """By torch's own operators, which a tracer records."""
    dtype = torch_dtype(tensor.dtype if dtype is None else dtype)
    result = torch.empty_like(tensor, dtype=dtype, memory_format=torch.contiguous_format)
    # torch.compile can't trace our cast, and these are values that torch casts alike.
    if isinstance(value, int) and _holds_exactly(dtype, value):
        return result.fill_(value)
    if isinstance(value, float) and dtype in (torch.float32, torch.float64):
        return result.copy_(torch.ones((), dtype=torch.float64, device="cpu") * value)
    return result.copy_(lend(asarray(value, dtype=our_dtype(dtype))))
