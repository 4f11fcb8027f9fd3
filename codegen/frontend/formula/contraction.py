"""Finds the sums in which a row meets every column of a matrix, and makes a `Contract` of each."""

from collections.abc import Sequence

from ...ir import algebra
from ...ir.algebra import TRUE, ZERO, counter
from ...ir.contractions import is_unrolled, strided_loads, whole
from ...ir.cost import is_slow
from ...ir.footprints import are_equal, covers_once
from ...ir.nodes import POSITION, Expr, symbol, walk
from ...ir.statements import Contract
from .builder import Builder, store_to
from .shapes import axes, rearranged, size, varies
from .values import Type, Value


def _loads(expr: Expr) -> list[Expr]:
    return [part for part in walk([expr], varies) if part.op == "load"]


def _merged(terms: Value, count: int) -> Value | None:
    """With its last `count` axes made into one. None unless all that it reads runs on evenly."""
    if count == 1:
        return terms
    shape, lengths, summed = terms.shape[:-count], terms.shape[-count:], axes(count)
    outside_indices = walk([terms.expr], varies, lambda e: e.args[e.op == "load" :])
    if not set(summed).isdisjoint(outside_indices):
        return None
    for load in _loads(terms.expr):
        strides = [algebra.stride(load.args[0], axis) for axis in summed]
        for long, short, length in zip(strides, strides[1:], lengths[1:]):
            if not long or not short or not are_equal(long, algebra.multiply(short, length)):
                return None
    *kept, last = axes(len(shape) + 1)
    return rearranged(terms, [*kept, *[ZERO] * (count - 1), last], (*shape, size(lengths)))


def _pairs_row_with_matrix(builder: Builder, terms: Value) -> bool:
    *outer, column, step = axes(len(terms.shape))
    loads = [load for load in _loads(terms.expr) if step in load.free]
    matrices = [load for load in loads if column in load.free]
    if not matrices or len(matrices) == len(loads):
        return False
    # In a kernel sum the matrix is itself made a row at a time, and then need never exist.
    is_reused = any(all(axis not in load.free for load in matrices) for axis in outer)
    is_made = builder.has_contracted and any(load.detail.role == "scratch" for load in matrices)
    if is_made and not is_reused and not strided_loads(terms.expr, step):
        return False
    return not any(map(is_slow, walk([terms.expr], lambda e: column in e.free and e.op == "call")))


def _copied(builder: Builder, factor: Value, used: list[Expr]) -> Expr:
    """A load of a copy, whose axes are those that the factor uses, in this order."""
    lengths = dict(zip(axes(len(factor.shape)), factor.shape, strict=True))
    compact = algebra.substitute(factor.expr, dict(zip(used, axes(len(used)), strict=True)))
    value = Value(compact, factor.type, tuple(lengths[axis] for axis in used))
    return rearranged(builder.copy(value, "factor"), used).expr


def _axes_of(factor: Value) -> list[Expr]:
    return [axis for axis in axes(len(factor.shape)) if axis in factor.expr.free]


def _factors(terms: Value, summed: Sequence[Expr]) -> list[Value]:
    """The two of a product of a row and a matrix, each with all the summed axes; or else none."""
    parts, column = terms.expr.args, axes(len(summed) + 1)[0]
    if terms.expr.op != "multiply" or not all({*summed} <= part.free for part in parts):
        return []
    is_pair = sum(column in part.free for part in parts) == 1
    return [terms.holding(part, Type(part.dtype)) for part in parts] if is_pair else []


def _with_one_summed_axis(builder: Builder, terms: Value, count: int) -> Value | None:
    """A factor is copied if those axes don't follow one another, as in a patch of an image."""
    if merged := _merged(terms, count):
        return merged
    parts = [
        factor.expr if _merged(factor, count) else _copied(builder, factor, _axes_of(factor))
        for factor in _factors(terms, axes(count))
    ]
    return _merged(terms.holding(algebra.multiply(*parts)), count) if parts else None


def _in_memory(builder: Builder, factor: Value) -> Expr:
    """A load that reads each of its elements once, so that its gradient is a plain product."""
    used, expr = _axes_of(factor), factor.expr
    last = {a: n for a, n in zip(axes(2), factor.shape[-2:], strict=True) if a in used}
    if expr.op == "load" and expr.args[1] is TRUE and covers_once(expr.args[0], last):
        return expr
    if len(last) == 2 and strided_loads(expr, used[-1]) > strided_loads(expr, used[-2]):
        used[-2], used[-1] = used[-1], used[-2]
    return _copied(builder, factor, used)


def _emit(builder: Builder, terms: Value, type: Type) -> Value:
    *shape, depth = terms.shape
    *outer, column, step = axes(len(terms.shape))
    result = builder.new_value("product", type, tuple(shape))
    # The innermost loop is one whose rows all meet the same matrix, if there is such a loop.
    matrices = [load for load in _loads(terms.expr) if {column, step} <= load.free]
    order = sorted(range(len(outer)), key=lambda k: all(outer[k] not in m.free for m in matrices))
    with builder.looping(tuple(shape[k] for k in order), result.expr.detail) as counters:
        place = [*(counters[order.index(k)] for k in range(len(outer))), POSITION]
        index, total = counter("k", ZERO, depth), symbol("total", result.expr.dtype)
        term = rearranged(terms, [*place, index]).expr
        store = store_to(rearranged(result, place).expr, total)
        ranges = whole(POSITION, shape[-1]), whole(index, depth)
        builder.emit(Contract(*ranges, term, total, (store,), places=builder.places()))
    builder.has_contracted = True
    return result


def contracted(builder: Builder, terms: Value, count: int, type: Type) -> Value | None:
    """The sum over the last `count` axes, added in this type. None if it is no contraction."""
    if terms.dtype.kind != "floating" or not 0 < count < len(terms.shape):
        return None
    if is_unrolled(terms.shape[-count - 1], size(terms.shape[-count:])):
        return None
    found = _with_one_summed_axis(builder, terms, count)
    if not found or not _pairs_row_with_matrix(builder, found):
        return None
    if builder.is_recording and (factors := _factors(found, axes(1))):
        found = found.holding(algebra.multiply(*(_in_memory(builder, each) for each in factors)))
    return _emit(builder, found, type)
