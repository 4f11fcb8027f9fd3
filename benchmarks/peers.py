"""Binds each library's function to the same arrays."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numexpr
import numpy as np
import torch

import opsmith

from .model import COMPILED, TORCH, Call

Function = Callable[..., Any]

# Past this many shapes of one function, torch.compile would fall back to eager without a word.
torch._dynamo.config.recompile_limit = 256


def to_torch(array: np.ndarray) -> torch.Tensor:
    return torch.from_dlpack(opsmith.asarray(array))  # NumPy's own way lacks bfloat16


def bind(functions: Mapping[str, Function], arrays: Sequence[np.ndarray]) -> dict[str, Call]:
    tensors = [to_torch(array) for array in arrays]
    return {
        name: partial(function, *(tensors if name in (TORCH, COMPILED) else arrays))
        for name, function in functions.items()
    }


def both_torches(function: Function) -> dict[str, Function]:
    """Eager, and compiled for the very shapes that it is given."""
    return {TORCH: function, COMPILED: torch.compile(function, fullgraph=True, dynamic=False)}


def training_steps(
    functions: Mapping[str, Function], arrays: Sequence[np.ndarray], cotangent: np.ndarray
) -> dict[str, Call]:
    """Each call gives a function's result and its gradients, through torch's autograd."""
    inputs = [to_torch(array).requires_grad_() for array in arrays]
    d_result = to_torch(cotangent)

    def step(function: Function) -> Any:
        result = function(*inputs)
        return result, torch.autograd.grad(result, inputs, d_result)

    return {name: partial(step, function) for name, function in functions.items()}


def evaluate(expression: str, **values: Any) -> np.ndarray:
    return numexpr.evaluate(expression, local_dict=values)


def plain_copy(traffic_nbytes: int) -> Call:
    """A copy, into memory that is already there, that reads and writes so many bytes in all."""
    nbytes = traffic_nbytes // 2
    # Whole pages apart: some CPUs copy ten times slower to just past that.
    source, target = np.ones((2, math.ceil(nbytes / 4096) * 4096), np.uint8)[:, :nbytes]
    return partial(np.copyto, target, source)
