"""A computed size as plain data, from which the runtime finds it for lengths that are symbols.

    d[n - lag]    ("maximum", ("subtract", "n", "lag"), 0)

An expression is a whole number, the name of a size or a parameter, or an operation of the IR and
its arguments. `("unknown", *names)` is one that only the op's C can compute, from those names."""

from collections.abc import Mapping

from .dtypes import BOOL, INT64
from .ir.nodes import MAX_LENGTH, Expr, walk

SizeExpression = int | str | tuple["SizeExpression", ...]

_OPERATIONS = frozenset(
    {"add", "subtract", "multiply", "floor_divide", "remainder", "negate", "abs"}
    | {"minimum", "maximum", "select", "less", "less_equal", "equal", "not_equal"}
)
# The IR shares its nodes and the data doesn't, so a small graph can make a huge tree.
_MAX_NODES = 150


def size_expression(size: Expr, names: Mapping[Expr, str]) -> SizeExpression:
    """`names` has the symbols of the inputs' sizes and of the parameters."""
    trees: dict[Expr, SizeExpression] = {}
    counts: dict[Expr, int] = {}
    for expr in walk([size]):
        counts[expr] = 1 + sum(counts[arg] for arg in expr.args)
        tree = _tree(expr, names, trees) if counts[expr] <= _MAX_NODES else None
        if tree is None:
            is_named = size.free <= names.keys()
            return ("unknown", *(n for s, n in names.items() if s in size.free or not is_named))
        trees[expr] = tree
    return trees[size]


def _tree(
    expr: Expr, names: Mapping[Expr, str], trees: Mapping[Expr, SizeExpression]
) -> SizeExpression | None:
    if expr in names:
        return names[expr]
    if expr.dtype not in (INT64, BOOL):
        return None
    if expr.is_constant:
        return int(expr.detail)
    if expr.op == "cast" and expr.args[0].dtype is BOOL:
        return "select", trees[expr.args[0]], 1, 0
    if _is_overflow_clamp(expr) or (expr.op == "cast" and expr.args[0].dtype.is_integer):
        return trees[expr.args[0]]
    return (expr.op, *(trees[arg] for arg in expr.args)) if expr.op in _OPERATIONS else None


def _is_overflow_clamp(expr: Expr) -> bool:
    """Whether it only keeps C's arithmetic from wrapping, with a bound that no row reaches."""
    if expr.op not in ("minimum", "maximum") or not expr.args[1].is_constant:
        return False
    bound: int = expr.args[1].detail
    return bound >= MAX_LENGTH if expr.op == "minimum" else bound <= -MAX_LENGTH
