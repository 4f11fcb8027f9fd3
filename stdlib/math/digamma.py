"""The derivative of lgamma."""

from math import nan, pi

from codegen.dtypes import FLOAT64

from .angle import reduce_half_turns
from .language import Fitted, Rare, Value, function, intrinsic, mul_add, select
from .log import log_any
from .tan import tangent_of

FITTED = Fitted("digamma")


def _of_positive(x: Value) -> Value:
    is_stepped = x < FITTED.constant("digamma_asymptotic_from", x)
    # 1 / x + ... + 1 / (x + 5). The inner terms are taken in pairs from both ends.
    u = x * (x + 5)
    inner = mul_add(x, 2, 5) * mul_add(u, 2, 10) / ((u + 4) * (u + 6))
    steps = 1 / x + (inner + 1 / (x + 5))
    y = select(is_stepped, x + 6, x)
    inverse = 1 / y
    square = inverse * inverse
    remainder = mul_add(square, FITTED.polynomial("digamma", square), inverse * -0.5)
    return log_any(y) - select(is_stepped, steps, 0) + remainder


def _of_negative(x: Value) -> Value:
    wide = x.cast(FLOAT64)
    fraction = wide - intrinsic("round", wide)
    tangent = tangent_of(reduce_half_turns(fraction))
    result = _of_positive(1 - wide) - select(abs(fraction) == 0.5, 0, pi / tangent)
    return select(fraction == 0, nan, result).cast(x.dtype)


@function()
def digamma(x: Value) -> Rare:
    """digamma(x).

    Method:  six steps of digamma(x + 1) - 1 / x below 6, then a fitted asymptotic formula. It is
             always computed in float64.
    Domain:  every float. -1 / x at either zero; NaN at the negative integers and at -inf.
    Hard:    negative x, which takes the reflection formula.
    Error:   about 1e-15, relative where the result exceeds 1 and absolute elsewhere.
    """
    return Rare(_of_positive(x.cast(FLOAT64)).cast(x.dtype), x < 0, _of_negative)
