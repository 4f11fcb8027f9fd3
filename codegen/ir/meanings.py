"""What each primitive computes, in NumPy. The interpreter runs these, and the C is tested on them.

A vector is an array of its lanes, a mask an array of bools, and an address an `Address`.
"""

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from .primitives import Primitive
from .vectors import VectorType

Lanes = NDArray[Any]


class Address(NamedTuple):
    """`place` may lie outside the flat `array`. A half's array may have any dtype of two bytes."""

    array: Lanes
    place: int


def evaluate(
    primitive: Primitive, args: Sequence[Any], vector_bytes: int, *, has_fma: bool = True
) -> Any:
    """A store changes its array and gives None. A selected lane outside it is an IndexError."""
    if primitive.family == "prefetch":
        return None
    types = (primitive.returns, *primitive.parameters)
    vector = next(dtype for dtype in types if isinstance(dtype, VectorType))
    count = 8 * vector_bytes // vector.bits
    with np.errstate(all="ignore"):
        if primitive.memory:
            return _access(primitive, primitive.memory, args, numpy_type(vector), count)
        assert primitive.returns is not None
        result = numpy_type(primitive.returns)
        if primitive.family == "mul_add" and not has_fma:
            return args[0] * args[1] + args[2]
        if primitive.family in _TYPED:
            return _TYPED[primitive.family](result, count, *args)
        return np.asarray(_PLAIN[primitive.family](*args)).astype(result)[()]


def numpy_type(dtype: DType) -> np.dtype[Any]:
    """That of a scalar, or of a vector's lanes."""
    return np.dtype(dtype.numpy)


def _narrow_half(name: str, x: Lanes) -> Lanes:
    """The half's bits. A NaN turns quiet, and keeps its sign and the top of its payload."""
    bits = x.view(np.uint32)
    if name == "float16":
        nan = bits >> 16 & 0x8000 | 0x7E00 | bits >> 13 & 0x3FF
        return np.where(np.isnan(x), nan, x.astype(np.float16).view(np.uint16)).astype(np.uint16)
    nearest = np.rint(bits / 0x10000)
    return np.where(np.isnan(x), bits >> 16 | 0x40, nearest).astype(np.uint16)


def _widen_half(name: str, half: Lanes) -> Lanes:
    bits = half.astype(np.uint32)
    if name == "bfloat16":
        return (bits << 16).view(np.float32)
    x = half.view(np.float16).astype(np.float32)
    nan = (bits & 0x8000) << 16 | 0x7FC00000 | (bits & 0x3FF) << 13
    return np.where(np.isnan(x), nan.astype(np.uint32).view(np.float32), x)


def _fuse(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    def exactly(x: float, y: float, z: float) -> float:
        if not (math.isfinite(x) and math.isfinite(y) and x and y):
            return x * y + z
        if not math.isfinite(z):
            return z
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        try:
            near = float(exact)
        except OverflowError:
            return math.inf if exact > 0 else -math.inf
        # Rounding to odd keeps the second rounding, to float32, from being fooled by the first.
        if a.itemsize == 4 and near != exact and np.float64(near).view(np.int64) % 2 == 0:
            return math.nextafter(near, math.inf if exact > near else -math.inf)
        return near

    return np.array(list(map(exactly, a.tolist(), b.tolist(), c.tolist())))


def _scale(a: Lanes, b: Lanes) -> Lanes:
    power = np.clip(np.floor(np.nan_to_num(b)), -9999, 9999).astype(np.int32)
    unbounded = np.where(np.isnan(a), 1, a) * np.maximum(b, 0)
    return np.where(np.isfinite(b), np.ldexp(a, power), unbounded)


def _exponent(a: Lanes) -> Lanes:
    return np.select([a == 0, np.isfinite(a)], [-np.inf, np.frexp(a)[1] - 1], np.abs(a))


def _mantissa(a: Lanes) -> Lanes:
    is_bare = (a == 0) | (a == np.inf)
    return np.select([is_bare, a > 0], [np.copysign(1, a), 2 * np.frexp(a)[0]], np.nan)


def _min(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a < b, a, b)


def _max(a: Lanes, b: Lanes) -> Lanes:
    return np.where(a > b, a, b)


def _by_halves(combine: Callable[[Lanes, Lanes], Lanes]) -> Callable[[Lanes], Any]:
    def reduce(a: Lanes) -> Any:
        if (a != a).any():
            return np.nan
        while len(a) > 1:
            a = combine(a[: len(a) // 2], a[len(a) // 2 :])
        return a[0]

    return reduce


# Their results are cast to the primitive's type, which is all that a conversion does.
_PLAIN: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: a / b if a.dtype.kind == "f" else a // b,
    "negate": operator.neg,
    "invert": operator.invert,
    "not": operator.invert,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shift_left": operator.lshift,
    "shift_right": operator.rshift,
    "select": np.where,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "min": _min,
    "max": _max,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": np.rint,
    "copysign": np.copysign,
    "mul_add": _fuse,
    "scale": _scale,
    "exponent": _exponent,
    "mantissa": _mantissa,
    "round_to_float16": lambda a: _widen_half("float16", _narrow_half("float16", a)),
    "round_to_bfloat16": lambda a: _widen_half("bfloat16", _narrow_half("bfloat16", a)),
    "any": np.any,
    "first_lane": np.argmax,
    "convert": lambda a: a,
    "widen_low": lambda a: a[: len(a) // 2],
    "widen_high": lambda a: a[len(a) // 2 :],
    "narrow": lambda low, high: np.concatenate((low, high)),
    "total": _by_halves(operator.add),
    "least": _by_halves(_min),
    "greatest": _by_halves(_max),
    "lane": lambda a, k: a[int(k) % len(a)],
}

# These are first given the result's dtype and number of lanes.
_TYPED: dict[str, Callable[..., Lanes]] = {
    "bitcast": lambda dtype, lanes, a: a.view(dtype),
    "splat": lambda dtype, lanes, a: np.full(lanes, a, dtype),
    "iota": lambda dtype, lanes: np.arange(lanes, dtype=dtype),
    "first": lambda dtype, lanes, count: np.arange(lanes) < count,
}


def selection(family: str, where: Sequence[Any], count: int) -> tuple[Lanes, Lanes]:
    """How far each lane's element is from the address, and which lanes are selected."""
    lanes, every = np.arange(count), np.ones(count, bool)
    match family.removeprefix("load").removeprefix("store").strip("_").partition("_")[0], where:
        case "lookup", [index]:
            return (index % (128 // index.itemsize)).astype(np.int64), every
        case "first", [end]:
            return lanes, lanes < end
        case "if", [mask]:
            return lanes, mask
        case "strided", [stride, mask]:
            return lanes * stride, mask
        case "gather" | "scatter", [*indices, mask]:
            return np.concatenate(indices), mask
    return lanes, every


def _access(
    primitive: Primitive, memory: DType, args: Sequence[Any], dtype: np.dtype[Any], count: int
) -> Lanes | None:
    family, (array, place) = primitive.family, args[0]
    value_count = (2 if memory.kind == "complex" else 1) if primitive.stores else 0
    values, where = args[1 : 1 + value_count], args[1 + value_count :]
    offsets, mask = selection(family, where, count)
    places = offsets[mask] + place
    if ((places < 0) | (places >= len(array))).any():
        raise IndexError(f"{primitive.name} touches {places} of {len(array)} elements")
    if memory.is_half or memory.kind == "bool":
        array = array.view(f"uint{memory.bits}")
    if primitive.stores:
        parts = (array.real, array.imag) if memory.kind == "complex" else (array,)
        for part, lanes in zip(parts, values):
            part[places] = (_narrow_half(memory.name, lanes) if memory.is_half else lanes)[mask]
        return None
    elements = (array.imag if family.endswith("imag") else array.real)[places]
    loaded = np.zeros(count, dtype)
    loaded[mask] = _widen_half(memory.name, elements) if memory.is_half else elements
    return loaded
