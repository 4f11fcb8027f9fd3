"""The innermost loop of a matrix product, whose totals all stay in registers.

A wide tile has 6 rows of 4 vectors, or of 2 where there are only 16 registers. Each step loads
those vectors of the panel and one element of each row, for 24 or 12 multiplies. A panel that isn't
full goes in narrow tiles, of 8 rows of one vector.
"""

from dataclasses import dataclass

from ..ir.algebra import (
    ONE,
    ZERO,
    Rewriter,
    add,
    cast,
    compare,
    constant,
    counter,
    integer,
    load,
    minimum,
    multiply,
    select,
    subtract,
)
from ..ir.contractions import plus_term
from ..ir.nodes import POSITION, Array, Expr, symbol
from ..ir.statements import Block, Carried, If, Loop, Statement, Store, named
from ..ir.vectors import feature, lane_count
from .panels import Axis
from .shape import NotVectorisable, Shape
from .strips import Body

_WIDE_ROWS, _NARROW_ROWS = 6, 8  # both divide ROW_GROUP
_HAS_32_REGISTERS = feature("32_REGISTERS")


def panel_width(bits: int) -> Expr:
    return multiply(lane_count(bits), select(_HAS_32_REGISTERS, integer(4), integer(2)))


@dataclass(frozen=True)
class Group:
    """Some rows, one panel, and one chunk of the depth. POSITION counts the panel's columns."""

    term: Expr
    rows: Axis
    width: Expr  # the columns that exist
    steps: Axis
    sums: Array
    place: Expr  # of the first row's totals; the others follow, a panel's width apart
    is_first: Expr  # whether no earlier chunk has left totals there

    def _tile(self, top: Expr, height: int, left: Expr, vectors: int) -> Block:
        bits, step = self.term.dtype.bits, counter("k", ZERO, self.steps.length)
        carried, fresh, added, steps = [], [], [], list[Statement]()
        for row in (add(top, integer(k)) for k in range(height)):
            # Past the last row, that one is done again, so that no tile has a tail.
            real = add(self.rows.first, minimum(row, subtract(self.rows.length, ONE)))
            at = Rewriter(
                {self.rows.counter: real, self.steps.counter: add(self.steps.first, step)}
            )
            total, final = (symbol("total", self.term.dtype) for _ in range(2))
            # One row is finished before the next is loaded, or 16 registers would not be enough.
            following = named("added", plus_term(total, at(self.term)), steps)
            carried.append(Carried(total, constant(0, total.dtype), following, final))
            index = add(add(self.place, multiply(row, panel_width(bits))), POSITION)
            fresh.append(Store(self.sums, index, cast(final, self.sums.dtype)))
            added.append(Store(self.sums, index, add(load(self.sums, index), fresh[-1].value)))
        summing = Loop(step, ZERO, self.steps.length, tuple(steps), tuple(carried))
        body = Body((summing, If(self.is_first, tuple(fresh), tuple(added))))
        if body.shape.bits != bits:
            raise NotVectorisable
        return tuple(body.run(Shape(bits, vectors), left, None).registers.statements)

    def _down(self, height: int, left: Expr, vectors: int) -> Loop:
        top = counter("tile", ZERO, self.rows.length)
        body = self._tile(top, height, left, vectors)
        return Loop(top, ZERO, self.rows.length, body, step=integer(height))

    def tiles(self) -> If:
        bits, left = self.term.dtype.bits, counter("left", ZERO, self.width)
        many, few = ((self._down(_WIDE_ROWS, ZERO, vectors),) for vectors in (4, 2))
        lanes = lane_count(bits)
        narrow = Loop(left, ZERO, self.width, (self._down(_NARROW_ROWS, left, 1),), step=lanes)
        fills_last_vector = compare("less", subtract(panel_width(bits), lanes), self.width)
        return If(fills_last_vector, (If(_HAS_32_REGISTERS, many, few),), (narrow,))
