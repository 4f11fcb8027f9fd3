"""Runs a function's Python on symbols, which gives the IR of one lane."""

import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from codegen.dtypes import BOOL, DType
from codegen.ir.algebra import FALSE, TRUE, Rewriter, constant
from codegen.ir.nodes import Expr, symbol, walk

from ..language import HAS_AVX512, HAS_FMA, Complex, Pair, Rare, ScalarC, Value
from ..language.definitions import Body

_FAMILIES = Path(__file__).parent.parent
_COSTS = {"bitcast": 0, "divide": 5, "sqrt": 5}


class Target(NamedTuple):
    condition: str  # for the preprocessor; it holds for the targets before this one too
    has_avx512: bool
    has_fma: bool


AVX512 = Target("OPSMITH_HAS_AVX512", has_avx512=True, has_fma=True)
FUSED = Target("OPSMITH_HAS_FMA", has_avx512=False, has_fma=True)
PLAIN = Target("", has_avx512=False, has_fma=False)


@dataclass(frozen=True)
class Trace:
    """A complex argument or result is two values."""

    parameters: list[Expr]
    results: list[Expr]
    is_hard: Expr = FALSE
    fallback: Body | ScalarC | None = None


def parameter_names(body: Body) -> list[str]:
    return list(inspect.signature(body).parameters)


def _argument(name: str, dtype: DType) -> Value | Complex:
    if dtype.kind != "complex":
        return Value(symbol(name, dtype))
    return Complex(*(Value(symbol(f"{name}_{part}", dtype.real)) for part in Complex._fields))


def _parts(value: Value | Complex) -> list[Expr]:
    return [value.expr] if isinstance(value, Value) else [part.expr for part in value]


def _name_variables(frame: FrameType, event: str, _: object) -> None:
    """Labels each value with the variable that holds it as a function of a family returns.

    A caller returns last, so its name for a value wins.
    """
    code = frame.f_code
    if event != "return" or Path(code.co_filename).parent != _FAMILIES:
        return
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    for name, held in frame.f_locals.items():
        named = (
            {f"{name}_hi": held.hi, f"{name}_lo": held.lo} if type(held) is Pair else {name: held}
        )
        for label, value in named.items():
            is_computed = isinstance(value, Value) and value.expr.args and value.expr.free
            if is_computed and name not in parameters:
                value.expr.label = label


def trace(body: Body, names: list[str], dtype: DType) -> Trace:
    arguments = [_argument(name, dtype) for name in names]
    profiler = sys.getprofile()
    sys.setprofile(_name_variables)
    try:
        result = body(*arguments)
    finally:
        sys.setprofile(profiler)
    parameters = [part for argument in arguments for part in _parts(argument)]
    if isinstance(result, ScalarC):
        return Trace(parameters, parameters[: len(_parts(arguments[0]))], TRUE, result)
    if isinstance(result, Rare):
        return Trace(parameters, _parts(result.usual), result.is_hard.expr, result.fallback)
    return Trace(parameters, _parts(result))


def specialised(traced: Trace, target: Target) -> Trace:
    """With only the methods that this kind of target uses."""
    features = {
        HAS_FMA.expr: constant(target.has_fma, BOOL),
        HAS_AVX512.expr: constant(target.has_avx512, BOOL),
    }
    specialise = Rewriter({}, lambda expr: features.get(expr, expr))
    is_hard = specialise(traced.is_hard)
    fallback = None if is_hard is FALSE else traced.fallback
    return Trace(traced.parameters, list(map(specialise, traced.results)), is_hard, fallback)


def cost(traced: Trace) -> int:
    """About how many instructions the usual path takes."""
    steps = walk([*traced.results, traced.is_hard])
    return sum(_COSTS.get(step.op, 1) for step in steps if step.args)
