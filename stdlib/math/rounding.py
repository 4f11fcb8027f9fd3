"""Rounding to a whole number. It is exact; a zero keeps its sign, and NaN stays NaN."""

from .language import Value, function, intrinsic


@function(scalar="__builtin_floor{f}(x)")
def floor(x: Value) -> Value:
    """Rounds down."""
    return intrinsic("floor", x)


@function(scalar="__builtin_ceil{f}(x)")
def ceil(x: Value) -> Value:
    """Rounds up."""
    return intrinsic("ceil", x)


@function(scalar="__builtin_trunc{f}(x)")
def trunc(x: Value) -> Value:
    """Rounds towards zero."""
    return intrinsic("trunc", x)


@function(name="round", scalar="__builtin_rint{f}(x)")
def nearest(x: Value) -> Value:
    """Ties go to the even neighbour."""
    return intrinsic("round", x)
