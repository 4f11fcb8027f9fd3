"""How large a program is. Our passes and the C compiler's take more than linear time in that, so
a large program gets fewer of them, and still builds in seconds."""

from ..dtypes import BOOL
from .cost import is_expensive
from .nodes import Expr, walk
from .statements import Block, Contract, Loop, Map, Statement
from .traversal import children, descend, expressions

# In plain operations, by what they cost gcc 12 at -O3.
_TEST, _LOOP, _FUNCTION, _MAP, _REDUCTION = 6, 15, 25, 30, 80


def _expression_bulk(expr: Expr) -> int:
    if is_expensive(expr):
        return _FUNCTION
    return _TEST if expr.dtype is BOOL else bool(expr.args)


def _statement_bulk(statement: Statement) -> int:
    if isinstance(statement, Contract):
        return _MAP + _REDUCTION
    if isinstance(statement, Map):
        return _MAP + _REDUCTION * len(statement.reductions)
    return _LOOP if isinstance(statement, Loop) else 1


def bulk(block: Block) -> int:
    """Its operations, once the math functions are inlined and the loops are vectorised."""
    own = sum(map(_statement_bulk, descend(block)))
    return own + sum(map(_expression_bulk, walk(expressions(block))))


def node_count(block: Block) -> int:
    return sum(1 for _ in descend(block)) + sum(1 for _ in walk(expressions(block)))


def depth(block: Block) -> int:
    """How deeply its loops nest."""
    return max((1 + depth(inner) for inner in map(children, block) if inner), default=0)
