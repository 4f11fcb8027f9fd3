"""The operand and result types of every operation, as the verifier checks them."""

from collections.abc import Sequence

from ..dtypes import BOOL, DTYPES, INT64, DType
from .nodes import Array, Expr
from .primitives import PREFETCH, Primitive, primitives
from .vectors import VectorType

_INTEGERS = ("signed", "unsigned")
_REALS = (*_INTEGERS, "floating")
_NUMBERS = (*_REALS, "complex")
_TABLE_BITS = 128 * 8

# The operations whose arguments and result have one scalar type: their arity, and its kinds.
_UNIFORM: dict[str, tuple[int, tuple[str, ...]]] = {
    **dict.fromkeys(("add", "subtract", "multiply"), (2, _NUMBERS)),
    **dict.fromkeys(("floor_divide", "remainder"), (2, _INTEGERS)),
    **dict.fromkeys(("shift_left", "shift_right", "xor"), (2, _INTEGERS)),
    **dict.fromkeys(("and", "or"), (2, ("bool", *_INTEGERS))),
    **dict.fromkeys(("minimum", "maximum"), (2, _REALS)),
    "divide": (2, ("floating", "complex")),
    "negate": (1, _NUMBERS),
    "invert": (1, _INTEGERS),
    "abs": (1, _REALS),
    "sqrt": (1, ("floating",)),
    "not": (1, ("bool",)),
}

Signature = tuple[Sequence[DType], DType]  # of the arguments, and of the result


class Mistyped(Exception):
    """Its argument completes a sentence about the expression."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise Mistyped(fault)


def _scalar(dtype: DType, kinds: Sequence[str] = ("bool", *_NUMBERS)) -> DType:
    _require(dtype.kind in kinds and not isinstance(dtype, VectorType), f"can't be of {dtype}")
    return dtype


def _primitive(expr: Expr) -> Signature:
    primitive: Primitive = expr.detail
    _require(primitives().get(primitive.name) == primitive, "is no known primitive")
    if primitive.memory is None and primitive is not PREFETCH:
        return primitive.parameters, primitive.returns or BOOL
    _require(expr.args and expr.args[0].op == "address", "needs an address first")
    array: Array = expr.args[0].detail
    fits = primitive.memory in (None, array.dtype)
    _require(fits, f"is for memory of {primitive.memory}, not of {array.dtype}")
    return (INT64, *primitive.parameters), primitive.returns or BOOL


def _call(expr: Expr) -> Signature:
    function = expr.detail
    has_pairs = isinstance(function.dtype, VectorType) and len(expr.args) == 2 * function.arity
    return [function.dtype] * function.arity * (1 + has_pairs), function.returns


def _signature(expr: Expr) -> Signature:
    """The types that it must have, going by its own type or by its first argument's."""
    op, dtype, detail = expr.op, expr.dtype, expr.detail
    first = expr.args[0].dtype if expr.args else dtype
    if op in _UNIFORM:
        arity, kinds = _UNIFORM[op]
        return [_scalar(dtype, kinds)] * arity, dtype
    match op:
        case "symbol":
            return [], dtype
        case "constant":
            return [], _scalar(dtype)
        case "target":
            return [], BOOL if detail.startswith("HAS_") else INT64
        case "less" | "less_equal":
            return [_scalar(first, ("bool", *_REALS))] * 2, BOOL
        case "equal" | "not_equal":
            return [_scalar(first)] * 2, BOOL
        case "select":
            return [BOOL, dtype, dtype], dtype
        case "real" | "imag":
            return [_scalar(first, ["complex"])], first.real
        case "complex":
            return [_scalar(dtype, ["complex"]).real] * 2, dtype
        case "cast":
            return [_scalar(first, ("bool", *_REALS))], _scalar(dtype, _REALS)
        case "round_to":
            _require(detail.is_half, f"can't round to {detail}")
            return [_scalar(first, ("bool", *_REALS))], detail.computed
        case "wrap":
            return [INT64, INT64], INT64
        case "within":
            return [INT64, INT64], BOOL
        case "load":
            return [INT64, BOOL], detail.dtype.computed
        case "address":
            return [INT64], INT64
        case "call":
            return _call(expr)
        case "primitive":
            return _primitive(expr)
        case "intrinsic":
            name = f"{detail}_{dtype.name[0]}{_scalar(dtype, _REALS).bits}xN"
            _require(name in primitives(), f"has no primitive {name}")
            return [dtype] * len(primitives()[name].parameters), dtype
        case "bitcast":
            _require(first.bits == dtype.bits, "changes the width")
            return [_scalar(first, _REALS)], _scalar(dtype, _REALS)
        case "truncate":
            return [_scalar(first, ["floating"])], _scalar(dtype, _INTEGERS)
        case "lookup":
            _require(len(detail.values) * dtype.bits == _TABLE_BITS, "needs a table of 128 bytes")
            return [DTYPES[f"uint{dtype.bits}"]], detail.dtype
    raise Mistyped("is no known operation")


def check_types(expr: Expr) -> None:
    """Of one operation, not of those below it."""
    _require(not expr.dtype.is_half, f"is of {expr.dtype}, which is only for memory")
    parameters, returns = _signature(expr)
    given = [arg.dtype for arg in expr.args]
    _require(given == list(parameters), f"takes {list(parameters)}, but is given {given}")
    _require(expr.dtype is returns, f"gives {returns}, but is typed {expr.dtype}")
    for place, arg in enumerate(expr.args):
        is_misplaced = arg.op == "address" and (place or expr.op != "primitive")
        _require(not is_misplaced, "takes an address as a number")
        _require(has_value(arg), "takes a primitive that has no value")


def has_value(expr: Expr) -> bool:
    return expr.op != "primitive" or expr.detail.returns is not None
