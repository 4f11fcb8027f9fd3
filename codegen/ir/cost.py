"""What work costs: it decides what is computed only once, and how work splits over threads."""

from collections.abc import Iterable

from .nodes import POSITION, Expr, walk
from .statements import Block, CallC, Contract, If, Loop, Map
from .traversal import descend, expressions, own_expressions, regions

# In nanoseconds per byte of an element, in a vector loop.
_PLAIN, _DIVISION, _FUNCTION = 0.008, 0.04, 0.12
_SCALAR_CALL = 15.0  # in nanoseconds
_PRODUCT = 0.1  # in nanoseconds for each element of a matrix
_SCALAR_SLOWDOWN = 8
_ASSUMED_ITERATIONS = 16  # of a loop that a parameter or the data bounds

# Single instructions, or nearly.
_CHEAP_FUNCTIONS = frozenset(
    ["floor", "ceil", "trunc", "round", "signbit", "copysign", "multiply", "fma"]
)


def is_expensive(expr: Expr) -> bool:
    if expr.op != "call":
        return False
    return expr.detail.name not in _CHEAP_FUNCTIONS or not expr.detail.is_inline


def is_slow(expr: Expr) -> bool:
    return is_expensive(expr) or expr.op in ("divide", "sqrt", "floor_divide", "remainder")


def has_expensive_part(roots: Iterable[Expr]) -> bool:
    """Whether rows with these elements are worth storing rather than computing twice."""
    return any(map(is_expensive, walk(roots, lambda expr: POSITION in expr.free)))


def _expression_cost(expr: Expr) -> float:
    if not expr.args:
        return 0.0
    if expr.op == "call" and is_expensive(expr) and not expr.detail.vector_forms:
        return _SCALAR_CALL
    rate = _FUNCTION if is_expensive(expr) else _DIVISION if is_slow(expr) else _PLAIN
    return rate * expr.dtype.bits / 8


def cost(block: Block, *, in_row_loop: bool = False) -> float:
    """Rough nanoseconds per element. One loop is taken to run along the row."""
    total = 0.0
    for statement in block:
        if isinstance(statement, Loop):
            inner = statement.body
            own = sum(map(_expression_cost, walk(own_expressions(statement)))) * _SCALAR_SLOWDOWN
            repeats = _ASSUMED_ITERATIONS if in_row_loop else 1
            total += repeats * (own + _SCALAR_SLOWDOWN * cost(inner, in_row_loop=True))
        elif isinstance(statement, Map):
            roots = own_expressions(statement) + expressions(statement.stores)
            total += sum(map(_expression_cost, walk(roots)))
            total += cost(statement.body, in_row_loop=True)
        elif isinstance(statement, Contract):
            total += _PRODUCT + sum(map(_expression_cost, walk(expressions([statement]))))
        elif isinstance(statement, If):
            arms = (cost(region.body, in_row_loop=in_row_loop) for region in regions(statement))
            total += max(arms) + in_row_loop * sum(
                map(_expression_cost, walk(own_expressions(statement)))
            )
        elif in_row_loop:
            total += sum(map(_expression_cost, walk(own_expressions(statement))))
    return total + _SCALAR_CALL * any(isinstance(s, CallC) for s in descend(block))
