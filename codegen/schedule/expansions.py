"""Writes the operations that no primitive does in terms of those that one does.

    maximum(a, b)          a if a != a else max(a, b)
    n // 8                 n >> 3

Each has the bits of its scalar twin in opsmith/scalar.h or opsmith/convert.h.
"""

from ..dtypes import DTYPES, FLOAT32, FLOAT64, INT64, UINT64, DType
from ..ir.algebra import (
    ZERO,
    Rewriter,
    add,
    binary,
    both,
    cast,
    compare,
    constant,
    select,
    subtract,
    unary,
)
from ..ir.intrinsics import bitcast, intrinsic, truncate, unsigned
from ..ir.nodes import Expr, node
from .divergence import Varying
from .shape import NotVectorisable

_INT32 = DTYPES["int32"]


def _like(value: float, other: Expr) -> Expr:
    return constant(value, other.dtype)


def _is_negative(value: Expr) -> Expr:
    return compare("less", value, _like(0, value))


def _extreme(expr: Expr) -> Expr:
    family, (left, right) = expr.op[:3], expr.args
    if not expr.dtype.is_inexact:
        return intrinsic(family, left, right)
    # The instruction passes on only a NaN in its second operand.
    return select(compare("not_equal", left, left), left, intrinsic(family, left, right))


def _quotient_of_magnitudes(left: Expr, right: Expr) -> Expr:
    """A negative dividend is complemented before and after, which rounds down."""
    whole, flips = unsigned(left.dtype), _is_negative(right)
    is_below_zero = select(flips, compare("less", _like(0, left), left), _is_negative(left))
    sign = select(is_below_zero, constant(-1, whole), constant(0, whole))
    dividend = cast(select(flips, unary("negate", left), left), whole)
    divisor = cast(select(flips, unary("negate", right), right), whole)
    quotient = intrinsic("divide", binary("xor", dividend, sign), divisor)
    return cast(binary("xor", quotient, sign), left.dtype)


def _quotient_in_floats(left: Expr, right: Expr) -> Expr:
    """No target divides integers in vectors. A float with room for both has the same floor."""
    dtype = left.dtype
    through, whole = (FLOAT64, dtype) if dtype.bits == 32 else (FLOAT32, _INT32)
    ratio = binary("divide", cast(left, through), cast(right, through))
    if dtype.kind == "unsigned":
        return cast(truncate(ratio, whole), dtype)
    # The least integer divided by -1 would not convert back.
    quotient = cast(truncate(intrinsic("floor", ratio), whole), dtype)
    return select(compare("equal", right, _like(-1, right)), unary("negate", left), quotient)


def _divide(expr: Expr) -> Expr:
    left, right = expr.args
    if right.is_constant and right.detail > 0 and right.detail.bit_count() == 1:
        if expr.op == "remainder":
            return binary("and", left, _like(right.detail - 1, left))
        return intrinsic("shift_right", left, _like(right.detail.bit_length() - 1, left))
    is_zero = compare("equal", right, _like(0, right))
    divisor = select(is_zero, _like(1, right), right)
    # The C compiler turns a constant divisor into a multiplication.
    in_floats = left.dtype.bits < 64 and not right.is_constant
    quotient = (_quotient_in_floats if in_floats else _quotient_of_magnitudes)(left, divisor)
    if expr.op == "remainder":
        return subtract(left, binary("multiply", quotient, divisor))
    return select(is_zero, _like(0, left), quotient)


def _shift(expr: Expr) -> Expr:
    value, count = expr.args
    last = _like(value.dtype.bits - 1, value)
    if count.span[0] >= 0 and count.span[1] <= last.detail:
        return intrinsic(expr.op, value, count)
    whole = unsigned(value.dtype)
    fits = compare("less_equal", cast(count, whole), cast(last, whole))
    if expr.op == "shift_right" and value.dtype.kind == "signed":
        return intrinsic(expr.op, value, select(fits, count, last))
    return select(fits, intrinsic(expr.op, value, binary("and", count, last)), _like(0, value))


def _saturate(value: Expr, dtype: DType) -> Expr:
    if dtype.bits == 64:
        value = cast(value, FLOAT64)
    least, greatest = (_like(limit, value) for limit in dtype.limits)
    raised = intrinsic("max", select(compare("equal", value, value), value, _like(0, value)), least)
    if dtype.bits < value.dtype.significand:
        whole = dtype if dtype.bits == 32 else _INT32
        return cast(truncate(intrinsic("min", raised, greatest), whole), dtype)
    # Here `greatest` has rounded up to the power of two that is just out of range.
    is_too_large = compare("less_equal", greatest, value)
    return select(is_too_large, constant(dtype.limits[1], dtype), truncate(raised, dtype))


def rounding_once_to_half(value: Expr) -> Expr:
    """A float32 that rounds to either half type as the value itself would."""
    if value.dtype is FLOAT32 or value.dtype.bits <= 16:
        return cast(value, FLOAT32)
    if value.dtype in (INT64, UINT64) and max(map(abs, value.span)) > 2**53:
        raise NotVectorisable
    # Keep 13 bits, and set the last if any that is cut off was set: rounding to odd.
    bits, low = bitcast(cast(value, FLOAT64), UINT64), constant(2**40 - 1, UINT64)
    sticky = binary("or", bits, add(binary("and", bits, low), low))
    return cast(bitcast(binary("and", sticky, unary("invert", low)), FLOAT64), FLOAT32)


def _expand(expr: Expr) -> Expr:
    first, last = (expr.args[0], expr.args[-1]) if expr.args else (expr, expr)
    match expr.op:
        case "minimum" | "maximum":
            return _extreme(expr)
        case "floor_divide" | "remainder":
            return _divide(expr)
        case "shift_left" | "shift_right":
            return _shift(expr)
        case "cast" if first.dtype.is_inexact and expr.dtype.is_integer:
            return _saturate(first, expr.dtype)
        case "round_to":
            return node("round_to", (rounding_once_to_half(first),), FLOAT32, expr.detail)
        case "wrap":
            return select(_is_negative(first), add(first, last), first)
        case "within" if last.span[0] >= 0:
            return compare("less", cast(first, UINT64), cast(last, UINT64))
        case "within":
            return both(compare("less_equal", ZERO, first), compare("less", first, last))
    return expr


def expander(varying: Varying) -> Rewriter:
    """What is uniform stays scalar, and needs no expansion."""
    return Rewriter({}, lambda expr: _expand(expr) if expr in varying else expr)
