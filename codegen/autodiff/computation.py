"""What the passes take and give: statements, and the values that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..dtypes import DType
from ..errors import Location
from ..ir import algebra
from ..ir.algebra import ZERO, Rewriter, add, counter, load, multiply
from ..ir.lengths import element_count
from ..ir.nodes import AXES, POSITION, Array, Expr, new_scratch
from ..ir.statements import Allocate, Block, Loop, Map, Store
from ..ir.traversal import Change, rewrite

Shape = tuple[Expr, ...]
Item = Expr | Array


class NotDerivable(Exception):
    def __init__(self, obstacle: str, where: Location | None = None) -> None:
        super().__init__(obstacle, where)
        self.obstacle, self.where = obstacle, where


class Lazy(NamedTuple):
    """A single value, or an array as an expression in the last AXES."""

    expr: Expr
    shape: Shape = ()

    @classmethod
    def whole(cls, array: Array, shape: Shape) -> "Lazy":
        index = ZERO
        for axis, length in zip(AXES[len(AXES) - len(shape) :], shape, strict=True):
            index = add(multiply(index, length), axis)
        return cls(load(array, index), shape)

    @property
    def array(self) -> Array | None:
        """The array, if it is all of one, in order."""
        is_load = self.shape and self.expr.op == "load"
        return (
            self.expr.detail
            if is_load and self == self.whole(self.expr.detail, self.shape)
            else None
        )


@dataclass(frozen=True)
class Computation:
    """No map in it has a body that stores, and none both stores and reduces."""

    body: Block
    results: tuple[Lazy, ...]

    def rewritten(self, change: Change) -> "Computation":
        results = (Lazy(change(expr), tuple(map(change, shape))) for expr, shape in self.results)
        return Computation(rewrite(self.body, change), tuple(results))

    @property
    def roots(self) -> list[Expr]:
        return [part for expr, shape in self.results for part in (expr, *shape)]


def zero(dtype: DType) -> Expr:
    return algebra.constant(0, dtype)


def holder(expr: Expr) -> Item:
    """The array that a load reads, or else the expression itself."""
    item: Item = expr.detail if expr.op == "load" else expr
    return item


def companion(array: Array, prefix: str) -> Array:
    """Scratch for a derivative of each element."""
    capacity = array.capacity if array.role == "scratch" else None
    return Array(prefix + array.name, array.dtype.computed, "scratch", capacity)


def filled(array: Array, length: Expr, value: Expr) -> Map:
    return Map(length, stores=(Store(array, POSITION, value),))


def assignment(target: Lazy, value: Expr) -> Block:
    """Stores the elements in all of an array."""
    *outer, length = target.shape
    rows = [counter("row", ZERO, each) for each in outer]
    at = Rewriter(dict(zip(AXES[-len(target.shape) : -1], rows, strict=True)))
    array: Array = target.expr.detail
    block: Block = (Map(length, stores=(Store(array, at(target.expr.args[0]), at(value)),)),)
    for row, height in zip(reversed(rows), reversed(outer), strict=True):
        block = (Loop(row, ZERO, height, block, disjoint=(array,)),)
    return block


def new_array(name: str, dtype: DType, shape: Sequence[Expr]) -> tuple[Allocate, Lazy]:
    length = element_count(shape)
    array = new_scratch(name, dtype, length.span[1])
    return Allocate(array, length), Lazy.whole(array, tuple(shape))
