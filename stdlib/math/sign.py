"""The sign bit, which zeros and NaN have too."""

from .language import Value, function, intrinsic


@function(scalar="__builtin_signbit{f}(x)")
def signbit(x: Value) -> Value:
    """Whether it is set."""
    return x.signed_bits < 0


@function(scalar="__builtin_copysign{f}(size, sign)")
def copysign(size: Value, sign: Value) -> Value:
    """|size|, with the sign of `sign`."""
    return intrinsic("copysign", size, sign)
