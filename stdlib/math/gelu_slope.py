"""The derivative of gelu: Phi(x) + x phi(x), with phi the normal density."""

from .erfc import tail_excess
from .exp import exp_near_zero, exp_power, exp_reduce
from .language import Fitted, Value, at_most, function, mul_add, select

FITTED = Fitted("gelu_slope")


@function()
def gelu_slope(x: Value) -> Value:
    """gelu'(x).

    Method:  with a = |x|, gelu'(-a) = 1 - gelu'(a) is e^(-a^2 / 2) times the difference of a
             polynomial in a / (a + 4), and a phi(0).
    Domain:  every float. -0 far below zero, and at -inf.
    Error:   absolute, under two epsilon. From -1 down to the subnormal results it is also
             relative, under 1e-5 (float64: 1e-12).
    """
    a = at_most(abs(x), FITTED.constant("gelu_slope_limit", x))
    # The exponential is scaled up so that it stays normal, and its factor is scaled down.
    doublings = x.format.pick(64, 128)
    scale = 2.0**-doublings
    line = mul_add(a, -FITTED.constant("normal_peak", x) * scale, scale / 2)
    factor = mul_add(tail_excess(FITTED, "gelu_slope", a), scale / 2, line)
    t = exp_reduce(a * -0.5 * a, x.format.bias + doublings)
    below = exp_near_zero(t.r) * exp_power(t.biased) * factor
    return select(x > 0, 1 - below, below)
