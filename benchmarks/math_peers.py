"""Transcendental functions, and formulas that chain them, as each peer would have them."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch
from torch.nn import functional

from .elementwise_peers import vectorize
from .model import NUMBA, NUMEXPR, NUMPY, TORCH
from .peers import Function, both_torches, evaluate

Formula = Callable[[Any, Any], Function]  # takes a namespace and a scalar type


def numba_function(name: str, dtype: str, arity: int) -> Function:
    """One function of the standard library, with fastmath."""
    one, half, root_half = np.array([1, 0.5, math.sqrt(0.5)], dtype)
    scale, cubic = np.array([math.sqrt(2 / math.pi), 0.044715], dtype)
    composed = {
        "rsqrt": lambda x: one / math.sqrt(x),
        "sigmoid": lambda x: one / (one + math.exp(-x)),
        "silu": lambda x: x / (one + math.exp(-x)),
        "softplus": lambda x: math.log1p(math.exp(x)),
        "gelu": lambda x: half * x * (one + math.erf(x * root_half)),
        "gelu_tanh": lambda x: half * x * (one + math.tanh(scale * (x + cubic * x * x * x))),
    }
    if name in composed:
        return vectorize(composed[name], dtype)
    function = getattr(np, name, None) or getattr(math, name)

    def unary(x: float) -> Any:
        return function(x)

    def binary(x: float, y: float) -> Any:
        return function(x, y)

    return vectorize(unary if arity == 1 else binary, dtype)


# Each chain serves NumPy, torch and Numba. Numba widens float32 that meets a Python number, so
# constants have the type `number`.
def mish(xp: Any, number: Any) -> Function:
    return lambda x: x * xp.tanh(xp.log1p(xp.exp(x)))


def gumbel(xp: Any, number: Any) -> Function:
    half = number(0.5)
    return lambda logit, u: xp.exp((logit - xp.log(-xp.log(u))) * half)


def box_muller(xp: Any, number: Any) -> Function:
    two, turn = number(2), number(2 * math.pi)
    return lambda u, v: xp.sqrt(-two * xp.log(u)) * xp.cos(turn * v)


def mercator(xp: Any, number: Any) -> Function:
    one = number(1)
    return lambda latitude: xp.log(xp.tan(latitude) + one / xp.cos(latitude))


def pendulum(xp: Any, number: Any) -> Function:
    damping, frequency = number(0.25), number(3)
    return lambda t: -xp.cos(xp.exp(-damping * t) * xp.sin(frequency * t))


NUMEXPR_CHAINS: dict[Formula, str] = {
    mish: "x * tanh(log1p(exp(x)))",
    gumbel: "exp((x - log(-log(y))) / 2)",
    box_muller: "sqrt(-2 * log(x)) * cos(turn * y)",
    mercator: "log(tan(x) + 1 / cos(x))",
    pendulum: "-cos(exp(-x / 4) * sin(3 * x))",
}


def chain_peers(formula: Formula, dtype: str) -> dict[str, Function]:
    number = np.dtype(dtype).type
    in_numpy, turn = formula(np, number), number(2 * math.pi)
    peers = {
        NUMPY: in_numpy,
        **both_torches(formula(torch, float)),
        NUMBA: numba.vectorize(fastmath=True)(in_numpy),
        NUMEXPR: lambda x, y=None: evaluate(NUMEXPR_CHAINS[formula], x=x, y=y, turn=turn),
    }
    if formula is mish:
        peers[TORCH] = functional.mish
    return peers
