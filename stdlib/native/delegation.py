"""Calls of NumPy's linalg and fft on the memory of tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsmith.runtime._core import Tensor, asarray, result_type
from opsmith.stdlib.native.common import FLOAT32, HALVES, as_dtype, without_halves
from opsmith.stdlib.native.types import ArrayLike


def call_numpy_for_several(
    function: Callable[..., Any], *arrays: ArrayLike, **options: Any
) -> list[Tensor]:
    """The half types compute in float32 and round once. Results never share the inputs' memory."""
    tensors = [asarray(x) for x in arrays]
    inputs = [np.asarray(without_halves(x)) for x in tensors]
    with np.errstate(all="ignore"):
        returned = function(*inputs, **options)
    results = [
        asarray(array, copy=any(np.may_share_memory(array, x) for x in inputs) or None)
        for array in (returned if isinstance(returned, tuple) else [returned])
    ]
    if (dtype := result_type(*tensors)) in HALVES:
        return [as_dtype(x, dtype) if x.dtype is FLOAT32 else x for x in results]
    return results


def call_numpy(function: Callable[..., Any], *arrays: ArrayLike, **options: Any) -> Tensor:
    (result,) = call_numpy_for_several(function, *arrays, **options)
    return result
