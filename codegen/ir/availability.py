"""Which expressions a walk through a program has met, and may use again without computing them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from .nodes import Array, Expr
from .statements import Block, Statement
from .traversal import writes


def reads_memory(expr: Expr) -> bool:
    return expr.op == "load" or (expr.op == "primitive" and expr.detail.memory is not None)


class Available:
    """Each expression belongs to one of the open regions, and ends with it."""

    def __init__(self, block: Block, aliases: Mapping[Array, Array] | None = None) -> None:
        """`aliases` gives the input whose memory a result shares."""
        self._aliases: dict[Expr | Array, Array] = dict((aliases or {}).items())
        self._written = {item for item in self._changed_by(block) if isinstance(item, Array)}
        self._depths: dict[Expr, int] = {}
        self._regions: list[list[Expr]] = [[]]
        self._readers: dict[Expr | Array, list[Expr]] = {}

    def _changed_by(self, block: Block) -> set[Expr | Array]:
        changed = writes(block)
        return changed.union(self._aliases[item] for item in self._aliases.keys() & changed)

    def __contains__(self, expr: Expr) -> bool:
        return expr in self._depths

    def lacks(self, expr: Expr) -> bool:
        return expr not in self._depths

    @property
    def depth(self) -> int:
        """Of the innermost open region."""
        return len(self._regions) - 1

    @contextmanager
    def region(self) -> Iterator[None]:
        self._regions.append([])
        yield
        for expr in self._regions.pop():
            self._depths.pop(expr, None)

    def define(self, symbol: Expr) -> None:
        self._put(symbol, self.depth)

    def add(self, expr: Expr) -> int:
        """Gives it to the outermost region that could compute it, and returns that one's depth.

        Its arguments must be available. A load stays where it is, since its region protects it.
        """
        of_arguments = max((self._depths[arg] for arg in expr.args), default=0)
        depth = self.depth if reads_memory(expr) else of_arguments
        self._put(expr, depth)
        for array in self._written & expr.free:
            self._readers.setdefault(array, []).append(expr)
        return depth

    def _put(self, expr: Expr, depth: int) -> None:
        self._depths[expr] = depth
        self._regions[depth].append(expr)

    def forget_readers(self, statement: Statement) -> None:
        """Of the arrays that it changes. Call this after a statement, and before a loop too."""
        for item in self._changed_by((statement,)):
            for expr in self._readers.pop(item, ()):
                self._depths.pop(expr, None)
