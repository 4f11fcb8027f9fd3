"""Finds the sums in which a row meets every column of a matrix, and makes a `Contract` of each."""

from dataclasses import replace
from math import prod

from ...ir import algebra
from ...ir.algebra import TRUE, ZERO, counter
from ...ir.contractions import strided_loads, whole
from ...ir.cost import is_slow
from ...ir.footprints import covers_once
from ...ir.nodes import POSITION, Expr, symbol, walk
from ...ir.ranges import always_equal
from ...ir.statements import Contract
from .builder import Builder, store_to
from .shapes import axes, rearranged, size, varies
from .values import Type, Value

# Up to these sizes the plain loops are unrolled, and can run several rows in step.
_MAX_UNROLLED_LENGTH, _MAX_UNROLLED_TERMS = 4, 64


def _loads(expr: Expr) -> list[Expr]:
    return [part for part in walk([expr], varies) if part.op == "load"]


def _with_last_axes_merged(terms: Value) -> Value | None:
    """None unless all that it reads runs on evenly from one step of the first axis to the next."""
    *shape, outer_length, length = terms.shape
    outer, inner = axes(2)
    outside_indices = walk([terms.expr], varies, lambda e: e.args[e.op == "load" :])
    if not {outer, inner}.isdisjoint(outside_indices):
        return None
    for load in _loads(terms.expr):
        long, short = (algebra.stride(load.args[0], axis) for axis in (outer, inner))
        if not long or not short or not always_equal(long, algebra.multiply(short, length)):
            return None
    *kept, merged = axes(len(shape) + 1)
    return rearranged(terms, [*kept, ZERO, merged], (*shape, size((outer_length, length))))


def _is_tiny(terms: Value) -> bool:
    most = [length.span[1] for length in terms.shape[-2:]]
    return min(most) <= _MAX_UNROLLED_LENGTH or prod(most) <= _MAX_UNROLLED_TERMS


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


def _in_memory(builder: Builder, factor: Value) -> Expr:
    """A load that reads each of its elements once, so that its gradient is a plain product."""
    lengths = dict(zip(axes(len(factor.shape)), factor.shape, strict=True))
    used, expr = [axis for axis in lengths if axis in factor.expr.free], factor.expr
    last = {axis: lengths[axis] for axis in used if axis in axes(2)}
    if expr.op == "load" and expr.args[1] is TRUE and covers_once(expr.args[0], last):
        return expr
    if len(last) == 2 and strided_loads(expr, used[-1]) > strided_loads(expr, used[-2]):
        used[-2:] = used[:-3:-1]
    compact = dict(zip(used, axes(len(used)), strict=True))
    value = Value(algebra.substitute(expr, compact), factor.type, tuple(lengths[a] for a in used))
    return rearranged(builder.copy(value, "factor"), used).expr


def _differentiable(builder: Builder, terms: Value) -> Value | None:
    """The gradient has a rule only for the product of two loads."""
    column, step = axes(2)
    parts = terms.expr.args
    if terms.expr.op != "multiply" or not all(step in part.free for part in parts):
        return None
    if all(column in part.free for part in parts):
        return None
    loads = [_in_memory(builder, terms.holding(part, Type(part.dtype))) for part in parts]
    return replace(terms, expr=algebra.multiply(*loads))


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
    found: Value | None = terms
    for _ in range(count - 1):
        found = found and _with_last_axes_merged(found)
    if not found or _is_tiny(found) or not _pairs_row_with_matrix(builder, found):
        return None
    found = _differentiable(builder, found) if builder.is_recording else found
    return found and _emit(builder, found, type)
