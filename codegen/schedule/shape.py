"""How the lanes of a vector loop lie in registers."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..dtypes import BOOL, DTYPES, DType
from ..ir import algebra
from ..ir.nodes import Expr
from ..ir.vectors import MASKS, VECTORS, VectorType, lane_count

# The registers of one value, in the order of their lanes. A complex value has all its real parts,
# and then all its imaginary ones.
Parts = tuple[Expr, ...]


class NotVectorisable(Exception):
    """The loop holds something that has no vector form, and stays scalar."""


@dataclass(frozen=True)
class Shape:
    """Each value fills `copies` registers of `bits`-wide lanes.

    A 64-bit value among 32-bit lanes takes twice as many registers. A narrower integer is held
    sign- or zero-extended.
    """

    bits: int
    copies: int = 1

    @classmethod
    def holding(cls, dtypes: Iterable[DType], copies: int = 1) -> "Shape":
        widths = {dtype.real.bits for dtype in dtypes if dtype is not BOOL} or {8}
        return cls(64 if widths == {64} else min(max(widths), 32), copies)

    @property
    def width(self) -> Expr:
        """The number of lanes."""
        return algebra.multiply(lane_count(self.bits), algebra.integer(self.copies))

    def register(self, dtype: DType) -> VectorType:
        if dtype is BOOL:
            return MASKS[self.bits]
        if dtype.is_integer and dtype.bits < self.bits:
            dtype = DTYPES[f"{'u' if dtype.kind == 'unsigned' else ''}int{self.bits}"]
        return VECTORS[dtype.real]

    def offsets(self, bits: int) -> list[Expr]:
        """The first lane of each register, for a value whose lanes have this many bits."""
        count = self.copies * bits // self.bits
        return [algebra.multiply(lane_count(bits), algebra.integer(k)) for k in range(count)]


def halves(parts: Parts) -> tuple[Parts, Parts]:
    """The real and imaginary registers of a complex value."""
    return parts[: len(parts) // 2], parts[len(parts) // 2 :]
