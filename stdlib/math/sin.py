"""Sine and cosine. Those of one argument share all but their last steps."""

from .angle import Angle, flip, of_angle
from .language import HAS_FMA, Fitted, Rare, Value, function, mul_add, select

FITTED = Fitted("sin")


def _sine_and_cosine(angle: Angle) -> tuple[Value, Value]:
    """Without the quarter turns."""
    r = angle.rest
    square = r * r
    sine = r - mul_add(-(r * square), FITTED.polynomial("sin", square), angle.excess)
    bend = FITTED.polynomial("cos", square)
    # With one rounding fewer, the cosine can afford to ignore the excess.
    cosine = select(HAS_FMA, mul_add(square, bend, 1), 1 + (square * bend + r * angle.excess))
    return sine, cosine


def _after_half_turns(x: Value, quarters: Value) -> Value:
    return flip(x, quarters << (x.format.bits - 2))


def sine_of(angle: Angle) -> Value:
    sine, cosine = _sine_and_cosine(angle)
    return _after_half_turns(select(angle.is_odd, cosine, sine), angle.quarters)


def _cosine_of(angle: Angle) -> Value:
    sine, cosine = _sine_and_cosine(angle)
    return _after_half_turns(select(angle.is_odd, sine, cosine), angle.quarters + 1)


@function()
def sin(x: Value) -> Rare:
    """sin(x).

    Method:  x = n pi / 2 + r; polynomials give sin(r) and cos(r).
    Domain:  every float; NaN at the infinities. Beyond 2^20 (2^18 without FMA; float64: 2^40),
             x is hard.
    Error:   under 1.5 ULP.
    """
    return of_angle(x, sine_of)


@function()
def cos(x: Value) -> Rare:
    """cos(x).

    Method:  that of sin.
    Domain:  that of sin.
    Error:   under 1.5 ULP.
    """
    return of_angle(x, _cosine_of)
