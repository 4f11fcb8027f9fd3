"""Fused elementwise formulas as each peer would have them. Each function gives one formula.

Numba and numexpr widen float32 when it meets a Python float, so their constants have the dtype.
numexpr's `minimum` widens too, so it uses `where`; it computes a repeated term once."""

import math
from typing import Any

import numba
import numpy as np
import scipy.special
import torch

from .inputs import example_ops, user_ops
from .model import NUMBA, NUMEXPR, NUMPY, OURS
from .peers import Function, both_torches, evaluate

EARTH_RADIUS = 6371.0


def vectorize(kernel: Function, dtype: str, target: str = "cpu") -> Function:
    signature = f"{dtype}({', '.join([dtype] * kernel.__code__.co_argcount)})"
    return numba.vectorize([signature], target=target, fastmath=True, cache=True)(kernel)


def haversine(dtype: str) -> dict[str, Function]:
    half, one, diameter = np.array([0.5, 1, 2 * EARTH_RADIUS], dtype)

    def in_arrays(xp: Any) -> Function:
        def distance(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
            across = xp.cos(lat1) * xp.cos(lat2) * xp.sin((lon2 - lon1) / 2) ** 2
            a = xp.sin((lat2 - lat1) / 2) ** 2 + across
            return 2 * EARTH_RADIUS * xp.asin(xp.sqrt(a.clip(max=1)))

        return distance

    def kernel(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
        north, east = math.sin((lat2 - lat1) * half), math.sin((lon2 - lon1) * half)
        a = north * north + math.cos(lat1) * math.cos(lat2) * east * east
        return diameter * math.asin(math.sqrt(min(a, one)))

    def in_numexpr(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
        a = "sin((lat2 - lat1) / 2)**2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2)**2"
        points = {"lat1": lat1, "lon1": lon1, "lat2": lat2, "lon2": lon2}
        return evaluate(f"d * arcsin(sqrt(where({a} < 1, {a}, 1)))", d=diameter, **points)

    return {
        OURS: user_ops().haversine,
        NUMPY: in_arrays(np),
        **both_torches(in_arrays(torch)),
        NUMBA: vectorize(kernel, dtype),
        NUMEXPR: in_numexpr,
    }


def torch_swiglu(gate: Any, up: Any) -> Any:
    return torch.nn.functional.silu(gate) * up


def swiglu(dtype: str, target: str = "cpu") -> dict[str, Function]:
    one = np.dtype(dtype).type(1)

    def kernel(gate: float, up: float) -> float:
        return gate * up / (one + math.exp(-gate))

    return {
        OURS: user_ops().swiglu,
        NUMPY: lambda gate, up: gate * up / (1 + np.exp(-gate)),
        **both_torches(torch_swiglu),
        NUMBA: vectorize(kernel, dtype, target),
        NUMEXPR: lambda gate, up: evaluate("g * u / (1 + exp(-g))", g=gate, u=up),
    }


def smoothstep(dtype: str) -> dict[str, Function]:
    zero, one, two, three = np.arange(4, dtype=dtype)

    def in_arrays(x: Any, low: Any, high: Any) -> Any:
        t = ((x - low) / (high - low)).clip(0, 1)
        return t * t * (3 - 2 * t)

    def kernel(x: float, low: float, high: float) -> float:
        t = min(max((x - low) / (high - low), zero), one)
        return t * t * (three - two * t)

    def in_numexpr(x: Any, low: Any, high: Any) -> Any:
        t = "((x - low) / (high - low))"
        smooth = f"where({t} < 0, 0, where({t} > 1, 1, {t} * {t} * (3 - 2 * {t})))"
        return evaluate(smooth, x=x, low=low, high=high)

    return {
        OURS: example_ops().smoothstep,
        NUMPY: in_arrays,
        **both_torches(in_arrays),
        NUMBA: vectorize(kernel, dtype),
        NUMEXPR: in_numexpr,
    }


def black_scholes(dtype: str) -> dict[str, Function]:
    """At a rate of 5%. numexpr has no error function."""
    rate = 0.05
    zero, half, growth, root_half = np.array([0, 0.5, rate, math.sqrt(0.5)], dtype)

    def in_arrays(xp: Any, cdf: Function) -> Function:
        def prices(spot: Any, strike: Any, expiry: Any, volatility: Any) -> Any:
            spread = volatility * xp.sqrt(expiry)
            discounted = strike * xp.exp(-rate * expiry)
            d1 = xp.log(spot / discounted) / spread + spread / 2
            d2 = d1 - spread
            call = spot * cdf(d1) - discounted * cdf(d2)
            put = discounted * cdf(-d2) - spot * cdf(-d1)
            expired, gain = expiry <= 0, spot - strike
            return (
                xp.where(expired, gain.clip(min=0), call),
                xp.where(expired, (-gain).clip(min=0), put),
            )

        return prices

    def kernel(spot: Any, strike: Any, expiry: Any, volatility: Any, call: Any, put: Any) -> None:
        if expiry <= 0:
            call[0], put[0] = max(spot - strike, zero), max(strike - spot, zero)
            return
        spread = volatility * math.sqrt(expiry)
        discounted = strike * math.exp(-growth * expiry)
        d1 = math.log(spot / discounted) / spread + spread * half
        z1, z2 = d1 * root_half, (d1 - spread) * root_half
        call[0] = half * (spot * math.erfc(-z1) - discounted * math.erfc(-z2))
        put[0] = half * (discounted * math.erfc(z2) - spot * math.erfc(z1))

    signature = f"void({', '.join([dtype] * 4 + [f'{dtype}[:]'] * 2)})"
    guvectorize = numba.guvectorize([signature], "(),(),(),()->(),()", fastmath=True, cache=True)
    price = user_ops().black_scholes
    return {
        OURS: lambda *options: price(*options, rate=rate),
        NUMPY: in_arrays(np, scipy.special.ndtr),
        **both_torches(in_arrays(torch, torch.special.ndtr)),
        NUMBA: guvectorize(kernel),
    }
