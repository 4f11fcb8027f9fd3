"""Reduction of an angle to a whole number of quarter turns and a rest of about pi / 4 at most."""

from collections.abc import Callable
from math import pi
from typing import NamedTuple

from .language import (
    HAS_FMA,
    Fitted,
    Pair,
    Rare,
    Value,
    fast_two_sum,
    intrinsic,
    mul_add,
    residual,
    select,
    two_product,
    two_sum,
)

FITTED = Fitted("angle")


class Angle(NamedTuple):
    """quarters pi / 2 + rest - excess, where |excess| is at most about half of the gap below 1.

    At either zero the excess is +0, so that subtracting it keeps the sign of the rest.
    """

    rest: Value
    excess: Value
    quarters: Value  # an integer, of which only the low two bits count

    @property
    def is_odd(self) -> Value:
        return (self.quarters << (self.rest.format.bits - 1)).signed_bits < 0


def flip(x: Value, sign: Value) -> Value:
    """Negates x if the top bit of the integer `sign` is set."""
    return (x.bits ^ (sign & x.format.sign_bit)).as_float


def _nearest_multiple(x: Value, step: float) -> Value:
    """For a power of two that is not far below x."""
    rounder = x.format.rounder * step
    return (x + rounder) - rounder


def reduce_near(x: Value) -> Angle:
    """Cody and Waite's reduction, with pi / 2 in three parts."""
    leading, middle, trailing = FITTED.parts("quarter_turn", x)
    shifted = mul_add(x, FITTED.constant("two_over_pi", x), x.format.rounder)
    n = shifted - x.format.rounder
    # This is rounded to the spacing of the floats below 1. So is `first`, unless n is 0, and
    # their difference is therefore exact.
    coarse = mul_add(n, middle, 0.75) - 0.75
    first = residual(x, n, leading)
    excess = mul_add(n, trailing, residual(-coarse, n, -middle))
    return Angle(first - coarse, excess, shifted.bits)


def reduce_half_turns(x: Value) -> Angle:
    """Of pi x, for |x| <= 1/2."""
    shifted = mul_add(x, 2, x.format.rounder)
    rest = two_product(mul_add(shifted - x.format.rounder, -0.5, x), pi)
    return Angle(rest.hi, -rest.lo, shifted.bits)


def _quarter_terms(x: Value) -> list[tuple[Value, float]]:
    """Floats whose sum is x / (pi / 2) less some whole turns, each with a bound on its size.

    x = m 2^e, where e is shared by a group of binades and m is an integer. Multiples of 4 in
    2^e / (pi / 2) then add only whole turns, so the tables hold that number without them.
    """
    form = x.format
    group_bits, parts = form.pick((2, 4), (6, 5))
    group = x.bits >> (form.fraction_bits + group_bits)
    within_group = x.bits & (form.sign_bit | ((1 << (form.fraction_bits + group_bits)) - 1))
    m = (within_group + x.constant(1 / form.epsilon).bits).as_float
    bound = 4 * 2.0 ** (1 << group_bits) / form.epsilon
    terms = []
    for part in range(parts):
        product = two_product(m, FITTED.lookup(f"quarters_{part}", group))
        terms += [(product.hi, bound), (product.lo, bound * form.epsilon)]
        bound *= form.epsilon
    return terms


def _fixed_point_sums(terms: list[tuple[Value, float]]) -> list[Value]:
    """Their sum less some multiple of 4, in three parts of which the first two are exact."""
    epsilon = terms[0][0].format.epsilon
    coarse = 16 * epsilon  # ten terms of up to 2 then add without rounding
    steps = (coarse, coarse * 4 * epsilon)
    pieces: list[list[Value]] = [[], [], []]
    for term, bound in terms:
        rest = mul_add(intrinsic("round", term * 0.25), -4, term) if bound > 2 else term
        for level, step in enumerate(steps):
            if bound > step / 2:
                pieces[level].append(_nearest_multiple(rest, step))
                rest -= pieces[level][-1]
        pieces[-1].append(rest)
    return [sum(others, start=first) for first, *others in pieces]


def reduce_far(x: Value) -> Angle:
    """Payne and Hanek's reduction, in floating point. Infinity gives NaN."""
    leading, middle, _ = FITTED.parts("quarter_turn", x)
    large, medium, small = _fixed_point_sums(_quarter_terms(x))
    shifted = large + x.format.rounder
    head = two_sum(large - (shifted - x.format.rounder), medium)
    fraction = Pair(head.hi, head.lo + small)
    product = two_product(fraction.hi, leading)
    cross = mul_add(fraction.hi, middle, fraction.lo * leading)
    rest = fast_two_sum(product.hi, product.lo + cross)
    return Angle(rest.hi + (x - x), -rest.lo, shifted.bits)


def of_angle(x: Value, finish: Callable[[Angle], Value]) -> Rare:
    # Beyond this, the rounding of x / (pi / 2) leaves too large a rest.
    limit = x.format.pick(select(HAS_FMA, x.constant(2.0**20), 2.0**18), x.constant(2.0**40))
    return Rare(finish(reduce_near(x)), abs(x) > limit, lambda x: finish(reduce_far(x)))
