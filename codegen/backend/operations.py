"""The C for one operation of the IR, given the C of its arguments."""

import ctypes
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..dtypes import BOOL, FLOAT32, FLOAT64, INT64, UINT64, DType
from ..ir.nodes import Array, Expr
from ..ir.vectors import VectorType


class Level(IntEnum):
    """How loosely a piece of C binds."""

    ATOM = 0
    UNARY = 1
    PRODUCT = 2
    SUM = 3
    COMPARISON = 4
    LOOSE = 5


@dataclass(frozen=True)
class Code:
    text: str
    level: Level = Level.ATOM

    def __str__(self) -> str:
        return self.text

    def at_most(self, level: Level) -> str:
        return self.text if self.level <= level else f"({self.text})"


_INFIX = {
    "add": ("+", Level.SUM),
    "subtract": ("-", Level.SUM),
    "multiply": ("*", Level.PRODUCT),
    "divide": ("/", Level.PRODUCT),
    "floor_divide": ("/", Level.PRODUCT),
    "remainder": ("%", Level.PRODUCT),
    "less": ("<", Level.COMPARISON),
    "less_equal": ("<=", Level.COMPARISON),
    "equal": ("==", Level.COMPARISON),
    "not_equal": ("!=", Level.COMPARISON),
    "and": ("&", Level.LOOSE),
    "or": ("|", Level.LOOSE),
    "xor": ("^", Level.LOOSE),
    "shift_left": ("<<", Level.LOOSE),
    "shift_right": (">>", Level.LOOSE),
}


def c_type(dtype: DType) -> str:
    """The type of a value, as against that of an element in memory."""
    return "bool" if dtype is BOOL else dtype.c


def call(name: str, *arguments: Code | str) -> Code:
    return Code(f"{name}({', '.join(map(str, arguments))})")


def _cast(dtype: DType, code: Code) -> Code:
    return Code(f"({c_type(dtype)}){code.at_most(Level.UNARY)}", Level.UNARY)


def _float(value: float, dtype: DType) -> str:
    suffix = "f" if dtype is FLOAT32 else ""
    if not math.isfinite(value):
        return f'__builtin_nan{suffix}("")' if math.isnan(value) else f"__builtin_inf{suffix}()"
    if dtype is FLOAT32:
        shortest_first = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next(short for short in shortest_first if ctypes.c_float(short).value == value)
    return f"{value!r}{suffix}"


def constant(value: complex, dtype: DType) -> Code:
    if dtype is BOOL:
        return Code("true" if value else "false")
    if dtype.kind == "complex":
        parts = (constant(part, dtype.real) for part in (value.real, value.imag))
        return call(f"opsmith_make_{dtype}", *parts)
    size = abs(value)
    if dtype.is_inexact:
        text = _float(float(size), dtype)
    elif dtype.kind == "signed" and value == dtype.limits[0]:
        return Code(f"{dtype.name.upper()}_MIN")
    elif dtype.bits == 64 and (size >= 2**31 or dtype is UINT64):
        text = f"{dtype.name.upper()}_C({size})"
    else:
        text = f"{size}u" if dtype.kind == "unsigned" and dtype.bits == 32 else str(size)
    is_negative = math.copysign(1, value.real) < 0 and not math.isnan(size)
    return Code(f"-{text}", Level.UNARY) if is_negative else Code(text)


def _wrapped(dtype: DType, code: Code) -> Code:
    """C computes narrow integers as int."""
    return _cast(dtype, code) if dtype.is_integer and dtype.bits < 32 else code


def _infix(expr: Expr, left: Code, right: Code) -> Code:
    sign, level = _INFIX[expr.op]
    if expr.op == "shift_left":
        unsigned = f"(uint{max(expr.dtype.bits, 32)}_t){left.at_most(Level.UNARY)}"
        return _cast(expr.dtype, Code(f"{unsigned} << {right.at_most(Level.UNARY)}", level))
    return _wrapped(expr.dtype, _operator(sign, level, left, right))


def _operator(sign: str, level: Level, left: Code, right: Code) -> Code:
    loosest = (min(level, Level.SUM), Level(level - 1))
    if level is Level.LOOSE:
        loosest = (Level.UNARY, Level.UNARY)
    # Compilers warn of a bare `!a & b`.
    first = left.at_most(Level.ATOM if left.text.startswith("!") else loosest[0])
    return Code(f"{first} {sign} {right.at_most(loosest[1])}", level)


def _is_plain_c(expr: Expr) -> bool:
    """Whether C's own operator has the meaning that Python's has, for these arguments."""
    left, right = expr.args
    if expr.op in ("floor_divide", "remainder"):
        return left.span[0] >= 0 and right.span[0] > 0
    if expr.op in ("shift_left", "shift_right"):
        return right.span[0] >= 0 and right.span[1] < expr.dtype.bits and not left.is_constant
    return True


def to_half(dtype: DType, source: DType, code: Code) -> Code:
    """The bits of the nearest float16 or bfloat16."""
    if source not in (FLOAT32, FLOAT64, INT64, UINT64):
        source = FLOAT32 if source.bits <= 16 else FLOAT64
        code = _cast(source, code)
    return call(f"opsmith_{dtype}_from_{source}", code)


def _convert(expr: Expr, code: Code) -> Code:
    source = expr.args[0].dtype
    if source.kind == "floating" and expr.dtype.is_integer:
        return call(f"opsmith_{expr.dtype}_from_{source}", code)
    if source is BOOL and expr.dtype.kind == "floating":
        one, zero = constant(1, expr.dtype), constant(0, expr.dtype)
        return Code(f"{code.at_most(Level.COMPARISON)} ? {one} : {zero}", Level.LOOSE)
    return _cast(expr.dtype, code)


def loaded(array: Array, element: str) -> Code:
    if array.dtype.is_half:
        return call(f"opsmith_widen_{array.dtype}", element)
    # Memory from elsewhere may hold any byte for true.
    return Code(f"{element} != 0", Level.COMPARISON) if array.dtype is BOOL else Code(element)


def conditional(test: Code, chosen: Code, otherwise: Code) -> Code:
    arms = f"{chosen.at_most(Level.SUM)} : {otherwise.at_most(Level.SUM)}"
    return Code(f"{test.at_most(Level.COMPARISON)} ? {arms}", Level.LOOSE)


def is_constant_vector(expr: Expr) -> bool:
    return expr.op == "primitive" and expr.detail.family == "splat" and expr.args[0].is_constant


def _primitive(expr: Expr, arguments: Sequence[Code]) -> Code:
    primitive = expr.detail
    sign = primitive.operator
    if not sign:
        return call(primitive.name, *arguments)
    if len(arguments) == 1:
        return Code(sign + arguments[0].at_most(Level.ATOM), Level.UNARY)
    # Beside a vector, GNU C spreads a scalar by itself.
    operands = list(arguments)
    bare = next((k for k in (1, 0) if is_constant_vector(expr.args[k])), None)
    if bare is not None:
        (number,) = expr.args[bare].args
        operands[bare] = constant(number.detail, number.dtype)
    return _operator(*_INFIX[primitive.family], *operands)


def spell(expr: Expr, arguments: Sequence[Code]) -> Code:
    """Any operation but a symbol, a load or an address."""
    op, dtype = expr.op, expr.dtype
    if op == "primitive":
        return _primitive(expr, arguments)
    if op == "target":
        return Code(f"OPSMITH_{expr.detail}")
    if op == "call" and isinstance(dtype, VectorType):
        return call(expr.detail.vector_forms[0], *arguments)
    if op in _INFIX and _is_plain_c(expr):
        return _infix(expr, *arguments)
    match op:
        case "constant":
            return constant(expr.detail, dtype)
        case "negate" | "invert" | "not":
            sign = {"negate": "-", "invert": "~", "not": "!"}[op]
            return _wrapped(dtype, Code(sign + arguments[0].at_most(Level.ATOM), Level.UNARY))
        case "real" | "imag":
            return Code(f"__{op}__ {arguments[0].at_most(Level.ATOM)}", Level.UNARY)
        case "cast":
            return _convert(expr, arguments[0])
        case "round_to":
            bits = to_half(expr.detail, expr.args[0].dtype, arguments[0])
            return call(f"opsmith_widen_{expr.detail}", bits)
        case "complex":
            return call(f"opsmith_make_{dtype}", *arguments)
        case "wrap" | "within":
            return call(f"opsmith_{op}", *arguments)
        case "call":
            return call(f"opsmith_{expr.detail.name}_{expr.detail.dtype}", *arguments)
    return call(f"opsmith_{op}_{dtype}", *arguments)
