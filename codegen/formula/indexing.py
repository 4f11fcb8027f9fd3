"""Indices and slices of rows and matrices, as NumPy has them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..ir import algebra
from ..ir.algebra import ONE, TRUE, ZERO, add, both, compare, maximum, minimum, select, subtract
from ..ir.nodes import MAX_LENGTH, POSITION, ROW, Expr, walk
from ..ir.statements import Check
from .builder import Builder, as_length, guard_loads, store_to
from .values import Mistake, Type, Value, convert

_MINUS_ONE = algebra.integer(-1)


@dataclass(frozen=True)
class Slice:
    start: Expr | None = None
    stop: Expr | None = None
    step: Expr | None = None


Key = Sequence[Expr | Slice]


def tamed(expr: Expr) -> Expr:
    """The integer, limited to where arithmetic on it cannot wrap. No row can tell."""
    limit = 2 * MAX_LENGTH
    return minimum(maximum(expr, algebra.integer(-limit)), algebra.integer(limit))


def count_steps(start: Expr, stop: Expr, step: Expr) -> Expr:
    """The length of `range(start, stop, step)`, for ends whose distance doesn't wrap."""
    backward = compare("less", step, ZERO)
    distance = select(backward, subtract(start, stop), subtract(stop, start))
    stride = algebra.unary("abs", tamed(step))
    whole = algebra.binary("floor_divide", subtract(distance, ONE), maximum(stride, ONE))
    return maximum(add(whole, ONE), ZERO)


def require_step(builder: Builder, step: Expr) -> None:
    if step is ZERO:
        raise Mistake("a step cannot be 0")
    test = compare("not_equal", step, ZERO)
    builder.check(Check(test, "value", "a step cannot be 0"))


def _slice(builder: Builder, part: Slice, length: Expr) -> tuple[Expr, Expr]:
    """The place of the slice's element at POSITION, and its length."""
    step = tamed(part.step or ONE)
    require_step(builder, step)
    backward, last = compare("less", step, ZERO), subtract(length, ONE)

    def place(end: Expr) -> Expr:
        end = tamed(end)
        return select(compare("less", end, ZERO), add(length, end), end)

    # An end that lies too far on the other side needs no clipping: the slice is then empty.
    start, stop = select(backward, last, ZERO), select(backward, _MINUS_ONE, length)
    if part.start is not None:
        start = select(backward, minimum(place(part.start), last), maximum(place(part.start), ZERO))
    if part.stop is not None:
        end = place(part.stop)
        stop = select(backward, maximum(end, _MINUS_ONE), minimum(end, length))
    return add(start, algebra.multiply(POSITION, step)), as_length(count_steps(start, stop, step))


def _resolve(builder: Builder, value: Value, key: Key) -> tuple[dict[Expr, Expr], Value]:
    """Checks the key. Gives the places that it picks, and the value with its new shape."""
    if not value.shape:
        raise Mistake("a single value cannot be indexed", "declare a row in the signature, as x[n]")
    if len(key) > len(value.shape):
        raise Mistake(f"{value.rank_name} cannot take {len(key)} indices")
    parts = [*key, *[Slice()] * (len(value.shape) - len(key))]
    kept = sum(isinstance(part, Slice) for part in parts)
    places: dict[Expr, Expr] = {}
    shape: list[Expr] = []
    valid = value.valid
    for axis, part, length in zip((ROW, POSITION)[-len(parts) :], parts, value.shape, strict=True):
        if isinstance(part, Slice):
            place, count = _slice(builder, part, length)
            places[axis] = algebra.substitute(place, {POSITION: axis}) if kept == 2 else place
            shape.append(count)
            continue
        places[axis] = algebra.wrapped(part, length)
        inside = algebra.within(places[axis], length)
        detail = "%lld, for a length of %lld"
        builder.check(
            Check(inside, "index", "index out of range", detail, (part, length), kept > 0)
        )
        valid = both(valid, inside)
    return places, Value(value.expr, value.type, tuple(shape), valid)


def index(builder: Builder, value: Value, key: Key) -> Value:
    places, picked = _resolve(builder, value, key)
    # Scratch rows exist only where control has reached them.
    only_inputs = all(array.role == "input" for array in value.expr.arrays)
    valid = both(picked.valid, TRUE if only_inputs else builder.guard)
    # What still depends on POSITION is read by passes, which run only after the checks.
    moving = {axis for axis, place in places.items() if not place.free.isdisjoint((POSITION, ROW))}
    expr = algebra.substitute(guard_loads(value.expr, valid, moving), places)
    return picked.holding(expr) if picked.shape else Value(builder.pin(expr), value.type)


def assign(builder: Builder, whole: Value, key: Key, source: Value) -> None:
    """Stores `source` in part of `whole`, which is a view of one array."""
    places, picked = _resolve(builder, whole, key)
    target = picked.holding(algebra.substitute(whole.expr, places))
    if len(source.shape) > len(target.shape):
        raise Mistake(f"{source.rank_name} cannot be stored in {target.rank_name}")
    source = convert(source, Type(whole.dtype))
    if not target.shape:
        guard = both(builder.guard, picked.valid)
        builder.statements.append(store_to(target.expr, source.expr, guard))
        return
    builder.common_shape([target, source])
    builder.fill(target, detached(builder, source, target).expr)


def detached(builder: Builder, source: Value, target: Value) -> Value:
    """The source, copied first if storing it in the target would change what it reads."""
    loads = (e for e in walk([source.expr]) if e.op == "load" and e.detail is target.expr.detail)
    return builder.copy(source) if any(load is not target.expr for load in loads) else source
