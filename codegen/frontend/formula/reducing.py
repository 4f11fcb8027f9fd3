"""Reductions along some axes of an array, and the products that are made of them."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import product
from math import prod

from ...dtypes import BOOL, FLOAT64, INT64, promote
from ...ir import algebra
from ...ir.accumulators import Accumulator
from ...ir.algebra import ZERO, both
from ...ir.cost import is_slow
from ...ir.nodes import POSITION, Expr, walk
from ...ir.ranges import slope
from ...ir.statements import Check, ReductionKind
from . import operators
from .builder import Builder, store_to
from .shapes import along_one_row, axes, rearranged, size
from .shaping import moved, part_at, raveled, with_new_axis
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


def _strided_loads(value: Value, axis: Expr) -> int:
    loads = (expr for expr in walk([value.expr]) if expr.op == "load")
    return sum(slope(load.args[0], axis) not in (0, 1) for load in loads)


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
    rows = wide(rows) if kind == "sum" else rows
    if is_pairwise and rows.shape[-2].span[1] > _MAX_TOTALS:
        across, along = (_strided_loads(rows, axis) for axis in axes(2))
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
        if flat := along_one_row([value.expr], value.shape):
            value, along = Value(flat[0], value.type, (size(value.shape),), value.valid), [0]
        elif kind not in _COMBINERS or (builder.is_recording and kind != "sum"):
            value, along = raveled(builder, value), [0]
    for axis in sorted(along, reverse=True):
        value = _reduce_last_axis(builder, kind, moved(value, axis, len(value.shape)))
    return value


def _contracted(builder: Builder, factors: Sequence[Value], count: int) -> Value:
    """The sum, over their last `count` axes, of the factors' product."""
    terms = builder.elementwise(
        factors, lambda each: [reduce(partial(operators.binary, "*"), each)]
    )[0]
    rank = len(terms.shape)
    return convert(reduced(builder, "sum", terms, range(rank - count, rank)), terms.type)


def _reused(builder: Builder, factor: Value) -> Value:
    return builder.materialise(
        factor, lambda e: is_slow(e) or (e.op != "load" and e.dtype.is_inexact)
    )


def matrix_product(builder: Builder, left: Value, right: Value) -> Value:
    if not left.shape or not right.shape:
        raise Mistake("'@' multiplies rows and matrices, not single values", "use '*'")
    has_rows, has_columns = len(left.shape) > 1, len(right.shape) > 1
    left = _reused(builder, left) if has_columns else left
    right = _reused(builder, right) if has_rows else right
    if has_columns:
        right = moved(right, len(right.shape) - 2, len(right.shape))
    same = builder.require_equal(left.shape[-1], right.shape[-1], "'@' needs equal inner lengths")
    right = Value(
        right.expr, right.type, (*right.shape[:-1], left.shape[-1]), both(right.valid, same)
    )
    if has_rows and has_columns:
        left = with_new_axis(left, len(left.shape) - 1)
        right = with_new_axis(right, len(right.shape) - 2)
    return _contracted(builder, [left, right], 1)


def _subscripts(text: str, operands: Sequence[Value]) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with digits in place of '...'."""
    inputs, arrow, output = text.replace(" ", "").partition("->")
    written = inputs.split(",")
    if len(written) != len(operands):
        raise Mistake(
            f"einsum has subscripts for {len(written)} arrays, but is given {len(operands)}"
        )
    digits, terms = "76543210", []
    for term, operand in zip(written, operands, strict=True):
        letters = term.replace("...", "", 1)
        terms.append(term.replace("...", digits[len(digits) - len(operand.shape) + len(letters) :]))
        if len(terms[-1]) != len(operand.shape) or not all(map(str.isalpha, letters)):
            raise Mistake(f"einsum has the subscripts '{term}' for {operand.rank_name}")
    used = "".join(terms)
    if not arrow:
        output = "..." + "".join(sorted(c for c in used if c.isalpha() and used.count(c) == 1))
    output = output.replace("...", "".join(digit for digit in digits if digit in used))
    if len(set(output)) < len(output) or not set(output) <= set(used):
        raise Mistake("each subscript of einsum's result must be there once, and be an array's")
    return terms, output


def einsum(builder: Builder, text: str, operands: Sequence[Value]) -> Value:
    terms, output = _subscripts(text, operands)
    letters = list(dict.fromkeys(output + "".join(terms)))
    symbols, factors = dict(zip(letters, axes(len(letters)), strict=True)), []
    for term, operand in zip(terms, operands, strict=True):
        lengths, valid = dict[str, Expr](), operand.valid
        for letter, length in zip(term, operand.shape, strict=True):
            first = lengths.setdefault(letter, length)
            valid = both(valid, builder.require_equal(first, length, f"'{letter}' has two lengths"))
        shape = tuple(lengths.get(letter, algebra.ONE) for letter in letters)
        factor = rearranged(operand, [symbols[letter] for letter in term])
        factors.append(Value(factor.expr, factor.type, shape, valid))
    return _contracted(builder, factors, len(letters) - len(output))
