"""Operations on vectors. meanings.py gives their values, and this follows taint lane by lane."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from ...dtypes import DTYPES
from ..meanings import evaluate, numpy_type, selection
from ..nodes import Expr
from ..primitives import PREFETCH, Primitive, primitives
from ..vectors import VECTORS, VectorType
from .functions import stand_in
from .memory import Memory
from .scalars import Operation, scalar
from .taint import Tainted, Trap, Value, first_cause, plain, tainted_lanes, trusted

_CONVERSIONS = ("convert", "narrow", "widen_low", "widen_high")


@dataclass(frozen=True)
class Target:
    vector_bytes: int = 64
    features: frozenset[str] = frozenset()  # as `vectors.feature` names them
    threads: int = 1

    def lanes(self, bits: int) -> int:
        return 8 * self.vector_bytes // bits

    def fact(self, name: str) -> int | bool:
        if name == "THREADS":
            return self.threads
        if name.startswith("LANES"):
            return self.lanes(int(name.removeprefix("LANES")))
        return name.removeprefix("HAS_") in self.features


def _tainted_in(value: Value, lanes: Value, cause: str) -> Value:
    if not np.any(lanes):
        return value
    return Tainted(value, cause, np.broadcast_to(lanes, value.shape) if np.ndim(value) else True)


def _in_order(primitive: Primitive, arguments: tuple[Value, ...]) -> Value:
    """The lanes that a conversion takes, in the order of its result."""
    lanes = np.concatenate(arguments)
    if primitive.family.startswith("widen"):
        return np.split(lanes, 2)[primitive.family == "widen_high"]
    return lanes


def _apply(primitive: Primitive, target: Target, *arguments: Value) -> Value:
    """Its value, tainted where primitives.py leaves that open."""
    family, returns = primitive.family, primitive.returns
    assert returns is not None
    if family == "divide" and returns.is_integer and not arguments[1].all():
        raise Trap(f"{primitive.name} divides by 0")
    value = evaluate(primitive, arguments, target.vector_bytes, has_fma="FMA" in target.features)
    if not isinstance(returns, VectorType):
        value = scalar(value, returns)
    if family in ("shift_left", "shift_right"):
        is_open = (arguments[1] < 0) | (arguments[1] >= returns.bits)
    elif family in _CONVERSIONS and returns.is_integer and primitive.parameters[0].is_inexact:
        whole, (low, high) = np.trunc(_in_order(primitive, arguments)), returns.limits
        is_open = ~((whole >= float(low)) & (whole < float(high + 1)))
    elif family == "first_lane":
        is_open = not arguments[0].any()
    elif family == "lane":
        is_open = not 0 <= arguments[1] < len(arguments[0])
    else:
        return value
    return _tainted_in(value, is_open, f"{primitive.name} outside its domain")


def _one_lane(expr: Expr, target: Target) -> Operation:
    primitive = primitives()[f"{expr.detail}_{VECTORS[expr.dtype]}"]
    spread = partial(np.full, target.lanes(expr.dtype.bits), dtype=numpy_type(expr.dtype))

    def operate(*arguments: Value) -> Value:
        vector = _apply(primitive, target, *map(spread, arguments))
        value, cause = scalar(plain(vector)[0], expr.dtype), first_cause(vector)
        return Tainted(value, cause) if cause else value

    return operate


def _call(expr: Expr) -> Operation:
    """Lane by lane, so that it has the very bits of the scalar call."""
    name, _, part = expr.detail.name.partition(".")
    pairs = DTYPES[f"complex{2 * expr.detail.dtype.bits}"]
    takes_pairs = bool(part) or name == "abs"
    function = stand_in(name, pairs if part else DTYPES[expr.dtype.compute])

    def operate(*arguments: Value) -> Value:
        if takes_pairs:
            parts = zip(arguments[::2], arguments[1::2], strict=True)
            arguments = tuple(np.stack(pair, -1).view(pairs.name)[:, 0] for pair in parts)
        values = np.array(list(map(function, *arguments)))
        return getattr(values, part).copy() if part else values

    return operate


def operation(expr: Expr, target: Target) -> Operation:
    """Of a primitive that touches no memory, an intrinsic or a vector call."""
    if expr.op == "primitive":
        return partial(_apply, expr.detail, target)
    return _call(expr) if expr.op == "call" else _one_lane(expr, target)


def with_taint(expr: Expr, operate: Operation, *arguments: Value) -> Value:
    """A lane of the result is tainted, unless the lanes that are not decide it alone."""
    values = [plain(argument) for argument in arguments]
    taints = [np.broadcast_to(tainted_lanes(a), np.shape(plain(a))) for a in arguments]
    family = expr.detail.family if expr.op == "primitive" else "call"
    lanes: Value
    if family == "select":
        lanes = taints[0] | np.where(values[0], taints[1], taints[2])
    elif family in ("and", "or") and expr.dtype.kind == "bool":
        decide = [~taint & (value == (family == "or")) for value, taint in zip(values, taints)]
        lanes = (taints[0] | taints[1]) & ~(decide[0] | decide[1])
    elif family == "any":
        lanes = not (values[0] & ~taints[0]).any()
    elif family == "first_lane":
        lanes = taints[0][np.argmax(values[0] | taints[0])]
    elif family == "lane":
        lanes = taints[1] | taints[0][values[1] % len(values[0])]
    elif family in _CONVERSIONS:
        lanes = _in_order(expr.detail, tuple(taints))
    else:
        lanes = reduce(np.logical_or, taints)
    result = operate(*values)
    return _tainted_in(plain(result), lanes | tainted_lanes(result), first_cause(*arguments))


def _touched(primitive: Primitive, start: Value, where: tuple[Value, ...], count: int) -> Value:
    """Each selected lane, with its index; and the lanes for which either is tainted."""
    offsets, mask = selection(primitive.family, [plain(part) for part in where], count)
    lanes = np.flatnonzero(mask).tolist()
    indices = (offsets[mask] + plain(start)).tolist()
    doubtful = mask & tainted_lanes(start)
    if first_cause(*where):
        taints = [np.broadcast_to(tainted_lanes(p), np.shape(plain(p))) for p in where]
        *of_indices, of_choice = taints
        if primitive.family in ("gather", "scatter"):
            of_indices = [np.concatenate(of_indices)]
        doubtful = doubtful | of_choice | (mask & (of_indices[0] if of_indices else False))
    return list(zip(lanes, indices, strict=True)), doubtful


def _load(primitive: Primitive, memory: Memory, count: int, start: Value, *where: Value) -> Value:
    assert primitive.returns is not None
    touched, doubtful = _touched(primitive, start, where, count)
    loaded, cause = np.zeros(count, numpy_type(primitive.returns)), first_cause(start, *where)
    takes_imag = primitive.family.endswith("imag")
    for lane, index in touched:
        element = memory.load(index)
        if type(element) is Tainted:
            doubtful[lane], cause, element = True, element.cause, element.value
        loaded[lane] = element.imag if takes_imag else element.real
    return _tainted_in(loaded, doubtful, cause)


def _store(primitive: Primitive, memory: Memory, count: int, start: Value, *rest: Value) -> None:
    dtype = memory.array.dtype.computed
    parts, where = (rest[:2], rest[2:]) if dtype.kind == "complex" else (rest[:1], rest[1:])
    touched, doubtful = _touched(primitive, start, where, count)
    trusted(_tainted_in(doubtful, doubtful, first_cause(start, *where)), "the place of a store")
    taints = reduce(np.logical_or, map(tainted_lanes, parts), np.zeros(count, bool))
    values = np.stack(list(map(plain, parts)), -1)
    values = (values.view(dtype.name) if len(parts) == 2 else values.astype(dtype.name))[:, 0]
    for lane, index in touched:
        value = scalar(values[lane], dtype)
        memory.store(index, Tainted(value, first_cause(*parts)) if taints[lane] else value)


def _transpose(memory: Memory, count: int, start: Value, pitch: Value) -> None:
    start, pitch = (trusted(each, "the place of a square") for each in (start, pitch))
    places = [(i, j) for i in range(count) for j in range(count)]
    old = {(i, j): memory.load(start + i * pitch + j) for i, j in places}
    for i, j in places:
        memory.store(start + i * pitch + j, old[j, i])


def access(primitive: Primitive, memory: Memory, target: Target) -> Operation:
    """Of a primitive that takes an address. Its arguments may be tainted."""
    if primitive is PREFETCH:
        return lambda *_: None
    if primitive.family == "transpose":
        return partial(_transpose, memory, target.lanes(memory.array.dtype.bits))
    count = target.lanes((primitive.returns or primitive.parameters[0]).bits)
    return partial(_store if primitive.stores else _load, primitive, memory, count)
