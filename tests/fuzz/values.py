"""NumPy values with the language's types, and a bound on how far a kernel's value may lie.

A kernel rounds `+`, `-`, `*` and `/` as NumPy does, so those must agree to the bit. A math function
or a sum may round otherwise. Its value gets a radius, which later operations carry along, as in
ball arithmetic. A test whose outcome lies within the radius raises `Undecided`.
"""

import operator
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

Radius = float | np.ndarray  # inf or NaN if nothing is known of the value


class Undecided(Exception):
    """The language allows more than one outcome, or Python would take too long to find it."""


class Value:
    __slots__ = ("data", "is_weak", "radius")

    def __init__(self, data, radius: Radius | None = None, is_weak: bool = False) -> None:
        """A radius of None is zero for every element, and is quick to test for."""
        self.data, self.radius, self.is_weak = data, radius, is_weak

    @classmethod
    def weak(cls, number: complex) -> "Value":
        return cls(np.asarray(number)[()], is_weak=True)

    @property
    def kind(self) -> str:
        return self.data.dtype.kind

    @property
    def radii(self) -> np.ndarray:
        return np.zeros(self.data.shape) if self.radius is None else self.radius

    @property
    def magnitude(self) -> np.ndarray:
        return np.abs(self.data.astype(np.promote_types(self.data.dtype, np.float64)))

    def copy(self) -> "Value":
        radius = None if self.radius is None else self.radius.copy()
        return Value(self.data.copy(), radius, self.is_weak)

    def to(self, dtype: np.dtype) -> "Value":
        """A promotion, or the rounding of a float."""
        if dtype == self.data.dtype:
            return self
        data = self.data.astype(dtype)
        return Value(data) if self.radius is None else rounded(data, self.radius)

    def __bool__(self) -> bool:
        return bool(self.data)

    def __index__(self) -> int:
        return int(self.data)

    def __iter__(self) -> Iterator["Value"]:
        return (self[i] for i in range(len(self.data)))

    def __getitem__(self, key) -> "Value":
        key = _plain_key(key)
        radius = None if self.radius is None else self.radius[key].copy()
        return Value(self.data[key].copy(), radius, self.is_weak)

    def __setitem__(self, key, value: "Value") -> None:
        key = _plain_key(key)
        check_lengths(self.data[key].shape, value.data.shape)
        value = convert(value, self.data.dtype)
        self.data[key] = value.data
        if self.radius is not None or value.radius is not None:
            self.radius = np.asarray(self.radii)
            self.radius[key] = value.radii

    def __neg__(self) -> "Value":
        return Value(-self.data, self.radius, self.is_weak)

    def __invert__(self) -> "Value":
        return Value(~self.data, None, self.is_weak)

    def __iadd__(self, other: "Value") -> "Value | RunningTotal":
        return RunningTotal([other]) if self.is_weak and self.kind == "f" else self + other

    def __isub__(self, other: "Value") -> "Value | RunningTotal":
        return self.__iadd__(-other)


class RunningTotal:
    """The terms added to a weak 0.0. A kernel may add them in any order, as it does a sum's."""

    def __init__(self, terms: list[Value]) -> None:
        self.terms = terms

    def __iadd__(self, term: Value) -> "RunningTotal":
        self.terms.append(term)
        return self

    def __isub__(self, term: Value) -> "RunningTotal":
        return self.__iadd__(-term)


def _plain_key(key):
    """NumPy would wrap a uint64 index, or refuse it with another error."""
    if isinstance(key, tuple):
        return tuple(map(_plain_key, key))
    if isinstance(key, Value):
        return min(int(key.data), 2**63 - 1)
    return key


def stack(values: list[Value], dtype: np.dtype) -> Value:
    data = np.array([value.data for value in values], dtype)
    is_exact = all(value.radius is None for value in values)
    return Value(data, None if is_exact else np.array([value.radii for value in values]))


def check_lengths(first: tuple[int, ...], second: tuple[int, ...]) -> None:
    """Unlike NumPy, the language doesn't stretch a row of length 1."""
    if first and second and any(a != b for a, b in zip(first[::-1], second[::-1])):
        raise ValueError("rows of unequal length")


def rounded(data, spread: Radius, ulps: Radius = 0) -> Value:
    """The outcome of an operation, given how far its operands' radii can move it.

    `ulps` is the error that the operation may have even on exact operands."""
    info, size = np.finfo(data.dtype), Value(data).magnitude
    radius = spread + (ulps + 1) * (float(info.eps) * size + float(info.smallest_normal))
    radius = np.where(size + radius <= float(info.max), radius, np.inf)
    radius = np.where((spread == 0) & (ulps == 0), 0.0, radius)
    return Value(data, radius if radius.any() else None)


def scaled(radius: Radius, factor: Radius) -> np.ndarray:
    """An exact operand adds nothing to the radius, even beside an infinite one."""
    return np.where(radius == 0, 0.0, radius * factor)


def spread_of(function: Callable, value: Value) -> Radius:
    """How far a monotonic function moves within the value's radius."""
    if value.radius is None:
        return 0.0
    center = value.data.astype(np.float64)
    low, middle, high = (function(center + side * value.radius) for side in (-1, 0, 1))
    spread = np.maximum(np.abs(high - middle), np.abs(middle - low))
    return np.where(value.radius == 0, 0.0, np.where(value.radius < np.inf, spread, np.inf))


def convert(value: Value, dtype: np.dtype) -> Value:
    """A cast. Floats become integers by truncating and saturating, and NaN becomes 0."""
    if dtype.kind not in "iu" or value.kind != "f":
        converted = value.to(dtype)
        return Value(converted.data, converted.radius)
    info = np.iinfo(dtype)
    if np.any(spread_of(lambda x: np.trunc(np.clip(x, info.min, info.max)), value) != 0):
        raise Undecided
    wide = np.nan_to_num(value.data.astype(np.float64), nan=0)
    whole = np.maximum(wide, info.min).astype(dtype)
    return Value(np.where(wide >= float(info.max), dtype.type(info.max), whole))


@cache
def _common_type(first: np.dtype, is_first_weak: bool, second: np.dtype, is_second_weak: bool):
    if is_first_weak == is_second_weak:
        return np.promote_types(first, second)
    strong, weak = (second, first) if is_first_weak else (first, second)
    return np.result_type(strong, weak.type(0).item())


def promote(a: Value, b: Value) -> tuple[Value, Value]:
    check_lengths(a.data.shape, b.data.shape)
    dtype = _common_type(a.data.dtype, a.is_weak, b.data.dtype, b.is_weak)
    return a.to(dtype), b.to(dtype)


def binary(function: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    """Gives the function operands of one type, and keeps the outcome of weak ones weak."""

    def apply(a: Value, b: Value) -> Value:
        outcome = function(*promote(a, b))
        outcome.is_weak = a.is_weak and b.is_weak
        return outcome

    return apply


def _are_exact(a: Value, b: Value) -> bool:
    return a.radius is None and b.radius is None


def _additive(function: Callable) -> Callable[[Value, Value], Value]:
    def apply(a: Value, b: Value) -> Value:
        data = function(a.data, b.data)
        return Value(data) if _are_exact(a, b) else rounded(data, a.radii + b.radii)

    return apply


def _multiply(a: Value, b: Value) -> Value:
    data, is_complex = a.data * b.data, a.kind == "c"
    if _are_exact(a, b) and not is_complex:
        return Value(data)
    spread = scaled(a.radii, b.magnitude + b.radii) + scaled(b.radii, a.magnitude)
    return rounded(data, spread, ulps=4 * is_complex)


def _divide(a: Value, b: Value) -> Value:
    data = a.data / b.data
    margin = b.magnitude - b.radii
    spread = scaled(a.radii + scaled(b.radii, Value(data).magnitude), 1 / margin)
    # Sums, `min` and `max` may give a zero of either sign, so a quotient by zero is not known.
    return rounded(data, np.where(margin <= 0, np.inf, spread), ulps=8 * (a.kind == "c"))


def _floor_divide(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """An infinity stays one, as the Array API standard prefers. NumPy gives NaN."""
    return np.where(np.isinf(a), a / b, a // b) if a.dtype.kind == "f" else a // b


def _discrete(function: Callable) -> Callable[[Value, Value], Value]:
    def apply(a: Value, b: Value) -> Value:
        data = function(a.data, b.data)
        if _are_exact(a, b):
            return Value(data)
        # Of floats, the writer takes only `//` and `%` by a literal.
        is_steady = spread_of(lambda x: x // b.data, a) == 0
        return rounded(data, np.where(is_steady, a.radii, np.inf))

    return apply


def _power(a: Value, b: Value) -> Value:
    if a.kind in "iu":
        return Value(np.power(a.data, b.data))
    data = np.power(a.data.astype(np.float64), b.data.astype(np.float64))
    spread = spread_of(lambda x: np.power(x, b.data.astype(np.float64)), a)
    is_unknown = (b.radii != 0) | ((a.magnitude <= a.radii) & (b.data < 0)) | np.isinf(a.data)
    return rounded(data.astype(a.data.dtype), np.where(is_unknown, np.inf, spread), ulps=4)


def _raise_to(a: Value, b: Value) -> Value:
    if b.is_weak and b.data in (2, 3):
        return a * a if b.data == 2 else a * a * a
    return binary(_power)(a, b)


def _comparison(function: Callable) -> Callable[[Value, Value], Value]:
    def apply(a: Value, b: Value) -> Value:
        check_lengths(a.data.shape, b.data.shape)
        if "f" in (a.kind, b.kind):  # integers compare by value
            a, b = promote(a, b)
        if not _are_exact(a, b):
            reach = a.radii + b.radii
            if not np.all((reach == 0) | (np.abs(a.data.astype(np.float64) - b.data) > reach)):
                raise Undecided
        return Value(function(a.data, b.data))

    return apply


_OPERATORS = {
    "add": binary(_additive(operator.add)),
    "sub": binary(_additive(operator.sub)),
    "mul": binary(_multiply),
    "truediv": binary(_divide),
    "pow": _raise_to,
}
_OPERATORS["floordiv"] = binary(_discrete(_floor_divide))
for _name in ("mod", "and", "or", "xor", "lshift", "rshift"):
    _OPERATORS[_name] = binary(_discrete(getattr(operator, f"__{_name}__")))
for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    _OPERATORS[_name] = _comparison(getattr(operator, _name))
for _name, _method in _OPERATORS.items():
    setattr(Value, f"__{_name}__", _method)
