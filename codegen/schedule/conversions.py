"""Moves a value from the registers of one type to those of another."""

from ..dtypes import DTYPES, DType
from ..ir.algebra import constant
from ..ir.intrinsics import signed
from ..ir.nodes import Expr
from ..ir.primitives import apply
from ..ir.vectors import MASKS, VECTORS, VectorType
from .shape import Parts


def splat(value: Expr, register: VectorType) -> Expr:
    return apply(f"splat_{register}", value)


def bits_as(parts: Parts, register: DType) -> Parts:
    if parts[0].dtype is register:
        return parts
    return tuple(apply(f"{register}_bits_of_{part.dtype}", part) for part in parts)


def converted(parts: Parts, register: VectorType) -> Parts:
    """By the one primitive that there is for the pair of types."""
    source = parts[0].dtype
    if source is register:
        return parts
    if source.bits == register.bits:
        return tuple(apply(f"{register}_from_{source}", part) for part in parts)
    if source.bits > register.bits:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return tuple(apply(f"{register}_from_{source}", *pair) for pair in pairs)
    sides = ("low", "high")
    return tuple(apply(f"{register}_from_{s}_{source}", part) for part in parts for s in sides)


def resized_mask(parts: Parts, bits: int) -> Parts:
    return converted(parts, MASKS[bits])


def resized_integer(parts: Parts, register: VectorType) -> Parts:
    """Extends by the source's sign, or drops the high bits."""
    source = parts[0].dtype
    if source.bits < register.bits:
        parts = converted(parts, VECTORS[DTYPES[source.compute].accumulated])
    elif source.bits > register.bits:
        parts = converted(bits_as(parts, VECTORS[signed(source)]), VECTORS[signed(register)])
    return bits_as(parts, register)


def wrapped(parts: Parts, dtype: DType, register: VectorType) -> Parts:
    """Brings an integer that is narrower than its lanes back into its range."""
    spare = register.bits - dtype.bits
    if not dtype.is_integer or not spare:
        return parts
    if dtype.kind == "unsigned":
        ones = splat(constant(dtype.limits[1], register.element), register)
        return tuple(apply(f"and_{register}", part, ones) for part in parts)
    count = splat(constant(spare, register.element), register)
    raised = (apply(f"shift_left_{register}", part, count) for part in parts)
    return tuple(apply(f"shift_right_{register}", part, count) for part in raised)
