"""x Phi(x), with Phi the normal distribution function, and its approximation by tanh."""

from .erfc import gaussian, tail_excess
from .exp import exp_power
from .language import Fitted, Value, at_least, at_most, clamp, function, mul_add, residual, select

FITTED = Fitted("gelu")
EXP2 = Fitted("exp2")


def _power_of_two(r: Value) -> Value:
    """2^r for |r| <= 1/2."""
    return mul_add(EXP2.polynomial("exp2", r), r, 1)


def _loss_by_logarithm(a: Value) -> Value:
    """a Phi(-a) 2^65. The last factor keeps it normal."""
    rounder = a.format.rounder + 64
    slope = FITTED.estrin("gelu", a, 1)
    shifted = mul_add(a, slope, rounder)
    p = _power_of_two(residual(rounder - shifted, -a, slope))
    return a * (p.bits + (shifted.bits << a.format.fraction_bits)).as_float


def _loss_by_gaussian(a: Value) -> Value:
    return gaussian(a, a * 0.5, tail_excess(FITTED, "gelu", a)) * (a / (1 + a))


@function()
def gelu(x: Value) -> Value:
    """gelu(x).

    Method:  max(x, 0) - a Phi(-a) with a = |x|. In float32 a polynomial gives log2(Phi(-a)). In
             float64, 2 Phi(-a) is e^(-a^2 / 2) / (1 + a) times a polynomial in a / (a + 6).
    Domain:  every float. -0 far below zero, and at -inf.
    Error:   4 ULP. In float32 below -1 it is absolute, under one epsilon, but 9 bits are right
             for bfloat16.
    """
    a = at_most(abs(x), FITTED.constant("gelu_limit", x))
    loss = x.format.pick(_loss_by_logarithm, _loss_by_gaussian)(a)
    return mul_add(loss, -(2.0**-65), at_least(x, -0.0))


@function()
def gelu_tanh(x: Value) -> Value:
    """x (1 + tanh(u)) / 2, where u = sqrt(2 / pi) (x + 0.044715 x^3).

    Method:  x / (1 + 2^w), with the linear part of w = -2u / ln 2 left unrounded.
    Domain:  every float. -0 far below zero, and at -inf.
    Error:   4 ULP. Below -1 it is absolute, under one epsilon.
    """
    # 2^w may overflow before the result underflows, so the divisor is scaled down.
    halvings = x.format.pick(64, 512)
    scale, rounder = 2.0**-halvings, x.format.rounder + (x.format.bias - halvings)
    vanished, saturated = x.format.pick((-11.0, 6.0), (-22.0, 8.0))  # beyond, it is -0 or x
    linear_hi, linear_lo = FITTED.parts("gelu_linear", x)
    y = clamp(x, vanished, saturated)
    bend = mul_add(y * y, -FITTED.constant("gelu_cubic", x), -linear_lo)
    shifted = mul_add(y, bend - linear_hi, rounder)
    r = mul_add(y, bend, residual(rounder - shifted, y, linear_hi))
    result = y / mul_add(_power_of_two(r), exp_power(shifted.bits), scale) * scale
    return select(x > saturated, x, result)
