"""The values that a declaration writes out: defaults, shortcuts and examples."""

import ast
import math
import operator
import unicodedata
from collections.abc import Callable
from typing import Any

from ...dtypes import DTYPES
from ...model import Example, Number
from .excerpt import Excerpt
from .nodes import Scalar

CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_MAX_EXPONENT = 1100  # beyond float64, so that no power takes long


def as_python_reads(name: str) -> str:
    """Python takes some different characters for one letter, such as the micro sign and mu."""
    return unicodedata.normalize("NFKC", name)


def _calculate(sign: ast.operator, left: Number | None, right: Number | None) -> Number | None:
    if left is None or right is None or (isinstance(sign, ast.Pow) and right > _MAX_EXPONENT):
        return None
    try:
        number = _ARITHMETIC[type(sign)](left, right)
        float(number)  # refuses what is complex or enormous
    except (ArithmeticError, TypeError):
        return None
    return number if isinstance(number, int) else float(number)


def read_number(node: ast.expr, depth: int = 8) -> Number | None:
    """A literal, or short arithmetic on literals such as `1 / 3`."""
    match node:
        case ast.Constant(bool() | int() | float() as value):
            return value
        case ast.Name(name):
            return CONSTANTS.get(name)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if depth:
            number = read_number(operand, depth - 1)
            return -number if number is not None and isinstance(sign, ast.USub) else number
        case ast.BinOp(left, how, right) if depth and type(how) in _ARITHMETIC:
            return _calculate(how, read_number(left, depth - 1), read_number(right, depth - 1))
    return None


def _read_complex(node: ast.expr) -> complex | None:
    match node:
        case ast.Constant(complex() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(complex() as value)):
            return complex(0, -value.imag)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(complex() as value)):
            real = read_number(left)
            if real is not None and (isinstance(real, float) or abs(real) < 2**64):
                return complex(real, value.imag if isinstance(sign, ast.Add) else -value.imag)
    return None


def read_value(node: ast.expr, excerpt: Excerpt) -> object:
    match node:
        case ast.List(items):
            return [read_value(item, excerpt) for item in items]
        case ast.Tuple(items):
            return tuple(read_value(item, excerpt) for item in items)
        case ast.Constant(None | str() as text):
            return text
        case ast.Name(name) if name in DTYPES:
            return DTYPES[name]
    for value in (read_number(node), _read_complex(node)):
        if value is not None:
            return value
    raise excerpt.mistake(node, "expected a literal, such as a number, a list or a tuple")


def read_example(scalar: Scalar, op_name: str) -> Example:
    excerpt = Excerpt.of(scalar).on_one_line()
    match excerpt.parse("the example"):
        case [ast.Expr(ast.Compare(ast.Call(_, arguments, keywords) as call, [ast.Eq()], [value]))]:
            pass
        case _:
            hint = f"write it as `{op_name}(1, 2) == 3`"
            raise excerpt.mistake(ast.Pass(), "an example must be `call == value`", hint)
    if as_python_reads(excerpt.text.partition("(")[0].strip()) != op_name:
        raise excerpt.mistake(call, f"an example of '{op_name}' must call '{op_name}'")
    named: dict[str, object] = {}
    for keyword in keywords:
        if keyword.arg is None or keyword.arg in named:
            raise excerpt.mistake(keyword, "an example names each argument once, without `**`")
        named[keyword.arg] = read_value(keyword.value, excerpt)
    given = tuple(read_value(argument, excerpt) for argument in arguments)
    return Example(excerpt.text, excerpt.where, given, named, read_value(value, excerpt))
