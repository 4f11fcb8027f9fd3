"""`x.shape` and its kind."""

import math

from ...errors import did_you_mean
from ...ir import algebra
from ..syntax import SHAPE_ATTRIBUTES, VIEW_ATTRIBUTES
from .builder import Builder
from .forms import length_value
from .items import Item, Limits, Selection, as_value, describe
from .reducing import reduced
from .shapes import size
from .shaping import moved, raveled, transposed
from .values import Mistake, Type, Value, count, literal


def _limit(limits: Limits, name: str) -> Value:
    dtype = limits.dtype.real
    known: dict[str, float] = dict(zip(("min", "max"), dtype.limits))
    if dtype.is_inexact:
        epsilon, most = 2.0 ** (1 - dtype.significand), 2 ** (dtype.bits - dtype.significand - 1)
        greatest, tiny = math.ldexp(2 - epsilon, most - 1), math.ldexp(1, 2 - most)
        known = {"min": -greatest, "max": greatest, "eps": epsilon, "tiny": tiny}
    if name not in known:
        raise Mistake(f"the limits of {dtype} are {', '.join(known)}")
    return literal(known[name])


def attribute(builder: Builder, item: Item, name: str) -> Item:
    if isinstance(item, Limits):
        return _limit(item, name)
    if isinstance(item, Selection) and name == "size":
        return count(reduced(builder, "sum", item.mask, range(len(item.mask.shape))).expr)
    value = as_value(builder, item)
    rank = len(value.shape)
    match name:
        case "shape":
            return tuple(map(length_value, value.shape))
        case "size":
            return length_value(size(value.shape))
        case "ndim":
            return literal(rank)
        case "dtype":
            return value.dtype
        case "flat":
            return raveled(builder, value)
        case "T":
            return transposed(value, range(rank)[::-1])
        case "mT" if rank > 1:
            return moved(value, rank - 2, rank)
        case "real" | "imag":
            return value.holding(
                algebra.unary(name, value.expr), Type(value.dtype.real, value.type.weak)
            )
    suggestion = "" if name == "mT" else did_you_mean(name, (*SHAPE_ATTRIBUTES, *VIEW_ATTRIBUTES))
    raise Mistake(f"{describe(value)} has no attribute '{name}'{suggestion}")
