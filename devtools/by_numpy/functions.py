"""The language's functions by name. Each is NumPy's own, unless a table here has it."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial, reduce
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, INT64, DType
from opsmith.devtools.by_numpy import threefry
from opsmith.devtools.by_numpy.special import SPECIAL_NAMES, special_function
from opsmith.devtools.by_numpy.values import (
    Count,
    as_value,
    cast,
    converted,
    held_as,
    is_weak,
    kind_of,
    like,
    promoted,
    weakened,
)
from opsmith.devtools.numpy_functions import Function, NoEquivalent
from opsmith.devtools.reference.numbers import Unavailable


class Takes(Enum):
    """What a function is given."""

    ANYTHING = auto()  # its arguments as they are; it gives its result the right type itself
    ELEMENTS = auto()  # its arguments in their common type
    ARRAYS = auto()  # arrays, which are in float64 if they hold floats


@dataclass(frozen=True)
class Builtin:
    name: str
    function: Function
    takes: Takes


_NUMBERS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_AFTER_A_MODULE = {"e": math.e, "tau": math.tau, "newaxis": None}
_PATH = re.compile(r"((?:np|numpy|scipy)\.)?(math\.|special\.|builtin\.)?(.*)")
_SPELLINGS = {"lgamma": "gammaln", "psi": "digamma", "sigmoid": "expit", "fsum": "sum"}
# What the loader writes after `builtin.`
_OF_LOOPS = ("range", "arange", "len", "minimum", "grid", "grid_size", "grid_point")


def _extreme(pick: Function, *given: Any) -> Any:
    """A weak integer that lies beyond the others' type stops at its end."""
    values = list(map(as_value, given))
    dtype = promoted(values)
    if dtype.kind in "iu" and dtype.itemsize == 8:
        least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [
            like(min(max(v, least), greatest), [v]) if isinstance(v, int) else v for v in values
        ]
    return like(reduce(pick, (converted(value, dtype) for value in values)), values)


def _min_or_max(name: str, *given: Any, **named: Any) -> Any:
    """Without `np.` before it, a second argument is a value and not an axis."""
    if len(given) > 1 and not named:
        return _extreme(getattr(np, f"{name}imum"), *given)
    values = as_value(given[0])
    return like(getattr(np, name)(values, *given[1:], **named), [values])


def _clip(x: Any, min: Any = None, max: Any = None) -> Any:
    raised = x if min is None else _extreme(np.maximum, x, min)
    return raised if max is None else _extreme(np.minimum, raised, max)


def _where(test: Any, *given: Any) -> Any:
    values = list(map(as_value, given))
    chosen = np.where(as_value(test), *(converted(value, promoted(values)) for value in values))
    return like(chosen, values) if values else chosen


def _range(*bounds: Any) -> Any:
    return map(Count, range(*map(int, bounds)))


def _grid(*given: Any) -> tuple[Count, ...]:
    """The arguments of `ndindex`, as one tuple."""
    lengths = np.atleast_1d(given[0]) if len(given) == 1 else given
    if any(length < 0 for length in lengths):
        raise ValueError("a length of ndindex() is negative")
    return tuple(Count(int(length)) for length in lengths)


def _arange(*bounds: Any, dtype: DType | None = None) -> Any:
    row = np.arange(*(np.asarray(bound).item() for bound in bounds))
    if dtype:
        return cast(row, dtype)
    return weakened(row, True) if row.dtype.kind == "i" else like(row, bounds)


def _array(x: Any, dtype: DType | None = None, copy: object = None) -> Any:
    return cast(x, dtype) if dtype else as_value(x)


def _int(x: Any) -> Any:
    return x if isinstance(x, int) and not isinstance(x, bool) else weakened(cast(x, INT64), True)


def _limits(dtype: DType) -> SimpleNamespace:
    if not dtype.is_inexact:
        return SimpleNamespace(min=dtype.limits[0], max=dtype.limits[1])
    eps, exponent = 2.0 ** (1 - dtype.significand), dtype.max_exponent
    greatest = math.ldexp(2 - eps, exponent - 1)
    return SimpleNamespace(min=-greatest, max=greatest, eps=eps, tiny=2.0 ** (2 - exponent))


def _making(t: DType) -> dict[str, Function]:
    """New arrays are of T, unless they are told or shown another dtype."""

    def type_of(value: Any) -> DType:
        value = as_value(value)
        is_t = is_weak(value) and kind_of(value) == "f" and t.kind == "floating"
        return t if is_t else DTYPES[np.asarray(value).dtype.name]

    def full(shape: Any, fill_value: Any, dtype: DType | None = None) -> Any:
        return np.full(shape, cast(fill_value, dtype or type_of(fill_value)))

    def full_like(x: Any, fill_value: Any, dtype: DType | None = None) -> Any:
        return full(np.shape(x), fill_value, dtype or type_of(x))

    def filled(number: int, *given: Any, shape: Any = None, dtype: DType | None = None) -> Any:
        lengths = [each for each in (*given, shape) if not isinstance(each, DType | None)]
        dtype = next((each for each in given if isinstance(each, DType)), dtype or t)
        return full(lengths if len(lengths) > 1 else lengths[0], number, dtype)

    def eye(*given: Any, dtype: DType | None = None, **named: Any) -> Any:
        return held_as(np.eye(*given, **named), dtype or t)

    table: dict[str, Function] = {"full": full, "full_like": full_like, "eye": eye, "identity": eye}
    for name, number in (("zeros", 0), ("empty", 0), ("ones", 1)):
        table[name] = partial(filled, number)
        table[f"{name}_like"] = lambda x, dtype=None, number=number: full_like(x, number, dtype)
    return table


_OF_ANYTHING: dict[str, Function] = {
    **dict.fromkeys(("array", "asarray", "ascontiguousarray", "copy", "astype"), _array),
    **dict.fromkeys(("finfo", "iinfo"), _limits),
    "minimum": partial(_extreme, np.minimum),
    "maximum": partial(_extreme, np.maximum),
    "clip": _clip,
    "where": _where,
    "range": _range,
    "arange": _arange,
    "len": lambda x: Count(len(x)),
    "size": lambda x: Count(np.size(x)),
    "shape": lambda x: tuple(map(Count, np.shape(x))),
    "ndim": np.ndim,
    "int": _int,
    "float": lambda x: weakened(converted(as_value(x), np.dtype(float))),
    "math.floor": lambda x: _int(np.floor(x)),
    "math.ceil": lambda x: _int(np.ceil(x)),
    "math.trunc": _int,
    "builtin.grid": _grid,
    "builtin.grid_size": lambda grid: Count(math.prod(grid)),
    "builtin.grid_point": lambda grid, place: tuple(map(Count, np.unravel_index(place, grid))),
    "random.bits": threefry.bits,
}


def _complex(real: Any, imag: Any = 0.0) -> Any:
    result = np.array(real + np.zeros_like(imag) * 1j)
    result.imag = imag
    return result


def _of_elements(is_timed: bool) -> dict[str, Function]:
    def special(name: str, x: Any) -> Any:
        return special_function(name, is_timed)(x * 1.0)

    def gelu_tanh(x: Any) -> Any:
        return x * special("expit", math.sqrt(8 / math.pi) * (x + 0.044715 * x**3.0))

    return {
        **{name: partial(special, name) for name in SPECIAL_NAMES},
        "silu": lambda x: x * special("expit", x),
        "gelu": lambda x: x * special("ndtr", x),
        "gelu_tanh": gelu_tanh,
        "softplus": lambda x: np.logaddexp(x * 1.0, 0),
        "relu": lambda x: np.maximum(x, 0),
        "rsqrt": lambda x: 1 / np.sqrt(x * 1.0),
        "reciprocal": lambda x: 1 / x,
        "fma": lambda a, b, c: a * 1.0 * b + c,
        "xlogy": lambda x, y: np.where((x == 0) & (y == y), 0, x * np.log(y * 1.0)),
        "complex": _complex,
        "nan_to_num": np.nan_to_num,
        "math.log": lambda x, *base: np.log(x * 1.0) / (np.log(base[0] * 1.0) if base else 1),
        "math.pow": lambda x, y: (x * 1.0) ** y,
        "math.hypot": lambda *sides: reduce(np.hypot, sides),
        "math.isclose": np.vectorize(math.isclose),
        "math.factorial": np.vectorize(math.factorial),
    }


def _logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    top = np.nan_to_num(np.max(x * 1.0, axis, keepdims=True, initial=-np.inf), posinf=0, neginf=0)
    total = top + np.log(np.sum(np.exp(x - top), axis, keepdims=True))
    return total if keepdims else np.squeeze(total, axis)


def _softmax(x: Any, axis: Any = -1) -> Any:
    powers = np.exp(x - np.max(x * 1.0, axis, keepdims=True))
    return powers / np.sum(powers, axis, keepdims=True)


def _log_softmax(x: Any, axis: Any = -1) -> Any:
    shifted = x - np.max(x * 1.0, axis, keepdims=True)
    return shifted - np.log(np.sum(np.exp(shifted), axis, keepdims=True))


def _spread(function: Function) -> Function:
    """For `x.reshape(n, k)` and `x.transpose(1, 0)`."""
    return lambda x, *given, **named: function(x, *[given] if len(given) > 1 else given, **named)


_OF_ARRAYS: dict[str, Function] = {
    "argsort": lambda x, axis=-1, *_, **__: np.argsort(x, axis, stable=True),
    "dot": lambda a, b: np.vecdot(a, b) if np.ndim(a) == np.ndim(b) == 1 else np.dot(a, b),
    "np.dot": np.dot,
    "flatten": np.ravel,
    "reshape": _spread(np.reshape),
    "transpose": _spread(np.transpose),
    # NumPy subtracts neighbours in their own type, in which integers wrap.
    "quantile": lambda x, *given, **named: np.quantile(as_value(x) * 1.0, *given, **named),
    "percentile": lambda x, *given, **named: np.percentile(as_value(x) * 1.0, *given, **named),
    "logsumexp": _logsumexp,
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "special.softmax": lambda x, axis=None: _softmax(x, axis),
    "special.log_softmax": lambda x, axis=None: _log_softmax(x, axis),
}


def _from_the_tables(name: str, t: DType, is_timed: bool) -> Builtin | None:
    draws = {f"random.{f.__name__}": partial(f, t) for f in (threefry.uniform, threefry.normal)}
    for table, takes in (
        (_OF_ANYTHING | _making(t) | draws, Takes.ANYTHING),
        (_of_elements(is_timed), Takes.ELEMENTS),
        (_OF_ARRAYS, Takes.ARRAYS),
    ):
        if name in table:
            return Builtin(name, table[name], takes)
    return None


def of_the_language(path: str, t: DType, is_timed: bool) -> Any:
    """What a name means, bare or after a module's. Raises `KeyError` if it is not known here."""
    found = _PATH.fullmatch(path)
    assert found
    numpy, module, name = found.groups()
    numbers = _NUMBERS if name == path else _NUMBERS | _AFTER_A_MODULE
    if name in numbers or name in DTYPES:
        return numbers.get(name, DTYPES.get(name))
    # No tolerance could tell a wrong `nextafter` from a right one.
    if name == "nextafter" or (module == "builtin." and name not in _OF_LOOPS):
        raise Unavailable(f"it has no '{path}'")
    if is_timed and name.startswith("random."):
        raise NoEquivalent("its random numbers come from another generator")
    name = _SPELLINGS.get(name, name)
    if path in ("min", "max"):
        return Builtin(name, partial(_min_or_max, name), Takes.ANYTHING)
    for key in ((module or ("np." if numpy else "")) + name, name):
        if builtin := _from_the_tables(key, t, is_timed):
            return builtin
    function = attrgetter(name)(np) if _is_numpy_s(name) else None
    if isinstance(function, type) and issubclass(function, np.generic):
        return DTYPES[np.dtype(function).name]
    if not callable(function):
        raise KeyError(path)
    is_elementwise = isinstance(function, np.ufunc) and not function.signature
    return Builtin(name, function, Takes.ELEMENTS if is_elementwise else Takes.ARRAYS)


def _is_numpy_s(name: str) -> bool:
    module, _, own = name.rpartition(".")
    return own in {"": np.__all__, "linalg": np.linalg.__all__}.get(module, ())
