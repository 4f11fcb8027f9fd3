"""The standard library's functions as a user of NumPy would write them.

Each value is a Python number, or an array whose first axis runs over the samples.
"""

import operator
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

Function = Callable[..., Any]


class NoEquivalent(Exception):
    """The formula can't be written with whole-array operations."""


def aligned(*values: Any) -> list[Any]:
    """Add the axes with which elements broadcast against rows, and rows against matrices."""
    ndim = max(getattr(value, "ndim", 0) for value in values)
    return [
        value[(slice(None), *[None] * (ndim - value.ndim))]
        if 0 < getattr(value, "ndim", 0) < ndim
        else value
        for value in values
    ]


def elementwise(function: Function) -> Function:
    return lambda *values: function(*aligned(*values))


def matrix_product(left: Any, right: Any) -> Any:
    if right.ndim == 2:
        return np.vecdot(*aligned(left, right))
    return (left[:, None] @ right)[:, 0] if left.ndim == 2 else left @ right


def _from_scipy(name: str, x: Any) -> Any:
    if not find_spec("scipy"):
        raise NoEquivalent(f"it takes SciPy for '{name}'")
    return getattr(import_module("scipy.special"), name)(x)


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _softmax(x: Any) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _logsumexp(x: Any) -> Any:
    top = x.max(-1)
    return top + np.log(np.exp(x - top[..., None]).sum(-1))


def _gelu_tanh(x: Any) -> Any:
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))


def _keeping_numbers_weak(function: Function) -> Function:
    """`np.sqrt(2.0)` is a float64 that would widen a float32 array; `math.sqrt(2.0)` isn't."""

    def call(*values: Any) -> Any:
        result = function(*aligned(*values))
        return result if np.ndim(result) else np.asarray(result).item()

    return call


_REDUCTIONS = ("sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "any", "all")
_ELEMENTWISE: dict[str, Function] = {
    **{name: function for name, function in vars(np).items() if isinstance(function, np.ufunc)},
    **{name: getattr(np, name) for name in ("where", "round", "real", "imag", "clip")},
    **{name: partial(_from_scipy, name) for name in ("erf", "erfc")},
    "lgamma": partial(_from_scipy, "gammaln"),
    "gelu": lambda x: 0.5 * x * (1 + _from_scipy("erf", x * 0.5**0.5)),
    "gelu_tanh": _gelu_tanh,
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
    "softplus": lambda x: np.logaddexp(x, 0),
    "relu": lambda x: np.maximum(x, 0),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "fma": lambda a, b, c: a * b + c,
}
FUNCTIONS: dict[str, Function] = {
    **{name: _keeping_numbers_weak(function) for name, function in _ELEMENTWISE.items()},
    **{name: partial(getattr(np, name), axis=-1) for name in (*_REDUCTIONS, "count_nonzero")},
    "cumulative_sum": partial(np.cumsum, axis=-1),
    "cumulative_prod": partial(np.cumprod, axis=-1),
    "vecdot": np.vecdot,
    "softmax": _softmax,
    "logsumexp": _logsumexp,
    "log_softmax": lambda x: x - _logsumexp(x)[..., None],
}
# By the names of the ops that they stand for. Operators let NumPy reuse its temporary arrays.
OPERATORS: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "pow": operator.pow,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "bitwise_left_shift": operator.lshift,
    "bitwise_right_shift": operator.rshift,
    "negative": operator.neg,
    "positive": operator.pos,
    "bitwise_invert": operator.invert,
}
