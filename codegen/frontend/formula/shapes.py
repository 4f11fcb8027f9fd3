"""Shapes, and the symbols by which a lazy array knows which of its elements is meant."""

from collections.abc import Collection, Sequence
from functools import reduce

from ...ir import algebra
from ...ir.algebra import ONE, TRUE, ZERO, Rewriter, both
from ...ir.nodes import AXES, MAX_LENGTH, POSITION, Array, Expr, symbol
from ...ir.ranges import always_at_most
from .values import Mistake, Type, Value

Shape = tuple[Expr, ...]

_ALL_AXES = frozenset(AXES)


def axes(rank: int) -> Shape:
    """Counted from the last, so that an array of a lower rank broadcasts as it stands."""
    if rank > len(AXES):
        raise Mistake(f"this takes more than the limit of {len(AXES)} axes at once")
    return AXES[len(AXES) - rank :]


def varies(expr: Expr) -> bool:
    """Whether it differs between the elements of an array."""
    return not _ALL_AXES.isdisjoint(expr.free)


def is_unit(length: Expr) -> bool:
    return always_at_most(length, ONE)


def as_length(expr: Expr) -> Expr:
    return algebra.minimum(algebra.maximum(expr, ZERO), algebra.integer(MAX_LENGTH))


def size(shape: Shape) -> Expr:
    """The number of elements of an array that exists, and so is not too large to count."""
    return shape[0] if len(shape) == 1 else as_length(reduce(algebra.multiply, shape, ONE))


def flat_index(shape: Shape) -> Expr:
    """An element's place in C order."""
    index = ZERO
    for axis, length in zip(axes(len(shape)), shape, strict=True):
        index = algebra.add(algebra.multiply(index, length), axis)
    return index


def view(array: Array, shape: Shape, type: Type) -> Value:
    """All of an array, as a value of this shape."""
    return Value(algebra.load(array, flat_index(shape)), type, shape)


def rearranged(value: Value, indices: Sequence[Expr], shape: Shape = ()) -> Value:
    """The array of this shape that reads the value at these indices, which must be in range."""
    at = dict(zip(axes(len(value.shape)), indices, strict=True))
    return Value(algebra.substitute(value.expr, at), value.type, shape, value.valid)


def along_one_row(exprs: Sequence[Expr], shape: Shape) -> list[Expr] | None:
    """The same elements in terms of POSITION alone, if all that they read lies in C order."""
    place = symbol("place", POSITION.dtype, POSITION.span)
    flat = list(map(Rewriter({flat_index(shape): place}), exprs))
    return None if any(map(varies, flat)) else list(map(Rewriter({place: POSITION}), flat))


def guard_loads(row: Expr, valid: Expr, spared: Collection[Expr] = ()) -> Expr:
    """A lazy array that reads nothing unless `valid`, but for loads that depend on `spared`."""

    def guard(part: Expr) -> Expr:
        if part.op != "load" or not varies(part) or not part.free.isdisjoint(spared):
            return part
        return algebra.load(part.detail, part.args[0], both(part.args[1], valid))

    return row if valid is TRUE else Rewriter({}, guard)(row)
