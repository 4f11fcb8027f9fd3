"""Tangent."""

from .angle import Angle, of_angle
from .language import Fitted, Rare, Value, function, mul_add, residual, select

FITTED = Fitted("tan")


def tangent_of(angle: Angle) -> Value:
    r, excess = angle.rest, angle.excess
    square = r * r
    # What r exceeds the tangent by. The excess counts by the slope, which is roughly 1 + r^2.
    over = mul_add(square, mul_add(-r, FITTED.estrin("tan", square, 1), excess), excess)
    tangent = r - over
    # A Newton step makes up for the rounding of both the tangent and its reciprocal.
    inverse = -1 / tangent
    error = mul_add(-inverse, over, residual(1, -inverse, r))
    return select(angle.is_odd, mul_add(inverse, error, inverse), tangent)


@function()
def tan(x: Value) -> Rare:
    """tan(x).

    Method:  x = n pi / 2 + r; a polynomial gives tan(r), which is inverted for odd n.
    Domain:  that of sin.
    Error:   2 ULP.
    """
    return of_angle(x, tangent_of)
