"""Lengths that may be symbols or unknown: broadcasting them, and the sizes that an op computes.

Those are the expressions of `codegen/size_expressions.py`."""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from opsmith.runtime._core import Op
from opsmith.runtime.library import entry_of

Expression = int | str | tuple[Any, ...]
Operations = Mapping[str, Callable[..., Any]]

COMPUTED = -2  # OPSMITH_SIZE_COMPUTED

OPERATIONS: Operations = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floor_divide": lambda a, b: a // b if b else 0,
    "remainder": lambda a, b: a % b if b else 0,
    "power": operator.pow,
    "shift_left": operator.lshift,
    "shift_right": operator.rshift,
    "negate": operator.neg,
    "abs": abs,
    "minimum": min,
    "maximum": max,
    "select": lambda test, chosen, otherwise: chosen if test else otherwise,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "not_equal": operator.ne,
}
_WRITTEN_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
}
_WRITTEN_FUNCTIONS = {"min": "minimum", "max": "maximum", "abs": "abs"}


def computed_sizes(op: Op) -> dict[int, Expression]:
    """Each one by its position among the op's sizes."""
    given: dict[int, Expression] | None = vars(op)["_library"].size_expressions.get(op.__name__)
    sizes = enumerate(entry_of(op)["sizes"])
    return given or {k: _parse(text) for k, (text, length) in sizes if length == COMPUTED}


def _parse(text: str) -> Expression:
    """A package that version 0.1.0 built has only the text of each size."""
    try:
        tree = ast.parse(f"({text}\n)", mode="eval").body
    except SyntaxError:  # the description of an unnamed result's size
        return ("unknown",)
    try:
        return _convert(tree)
    except LookupError:
        return ("unknown", *(node.id for node in ast.walk(tree) if isinstance(node, ast.Name)))


def _convert(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.Name(name):
            return name
        case ast.BinOp(left, sign, right):
            return _WRITTEN_OPERATORS[type(sign)], _convert(left), _convert(right)
        case ast.UnaryOp(ast.USub(), operand):
            return "negate", _convert(operand)
        case ast.Call(ast.Name(name), arguments):
            return _WRITTEN_FUNCTIONS[name], *map(_convert, arguments)
    raise LookupError(ast.unparse(node))


def names_in(expression: Expression) -> set[str]:
    if isinstance(expression, tuple):
        return set[str]().union(*map(names_in, expression[1:]))
    return {expression} if isinstance(expression, str) else set()


def is_unknown(expression: Expression) -> bool:
    return isinstance(expression, tuple) and expression[0] == "unknown"


def is_nan(length: Any) -> bool:
    """Whether it is a length that Dask doesn't know."""
    return isinstance(length, float) and math.isnan(length)


class Undecided(Exception):
    """A length can't be known before the op runs."""


def _known(number: Any) -> Any:
    if is_nan(number):
        raise Undecided
    return number


class Comparisons(NamedTuple):
    """Questions about lengths. A library may answer no, and check that when its program runs."""

    is_one: Callable[[Any], bool] = lambda length: bool(length == 1)
    is_negative: Callable[[Any], bool] = lambda length: bool(length < 0)
    differ: Callable[[Any, Any], bool] = lambda a, b: bool(a < b or a > b)  # false for NaN
    known: Callable[[Any], Any] = _known  # gives its argument, or raises Undecided


COMPARISONS = Comparisons()


def broadcast(
    shapes: Sequence[Sequence[Any]], comparisons: Comparisons = COMPARISONS
) -> list[Any] | None:
    """Their common shape, if they have one. Unlike C's, these lengths may be symbols or NaN."""
    common: list[Any] = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, length in enumerate(shape, -len(shape)):
            if comparisons.is_one(common[axis]):
                common[axis] = length
            elif not comparisons.is_one(length) and comparisons.differ(common[axis], length):
                return None
    return common


def evaluate(expression: Expression, values: Mapping[str, Any], operations: Operations) -> Any:
    if not isinstance(expression, tuple):
        return values[expression] if isinstance(expression, str) else expression
    arguments = [evaluate(argument, values, operations) for argument in expression[1:]]
    return math.nan if any(map(is_nan, arguments)) else operations[expression[0]](*arguments)
