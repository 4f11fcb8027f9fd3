"""Arrays made of other arrays' elements, and of constants. Most stay lazy, and copy nothing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce

from ...dtypes import DType
from ...ir import algebra
from ...ir.algebra import ONE, TRUE, ZERO, both
from ...ir.lengths import element_count
from ...ir.nodes import POSITION, Array, Expr
from ...ir.statements import Check
from ...model import Constant
from .builder import Builder
from .nests import MAX_LISTED
from .shapes import (
    Shape,
    along_one_row,
    as_length,
    axes,
    flat_index,
    rearranged,
    size,
    view,
)
from .values import Mistake, Type, Value, convert, join, literal, promoted

_UNEQUAL = "the arrays to join have unequal lengths"


def transposed(value: Value, order: Sequence[int]) -> Value:
    """Axis k of the result is axis `order[k]` of the value."""
    own = axes(len(order))
    indices = [own[order.index(k)] for k in range(len(order))]
    return rearranged(value, indices, tuple(value.shape[k] for k in order))


def moved(value: Value, source: int, target: int) -> Value:
    order = [k for k in range(len(value.shape)) if k != source]
    return transposed(value, [*order[:target], source, *order[target:]])


def with_new_axis(value: Value, place: int) -> Value:
    own = axes(len(value.shape) + 1)
    shape = (*value.shape[:place], ONE, *value.shape[place:])
    return rearranged(value, [*own[:place], *own[place + 1 :]], shape)


def part_at(value: Value, leading: Sequence[Expr]) -> Value:
    """The array that its first indices pick. They must be in range."""
    shape = value.shape[len(leading) :]
    return rearranged(value, [*leading, *axes(len(shape))], shape)


def raveled(builder: Builder, value: Value) -> Value:
    if len(value.shape) == 1:
        return value
    flat = along_one_row([value.expr], value.shape) if value.shape else [value.expr]
    expr = flat[0] if flat else algebra.load(builder.copy(value).expr.detail, POSITION)
    return Value(expr, value.type, (size(value.shape),), value.valid)


def reshaped(builder: Builder, value: Value, lengths: Sequence[Expr]) -> Value:
    """One length may be a literal -1, for whatever the others leave."""
    row, what = raveled(builder, value), "a length of reshape()"
    open_places = [k for k, n in enumerate(lengths) if n.is_constant and n.detail == -1]
    if len(open_places) > 1:
        raise Mistake("only one length of reshape() may be -1")
    shape = [
        ONE if k in open_places else builder.require_length(n, what) for k, n in enumerate(lengths)
    ]
    for place in open_places:
        known = size(tuple(shape))
        builder.check(Check(algebra.compare("less", ZERO, known), "value", f"{what} is ambiguous"))
        shape[place] = as_length(algebra.binary("floor_divide", row.shape[0], known))
    is_exact = len(shape) == len(open_places) or tuple(shape) == value.shape
    message = "reshape() cannot change the number of elements"
    same = (
        TRUE
        if is_exact
        else builder.require_equal(row.shape[0], element_count(tuple(shape)), message)
    )
    row = replace(row, valid=both(row.valid, same))
    return rearranged(row, [flat_index(tuple(shape))], tuple(shape))


def as_last_axis(builder: Builder, value: Value, along: Sequence[int]) -> Value:
    kept = [k for k in range(len(value.shape)) if k not in along]
    value = transposed(value, [*kept, *along])
    if len(along) == 1:
        return value
    lengths = [*value.shape[: len(kept)], size(value.shape[len(kept) :])]
    return reshaped(builder, value, lengths) if kept else raveled(builder, value)


def _alike(builder: Builder, parts: Sequence[Value], free_axis: int | None = None) -> list[Value]:
    """In one type, and checked to have one shape."""
    first, type = parts[0], promoted(parts)
    valid = both(*(part.valid for part in parts))
    for part in parts:
        if len(part.shape) != len(first.shape):
            raise Mistake(f"{first.rank_name} cannot be joined with {part.rank_name}")
        for axis, lengths in enumerate(zip(first.shape, part.shape, strict=True)):
            valid = (
                valid
                if axis == free_axis
                else both(valid, builder.require_equal(*lengths, _UNEQUAL))
            )
    return [replace(convert(part, type), valid=valid) for part in parts]


def stacked(builder: Builder, parts: Sequence[Value]) -> Value:
    """Along a new first axis. A few parts stay in registers, and an index chooses among them."""
    if not parts:
        return replace(literal(0.0), shape=(ZERO,))
    parts = _alike(builder, parts)
    first, shape = parts[0], (algebra.integer(len(parts)), *parts[0].shape)
    if len(parts) <= MAX_LISTED:
        axis, expr = axes(len(shape))[0], parts[-1].expr
        for place, part in reversed(list(enumerate(parts[:-1]))):
            is_here = algebra.compare("equal", axis, algebra.integer(place))
            expr = algebra.select(is_here, part.expr, expr)
        return Value(expr, first.type, shape, first.valid)
    if not first.shape and all(part.expr.is_constant for part in parts):
        return _table([part.expr.detail for part in parts], shape, first.type)
    result = builder.new_value("stacked", first.type, shape)
    for place, part in enumerate(parts):
        builder.fill(part_at(result, [algebra.integer(place)]), part.expr)
    return result


def concatenated(builder: Builder, parts: Sequence[Value], axis: int) -> Value:
    parts = _alike(builder, parts, axis)
    first, own = parts[0], axes(len(parts[0].shape))
    total = reduce(algebra.add, (part.shape[axis] for part in parts))
    total = builder.require_length(total, "the length of concatenate()")
    result = builder.new_value(
        "joined", first.type, (*first.shape[:axis], total, *first.shape[axis + 1 :])
    )
    start = ZERO
    for part in parts:
        indices = [algebra.add(start, each) if k == axis else each for k, each in enumerate(own)]
        builder.fill(rearranged(result, indices, part.shape), part.expr)
        start = algebra.add(start, part.shape[axis])
    return result


def _table(values: Sequence[complex], shape: Shape, type: Type) -> Value:
    def loaded(numbers: Sequence[complex], dtype: DType) -> Expr:
        array = Array("table", dtype, "table", len(numbers) or 1, tuple(numbers) or (0,))
        return view(array, shape, type).expr

    dtype = type.dtype.computed
    if dtype.kind != "complex":
        return Value(loaded(values, dtype), type, shape)
    real, imag = (
        loaded([z.real for z in values], dtype.real),
        loaded([z.imag for z in values], dtype.real),
    )
    return Value(algebra.make_complex(real, imag, dtype), type, shape)


@lru_cache(maxsize=256)  # so that every mention reads the same table
def constant_value(constant: Constant) -> Value:
    if constant.dtype is None and not constant.shape:
        return literal(constant.values[0])
    type = (
        Type(constant.dtype)
        if constant.dtype
        else join(literal(n).type for n in (*constant.values, False))
    )
    if not constant.shape:
        return Value(algebra.constant(constant.values[0], type.dtype.computed), type)
    return _table(constant.values, tuple(map(algebra.integer, constant.shape)), type)
