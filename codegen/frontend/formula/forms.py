"""The functions that the compiler itself provides. The prelude writes all others with these.

Each takes what Python would pass to it, after the `Context`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from ...dtypes import FLOAT64, INT64, DType
from ...ir import algebra
from ...ir.algebra import ONE, ZERO
from ...ir.lengths import element_count
from ...ir.nodes import POSITION, Expr
from ...model import Formula
from . import indexing, operators, products, reducing, shaping
from .builder import Builder
from .builtins import make_complex
from .items import (
    Item,
    Limits,
    Selection,
    as_axes,
    as_axis,
    as_dtype,
    as_lengths,
    as_number,
    as_value,
    describe,
)
from .shapes import Shape, size
from .values import NONE, Mistake, Type, Value, as_index, convert, count, literal, promoted


class Context(Protocol):
    builder: Builder
    formula: Formula
    t: DType
    default_dtype: DType  # of `zeros` and its kind


FORMS: dict[str, Callable[..., Item]] = {}
ELEMENTWISE_FORMS = ("astype", "complex", "float", "int")
_FIRST, _FALSE = literal(0), literal(False)


def _form(*names: str) -> Callable[[Callable[..., Item]], Callable[..., Item]]:
    def register(function: Callable[..., Item]) -> Callable[..., Item]:
        FORMS.update(dict.fromkeys(names, function))
        return function

    return register


def length_value(length: Expr) -> Value:
    return literal(length.detail) if length.is_constant else count(length)


# ---- Types ----


@_form("astype")
def _astype(at: Context, x: Item, dtype: Item, /, *, copy: Item = NONE) -> Value:
    return operators.cast(as_value(at.builder, x, "x"), as_dtype(dtype))


@_form("int")
def _int(at: Context, x: Item, /) -> Value:
    value = as_value(at.builder, x)
    return value if value.exact is not None else convert(value, Type(INT64, weak=True, counts=True))


@_form("float")
def _float(at: Context, x: Item, /) -> Value:
    if x in ("inf", "-inf", "nan"):
        return literal(float(str(x)))
    return convert(as_value(at.builder, x), Type(FLOAT64, weak=True))


@_form("complex")
def _complex(at: Context, real: Item, imag: Item = _FIRST) -> Value:
    parts = [as_value(at.builder, part) for part in (real, imag)]
    if any(part.dtype.kind == "complex" for part in parts):
        raise Mistake("complex() takes real numbers")
    floats = [p if p.dtype.is_inexact else convert(p, Type(FLOAT64, weak=True)) for p in parts]
    return at.builder.elementwise(floats, lambda each: [make_complex(*each)])[0]


@_form("finfo", "iinfo")
def _limits(at: Context, dtype: Item, /) -> Limits:
    return Limits(as_dtype(dtype))


@_form("builtin.default_dtype")
def _default_dtype(at: Context, like: Item = NONE, /) -> DType:
    """Of a new array, or of one that is filled with a value."""
    if like is NONE:
        return at.default_dtype
    value = as_value(at.builder, like)
    return (
        at.t if value.type == Type(FLOAT64, weak=True) and at.t.kind == "floating" else value.dtype
    )


@_form("builtin.narrow")
def _narrow(at: Context, total: Item, like: Item, /) -> Value:
    """A wide float, in the precision of the array that it came from."""
    value, type = as_value(at.builder, total), as_value(at.builder, like).type
    if not type.dtype.is_inexact:
        return value
    return convert(
        value, type if value.dtype.kind == "complex" else Type(type.dtype.real, type.weak)
    )


@_form("builtin.kind")
def _kind(at: Context, x: Item, /) -> str:
    return as_value(at.builder, x).dtype.kind


@_form("builtin.is_differentiated")
def _is_differentiated(at: Context, /) -> Value:
    """Whether this is traced for a gradient, which may be cheaper by another method."""
    return literal(at.builder.is_recording)


# ---- Making ----


@_form("len", "builtin.len")
def _len(at: Context, x: Item, /) -> Value:
    if isinstance(x, tuple):
        return literal(len(x))
    if isinstance(x, Selection):
        return count(reducing.reduced(at.builder, "sum", x.mask, range(len(x.mask.shape))).expr)
    if not isinstance(x, Value) or not x.shape:
        raise Mistake(
            f"{describe(x)} has no length, and no items", "declare a row in the signature"
        )
    return count(x.shape[0])


@_form("range")
def _range(at: Context, *ends: Item) -> Value:
    raise Mistake("'range' is written only in 'for i in range(...)'", "arange(n) is an array")


@_form("arange", "builtin.arange")
def _arange(
    at: Context, start: Item, stop: Item = NONE, step: Item = NONE, dtype: Item = NONE
) -> Value:
    builder = at.builder
    given = (_FIRST, start) if stop is NONE else (start, stop)
    ends = [as_value(builder, end) for end in (*given, literal(1) if step is NONE else step)]
    if any(end.shape for end in ends):
        raise Mistake("arange takes single values")
    if any(end.dtype.is_inexact for end in ends):
        type = promoted(ends)
        first, last, stride = (algebra.cast(end.expr, FLOAT64) for end in ends)
        steps = algebra.binary("divide", algebra.subtract(last, first), stride)
        whole = algebra.cast(steps, INT64)
        is_short = algebra.compare("less", algebra.cast(whole, FLOAT64), steps)
        length = algebra.maximum(algebra.add(whole, algebra.cast(is_short, INT64)), ZERO)
        element = algebra.add(first, algebra.multiply(algebra.cast(POSITION, FLOAT64), stride))
        row = convert(Value(element, Type(FLOAT64, weak=True)), type)
    else:
        first, last, stride = (as_index(end, "a length") for end in ends)
        indexing.require_step(builder, stride)
        is_plain = first is ZERO and stride is ONE
        length = (
            algebra.maximum(last, ZERO) if is_plain else indexing.range_length(first, last, stride)
        )
        row = count(algebra.add(first, algebra.multiply(POSITION, stride)))
    row = replace(row, shape=(builder.require_length(length, "the length of arange()"),))
    return row if dtype is NONE else operators.cast(row, as_dtype(dtype))


@_form("array", "asarray", "ascontiguousarray", "copy")
def _array(at: Context, x: Item, /, dtype: Item = NONE) -> Value:
    """An assignment is what copies, so this need not."""
    value = as_value(at.builder, x)
    return value if dtype is NONE else operators.cast(value, as_dtype(dtype))


@_form("broadcast_to")
def _broadcast_to(at: Context, x: Item, /, shape: Item) -> Value:
    builder, value = at.builder, as_value(at.builder, x)
    lengths = tuple(
        builder.require_length(n, "the length of an array") for n in as_lengths(builder, shape)
    )
    if len(value.shape) > len(lengths):
        raise Mistake(f"{value.rank_name} cannot be broadcast to fewer dimensions")
    return replace(builder.stretched(value, lengths), shape=lengths, exact=None)


# ---- Shaping ----


@_form("transpose", "permute_dims")
def _transpose(at: Context, x: Item, /, axes: Item = NONE) -> Value:
    value = as_value(at.builder, x)
    order = as_axes(axes, len(value.shape))
    if len(order) != len(value.shape):
        raise Mistake("transpose needs each axis once")
    return shaping.transposed(value, order[::-1] if axes is NONE else order)


@_form("moveaxis")
def _moveaxis(at: Context, x: Item, /, source: Item, destination: Item) -> Value:
    value = as_value(at.builder, x)
    return shaping.moved(
        value, *(as_axis(axis, len(value.shape)) for axis in (source, destination))
    )


@_form("reshape")
def _reshape(at: Context, x: Item, /, shape: Item) -> Value:
    return shaping.reshaped(at.builder, as_value(at.builder, x), as_lengths(at.builder, shape))


@_form("ravel", "flatten")
def _ravel(at: Context, x: Item, /) -> Value:
    return shaping.raveled(at.builder, as_value(at.builder, x))


def _arrays(at: Context, arrays: Item) -> Sequence[Value]:
    if not isinstance(arrays, tuple) or not arrays:
        raise Mistake(f"expected a tuple of arrays, not {describe(arrays)}", "write f((a, b))")
    return [as_value(at.builder, each) for each in arrays]


@_form("stack")
def _stack(at: Context, arrays: Item, /, axis: Item = _FIRST) -> Value:
    whole = shaping.stacked(at.builder, _arrays(at, arrays))
    return shaping.moved(whole, 0, as_axis(axis, len(whole.shape)))


def _concatenated(at: Context, parts: Sequence[Value], axis: Item) -> Value:
    if axis is NONE:
        parts, axis = [shaping.raveled(at.builder, part) for part in parts], _FIRST
    return shaping.concatenated(at.builder, parts, as_axis(axis, len(parts[0].shape)))


@_form("concatenate")
def _concatenate(at: Context, arrays: Item, /, axis: Item = _FIRST) -> Value:
    return _concatenated(at, _arrays(at, arrays), axis)


def _at_least(value: Value, rank: int, place: int = 0) -> Value:
    return (
        value if len(value.shape) >= rank else _at_least(shaping.with_new_axis(value, place), rank)
    )


@_form("hstack")
def _hstack(at: Context, arrays: Item, /) -> Value:
    parts = [_at_least(part, 1) for part in _arrays(at, arrays)]
    return _concatenated(at, parts, literal(int(len(parts[0].shape) > 1)))


@_form("vstack")
def _vstack(at: Context, arrays: Item, /) -> Value:
    return _concatenated(at, [_at_least(part, 2) for part in _arrays(at, arrays)], _FIRST)


@_form("column_stack")
def _column_stack(at: Context, arrays: Item, /) -> Value:
    return _concatenated(
        at, [_at_least(p, 2, len(p.shape)) for p in _arrays(at, arrays)], literal(1)
    )


@_form("nonzero")
def _nonzero(at: Context, x: Item, /) -> Item:
    value = as_value(at.builder, x)
    if not value.shape:
        raise Mistake("nonzero takes an array, not a single value")
    return tuple(indexing.selected_positions(at.builder, operators.cast(value, as_dtype("bool"))))


def _grid(at: Context, given: Sequence[Item]) -> Shape:
    lengths = as_lengths(at.builder, given[0] if len(given) == 1 else tuple(given))
    return tuple(at.builder.require_length(n, "a length of ndindex()") for n in lengths)


@_form("ndindex")
def _ndindex(at: Context, *lengths: Item) -> Value:
    raise Mistake("'ndindex' is written only in 'for i, j in ndindex(...)'")


@_form("builtin.grid")
def _grid_lengths(at: Context, *lengths: Item) -> Item:
    """The arguments of `ndindex`, as one tuple."""
    return tuple(map(length_value, _grid(at, lengths)))


@_form("builtin.grid_size")
def _grid_size(at: Context, grid: Item, /) -> Value:
    return length_value(element_count(_grid(at, [grid])))


@_form("builtin.grid_point")
def _grid_point(at: Context, grid: Item, place: Item, /) -> Item:
    """The indices at this place, counted in C order."""
    rest, indices = as_index(as_value(at.builder, place), "a place"), list[Value]()
    for length in reversed(_grid(at, [grid])):
        indices.insert(0, count(algebra.binary("remainder", rest, length)))
        rest = algebra.binary("floor_divide", rest, length)
    return tuple(indices)


# ---- Reducing ----


@_form("builtin.reduce")
def _reduce(at: Context, name: Item, x: Item, axis: Item, keepdims: Item = _FALSE, /) -> Value:
    value = as_value(at.builder, x)
    if not value.shape or name not in reducing.REDUCTIONS:
        raise Mistake("it reduces an array, not a single value", "declare a row in the signature")
    along = as_axes(axis, len(value.shape))
    if str(name).startswith("arg") and isinstance(axis, tuple):
        raise Mistake("its axis is one number, or None")
    return with_kept_axes(reducing.reduced(at.builder, str(name), value, along), along, keepdims)


def with_kept_axes(value: Value, along: Sequence[int], keepdims: Item) -> Value:
    for place in sorted(along) if as_number(keepdims, "keepdims") else ():
        value = shaping.with_new_axis(value, place)
    return value


@_form("builtin.as_last_axis")
def _as_last_axis(at: Context, x: Item, axis: Item, /) -> Value:
    """With the axes to reduce made into one, which comes last."""
    value = as_value(at.builder, x)
    return shaping.as_last_axis(at.builder, value, as_axes(axis, len(value.shape)))


@_form("builtin.with_kept_axes")
def _with_kept_axes(at: Context, reduced: Item, x: Item, axis: Item, keepdims: Item, /) -> Value:
    """`reduced` comes from x, and may have gained axes at the front."""
    value, rank = as_value(at.builder, reduced), len(as_value(at.builder, x).shape)
    along = as_axes(axis, rank)
    gained = len(value.shape) + len(along) - rank
    return with_kept_axes(value, [gained + k for k in along], keepdims)


@_form("builtin.count")
def _count(at: Context, x: Item, axis: Item, /) -> Value:
    """How many elements a reduction along the axis takes for each of its results."""
    shape = as_value(at.builder, x).shape
    return count(size(tuple(shape[k] for k in as_axes(axis, len(shape)))))


@_form("matmul")
def _matmul(at: Context, left: Item, right: Item, /) -> Value:
    return products.matrix_product(
        at.builder, as_value(at.builder, left), as_value(at.builder, right)
    )


@_form("einsum")
def _einsum(at: Context, subscripts: Item, /, *arrays: Item, optimize: Item = NONE) -> Value:
    if not isinstance(subscripts, str):
        raise Mistake("einsum takes its subscripts first, as a string")
    return products.einsum(at.builder, subscripts, [as_value(at.builder, each) for each in arrays])
