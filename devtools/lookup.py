"""What the operators and names of a formula call, for the tools that evaluate one."""

import ast
import operator
from collections.abc import Callable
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
COMPARISON_NAMES: dict[type[ast.AST], str] = {
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
COMPARING_OPS: dict[str, Callable[[Any, Any], Any]] = {
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
}
COMPARISONS = {sign: COMPARING_OPS[name] for sign, name in COMPARISON_NAMES.items()}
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


def augmented_value(statement: ast.AugAssign) -> ast.BinOp:
    """`a + b`, for `a += b`."""
    return ast.copy_location(ast.BinOp(statement.target, statement.op, statement.value), statement)


def changed_names(loop: ast.For) -> tuple[set[str], set[str]]:
    """The variables that a loop assigns, and those of them that only `+=` and `-=` change."""
    nodes = list(ast.walk(loop))
    sums = {
        node.target
        for node in nodes
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub)
    }
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    changed = {store.id for store in stores}
    return changed, changed - {store.id for store in stores if store not in sums}
