"""The steps of a derivative's plan, as a strided view where one will do, and else as XLA's own.

An array of XLA's has no strides, so it would copy the whole for each permutation or broadcast."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from numpy.lib.stride_tricks import as_strided

from opsmith.runtime.gradient.facts import Shape
from opsmith.runtime.gradient.steps import Broadcast, Cast, Permute, Reshape, Step, Sum
from opsmith.runtime.interop.jax_arrays import jax_dtype


class View(NamedTuple):
    shape: Shape
    strides: Shape  # in bytes


def view_after(shape: Shape, itemsize: int, steps: Sequence[Step]) -> View | None:
    """Of an array in C order. None if the steps need a copy."""
    strides = [itemsize * int(np.prod(shape[k + 1 :])) for k in range(len(shape))]
    # NumPy does the arithmetic. This array has no memory behind it, so it must not leave here.
    x = as_strided(np.empty(1, f"V{itemsize}"), shape, strides)
    for step in steps:
        if isinstance(step, Permute):
            x = x.transpose(step.axes)
        elif isinstance(step, Broadcast):
            x = np.broadcast_to(x, step.shape)
        elif not isinstance(step, Reshape):
            return None
        else:
            try:
                x = x.reshape(step.shape, copy=False)
            except ValueError:
                return None
    return View(x.shape, x.strides)


def view_before(start: Shape, itemsize: int, steps: Sequence[Step]) -> View | None:
    """Where to write an array of the shape `start`, so that it lies as it would after the steps."""
    shape = start
    inverse: list[Step] = []
    for step in steps:
        if isinstance(step, Permute):
            inverse.append(Permute(tuple(map(step.axes.index, range(len(shape))))))
            shape = tuple(shape[k] for k in step.axes)
        elif isinstance(step, Reshape):
            inverse.append(Reshape(shape))
            shape = step.shape
        else:
            return None
    return view_after(shape, itemsize, inverse[::-1])


def carry_out(x: Any, steps: Sequence[Step]) -> Any:
    for step in steps:
        match step:
            case Permute():
                x = x.transpose(step.axes)
            case Reshape():
                x = x.reshape(step.shape)
            case Broadcast():
                x = jnp.broadcast_to(x, step.shape)
            case Sum():
                x = x.sum(step.axes, keepdims=True)
            case Cast():
                x = x.astype(jax_dtype(step.dtype))
    return x
