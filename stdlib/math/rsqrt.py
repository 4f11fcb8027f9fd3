"""The reciprocal square root."""

from .language import Value, function, sqrt


@function(scalar="1 / __builtin_sqrt{f}(x)")
def rsqrt(x: Value) -> Value:
    """1 / sqrt(x).

    Method:  just that: two correctly rounded operations.
    Domain:  every float. An infinity of the same sign at either zero, NaN below.
    Error:   under 1.5 ULP.
    """
    return 1 / sqrt(x)
