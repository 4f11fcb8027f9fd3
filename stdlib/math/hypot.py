"""The length of a vector in the plane."""

from math import inf

from .language import Rare, Value, at_least, function, mul_add, select, sqrt


def scale_for_squares(x: Value, y: Value) -> Value:
    """A power of two that brings the larger to where its square is normal and finite."""
    safe, factor = x.format.pick((2.0**40, 2.0**90), (2.0**400, 2.0**700))
    larger = at_least(abs(x), abs(y))
    return select(larger > safe, 1 / factor, select(larger < 1 / safe, factor, x.constant(1)))


def unscaled_length(x: Value, y: Value) -> Value:
    return sqrt(mul_add(x, x, y * y))


def scaled_length(x: Value, y: Value) -> Value:
    scale = scale_for_squares(x, y)
    length = unscaled_length(x * scale, y * scale) / scale
    return select((abs(x) == inf) | (abs(y) == inf), inf, length)


@function()
def hypot(x: Value, y: Value) -> Rare:
    """sqrt(x^2 + y^2).

    Method:  just that.
    Domain:  every pair of floats. An infinity gives +inf, even beside NaN.
    Hard:    where the squares overflow or underflow. Both are then scaled by a power of two.
    Error:   under 1.3 ULP.
    """
    form = x.format
    total = mul_add(x, x, y * y)
    is_tiny = (total < form.smallest_normal / form.epsilon) & ((x.bits | y.bits).as_float != 0)
    return Rare(unscaled_length(x, y), is_tiny | ~(total < inf), scaled_length)
