"""Arithmetic on the lengths of arrays and of loops."""

from collections.abc import Sequence
from functools import reduce

from ..dtypes import FLOAT64
from . import algebra
from .algebra import ONE, ZERO, add, maximum, minimum, multiply, subtract
from .nodes import MAX_LENGTH, Expr, node


def element_count(shape: Sequence[Expr]) -> Expr:
    """A product that would wrap gives a number that no allocation can meet."""
    product = reduce(multiply, shape or [ONE])
    if len(shape) == 1 or product.span[1] <= MAX_LENGTH:
        return product
    rough = reduce(multiply, (algebra.cast(length, FLOAT64) for length in shape))
    fits = algebra.compare("less", rough, algebra.constant(MAX_LENGTH, FLOAT64))
    return algebra.select(fits, product, algebra.integer(MAX_LENGTH))


def clamped(value: Expr, least: Expr, most: Expr) -> Expr:
    return minimum(maximum(value, least), most)


def distance(start: Expr, stop: Expr, most: Expr | None = None) -> Expr:
    """The length of a range. Later passes learn from `most` that a loop over it is short."""
    length = maximum(subtract(stop, start), ZERO)
    if most is None or length.span[1] <= most.span[0] or length.is_constant:
        return minimum(length, most or length)
    # Folding might prove the minimum needless, and lose the span with it.
    return node(
        "minimum", (length, most), length.dtype, span=(0, min(length.span[1], most.span[1]))
    )


def quotient(length: Expr, divisor: Expr) -> Expr:
    return algebra.binary("floor_divide", length, divisor)


def pieces(length: Expr, each: Expr) -> Expr:
    """How many pieces of this size cover the length."""
    return quotient(add(length, subtract(each, ONE)), each)


def rounded_up(length: Expr, multiple: Expr) -> Expr:
    return multiply(pieces(length, multiple), multiple)


def padded(length: Expr) -> Expr:
    """A pitch for rows of this length. It is an odd number of cache lines of float32, so that the
    rows are aligned, and don't all compete for the same few sets of the cache."""
    line = algebra.integer(16)
    return multiply(add(multiply(pieces(length, add(line, line)), algebra.integer(2)), ONE), line)
