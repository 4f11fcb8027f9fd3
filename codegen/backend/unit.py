"""The parts of one C file that its kernels share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..ir.nodes import Expr, walk
from ..ir.statements import Allocate, Block, CFunction, Fetch, Fold
from ..ir.traversal import descend, expressions


@dataclass
class Unit:
    """Collects functions in the order in which they must be defined."""

    symbol: str  # of what the file exports
    stem: str  # of its own functions
    pieces: list[str] = field(default_factory=list)
    c_functions: dict[CFunction, str] = field(default_factory=dict)
    bulk: int = 0  # of its largest kernel
    node_count: int = 0
    has_register_tile: bool = False
    headers: set[str] = field(default_factory=set)  # other than opsmith/kernel.h
    _names: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, text: str) -> str:
        """Defines what is called `name` in the text, unless its twin exists. Returns its name."""
        found = self._names.setdefault(re.sub(rf"\b{name}(?!_fold|_range)", "", text), name)
        if found == name:
            self.pieces.append(text)
        return found

    def include_for(self, block: Block, results: Iterable[Expr] = ()) -> None:
        """A kernel includes, and so is rebuilt for, only the headers that it uses."""
        for expr in walk([*expressions(block), *results]):
            if expr.op == "call":
                self.headers.add(expr.detail.header)
            elif expr.op in ("primitive", "target"):
                self.headers.add("opsmith/vector.h")
        for statement in descend(block):
            if isinstance(statement, Allocate) and statement.keeps:
                self.headers.add("opsmith/tape.h")
            elif isinstance(statement, Fold | Fetch):
                self.headers.add(f"opsmith/{'fold' if isinstance(statement, Fold) else 'stream'}.h")

    def name_of(self, function: CFunction) -> str:
        return self.c_functions.setdefault(function, f"{self.stem}_body{len(self.c_functions) + 1}")
