"""Operators on single values that are operations of the IR itself."""

from dataclasses import replace

from ...dtypes import BOOL, DTYPES, FLOAT64, INT64, UINT64, DType
from ...ir import algebra
from ...ir.algebra import both, compare, either
from ...ir.functions import functions
from ...ir.nodes import Expr, walk
from .values import Mistake, Mixed, Type, Value, convert, fits, join, promoted, rounded_hash, weak

BINARY = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "&": "and",
    "|": "or",
    "^": "xor",
}
# A greater-than is a less-than with its sides swapped.
COMPARISONS = {
    "<": ("less", False),
    "<=": ("less_equal", False),
    ">": ("less", True),
    ">=": ("less_equal", True),
    "==": ("equal", False),
    "!=": ("not_equal", False),
}
_HASH_STEPS = ("constant", "add", "multiply", "xor")
_MISTAKEN_FOR = {
    "^": "a power is written '**'",
    "&": "join tests with 'and'",
    "|": "join tests with 'or'",
    "~": "negate a test with 'not'",
}


def _counting(type: Type) -> Type:
    """The type of arithmetic that bools don't have."""
    if type.dtype is not BOOL:
        return type
    return Type(INT64, weak=True) if type.weak else Type(DTYPES["int8"])


def _require_integers(sign: str, type: Type) -> None:
    if type.mixed:
        raise rounded_hash(f"an operand of '{sign}'")
    if type.dtype.is_inexact:
        hint = f"{_MISTAKEN_FOR[sign]}; to work on bits, list integer dtypes under 'dtypes'"
        raise Mistake(f"'{sign}' takes integers or bools, not {type.dtype}", hint)


def _mixed(left: Value, right: Value) -> Mixed:
    """Of two values that promote to float64."""
    if any(value.dtype.is_inexact and not value.type.mixed for value in (left, right)):
        return Mixed.NO
    is_large = any(_has_large_term(value.expr) for value in (left, right))
    return max(left.type.mixed, right.type.mixed, Mixed.ROUNDS if is_large else Mixed.MAY_ROUND)


def _has_large_term(expr: Expr) -> bool:
    """Whether a uint64 is a sum or a product with a constant beyond the precision of float64."""
    terms = walk([expr], lambda part: part.dtype is UINT64 and part.op in _HASH_STEPS)
    return any(x.is_constant and x.detail > 2**FLOAT64.significand for x in terms)


def _count_truths(sign: str, left: Value, right: Value) -> Value:
    """A weak integer, as in Python. It is computed in 32 bits, which vectors convert faster."""
    truths = (algebra.cast(value.expr, DTYPES["int32"]) for value in (left, right))
    return weak(algebra.cast(algebra.binary(BINARY[sign], *truths), INT64))


def binary(sign: str, left: Value, right: Value, *, bools_count: bool = True) -> Value:
    """Without `bools_count`, the sum of two bools is their `or`, as in NumPy."""
    type = join([left.type, right.type])
    if sign != "&" or type.dtype.kind != "unsigned":  # a mask only clears bits
        type = promoted([left, right])
    if sign != "/" and type.dtype is FLOAT64:
        type = replace(type, mixed=_mixed(left, right))
    if sign in "&|^":
        _require_integers(sign, type)
    elif sign == "/" and not type.dtype.is_inexact:
        type = Type(FLOAT64, type.weak)
    elif type.dtype is BOOL and (sign == "-" or (sign == "+" and bools_count)):
        return _count_truths(sign, left, right)
    elif type.weak:
        type = _counting(type)
    a, b = convert(left, type).expr, convert(right, type).expr
    if type.dtype.kind == "complex" and sign in "*/":
        return Value(algebra.call(functions()[BINARY[sign], type.dtype], a, b), type)
    return Value(algebra.binary(BINARY[sign], a, b), type)


def unary(sign: str, value: Value) -> Value:
    if sign == "~":
        _require_integers(sign, value.type)
    # To Python, ~True is -2. A test of `arange` is weak too, but is a mask, as in NumPy.
    if sign != "~" or (value.type.weak and not value.shape):
        value = convert(value, _counting(value.type))
    if sign == "+":
        return value
    return value.holding(algebra.unary("negate" if sign == "-" else "invert", value.expr))


def _compare_integers(op: str, left: Value, right: Value) -> Expr:
    """By value, in the narrowest type that holds both sides."""
    narrow_first = sorted([left.dtype, right.dtype], key=lambda dtype: dtype.bits)
    for dtype in (*narrow_first, join([Type(left.dtype), Type(right.dtype)]).dtype, INT64):
        if not dtype.is_inexact and fits(left, dtype) and fits(right, dtype):
            return compare(op, algebra.cast(left.expr, dtype), algebra.cast(right.expr, dtype))
    signed = right.expr if left.dtype is UINT64 else left.expr
    negative = compare("less", signed, algebra.constant(0, signed.dtype))
    unsigned = compare(op, algebra.cast(left.expr, UINT64), algebra.cast(right.expr, UINT64))
    if op == "not_equal" or (op != "equal" and signed is left.expr):
        return either(negative, unsigned)
    return both(algebra.negation(negative), unsigned)


def comparison(sign: str, left: Value, right: Value) -> Value:
    op, swapped = COMPARISONS[sign]
    if swapped:
        left, right = right, left
    type = join([left.type, right.type])
    if not left.dtype.is_inexact and not right.dtype.is_inexact:
        return Value(_compare_integers(op, left, right), Type(BOOL, type.weak))
    if type.dtype.kind == "complex" and sign not in ("==", "!="):
        raise Mistake(f"complex numbers have no order, so '{sign}' doesn't take {type.dtype}")
    test = compare(op, convert(left, type).expr, convert(right, type).expr)
    return Value(test, Type(BOOL, type.weak))


def choose(test: Expr, chosen: Value, otherwise: Value) -> Value:
    type = promoted([chosen, otherwise])
    return Value(
        algebra.select(test, convert(chosen, type).expr, convert(otherwise, type).expr), type
    )


def cast(value: Value, dtype: DType) -> Value:
    return value.holding(algebra.cast(value.expr, dtype), Type(dtype))
