"""Why a gradient cannot be derived."""

from collections.abc import Set

from ...errors import Location
from ...ir.statements import Block, CallC
from ...ir.traversal import descend, writes
from .activity import Item


class NotDerivable(Exception):
    def __init__(self, obstacle: str, where: Location | None = None) -> None:
        super().__init__(obstacle, where)
        self.obstacle, self.where = obstacle, where


def require_derivable(block: Block, active: Set[Item]) -> None:
    for statement in descend(block):
        if isinstance(statement, CallC) and not active.isdisjoint(writes([statement])):
            function = statement.function
            raise NotDerivable(f"the C body of {function.op}", function.body.where)
