"""Reductions along some axes of an array."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import product
from math import prod

from ...dtypes import BOOL, FLOAT64, INT64, promote
from ...ir import algebra
from ...ir.accumulators import Accumulator
from ...ir.algebra import ZERO, both
from ...ir.contractions import strided_loads
from ...ir.nodes import POSITION
from ...ir.statements import Check, ReductionKind
from .builder import Builder, store_to
from .contraction import contracted
from .shapes import along_one_row, axes, rearranged, size
from .shaping import moved, part_at, raveled
from .values import Mistake, Type, Value, convert, truth

REDUCTIONS: dict[str, ReductionKind] = {
    "sum": "sum",
    "min": "min",
    "max": "max",
    "argmin": "argmin",
    "argmax": "argmax",
    "any": "max",
    "all": "min",
}
_COMBINERS = {"sum": "add", "min": "minimum", "max": "maximum"}
_MAX_UNROLLED = 4  # as many as a sum adds before it widens
_MAX_TOTALS = 4  # that fusion puts in one map


def wide(value: Value) -> Value:
    dtype = value.dtype
    return convert(value, Type(promote(dtype, FLOAT64) if dtype.is_inexact else dtype.accumulated))


def _unrolled(kind: ReductionKind, rows: Value) -> Value:
    """Stays lazy, so that a short axis such as that of x, y and z makes no array."""
    *shape, length = rows.shape
    rows = wide(rows) if kind == "sum" and not rows.dtype.is_inexact else rows
    places = ([*axes(len(shape)), algebra.integer(k)] for k in range(length.detail))
    terms = [rearranged(rows, place).expr for place in places]
    total = reduce(partial(algebra.binary, _COMBINERS[kind]), terms)
    result = Value(total, rows.type, tuple(shape), rows.valid)
    return wide(result) if kind == "sum" else result


def _row_by_row(builder: Builder, kind: ReductionKind, rows: Value) -> Value:
    """The vectors run along the reduced axis. A few neighbouring totals share one pass."""
    *shape, length = rows.shape
    type = Type(INT64) if kind.startswith("arg") else rows.type
    if not shape:
        return Value(builder.reduce(kind, rows.expr, length), type)
    result, together = builder.new_value(kind, type, tuple(shape)), list[int]()
    while shape and shape[-1].is_constant and prod(together) * shape[-1].detail <= _MAX_TOTALS:
        together.insert(0, shape.pop().detail)
    with builder.looping(tuple(shape), result.expr.detail) as counters:
        places = [[*counters, *map(algebra.integer, k)] for k in product(*map(range, together))]
        totals = [builder.reduce(kind, part_at(rows, place).expr, length) for place in places]
        for place, total in zip(places, totals, strict=True):
            builder.emit(store_to(part_at(result, place).expr, total))
    return result


def _side_by_side(builder: Builder, kind: ReductionKind, rows: Value) -> Value:
    """The vectors run along the result's last axis, as for the sums of a matrix's columns."""
    *outer, width, length = rows.shape
    result = builder.new_value(kind, rows.type, (*outer, width))
    with builder.looping(tuple(outer), result.expr.detail) as counters:
        totals = part_at(result, counters)
        builder.fill(totals, Accumulator(kind, rows.expr.dtype).start()[0])
        with builder.looping((length,)) as (step,):
            terms = rearranged(rows, [*counters, POSITION, step]).expr
            builder.fill(totals, algebra.binary(_COMBINERS[kind], totals.expr, terms))
    return result


def _reduce_last_axis(builder: Builder, kind: ReductionKind, rows: Value) -> Value:
    # Pair by pair, a gradient would share a tie unevenly.
    is_pairwise = kind == "sum" or (kind in _COMBINERS and not builder.is_recording)
    is_pairwise, length = is_pairwise and len(rows.shape) > 1, rows.shape[-1]
    if is_pairwise and length.is_constant and 0 < length.detail <= _MAX_UNROLLED:
        return _unrolled(kind, rows)
    if kind == "sum" and (totals := contracted(builder, rows, 1, wide(rows).type)):
        return totals
    rows = wide(rows) if kind == "sum" else rows
    if is_pairwise and rows.shape[-2].span[1] > _MAX_TOTALS:
        across, along = (strided_loads(rows.expr, axis) for axis in axes(2))
        if across < along:
            return _side_by_side(builder, kind, rows)
    return _row_by_row(builder, kind, rows)


def reduced(builder: Builder, name: str, value: Value, along: Sequence[int]) -> Value:
    """One of REDUCTIONS, along these axes. A sum is wide."""
    kind = REDUCTIONS[name]
    if name in ("any", "all"):
        value = value.holding(truth(value), Type(BOOL))
    elif name != "sum":
        if value.dtype.kind == "complex":
            raise Mistake(f"complex numbers have no order, so {name} doesn't take {value.dtype}")
        test = both(*(algebra.compare("less", ZERO, value.shape[axis]) for axis in along))
        builder.check(Check(test, "value", f"an empty row has no {name}", needs_no_data=True))
    if len(along) == len(value.shape) > 1:
        keeps_rows = builder.has_contracted and kind in _COMBINERS and not builder.is_recording
        if not keeps_rows and (flat := along_one_row([value.expr], value.shape)):
            value, along = Value(flat[0], value.type, (size(value.shape),), value.valid), [0]
        elif kind not in _COMBINERS or (builder.is_recording and kind != "sum"):
            value, along = raveled(builder, value), [0]
    for axis in sorted(along, reverse=True):
        value = _reduce_last_axis(builder, kind, moved(value, axis, len(value.shape)))
    return value
