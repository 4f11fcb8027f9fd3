"""The logistic function, and x times it."""

from .exp import exp_of_negated, exp_power, exp_reduce
from .language import Value, at_least, at_most, function, mul_add


def _floored(x: Value) -> Value:
    """At the floor, the scaled 2^k below is exactly 0, so that -inf causes no slow underflow."""
    return at_least(x, x.format.pick(-132.4, -886.5))


def _logistic(x: Value) -> Value:
    """With x = k ln 2 + r, this is 2^k / (2^k + e^-r).

    Scaling both sides up keeps them normal, and leaves subnormal results to the division.
    """
    lift = x.format.pick(64, 256)
    t = exp_reduce(at_most(x, x.format.pick(20, 40)), x.format.bias + lift)
    scale = exp_power(t.biased)
    return scale / mul_add(exp_of_negated(t.r), 2.0**lift, scale)


@function()
def sigmoid(x: Value) -> Value:
    """1 / (1 + e^-x).

    Method:  x = k ln 2 + r, and the result is 2^k / (2^k + e^-r).
    Domain:  every float. 0 below -103.98 (float64: -745.14).
    Error:   under 2.5 ULP.
    """
    return _logistic(_floored(x))


@function()
def silu(x: Value) -> Value:
    """x / (1 + e^-x).

    Method:  x times the logistic function.
    Domain:  every float. -inf gives -0.
    Error:   under 2.5 ULP. Below -1 the error is absolute, under one epsilon.
    """
    floored = _floored(x)
    return floored * _logistic(floored)
