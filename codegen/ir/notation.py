"""How the printer writes one operation, given the text of its arguments."""

import ctypes
import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..dtypes import BOOL, FLOAT32, DType
from .algebra import TRUE
from .nodes import Expr


class Precedence(IntEnum):
    """As in Python, but that all bitwise operators share one level."""

    CONDITIONAL = 0
    LOGICAL = 1
    NOT = 2
    COMPARISON = 3
    BITWISE = 4
    SUM = 5
    PRODUCT = 6
    UNARY = 7
    ATOM = 8


class Text(NamedTuple):
    text: str
    precedence: Precedence = Precedence.ATOM

    def at_least(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


_INFIX = {
    "add": ("+", Precedence.SUM),
    "subtract": ("-", Precedence.SUM),
    "multiply": ("*", Precedence.PRODUCT),
    "divide": ("/", Precedence.PRODUCT),
    "floor_divide": ("//", Precedence.PRODUCT),
    "remainder": ("%", Precedence.PRODUCT),
    "less": ("<", Precedence.COMPARISON),
    "less_equal": ("<=", Precedence.COMPARISON),
    "equal": ("==", Precedence.COMPARISON),
    "not_equal": ("!=", Precedence.COMPARISON),
    "and": ("&", Precedence.BITWISE),
    "or": ("|", Precedence.BITWISE),
    "xor": ("^", Precedence.BITWISE),
    "shift_left": ("<<", Precedence.BITWISE),
    "shift_right": (">>", Precedence.BITWISE),
}
_PREFIX = {"negate": "-", "invert": "~"}


def _constant(value: complex, dtype: DType) -> Text:
    if dtype is FLOAT32 and math.isfinite(value.real):
        shortest_first = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next((v for v in shortest_first if ctypes.c_float(v).value == value), value)
    text = repr(value)
    return Text(text, Precedence.UNARY if text.startswith("-") else Precedence.ATOM)


def _call(name: str, arguments: Sequence[Text]) -> Text:
    return Text(f"{name}({', '.join(argument.text for argument in arguments)})")


def _infix(op: str, dtype: DType, left: Text, right: Text) -> Text:
    sign, precedence = _INFIX[op]
    if op in ("and", "or") and dtype is BOOL:
        sign, precedence = op, Precedence.LOGICAL
    # Few readers know how the other operators group, so only arithmetic chains without brackets.
    chains = precedence >= Precedence.SUM
    least = Precedence.UNARY if precedence is Precedence.BITWISE else precedence + 1
    first, second = left.at_least(precedence if chains else least), right.at_least(least)
    return Text(f"{first} {sign} {second}", precedence)


def _conditional(test: Text, chosen: Text, otherwise: Text) -> Text:
    first, second, third = (part.at_least(Precedence.LOGICAL) for part in (chosen, test, otherwise))
    return Text(f"{first} if {second} else {third}", Precedence.CONDITIONAL)


def write_operation(expr: Expr, arguments: Sequence[Text], array: str = "") -> Text:
    """Anything but a symbol. `array` is the name of the array in its `detail`."""
    op, detail = expr.op, expr.detail
    if op == "primitive" and detail.operator and detail.family != "bitcast":
        op = detail.family
    match op, arguments:
        case "constant", []:
            return _constant(detail, expr.dtype)
        case "target", []:
            return Text(detail)
        case _, [left, right] if op in _INFIX:
            return _infix(op, expr.dtype, left, right)
        case _, [value] if op in _PREFIX:
            return Text(_PREFIX[op] + value.at_least(Precedence.ATOM), Precedence.UNARY)
        case "not", [test]:
            return Text(f"not {test.at_least(Precedence.UNARY)}", Precedence.NOT)
        case "select", [test, chosen, otherwise]:
            return _conditional(test, chosen, otherwise)
        case "within", [index, length]:
            low, high = (part.at_least(Precedence.SUM) for part in (index, length))
            return Text(f"0 <= {low} < {high}", Precedence.COMPARISON)
        case "load", [index, valid]:
            condition = "" if expr.args[1] is TRUE else f", if {valid.text}"
            return Text(f"{array}[{index.text}{condition}]")
        case "address", [index]:
            return Text(f"&{array}[{index.text}]", Precedence.UNARY)
        case "lookup", _:
            return _call(op, [Text(array), *arguments])
        case "cast", _:
            return _call(expr.dtype.name, arguments)
        case "round_to" | "bitcast" | "truncate", _:
            return _call(f"{op}_{detail or expr.dtype}", arguments)
        case "intrinsic", _:
            return _call(detail, arguments)
        case "primitive" | "call", _:
            return _call(detail.name, arguments)
    return _call(op, arguments)
