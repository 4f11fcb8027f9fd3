"""`builtin.<name>(...)`: what the standard library's formulas rest on, and any other may use."""

from collections.abc import Callable, Sequence

from ..dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, promote
from ..errors import counted, did_you_mean
from ..ir import algebra
from ..ir.algebra import ZERO, counter
from ..ir.functions import functions
from ..ir.nodes import POSITION, ROW, Expr
from ..ir.statements import Check, Loop, ReductionKind, Store
from . import operators
from .builder import Builder, view
from .values import Mistake, Type, Value, convert, join, literal, truth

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


def _complex(real: Value, imag: Value) -> Value:
    parts = join([real.type, imag.type])
    dtype = COMPLEX128 if parts.weak else promote(parts.dtype, DTYPES["complex64"])
    halves = (algebra.cast(part.expr, dtype.real) for part in (real, imag))
    return Value(algebra.make_complex(next(halves), next(halves), dtype), Type(dtype, parts.weak))


def _wide(value: Value) -> Value:
    dtype = value.dtype
    return convert(value, Type(promote(dtype, FLOAT64) if dtype.is_inexact else dtype.accumulated))


_ELEMENTWISE: dict[str, tuple[int, Callable[..., Value]]] = {
    "real": (1, _part("real")),
    "imag": (1, _part("imag")),
    "complex": (2, _complex),
    "wide": (1, _wide),
    "is_literal": (1, lambda value: literal(value.expr.is_constant)),
}
_REDUCTIONS: dict[str, ReductionKind] = {
    "sum": "sum",
    "min": "min",
    "max": "max",
    "argmin": "argmin",
    "argmax": "argmax",
    "any": "max",
    "all": "min",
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
    kind, (length,) = _REDUCTIONS[name], row.shape
    if name == "sum":
        row = _wide(row)
    elif name in ("any", "all"):
        row = row.holding(truth(row), Type(BOOL))
    elif row.dtype.kind == "complex":
        raise Mistake(f"complex numbers have no order, so {name} doesn't take {row.dtype}")
    else:
        test = algebra.compare("less", ZERO, length)
        builder.check(Check(test, "value", f"an empty row has no {name}", needs_no_data=True))
    total = builder.reduce(kind, row.expr, length)
    return Value(total, Type(INT64) if name.startswith("arg") else row.type)


def call(builder: Builder, name: str, arguments: Sequence[Value]) -> Value:
    known = {*_OPERATIONS, *_ELEMENTWISE, *_REDUCTIONS, *(name for name, _ in functions())}
    if name not in known:
        raise Mistake(f"unknown function 'builtin.{name}'{did_you_mean(name, known)}")
    if name in _REDUCTIONS or not arguments:
        _require_arity(name, 1, arguments)
        return _reduce(builder, name, arguments[0])
    return builder.elementwise(arguments, lambda each: [_apply(name, each)])[0]


def _inner_product(left: Value, right: Value, length: Expr, builder: Builder) -> Value:
    product = operators.binary("*", left, right)
    total = _reduce(builder, "sum", Value(product.expr, product.type, (length,)))
    return convert(total, product.type)


def matrix_product(builder: Builder, left: Value, right: Value) -> Value:
    """`left @ right`, for rows and matrices."""
    if not left.shape or not right.shape:
        raise Mistake("'@' multiplies rows and matrices, not single values", "use '*'")
    length = left.shape[-1]
    builder.require_equal(length, right.shape[0], "'@' needs equal inner lengths")
    shape = left.shape[:-1] + right.shape[1:]
    counters = [counter("row", ZERO, size) for size in shape]
    if len(left.shape) == 2:
        left = left.holding(algebra.substitute(left.expr, {ROW: counters[0]}))
    if len(right.shape) == 2:
        right = right.holding(
            algebra.substitute(right.expr, {ROW: POSITION, POSITION: counters[-1]})
        )
    if not shape:
        return _inner_product(left, right, length, builder)
    with builder.nested() as body:
        element = _inner_product(left, right, length, builder)
    array = builder.scratch("product", element.dtype, shape)
    result = view(array, shape, element.type)
    places = dict(zip((POSITION, ROW), reversed(counters), strict=False))
    body.append(Store(array, algebra.substitute(result.expr.args[0], places), element.expr))
    for each, size in zip(reversed(counters), reversed(shape), strict=True):
        body = [Loop(each, ZERO, builder.if_reached(size), tuple(body))]
    builder.statements += body
    return result
