"""The functions that a formula may call, on the oracle's values."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from .formula import HALVES
from .values import (
    RunningTotal,
    Undecided,
    Value,
    binary,
    check_lengths,
    convert,
    promote,
    rounded,
    scaled,
    spread_of,
    stack,
)

MATH_ULPS = 4  # the worst that docs/accuracy.md allows
MAX_ELEMENTS = 100_000


def compute_type(dtype: str) -> np.dtype:
    return np.dtype("float32" if dtype in HALVES else dtype)


def cast(dtype: str, value: Value | RunningTotal) -> Value:
    if isinstance(value, RunningTotal):
        terms = stack(value.terms, value.terms[0].data.dtype)
        value = _total(np.sum, terms, roundings=len(value.terms))
    if dtype not in HALVES:
        return convert(value, np.dtype(dtype))

    def to_half(data):
        return data.astype(dtype).astype(np.float32)

    spread = spread_of(to_half, value)
    # A float64 may reach a half by way of float32, and so be rounded twice.
    twice = to_half(value.data.astype(np.float32))
    data = to_half(value.data)
    spread = spread + np.where(np.isfinite(data), np.abs(data - twice), 0)
    return rounded(data, spread)


def zeros(dtype: np.dtype, *sizes: Value) -> Value:
    shape = tuple(map(int, sizes))
    if math.prod(shape) > MAX_ELEMENTS:
        raise Undecided
    if min(shape, default=0) < 0:
        raise ValueError("a negative size")
    return Value(np.zeros(shape, dtype))


def arange(size: Value) -> Value:
    return Value(np.arange(int(size)), is_weak=True)


def where(test: Value, a: Value, b: Value) -> Value:
    a, b = promote(a, b)
    check_lengths(test.data.shape, np.broadcast_shapes(a.data.shape, b.data.shape))
    is_exact = a.radius is None and b.radius is None
    radius = None if is_exact else np.where(test.data, a.radii, b.radii)
    return Value(np.where(test.data, a.data, b.data), radius)


def _approximate(function: Callable, x: Value, spread=None) -> Value:
    """A math function. It is monotonic, unless the spread is given."""
    data = function(x.data.astype(np.promote_types(x.data.dtype, np.float64)))
    is_sure = ((x.data == 0) & (data == 0)) | (np.isnan(data) & (x.kind == "f"))
    spread = spread_of(function, x) if spread is None else spread
    ulps = MATH_ULPS * (2 if x.kind == "c" else 1)
    return rounded(data.astype(x.data.dtype), spread, np.where(is_sure, 0, ulps))


def _wave(function: Callable, x: Value) -> Value:
    return _approximate(function, x, spread=x.radii)


def _exp(x: Value) -> Value:
    return _approximate(np.exp, x, scaled(np.expm1(x.radii), np.exp(x.data.real.astype(float))))


def _exact(function: Callable, x: Value) -> Value:
    """A monotonic function that has one right answer."""
    data = function(x.data)
    return Value(data) if x.radius is None else rounded(data, spread_of(function, x))


def _abs(x: Value) -> Value:
    if x.kind == "c":
        return rounded(np.abs(x.data), x.radii, MATH_ULPS)
    return Value(np.abs(x.data), x.radius, x.is_weak)


def _part(function: Callable, x: Value) -> Value:
    return Value(function(x.data), x.radius)


def _extreme(function: np.ufunc, x: Value, y: Value | None = None) -> Value:
    """`min` or `max`, of two values or of a row."""
    if y is None:
        return Value(function.reduce(x.data), None if x.radius is None else np.max(x.radius))

    def of_pair(a: Value, b: Value) -> Value:
        data = function(a.data, b.data)
        if a.radius is None and b.radius is None:
            return Value(data)
        is_clear = np.abs(a.data.astype(np.float64) - b.data) > a.radii + b.radii
        winner = np.where(data == a.data, a.radii, b.radii)
        return Value(data, np.where(is_clear, winner, np.maximum(a.radii, b.radii)))

    return binary(of_pair)(x, y)


def _position(function: Callable, x: Value) -> Value:
    position = function(x.data)
    if x.radius is not None:
        # This raises Undecided if another element could take its place.
        x[np.arange(len(x.data)) != position].__lt__(x[position])
    return Value(np.int64(position))


def _total(add: Callable, x: Value, roundings: int = 4) -> Value:
    """A sum in any order, which may round this often in the type of `x` before it widens."""
    if x.kind in "biu":
        return Value(add(x.data, dtype=np.uint64 if x.kind == "u" else np.int64))
    wide = x.data.astype(np.promote_types(x.data.dtype, np.float64))
    data, size = add(wide).astype(x.data.dtype), add(x.magnitude)
    if x.radius is None and np.all(size < 2**15) and np.all(np.round(wide * 256) == wide * 256):
        return Value(data)  # every partial sum fits in 24 bits
    info = np.finfo(x.data.dtype)
    error = (roundings * float(info.eps) + max(x.data.shape) * 2.0**-52) * size
    return rounded(data, add(x.radii) + np.where(size < float(info.max), error, np.inf))


def _prod(x: Value) -> Value:
    return Value(np.prod(x.data, dtype=np.uint64 if x.kind == "u" else np.int64))


def _mean(x: Value) -> Value:
    return _total(np.sum, x) / Value.weak(len(x.data))


def _var(x: Value) -> Value:
    center = _mean(x)
    deviations = x - rounded(center.data, center.radii, ulps=1)
    return _mean(deviations * deviations)


def matmul(a: Value, b: Value) -> Value:
    check_lengths(a.data.shape[-1:], b.data.shape[:1])
    if a.data.size * math.prod(b.data.shape[1:]) > MAX_ELEMENTS:
        raise Undecided
    axis = -b.data.ndim
    if b.data.ndim == 2:
        a = a[..., None][..., np.zeros(b.data.shape[1], int)]
    return convert(_total(partial(np.sum, axis=axis), a * b), a.data.dtype)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": _abs,
    "all": lambda x: Value(np.all(x.data)),
    "any": lambda x: Value(np.any(x.data)),
    "arange": arange,
    "argmax": partial(_position, np.argmax),
    "argmin": partial(_position, np.argmin),
    "atan": partial(_approximate, np.arctan),
    "conj": partial(_part, np.conj),
    "cos": partial(_wave, np.cos),
    "cumulative_sum": partial(_total, np.cumsum),
    "erf": partial(_approximate, np.vectorize(math.erf, otypes=[float])),
    "exp": _exp,
    "floor": partial(_exact, np.floor),
    "imag": partial(_part, np.imag),
    "len": lambda x: Value.weak(len(x.data)),
    "log": partial(_approximate, np.log),
    "max": partial(_extreme, np.maximum),
    "mean": _mean,
    "min": partial(_extreme, np.minimum),
    "prod": _prod,
    "real": partial(_part, np.real),
    "relu": lambda x: _extreme(np.maximum, x, Value.weak(0)),
    "sigmoid": partial(_approximate, lambda x: 1 / (1 + np.exp(-x))),
    "sign": partial(_exact, np.sign),
    "sin": partial(_wave, np.sin),
    "sqrt": partial(_exact, np.sqrt),
    "sum": partial(_total, np.sum),
    "tanh": partial(_approximate, np.tanh),
    "var": _var,
    **{dtype: partial(cast, dtype) for dtype in ("float64", "int16", "int64", "uint8")},
}
