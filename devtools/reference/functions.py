"""What the elementary functions mean, by their names in the standard library.

mpmath gives a function's value at ordinary numbers. It has no signed zeros and raises at poles,
so there a float64 function says what IEEE 754 and C make of it.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.devtools.reference.numbers import Unavailable, exact, is_special, mp

Function = Callable[..., Any]

_COMPLEX = (complex, mp.mpc)
_FAR = 200  # beyond this, erfc is smaller than any number that the evaluator keeps


def _as_double(value: Any) -> Any:
    if is_special(value):
        return value
    if isinstance(value, mp.mpc):
        return complex(value)
    return math.copysign(min(max(abs(float(value)), 5e-324), 1.7e308), 1 if value > 0 else -1)


def _ordinarily(precise: Function, special: Function) -> Function:
    def evaluate(*values: Any) -> Any:
        is_complex = any(isinstance(value, _COMPLEX) for value in values)
        if not any(map(is_special, values)):
            try:
                result = precise(*values)
            except (ZeroDivisionError, ValueError):
                result = mp.nan
            if mp.isfinite(result) and (is_complex or not isinstance(result, mp.mpc)):
                return exact(result)
        with np.errstate(all="ignore"):
            double = np.asarray(
                special(*(np.asarray(_as_double(value)) for value in values))
            ).item()
        if double == 0 or not np.isfinite(double):
            return double
        try:  # as in `x + 0.0` or `atan(inf)`, which deserve all their digits
            result = precise(*(mp.mpmathify(value) for value in values))
        except (ZeroDivisionError, ValueError):
            return exact(double)
        agrees = mp.isfinite(result) and abs(result - double) < abs(double) * 1e-9
        agrees |= any(not is_special(x) and abs(mp.mag(x)) > 1000 for x in values) and bool(result)
        return exact(result if agrees and (is_complex or not result.imag) else double)

    return evaluate


def _power(base: Any, exponent: Any) -> Any:
    if abs(exponent) < 2**64 or not mp.isfinite(exponent):
        return mp.power(base, exponent)
    size = mp.exp(exponent * mp.log(abs(base)))
    return -size if base.real < 0 and exponent.real % 2 else size


def _erfc(x: Any) -> Any:
    return mp.erfc(max(min(x, _FAR), -_FAR))


def _lgamma(x: Any) -> Any:
    return math.inf if np.isinf(x) or (x <= 0 and x == np.floor(x)) else math.lgamma(x)


def _logaddexp(a: Any, b: Any) -> Any:
    return max(a, b) + mp.log1p(mp.exp(-abs(a - b)))


def _whole(precise: Function) -> Function:
    """A function that rounds to an integer, and keeps the sign of a zero."""

    def evaluate(x: Any) -> Any:
        if isinstance(x, _COMPLEX):
            return exact(complex(*(float(evaluate(exact(part))) for part in (x.real, x.imag))))
        return x if is_special(x) else precise(x) or math.copysign(0, _as_double(x))

    return evaluate


def _is_negative(x: Any) -> bool:
    return math.copysign(1, x) < 0 if is_special(x) else bool(x < 0)


def _remainder(a: Any, b: Any) -> Any:
    return a % b or math.copysign(0, _as_double(b))


def _extreme(pick: Function) -> Function:
    return lambda a, b: a if a != a else b if b != b else pick(a, b)


def _sign(x: Any) -> Any:
    if isinstance(x, _COMPLEX):
        return x and _INEXACT["divide"](x, _INEXACT["abs"](x))
    return x if x != x else exact(int(x > 0) - int(x < 0))


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("a negative power of an integer")
    return pow(base, exponent, 2**64)


def _complex(real: Any, imag: Any) -> Any:
    both_special = is_special(real) and is_special(imag)
    return exact(complex(real, imag) if both_special else mp.mpc(real, imag))


_BY_NUMPY_NAME = ("sqrt", "exp", "expm1", "log", "log1p", "log10", "hypot", "conj")
_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_PAIRS: dict[str, tuple[Function, Function]] = {
    **{name: (getattr(mp, name), getattr(np, name)) for name in _BY_NUMPY_NAME + _TRIGONOMETRIC},
    **{f"a{name}": (getattr(mp, f"a{name}"), getattr(np, f"a{name}")) for name in _TRIGONOMETRIC},
    "add": (operator.add, np.add),
    "subtract": (operator.sub, np.subtract),
    "multiply": (operator.mul, np.multiply),
    "divide": (operator.truediv, np.divide),
    "negative": (operator.neg, np.negative),
    "abs": (abs, np.abs),
    "pow": (_power, np.power),
    "floor_divide": (lambda a, b: mp.floor(a / b), lambda a, b: np.floor(a / b)),
    "remainder": (_remainder, np.remainder),
    "fma": (lambda a, b, c: a * b + c, lambda a, b, c: np.float64(np.longdouble(a) * b + c)),
    "atan2": (mp.atan2, np.atan2),
    "exp2": (lambda x: mp.exp(x * mp.ln2), np.exp2),
    "log2": (lambda x: mp.log(x) / mp.ln2, np.log2),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), np.cbrt),
    "rsqrt": (lambda x: 1 / mp.sqrt(x), lambda x: 1 / np.sqrt(x)),
    "logaddexp": (_logaddexp, np.logaddexp),
    "erf": (lambda x: mp.erf(max(min(x, _FAR), -_FAR)), math.erf),
    "erfc": (_erfc, math.erfc),
    "lgamma": (lambda x: mp.loggamma(x).real, _lgamma),
    "sigmoid": (lambda x: 1 / (1 + mp.exp(-x)), lambda x: 1 / (1 + np.exp(-x))),
    "softplus": (lambda x: _logaddexp(x, 0), lambda x: np.logaddexp(x, 0)),
    "silu": (lambda x: x / (1 + mp.exp(-x)), lambda x: np.maximum(x, -0.0)),
    "gelu": (lambda x: x * _erfc(-x / mp.sqrt(2)) / 2, lambda x: np.maximum(x, -0.0)),
    "gelu_tanh": (
        lambda x: x / (1 + mp.exp(-mp.sqrt(8 / mp.pi) * (x + mp.mpf("0.044715") * x**3))),
        lambda x: np.maximum(x, -0.0),
    ),
}
_ANY_KIND: dict[str, Function] = {
    "positive": lambda x: x,
    "minimum": _extreme(min),
    "maximum": _extreme(max),
}
_INEXACT: dict[str, Function] = {
    **{name: _ordinarily(*pair) for name, pair in _PAIRS.items()},
    **_ANY_KIND,
    "floor": _whole(mp.floor),
    "ceil": _whole(mp.ceil),
    "round": _whole(mp.nint),
    "trunc": _whole(lambda x: mp.mpf(int(x))),
    "sign": _sign,
    "copysign": lambda x, sign: -abs(x) if _is_negative(sign) else abs(x),
    "signbit": _is_negative,
    "real": lambda z: exact(z.real),
    "imag": lambda z: exact(z.imag),
    "complex": _complex,
}
_INTEGER: dict[str, Function] = {
    **_ANY_KIND,
    **dict.fromkeys(("floor", "ceil", "round", "trunc", "real", "conj"), lambda x: x),
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "imag": lambda _: 0,
    "pow": _whole_power,
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "bitwise_invert": lambda x: not x if isinstance(x, bool) else ~x,
    "shift_left": lambda x, count: x << count if 0 <= count < 64 else 0,
    "shift_right": lambda x, count: x >> (count if 0 <= count < 64 else 64),
}
_INTEGER |= {f"bitwise_{side}_shift": _INTEGER[f"shift_{side}"] for side in ("left", "right")}


def error_scale(name: str, arguments: Sequence[Any], value: Any, dtype: DType) -> Any:
    """A function errs by ULP of its value, or of this number if it is larger."""
    x = arguments[0]
    if name == "pow" and isinstance(value, mp.mpc) and not any(map(is_special, arguments)):
        # `exp` magnifies the error of this, which the kernel holds in two parts only below 2**20.
        exponent = abs(arguments[1] * mp.log(x))
        in_float64_ulp = abs(value) * exponent / (1000 if exponent < 2**20 else 1)
        return mp.ldexp(in_float64_ulp, dtype.significand - 53)  # complex64 computes in float64
    return int(
        name in ("logaddexp", "lgamma") or (name in ("gelu", "gelu_tanh", "silu") and x < -1)
    )


def is_elementary(name: str, is_inexact: bool) -> bool:
    return name in (_INEXACT if is_inexact else _INTEGER)


def elementary(name: str, is_inexact: bool) -> Function:
    if not is_elementary(name, is_inexact):
        raise Unavailable(f"it has no high-precision '{name}'")
    return (_INEXACT if is_inexact else _INTEGER)[name]
