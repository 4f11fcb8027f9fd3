"""What the operators and names of a formula call, for the tools that evaluate one."""

import ast
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from opsmith.codegen.model import Library, Op

OPERATOR_NAMES: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "pow",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.LShift: "bitwise_left_shift",
    ast.RShift: "bitwise_right_shift",
    ast.USub: "negative",
    ast.UAdd: "positive",
    ast.Invert: "bitwise_invert",
}
COMPARISONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_EXACT: dict[str, Callable[[int, int], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "pow": operator.pow,
    "bitwise_left_shift": operator.lshift,
}
_NUMPY_SPELLINGS = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "power": "pow",
    "absolute": "abs",
    "fabs": "abs",
    "mod": "remainder",
    "rint": "round",
    "true_divide": "divide",
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "right_shift": "bitwise_right_shift",
    "cumsum": "cumulative_sum",
    "cumprod": "cumulative_prod",
    "dot": "vecdot",
    "amax": "max",
    "amin": "min",
}


def find_op(name: str, argument_count: int, library: Library) -> tuple[Op, Library] | None:
    """The kernel op that a call means, and the library that declares it."""
    home = library if name in library.ops else library.standard or library
    if home.is_standard:
        name = _NUMPY_SPELLINGS.get(name, name)
        if name in ("min", "max") and argument_count > 1:
            name += "imum"
    op = home.ops.get(name)
    return (op, home) if isinstance(op, Op) else None


def whole_literal(node: ast.expr) -> int | float | None:
    """The exact value of arithmetic on integer literals, such as `2**64 - 1` or `10**-3`."""
    match node:
        case ast.Constant(int(value)) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            number = whole_literal(operand)
            return number and -number
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Pow() | ast.LShift(), right):
            b = whole_literal(right)
            a = whole_literal(left) if isinstance(b, int) else None
            is_growth = isinstance(node.op, ast.Pow | ast.LShift)
            if isinstance(a, int) and isinstance(b, int) and not (is_growth and abs(b) > 1000):
                with suppress(ValueError, ZeroDivisionError):
                    name = OPERATOR_NAMES[type(node.op)]
                    exact: int | float = _EXACT[name](a, b)
                    return exact if abs(exact) < 2**1000 else None
    return None


def augmented_value(statement: ast.AugAssign) -> ast.expr:
    """`a + b`, for `a += b`."""
    return ast.copy_location(ast.BinOp(statement.target, statement.op, statement.value), statement)
