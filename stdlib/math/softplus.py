"""log(1 + e^x)."""

from .exp import exp_below_limit
from .language import Fitted, Value, at_least, function, mul_add, select

FITTED = Fitted("softplus")


def _log1p(e: Value) -> Value:
    """For e in [0, 1], which needs no reduction.

    With s = e / (2 + e), log(1 + e) = 2 atanh(s) and 2 s = e - s e.
    """
    # Where s no longer matters, this keeps its powers from being slow subnormals.
    kept = select(e > e.format.pick(2**-30, 2**-60), e, 0)
    s = kept / (2 + kept)
    square = s * s
    slope = mul_add(square, FITTED.polynomial("softplus", square), -kept)
    return mul_add(s, slope, e)


@function()
def softplus(x: Value) -> Value:
    """log(1 + e^x).

    Method:  max(x, 0) + log(1 + e^-|x|).
    Domain:  every float. 0 below -103.98 (float64: -745.14).
    Error:   under 2.3 ULP.
    """
    return at_least(x, 0) + _log1p(exp_below_limit(-abs(x)))
