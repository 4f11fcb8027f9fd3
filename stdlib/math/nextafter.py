"""The neighbour of x on the side of y; y itself if they are equal, and NaN if either is."""

from collections.abc import Callable
from math import inf

from codegen.dtypes import DTYPES, FLOAT32

from .language import Value, at_least, copysign, function, select


def _step(x: Value, y: Value, neighbour: Callable[[Value, Value], Value]) -> Value:
    """`neighbour` takes |x|, and whether to move away from zero."""
    size, side = abs(x), select(x == 0, y, x)
    moved = neighbour(size, copysign(1, side) * y > size)
    return select((x < y) | (x > y), copysign(moved, side), select(x == y, y, x + y))


def _step_in_half(x: Value, y: Value, name: str, fraction_bits: int, bias: int) -> Value:
    """Inside a formula, a half may hold more bits than its type has, so this rounds first."""
    half, epsilon = DTYPES[name], 2.0**-fraction_bits

    def neighbour(size: Value, is_outward: Value) -> Value:
        # Between 5/8 and 5/4 of the gap on either side, so that the sum rounds to the neighbour.
        gap = at_least(size * (0.625 * epsilon), 2.0 ** (1 - bias) * epsilon)
        inward = select(size == inf, (2 - epsilon) * 2.0**bias, size - gap)
        return select(is_outward, size + gap, inward).cast(half)

    return _step(x.cast(half), y.cast(half), neighbour)


@function()
def nextafter(x: Value, y: Value) -> Value:
    """The bits of a positive float count up with its value."""
    return _step(x, y, lambda size, out: select(out, size.bits + 1, size.bits - 1).as_float)


@function(dtypes=[FLOAT32])
def nextafter_float16(x: Value, y: Value) -> Value:
    """Among the float16 numbers."""
    return _step_in_half(x, y, "float16", 10, 15)


@function(dtypes=[FLOAT32])
def nextafter_bfloat16(x: Value, y: Value) -> Value:
    """Among the bfloat16 numbers."""
    return _step_in_half(x, y, "bfloat16", 7, 127)
