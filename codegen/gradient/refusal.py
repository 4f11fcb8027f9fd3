"""Why a gradient cannot be derived."""

from collections.abc import Set

from ..errors import Location
from ..ir.nodes import Expr
from ..ir.statements import Block, CallC, Loop, writes
from .activity import Item


class NotDerivable(Exception):
    def __init__(self, obstacle: str, where: Location | None = None) -> None:
        super().__init__(obstacle, where)
        self.obstacle, self.where = obstacle, where


def require_derivable(block: Block, active: Set[Item], counters: Set[Expr] = frozenset()) -> None:
    """A loop's bounds must be literal, or follow from the `counters` of such loops around it."""
    for statement in block:
        if not isinstance(statement, Loop | CallC) or active.isdisjoint(writes([statement])):
            continue
        if isinstance(statement, CallC):
            function = statement.function
            raise NotDerivable(f"the C body of {function.op}", function.body.where)
        is_literal = all(bound.free <= counters for bound in statement.counter.detail)
        if statement.where and not is_literal:
            raise NotDerivable("a loop whose bounds are not literal", statement.where)
        known = counters | {statement.counter} if is_literal else counters
        require_derivable(statement.body, active, known)
