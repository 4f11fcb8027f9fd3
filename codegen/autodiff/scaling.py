"""Products of a derivative and a slope, in which zero wins.

A zero cotangent adds exactly zero even where the slope is infinite or NaN, and so does a zero
slope. `scale` and `scale_down` mean that. They differ from plain arithmetic only where that gives
NaN, so a kernel may compute plainly, and go back with care only if a NaN reaches a result.
"""

import math

from ..ir import algebra
from ..ir.algebra import TRUE, both, compare, constant, select
from ..ir.nodes import Expr, node

PLAIN = {"scale": "multiply", "scale_down": "divide"}


def is_zero(expr: Expr) -> bool:
    return expr.is_constant and expr.detail == 0


def _is_ordinary(expr: Expr) -> bool:
    return expr.is_constant and expr.detail != 0 and math.isfinite(expr.detail)


def scale(left: Expr, right: Expr) -> Expr:
    if is_zero(left) or is_zero(right):
        return constant(0, left.dtype)
    if _is_ordinary(left) or _is_ordinary(right):
        return algebra.multiply(*((right, left) if left.is_constant else (left, right)))
    return node("scale", (left, right), left.dtype)


def scale_down(above: Expr, below: Expr) -> Expr:
    if is_zero(above):
        return constant(0, above.dtype)
    if _is_ordinary(above) or _is_ordinary(below):
        return algebra.binary("divide", above, below)
    return node("scale_down", (above, below), above.dtype)


def refolded(expr: Expr) -> Expr:
    """For a `Rewriter`, which doesn't know these two operations."""
    if expr.op not in PLAIN:
        return expr
    return (scale if expr.op == "scale" else scale_down)(*expr.args)


def plainly(expr: Expr) -> Expr:
    return algebra.binary(PLAIN[expr.op], *expr.args) if expr.op in PLAIN else expr


def carefully(expr: Expr) -> Expr:
    expr = refolded(expr)
    if expr.op not in PLAIN:
        return expr
    (left, right), zero = expr.args, constant(0, expr.dtype)
    has_slope = TRUE
    if expr.op == "scale":
        has_slope = compare("not_equal", right, zero)
    elif not right.is_constant or math.isinf(right.detail):
        has_slope = compare(
            "not_equal", algebra.unary("abs", right), constant(math.inf, expr.dtype)
        )
    return select(both(compare("not_equal", left, zero), has_slope), plainly(expr), zero)
