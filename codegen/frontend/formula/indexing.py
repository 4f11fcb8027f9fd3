"""Indices, slices, gathers and masks, as NumPy has them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import EllipsisType

from ...dtypes import BOOL, INT64, UINT64
from ...ir import algebra
from ...ir.algebra import ONE, TRUE, ZERO, add, both, compare, maximum, minimum, select, subtract
from ...ir.nodes import MAX_LENGTH, POSITION, Expr, symbol, walk
from ...ir.statements import Carried, Check, Loop, Store
from .builder import Builder, store_to
from .shapes import Shape, as_length, axes, guard_loads, size, varies
from .shaping import part_at, raveled
from .values import Mistake, Type, Value, as_index, convert

_MINUS_ONE = algebra.integer(-1)


@dataclass(frozen=True)
class Slice:
    start: Expr | None = None
    stop: Expr | None = None
    step: Expr | None = None


# A `Value` is an array of indices or a mask, and None is a new axis.
Part = Expr | Slice | Value | EllipsisType | None
Key = Sequence[Part]


def _clamped(expr: Expr) -> Expr:
    """The integer, limited so that arithmetic on it cannot wrap. No row reaches that limit."""
    limit = 2 * MAX_LENGTH
    return minimum(maximum(expr, algebra.integer(-limit)), algebra.integer(limit))


def _count_steps(start: Expr, stop: Expr, step: Expr) -> Expr:
    """The length of `range(start, stop, step)`, for ends whose distance doesn't wrap."""
    backward = compare("less", step, ZERO)
    distance = select(backward, subtract(start, stop), subtract(stop, start))
    stride = algebra.unary("abs", _clamped(step))
    whole = algebra.binary("floor_divide", subtract(distance, ONE), maximum(stride, ONE))
    return maximum(add(whole, ONE), ZERO)


def range_length(start: Expr, stop: Expr, step: Expr) -> Expr:
    """The length of a range with any bounds."""
    if max(map(abs, subtract(stop, start).span)) <= 2 * MAX_LENGTH:
        return _count_steps(start, stop, step)
    backward = compare("less", step, ZERO)
    low, high = select(backward, stop, start), select(backward, start, stop)
    distance = algebra.cast(subtract(subtract(high, low), ONE), UINT64)
    stride = algebra.cast(algebra.unary("abs", step), UINT64)
    whole = algebra.binary("floor_divide", distance, stride)
    whole = minimum(whole, algebra.constant(INT64.limits[1] - 1, UINT64))
    return select(compare("less", low, high), add(algebra.cast(whole, INT64), ONE), ZERO)


def require_step(builder: Builder, step: Expr) -> None:
    test = compare("not_equal", step, ZERO)
    builder.check(Check(test, "value", "a step cannot be 0"))


def _slice(builder: Builder, part: Slice, length: Expr) -> tuple[Expr, Expr]:
    """The index of the slice's element at POSITION, and its length."""
    step = _clamped(part.step or ONE)
    require_step(builder, step)
    backward, last = compare("less", step, ZERO), subtract(length, ONE)

    def from_start(end: Expr) -> Expr:
        end = _clamped(end)
        return select(compare("less", end, ZERO), add(length, end), end)

    # An end that lies too far on the other side needs no clipping: the slice is then empty.
    start, stop = select(backward, last, ZERO), select(backward, _MINUS_ONE, length)
    if part.start is not None:
        end = from_start(part.start)
        start = select(backward, minimum(end, last), maximum(end, ZERO))
    if part.stop is not None:
        end = from_start(part.stop)
        stop = select(backward, maximum(end, _MINUS_ONE), minimum(end, length))
    return add(start, algebra.multiply(POSITION, step)), as_length(_count_steps(start, stop, step))


def selected_positions(builder: Builder, mask: Value) -> list[Value]:
    """For each axis, the indices of the elements that the mask selects."""
    flat = raveled(builder, mask)
    found = builder.new_value("positions", Type(INT64), flat.shape)
    position = algebra.counter("position", ZERO, flat.shape[0])
    before, total = symbol("found", INT64), symbol("found", INT64)
    after = add(before, algebra.cast(part_at(flat, [position]).expr, INT64))
    # Each position is stored, and stays only if the count moves past it. So there is no branch.
    body = (Store(found.expr.detail, before, position),)
    builder.emit(Loop(position, ZERO, flat.shape[0], body, (Carried(before, ZERO, after, total),)))
    found = replace(found, shape=(as_length(total),))
    indices = []
    for axis, length in enumerate(mask.shape):
        index = algebra.binary("floor_divide", found.expr, size(mask.shape[axis + 1 :]))
        indices.append(found.holding(algebra.binary("remainder", index, length) if axis else index))
    return indices


def _axes_taken(part: Part) -> int:
    if isinstance(part, Value) and part.dtype is BOOL:
        return len(part.shape)
    return part is not None and part is not ...


def _spelled_out(builder: Builder, value: Value, key: Key) -> list[Expr | Slice | Value | None]:
    """With a part for each axis, and with indices in place of masks."""
    left = len(value.shape) - sum(map(_axes_taken, key))
    if left < 0 and not value.shape:
        raise Mistake("a single value cannot be indexed", "declare a row in the signature, as x[n]")
    if left < 0:
        raise Mistake(f"{value.rank_name} cannot take {len(value.shape) - left} indices")
    if sum(part is ... for part in key) > 1:
        raise Mistake("an index can have only one '...'")
    parts: list[Expr | Slice | Value | None] = []
    for part in key if ... in key else [*key, ...]:
        if part is ...:
            parts += [Slice()] * left
        elif isinstance(part, Value) and part.dtype is BOOL:
            require_mask_fits(builder, part, value.shape[sum(map(_axes_taken, parts)) :])
            parts += selected_positions(builder, part)
        else:
            parts.append(part)
    return parts


def require_mask_fits(builder: Builder, mask: Value, shape: Shape) -> Expr:
    tests = [compare("equal", *lengths) for lengths in zip(mask.shape, shape, strict=False)]
    for test, *lengths in zip(tests, mask.shape, shape, strict=False):
        if test is not TRUE:
            message = f"a mask has the wrong length{builder.site()}"
            builder.check(Check(test, "index", message, "%lld, for %lld", tuple(lengths), True))
    return both(*tests)


def _check_index(builder: Builder, index: Expr, length: Expr, protects_rows: bool) -> Expr:
    inside = algebra.within(algebra.wrapped(index, length), length)
    if inside is not TRUE:
        message, detail = f"index out of range{builder.site()}", "%lld, for a length of %lld"
        builder.check(Check(inside, "index", message, detail, (index, length), protects_rows))
    return inside


def _gathered(builder: Builder, indices: Value, length: Expr) -> tuple[Expr, Expr]:
    """Checks an array of indices. Gives each element's place, and whether that is in range."""
    index = as_index(replace(indices, shape=()), "an index")
    counters = [algebra.counter("each", ZERO, n) for n in indices.shape]
    if algebra.within(part_at(indices.holding(index), counters).expr, length) is TRUE:
        return index, TRUE

    def check(each: list[Value]) -> list[Value]:
        _check_index(builder, each[0].expr, length, protects_rows=False)
        return []

    builder.elementwise([indices.holding(index, Type(INT64))], check)
    place = algebra.wrapped(index, length)
    return place, algebra.within(place, length)


def _place_of_gathered_axes(parts: Key) -> int:
    """Where the indices stand, if they stand together, and otherwise first."""
    places = [k for k, part in enumerate(parts) if isinstance(part, Expr | Value)]
    return places[0] if places and places[-1] - places[0] < len(places) else 0


def locate(builder: Builder, value: Value, key: Key) -> Value:
    """Checks the key, and gives the part that it picks. A view of an array stays one."""
    parts = _spelled_out(builder, value, key)
    arrays = [part for part in parts if isinstance(part, Value)]
    gathered, valid, arrays = builder.broadcast(arrays) if arrays else ((), TRUE, [])
    valid, first = both(value.valid, valid), _place_of_gathered_axes(parts)
    free = list(axes(sum(not isinstance(part, Expr | Value) for part in parts) + len(gathered)))
    rank, aligned = len(free), iter(arrays)
    shifted = dict(zip(axes(len(gathered)), free[first:], strict=False))
    del free[first : first + len(gathered)]
    old = iter(zip(axes(len(value.shape)), value.shape, strict=True))
    expr, at, shape = value.expr, dict[Expr, Expr](), list[Expr]()
    for part in parts:
        if part is None:
            shape.append(ONE)
            continue
        axis, length = next(old)
        if isinstance(part, Slice):
            offset, count = _slice(builder, part, length)
            at[axis] = algebra.substitute(offset, {POSITION: free[len(shape)]})
            shape.append(count)
        elif isinstance(part, Value):
            place, inside = _gathered(builder, next(aligned), length)
            at[axis] = algebra.substitute(place, shifted)
            if inside is not TRUE:  # so the load is safe wherever it moves to
                expr = guard_loads(expr, flag := symbol("inside", BOOL))
                at[flag] = algebra.substitute(inside, shifted)
        else:
            at[axis] = algebra.wrapped(part, length)
            valid = both(valid, _check_index(builder, part, length, protects_rows=rank > 0))
    shape[first:first] = gathered
    # What still depends on an axis is read by maps, which run only after the checks.
    moving = {axis for axis in axes(len(value.shape)) if varies(at[axis])}
    return Value(
        algebra.substitute(guard_loads(expr, valid, moving), at), value.type, tuple(shape), valid
    )


def index(builder: Builder, value: Value, key: Key) -> Value:
    picked = locate(builder, value, key)
    return picked if picked.shape else Value(builder.pin(picked.expr), value.type)


def is_gather(key: Key) -> bool:
    return any(isinstance(part, Value) for part in key)


def assign(builder: Builder, whole: Value, key: Key, source: Value) -> None:
    """Stores `source` in part of `whole`, which is a view of one array."""
    key = [builder.freeze(part) if isinstance(part, Value) else part for part in key]
    target = locate(builder, whole, key)
    while len(source.shape) > len(target.shape) > 0 and source.shape[0] is ONE:
        source = part_at(source, [ZERO])
    if len(source.shape) > len(target.shape):
        raise Mistake(f"{source.rank_name} cannot be stored in {target.rank_name}")
    source = builder.stretched(convert(source, Type(whole.dtype)), target.shape)
    if target.expr.op != "load":  # the index is never in range
        return
    guard = target.expr.args[1]
    if not target.shape:
        builder.emit(store_to(target.expr, source.expr, guard))
    elif is_gather(key):
        source = (
            builder.copy(source)
            if target.expr.detail in source.expr.free and source.shape
            else source
        )
        builder.in_order(target.shape, store_to(target.expr, source.expr, guard))
    else:
        store = store_to(target.expr, detached(builder, source, target).expr, guard)
        builder.for_each(target.shape, [store])


def detached(builder: Builder, source: Value, target: Value) -> Value:
    """The source, copied first if storing it in the target would change what it reads."""
    loads = (e for e in walk([source.expr]) if e.op == "load" and e.detail is target.expr.detail)

    return builder.copy(source) if any(load is not target.expr for load in loads) else source
