"""Chooses the primitive for each load and store, from its index and the lanes that are active."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ..dtypes import BOOL, INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, add, both, multiply, subtract
from ..ir.nodes import POSITION, Array, Expr, symbol, symbol_like
from ..ir.primitives import address, apply, memory_name, primitives
from ..ir.statements import Run, Store
from ..ir.vectors import MASKS, VECTORS, VectorType
from .conversions import splat
from .divergence import Varying
from .registers import Registers, any_lane, lane_wise
from .shape import NotVectorisable, Parts, Shape, halves

_STORES = {
    "load": "store",
    "load_first": "store_first",
    "load_if": "store_if",
    "load_strided": "store_strided",
    "gather": "scatter",
}
_MAX_PRIVATE_CAPACITY = 4096  # in elements, for all lanes; a larger array goes on the heap

# A load's family, and for each register its address and the arguments that pick its lanes.
_Access = tuple[str, list[tuple[Expr, ...]]]


def with_room_for_lanes(array: Array, shape: Shape) -> Array:
    capacity = (array.capacity or 0) * shape.width.span[1]
    fits = array.role == "scratch" and 0 < capacity <= _MAX_PRIVATE_CAPACITY
    return replace(array, capacity=capacity if fits else None)


class Lanes:
    """The lanes from POSITION `first` on.

    Those that lie past `count`, or that a test has switched off, are inactive: they compute
    anything, but touch no memory that isn't their own. Code runs only while some lane is active,
    so what is uniform is as safe as it was in the scalar program.

    `private` has the memory of each private array. Element i of a lane is at i * width + lane.
    """

    def __init__(
        self,
        shape: Shape,
        varying: Varying,
        private: Mapping[Array, Array],
        first: Expr = ZERO,
        count: Expr | None = None,
    ) -> None:
        self.shape, self.varying, self.private, self._first = shape, varying, private, first
        self._count, self._alive = count, TRUE
        self.registers = Registers(shape, varying, self._load)
        if shape.bits >= 32:
            self.registers.bind(POSITION, self._numbers(first))

    def _numbers(self, first: Expr) -> Parts:
        register = VECTORS[INT64]
        starts = (splat(add(first, offset), register) for offset in self.shape.offsets(64))
        return tuple(apply(f"add_{register}", start, apply(f"iota_{register}")) for start in starts)

    def named(self, parts: Parts, like: Expr) -> Expr:
        """A scalar symbol that stands for these registers."""
        name = symbol_like(like)
        self.varying.add(name)
        self.registers.bind(name, parts)
        return name

    def active(self, test: Expr = TRUE, bits: int = 0) -> Parts:
        """The mask of the active lanes in which the test holds."""
        bits, test = bits or self.shape.bits, both(self._alive, test)
        if self._count is None:
            return self.registers.mask(test, bits)
        counts = (subtract(self._count, offset) for offset in self.shape.offsets(bits))
        inside = tuple(apply(f"first_{MASKS[bits]}", count) for count in counts)
        return inside if test is TRUE else lane_wise("and", inside, self.registers.mask(test, bits))

    @contextmanager
    def only(self, mask: Parts) -> Iterator[Expr]:
        """Switches off all but some of the active lanes. Yields the test for those."""
        outer = self._count, self._alive
        self._count, self._alive = None, self.named(mask, symbol("active", BOOL))
        yield self._alive
        self._count, self._alive = outer

    def _private_access(self, array: Array, index: Expr, test: Expr, bits: int) -> _Access:
        memory, start = self.private[array], multiply(index, self.shape.width)
        if index in self.varying:
            lane = self.named(self._numbers(ZERO), symbol("lane", INT64))
            return self._indexed_access(memory, add(start, lane), test, bits)
        addresses = [address(memory, add(start, offset)) for offset in self.shape.offsets(bits)]
        if test is TRUE:
            return "load", [(each,) for each in addresses]
        return "load_if", list(zip(addresses, self.active(test, bits), strict=True))

    def _indexed_access(self, array: Array, index: Expr, test: Expr, bits: int) -> _Access:
        indices, each = self.registers.of(index), 64 // bits
        return "gather", [
            (address(array, ZERO), *indices[k * each : (k + 1) * each], mask)
            for k, mask in enumerate(self.active(test, bits))
        ]

    def _access(self, array: Array, index: Expr, test: Expr, bits: int) -> _Access:
        if array in self.private:
            return self._private_access(array, index, test, bits)
        stride, offsets = self.varying.stride(index), self.shape.offsets(bits)
        if stride is None:
            return self._indexed_access(array, index, test, bits)
        start = algebra.substitute(index, {POSITION: self._first})
        addresses = [address(array, add(start, multiply(offset, stride))) for offset in offsets]
        if stride is not ONE or both(self._alive, test) is not TRUE:
            pairs = list(zip(addresses, self.active(test, bits), strict=True))
            strided = [(each, stride, mask) for each, mask in pairs]
            return ("load_if", list(pairs)) if stride is ONE else ("load_strided", list(strided))
        if self._count is None:
            return "load", [(each,) for each in addresses]
        counts = (subtract(self._count, offset) for offset in offsets)
        return "load_first", list(zip(addresses, counts, strict=True))

    def _load(self, load: Expr) -> Parts:
        array, (index, valid) = load.detail, load.args
        if array not in self.private and index not in self.varying:
            once = algebra.load(array, index, any_lane(self.active(valid)))
            once = self.registers.uniform(once)
            return self.registers.of(algebra.select(valid, once, algebra.constant(0, load.dtype)))
        register = self.shape.register(load.dtype)
        family, places = self._access(array, index, valid, register.bits)
        families = [f"{family}_real", f"{family}_imag"] if _is_complex(array) else [family]
        return tuple(apply(_name(f, array, register), *at) for f in families for at in places)

    def store(self, store: Store) -> list[Run]:
        """A statement for each register."""
        array, registers = store.array, self.registers
        if store.guard is FALSE:
            return []
        register = self.shape.register(store.value.dtype)
        guard, value = both(self._alive, store.guard), store.value
        # Some active lane stores here, so the element exists in all. A select beats a masked store.
        is_blended = array in self.private and store.index not in self.varying
        if is_blended and store.guard is TRUE and not array.dtype.is_half:
            guard, value = TRUE, algebra.select(guard, value, algebra.load(array, store.index))
        family, places = self._access(array, store.index, guard, register.bits)
        parts = registers.of(value)
        values = list(zip(*halves(parts), strict=True) if _is_complex(array) else zip(parts))
        name = _name(_STORES[family] + "_complex" * _is_complex(array), array, register)
        pairs = zip(places, values, strict=True)
        return [Run(apply(name, at, *each, *lanes)) for (at, *lanes), each in pairs]


def _is_complex(array: Array) -> bool:
    return array.dtype.kind == "complex"


def _name(family: str, array: Array, register: VectorType) -> str:
    name = memory_name(family, array.dtype, register)
    if name not in primitives():
        raise NotVectorisable
    return name
