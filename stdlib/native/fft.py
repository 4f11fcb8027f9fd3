"""The `fft` extension. NumPy does the transforms, on the tensors' own memory."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from opsmith.runtime._core import DType, Tensor, asarray
from opsmith.stdlib.native.common import (
    FLOAT64,
    array_op,
    as_dtype,
    check_device,
    names_errors,
    read_integers,
)
from opsmith.stdlib.native.delegation import call_numpy
from opsmith.stdlib.native.joining import roll
from opsmith.stdlib.native.types import ArrayLike, Axes, DTypeLike, Norm


class _OneAxis(Protocol):
    def __call__(
        self, x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Tensor: ...


class _SeveralAxes(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Tensor: ...


def _named(name: str, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    function.__name__ = function.__qualname__ = name
    return array_op(function)


def _along_one_axis(name: str) -> _OneAxis:
    def transform(
        x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward"
    ) -> Tensor:
        return call_numpy(getattr(np.fft, name), x, n=n, axis=axis, norm=norm)

    return _named(name, transform)


def _along_several_axes(name: str) -> _SeveralAxes:
    def transform(
        x: ArrayLike,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        norm: Norm = "backward",
    ) -> Tensor:
        if s is not None and axes is None:
            axes = range(-len(s), 0)
        return call_numpy(getattr(np.fft, name), x, s=s, axes=axes, norm=norm)

    return _named(name, transform)


fft = _along_one_axis("fft")
ifft = _along_one_axis("ifft")
rfft = _along_one_axis("rfft")
irfft = _along_one_axis("irfft")
hfft = _along_one_axis("hfft")
ihfft = _along_one_axis("ihfft")
fftn = _along_several_axes("fftn")
ifftn = _along_several_axes("ifftn")
rfftn = _along_several_axes("rfftn")
irfftn = _along_several_axes("irfftn")


def _frequencies(
    name: str, n: int, d: float, dtype: DTypeLike | None, device: str | None
) -> Tensor:
    check_device(device)
    dtype = FLOAT64 if dtype is None else DType(dtype)
    if dtype.kind != "floating":
        raise ValueError(f"dtype must be a real floating one, not {dtype.name}")
    return as_dtype(asarray(getattr(np.fft, name)(n, d)), dtype)


@names_errors
def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: str | None = None
) -> Tensor:
    return _frequencies("fftfreq", n, d, dtype, device)


@names_errors
def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: str | None = None
) -> Tensor:
    return _frequencies("rfftfreq", n, d, dtype, device)


def _roll_halfway(name: str, x: Tensor, axes: Axes | None, direction: int) -> Tensor:
    axes = read_integers(range(x.ndim) if axes is None else axes)
    lengths = [x.shape[normalize_axis_index(axis, x.ndim, name)] for axis in axes]
    return roll(x, [direction * (length // 2) for length in lengths], axis=axes)


@array_op
def fftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Tensor:
    return _roll_halfway("fftshift", asarray(x), axes, 1)


@array_op
def ifftshift(x: ArrayLike, /, *, axes: Axes | None = None) -> Tensor:
    return _roll_halfway("ifftshift", asarray(x), axes, -1)
