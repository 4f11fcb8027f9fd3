"""Sums and products together with their rounding errors, barring overflow and underflow."""

from typing import NamedTuple

from .values import HAS_FMA, Operand, Value, mul_add, select


class Pair(NamedTuple):
    """The number hi + lo, where lo is much the smaller."""

    hi: Value
    lo: Value


def fast_two_sum(a: Operand, b: Value) -> Pair:
    """Needs |a| >= |b|, or a = 0."""
    total = a + b
    return Pair(total, b - (total - a))


def two_sum(a: Operand, b: Value) -> Pair:
    total = a + b
    b_part = total - a
    return Pair(total, (a - (total - b_part)) + (b - b_part))


def split(x: Value) -> Pair:
    """hi has half of the significand, so that the product of two such is exact."""
    hi = (x.bits & (-1 << x.format.pick(12, 27))).as_float
    return Pair(hi, x - hi)


def two_product(a: Value, b: Operand) -> Pair:
    product = a * b
    x, y = split(a), split(b if isinstance(b, Value) else a.constant(b))
    by_halves = x.hi * y.hi - product + x.hi * y.lo + x.lo * y.hi + x.lo * y.lo
    return Pair(product, select(HAS_FMA, mul_add(a, b, -product), by_halves))


def residual(c: Operand, a: Value, b: Operand) -> Value:
    """c - a * b for c near a * b, rounded once on every target."""
    product = two_product(a, b)
    fused = mul_add(-a, b, c) if isinstance(b, Value) else mul_add(a, -b, c)
    return select(HAS_FMA, fused, c - product.hi - product.lo)


def product_plus(a: Value, b: Operand, c: Operand) -> Value:
    """a * b + c for c well below a * b: on every target, nearly as good as one rounding."""
    product = two_product(a, b)
    return select(HAS_FMA, mul_add(a, b, c), product.hi + (product.lo + c))
