"""Reads a file's `constants`."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import DeclarationError, did_you_mean
from ...model import MAX_RANK, Constant
from .excerpt import Excerpt
from .formulas import check_depth
from .limits import MAX_CONSTANT_ELEMENTS
from .nodes import Items, Node, as_entries, as_scalar
from .ops import read_name

_NAMES = {"pi": math.pi, "inf": math.inf, "nan": math.nan, "true": True, "false": False}
_MAX_BITS = 1000
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda a, b: (a if abs(b) <= _MAX_BITS else a * 1.0) ** b,
    ast.LShift: lambda a, b: a << min(b, _MAX_BITS + 1),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def _evaluate(node: ast.expr, excerpt: Excerpt, numbers: Mapping[str, complex]) -> complex:
    match node:
        case ast.Constant(int() | float() | complex() as number):
            return number
        case ast.Name(name):
            if name not in numbers:
                cause = f"'{name}' is not an earlier constant that is one number"
                raise excerpt.mistake(node, cause + did_you_mean(name, numbers))
            return numbers[name]
        case ast.BinOp(op=sign) | ast.UnaryOp(op=sign) if type(sign) in _OPERATORS:
            parts = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
            operands = [_evaluate(part, excerpt, numbers) for part in parts]
            try:
                result: complex = _OPERATORS[type(sign)](*operands)
                if abs(result) >= 2**_MAX_BITS and isinstance(result, int):
                    raise OverflowError("it is too large")
            except (ArithmeticError, TypeError, ValueError) as error:
                raise excerpt.mistake(node, f"this has no value: {error.args[-1]}") from None
            return result
    raise excerpt.mistake(node, "a constant is a number, arithmetic on numbers, or a list of them")


def _read_constant(node: Node, numbers: Mapping[str, complex]) -> Constant:
    if not isinstance(node, Items):
        excerpt = Excerpt.of(as_scalar(node, "a constant")).on_one_line()
        expression = excerpt.parse_expression("a number")
        check_depth(expression, excerpt)
        return Constant((_evaluate(expression, excerpt, numbers),))
    if node.height > MAX_RANK or node.size > MAX_CONSTANT_ELEMENTS:
        cause = (
            f"a constant has at most {MAX_RANK} dimensions and {MAX_CONSTANT_ELEMENTS:,} elements"
        )
        raise DeclarationError(node.where, cause)
    parts = [_read_constant(child, numbers) for child in node.children]
    if len({part.shape for part in parts}) != 1:
        raise DeclarationError(node.where, "this list is empty, or its parts have unequal lengths")
    return Constant(tuple(v for part in parts for v in part.values), (len(parts), *parts[0].shape))


def read_constants(node: Node, imported: Mapping[str, Constant]) -> dict[str, Constant]:
    constants = {}
    numbers = _NAMES | {name: each.values[0] for name, each in imported.items() if not each.shape}
    for entry in as_entries(node, "`constants`").values():
        name = read_name(entry.key, "a constant's name")
        constants[name] = constant = _read_constant(entry.value, numbers)
        numbers.pop(name, None)
        if not constant.shape:
            numbers[name] = constant.values[0]
    return constants
