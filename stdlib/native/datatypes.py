"""Questions about dtypes, and about the namespace itself."""

import functools
import math
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Tensor, asarray, dtypes, zeros
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    FLOAT64,
    HALVES,
    INT64,
    INTEGER_KINDS,
    check_choice,
    check_device,
    names_errors,
)
from opsmith.stdlib.native.types import DTypeLike, FloatInfo, IntegerInfo

MAX_DIMS = 64

_KINDS = {
    "bool": ("bool",),
    "signed integer": ("signed",),
    "unsigned integer": ("unsigned",),
    "integral": INTEGER_KINDS,
    "real floating": ("floating",),
    "complex floating": ("complex",),
    "numeric": (*INTEGER_KINDS, "floating", "complex"),
}


def _dtype_of(value: Any) -> DType:
    is_array = hasattr(value, "__dlpack__") and not isinstance(value, type)
    return asarray(value).dtype if is_array else DType(value)


@names_errors
def can_cast(from_: DTypeLike | Tensor, to: DTypeLike, /) -> bool:
    return _core.can_cast(_dtype_of(from_), to)


@names_errors
def finfo(type: DTypeLike | Tensor, /) -> FloatInfo:
    return _float_info(_dtype_of(type))


@functools.cache
def _float_info(dtype: DType) -> FloatInfo:
    if dtype.kind not in ("floating", "complex"):
        raise ValueError(f"{dtype.name} is not a floating or complex dtype")
    real = abs(zeros((), dtype=dtype)).dtype
    above_one, greatest = standard.nextafter(asarray([1, math.inf], dtype=real), 2).tolist()
    # Not from the least subnormal, which is 0 once a library has turned on flush-to-zero.
    least_normal = math.ldexp(4, -math.frexp(greatest)[1])
    return FloatInfo(8 * real.itemsize, above_one - 1, greatest, -greatest, least_normal, real)


@names_errors
def iinfo(type: DTypeLike | Tensor, /) -> IntegerInfo:
    dtype = _dtype_of(type)
    if dtype.kind not in INTEGER_KINDS:
        raise ValueError(f"{dtype.name} is not an integer dtype")
    info = np.iinfo(dtype.dtype)
    return IntegerInfo(info.bits, info.max, info.min, dtype)


@names_errors
def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    dtype = DType(dtype)
    if isinstance(kind, tuple):
        return True in [isdtype(dtype, each) for each in kind]
    if isinstance(kind, str):
        check_choice("kind", kind, tuple(_KINDS))
        return dtype.kind in _KINDS[kind]
    return dtype is DType(kind)


class NamespaceInfo:
    """The Array API's inspection functions."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional features of the standard that this library has."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_DIMS}

    def default_device(self) -> str:
        """The device of a new tensor."""
        return "cpu"

    def devices(self) -> tuple[str, ...]:
        """Every device."""
        return ("cpu",)

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        """The dtypes that Python numbers and indices get."""
        check_device(device)
        return {
            "real floating": FLOAT64,
            "complex floating": dtypes["complex128"],
            "integral": INT64,
            "indexing": INT64,
        }

    def dtypes(
        self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's own dtypes by name, which leaves out float16 and bfloat16."""
        check_device(device)
        return {
            name: dtype
            for name, dtype in dtypes.items()
            if dtype not in HALVES and (kind is None or isdtype(dtype, kind))
        }


def namespace_info() -> NamespaceInfo:
    return NamespaceInfo()
