"""The parts of one C file that its kernels share."""

import re
from dataclasses import dataclass, field

from ..ir.statements import CFunction


@dataclass
class Unit:
    """Collects functions in the order in which they must be defined."""

    symbol: str  # of what the file exports
    stem: str  # of its own functions
    pieces: list[str] = field(default_factory=list)
    c_functions: dict[CFunction, str] = field(default_factory=dict)
    _names: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, text: str) -> str:
        """Defines what is called `name` in the text, unless its twin exists. Returns its name."""
        found = self._names.setdefault(re.sub(rf"\b{name}(?!_pass)", "", text), name)
        if found == name:
            self.pieces.append(text)
        return found

    def name_of(self, function: CFunction) -> str:
        return self.c_functions.setdefault(function, f"{self.stem}_body{len(self.c_functions) + 1}")
