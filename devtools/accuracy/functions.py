"""Each real function: what it should give, how nearly, and where it is most likely not to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from mpmath import mp
from numpy.typing import NDArray
from scipy import special

Array: TypeAlias = NDArray[Any]
Limits: TypeAlias = Any  # the finfo of a dtype


@dataclass(frozen=True)
class Zone:
    """Where the error is absolute, and may be one epsilon."""

    label: str
    holds: Callable[..., Array]  # of the true values, then the arguments


@dataclass(frozen=True)
class Function:
    name: str
    exact: Callable[..., Any]  # in mpmath, for finite arguments other than 0
    fast: Callable[..., Array]  # in NumPy or SciPy; it also decides the special cases
    seams: Callable[[Limits], Sequence[float]] = lambda _: ()  # zeros, poles, changes of method
    bound: float = 2  # in ULP
    arity: int = 1
    zone: Zone | None = None
    partner: Callable[[Array, Array], Array] | None = None  # a hard y, from x and a u in [-1, 1]


def exp_seams(limits: Limits) -> list[float]:
    edges = [math.log(x) for x in (limits.max, limits.tiny, limits.smallest_subnormal)]
    steps = [*range(1, 9), *range(limits.nmant - 2, limits.nmant + 6), 2 * limits.nmant + 3]
    return [*edges, edges[0] + math.log(2), *(k * math.log(2) / 2 for k in steps)]


def exp2_seams(limits: Limits) -> list[float]:
    return [x / math.log(2) for x in exp_seams(limits)]


def log_seams(limits: Limits) -> list[float]:
    return [float(limits.tiny), *(2 ** (k / 2) for k in range(-5, 6))]


def log1p_seams(inverse: Callable[[float], float]) -> Callable[[Limits], list[float]]:
    """The arguments at which a function built on log1p changes its power of two, or its method."""
    return lambda limits: [
        *(inverse(k * math.log(2) / 2) for k in range(-5, 6)),
        *(2.0 ** (limits.nmant + k) for k in range(4)),
        float(limits.epsneg),
        1.0,
    ]


def trig_seams(_: Limits) -> list[float]:
    eighths = [*range(1, 17), *(2 * 3**k for k in range(2, 32))]
    hard_from = [2.0**18, 2.0**20, 2.0**40]
    near_right_angles = [45.553093477052, 6381956970095103 * 2.0**797]
    return [*(k * math.pi / 4 for k in eighths), *hard_from, *near_right_angles, 1e22]


def arc_seams(_: Limits) -> list[float]:
    return [0.5, math.sqrt(0.5), math.sin(1), 1, math.tan(1), 2]


def erf_seams(_: Limits) -> list[float]:
    return [0.5, 1, 2, 4, 6, 8, 9.2, 10.06, 13.8, 21.2, 26.55, 27.23, 38.6]


def lgamma_seams(_: Limits) -> list[float]:
    negative_zeros = [2.4570247382208006, 2.7476826467274127, 3.14358088834998, 3.955294284858598]
    return [0.5, 1, 1.4616, 2, 3, 4, 6, math.e**2, 12, 20, *negative_zeros]


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + mp.exp(-x))


def _logaddexp(x: Any, y: Any) -> Any:
    return max(x, y) + mp.log1p(mp.exp(max(-abs(x - y), -2000)))


def _pow(x: Any, y: Any) -> Any:
    return (-1 if x < 0 and y % 2 else 1) * mp.exp(y * mp.log(abs(x)))


def _erfc(x: Any) -> Any:
    return mp.erfc(min(max(x, -40), 40))  # nothing changes further out, and mpmath overflows


def _gelu_tanh_argument(x: Any, lib: Any) -> Any:
    return lib.sqrt(8 / lib.pi) * (x + 44715 * x**3 / 10**6)


def _gated(gate: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: np.maximum(x, -1e4) * gate(x)  # -inf gives -0


def _lgamma(x: Array) -> Array:
    return np.where(np.isinf(x), np.inf, special.gammaln(x))


def _halves(_: Limits) -> list[float]:
    return [0.5, 1, 1.5, 2.5, 2.0**22, 2.0**23, 2.0**51, 2.0**52]


def _whole_range_exponent(x: Array, u: Array) -> Array:
    y = u * math.log(np.finfo(np.result_type(x, np.float16)).max) / np.log(np.abs(x))
    return np.where(x < 0, np.rint(y), y)


BELOW_MINUS_ONE = Zone("x < -1", lambda _, x: x < -1)

_ALL = (
    Function("exp", mp.exp, np.exp, exp_seams, bound=1.5),
    Function("exp2", lambda x: mp.exp(x * mp.ln2), np.exp2, exp2_seams, bound=1.5),
    Function("expm1", mp.expm1, np.expm1, exp_seams),
    Function("log", mp.log, np.log, log_seams, bound=1.5),
    Function("log2", lambda x: mp.log(x, 2), np.log2, log_seams),
    Function("log10", mp.log10, np.log10, log_seams),
    Function("log1p", mp.log1p, np.log1p, log1p_seams(math.expm1)),
    Function("pow", _pow, np.power, log_seams, arity=2, partner=_whole_range_exponent),
    Function("sqrt", mp.sqrt, np.sqrt, log_seams, bound=0.5),
    Function("rsqrt", lambda x: 1 / mp.sqrt(x), lambda x: 1 / np.sqrt(x), log_seams),
    Function("cbrt", lambda x: mp.sign(x) * mp.cbrt(abs(x)), np.cbrt, log_seams),
    Function("hypot", mp.hypot, np.hypot, log_seams, arity=2, partner=np.multiply),
    Function("sin", mp.sin, np.sin, trig_seams, bound=1.5),
    Function("cos", mp.cos, np.cos, trig_seams, bound=1.5),
    Function("tan", mp.tan, np.tan, trig_seams),
    Function("asin", mp.asin, np.arcsin, arc_seams),
    Function("acos", mp.acos, np.arccos, arc_seams),
    Function("atan", mp.atan, np.arctan, arc_seams),
    Function("atan2", mp.atan2, np.arctan2, arc_seams, arity=2, partner=lambda x, u: 3 * u * x),
    Function("sinh", mp.sinh, np.sinh, exp_seams),
    Function("cosh", mp.cosh, np.cosh, exp_seams),
    Function("tanh", mp.tanh, np.tanh, exp_seams),
    Function("asinh", mp.asinh, np.arcsinh, log1p_seams(math.sinh)),
    Function("acosh", mp.acosh, np.arccosh, log1p_seams(math.cosh)),
    Function("atanh", mp.atanh, np.arctanh, log1p_seams(lambda t: math.tanh(t / 2))),
    Function("erf", mp.erf, special.erf, erf_seams),
    Function("erfc", _erfc, special.erfc, erf_seams, bound=4),
    Function(
        "lgamma",
        lambda x: mp.loggamma(x).real,
        _lgamma,
        lgamma_seams,
        bound=4,
        zone=Zone("near its zeros below 0", lambda true, x: (x < 0) & (np.abs(true) < 0.5)),
    ),
    Function(
        "logaddexp",
        _logaddexp,
        np.logaddexp,
        exp_seams,
        arity=2,
        zone=Zone("near its zeros", lambda true, x, y: (np.maximum(x, y) < 0) & (np.abs(true) < 1)),
        partner=lambda x, u: np.where(x < 0, np.log(-np.expm1(x)) + u**9, x - 40 * u**3),
    ),
    Function("sigmoid", _sigmoid, special.expit, exp_seams, bound=4),
    Function("softplus", lambda x: _logaddexp(x, 0), lambda x: np.logaddexp(x, 0), exp_seams, 4),
    Function(
        "silu", lambda x: x * _sigmoid(x), _gated(special.expit), exp_seams, 4, zone=BELOW_MINUS_ONE
    ),
    Function(
        "gelu",
        lambda x: x * _erfc(-x / mp.sqrt(2)) / 2,
        _gated(special.ndtr),
        erf_seams,
        bound=4,
        zone=BELOW_MINUS_ONE,
    ),
    Function(
        "gelu_tanh",
        lambda x: x * _sigmoid(_gelu_tanh_argument(x, mp)),
        _gated(lambda x: special.expit(_gelu_tanh_argument(x, np))),
        erf_seams,
        bound=4,
        zone=BELOW_MINUS_ONE,
    ),
    Function("add", mp.fadd, np.add, bound=0.5, arity=2, partner=np.multiply),
    Function("subtract", mp.fsub, np.subtract, bound=0.5, arity=2, partner=np.multiply),
    Function("multiply", mp.fmul, np.multiply, bound=0.5, arity=2),
    Function("divide", mp.fdiv, np.divide, bound=0.5, arity=2),
    Function("remainder", mp.fmod, np.remainder, bound=0.5, arity=2, partner=lambda x, u: x * u**9),
    Function(
        "fma",
        lambda x, y, z: x * y + z,
        lambda x, y, z: x.astype(np.longdouble) * y + z,
        bound=0.5,
        arity=3,
    ),
    Function("reciprocal", lambda x: 1 / x, np.reciprocal, bound=0.5),
    Function("floor", mp.floor, np.floor, _halves, bound=0),
    Function("ceil", mp.ceil, np.ceil, _halves, bound=0),
    Function("trunc", lambda x: mp.sign(x) * mp.floor(abs(x)), np.trunc, _halves, bound=0),
    Function("round", mp.nint, np.rint, _halves, bound=0),
)
FUNCTIONS = {function.name: function for function in _ALL}
