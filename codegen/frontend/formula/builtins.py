"""`builtin.<name>(...)`: what the standard library's formulas rest on, and any other may use."""

from collections.abc import Callable, Sequence

from ...dtypes import COMPLEX128, DTYPES, promote
from ...errors import counted, did_you_mean
from ...ir import algebra
from ...ir.functions import functions
from .builder import Builder
from .reducing import REDUCTIONS, reduced, wide
from .values import Mistake, Type, Value, convert, join, literal

_INTEGER = ("bool", "signed", "unsigned")
_REAL = (*_INTEGER, "floating")

# Operations of the IR: their arity, and the kinds of dtype that they take.
_OPERATIONS = {
    "abs": (1, _REAL),
    "sqrt": (1, ("floating",)),
    "minimum": (2, _REAL),
    "maximum": (2, _REAL),
    "floor_divide": (2, _INTEGER[1:]),
    "remainder": (2, _INTEGER[1:]),
    "shift_left": (2, _INTEGER[1:]),
    "shift_right": (2, _INTEGER[1:]),
}


def _part(name: str) -> Callable[[Value], Value]:
    return lambda z: z.holding(algebra.unary(name, z.expr), Type(z.dtype.real, z.type.weak))


def make_complex(real: Value, imag: Value) -> Value:
    parts = join([real.type, imag.type])
    dtype = COMPLEX128 if parts.weak else promote(parts.dtype, DTYPES["complex64"])
    halves = (algebra.cast(part.expr, dtype.real) for part in (real, imag))
    return Value(algebra.make_complex(next(halves), next(halves), dtype), Type(dtype, parts.weak))


_ELEMENTWISE: dict[str, tuple[int, Callable[..., Value]]] = {
    "real": (1, _part("real")),
    "imag": (1, _part("imag")),
    "complex": (2, make_complex),
    "wide": (1, wide),
    "is_literal": (1, lambda value: literal(value.expr.is_constant)),
}


def _require_arity(name: str, arity: int, arguments: Sequence[Value]) -> None:
    if len(arguments) != arity:
        raise Mistake(f"builtin.{name} takes {counted(arity, 'argument')}, not {len(arguments)}")


def _apply(name: str, arguments: Sequence[Value]) -> Value:
    if name in _ELEMENTWISE:
        _require_arity(name, _ELEMENTWISE[name][0], arguments)
        return _ELEMENTWISE[name][1](*arguments)
    type = join(argument.type for argument in arguments)
    args = [convert(argument, type).expr for argument in arguments]
    arity, kinds = _OPERATIONS.get(name, (0, ()))
    if type.dtype.kind in kinds:
        _require_arity(name, arity, arguments)
        return Value((algebra.unary if arity == 1 else algebra.binary)(name, *args), type)
    function = functions().get((name, type.dtype.computed))
    if function is None:
        raise Mistake(f"builtin.{name} doesn't take {type.dtype}")
    _require_arity(name, function.arity, arguments)
    returns = type.dtype if function.returns is function.dtype else function.returns
    return Value(algebra.call(function, *args), Type(returns, type.weak))


def _reduce(builder: Builder, name: str, row: Value) -> Value:
    if len(row.shape) != 1:
        raise Mistake(f"builtin.{name} reduces a row, not {row.rank_name}")
    return reduced(builder, name, row, [0])


def call(builder: Builder, name: str, arguments: Sequence[Value]) -> Value:
    known = {*_OPERATIONS, *_ELEMENTWISE, *REDUCTIONS, *(name for name, _ in functions())}
    if name not in known:
        raise Mistake(f"unknown function 'builtin.{name}'{did_you_mean(name, known)}")
    if name in REDUCTIONS or not arguments:
        _require_arity(name, 1, arguments)
        return _reduce(builder, name, arguments[0])
    return builder.elementwise(arguments, lambda each: [_apply(name, each)])[0]
