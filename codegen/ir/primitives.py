"""The operations on vectors. opsmith/vector.h defines each under the same name, for every target.

No primitive traps, and none touches the memory of a lane that is masked off. Loads give 0 there.
A `count` may be any number: it selects the lanes below it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ..dtypes import BOOL, DTYPES, INT64, DType
from .nodes import Array, Expr, node
from .vectors import MASKS, VECTORS, VectorType

_TYPES = {vector.name.removesuffix("xN"): vector for vector in (*VECTORS.values(), *MASKS.values())}
_NUMBERS = list(VECTORS.values())
_FLOATS = [vector for vector in _NUMBERS if vector.is_inexact]
_INTEGERS = [vector for vector in _NUMBERS if vector.is_integer]


@dataclass(frozen=True)
class Primitive:
    family: str  # what it does, whatever the types
    name: str
    parameters: tuple[DType, ...]  # after the address, if it has one
    returns: DType | None
    memory: DType | None = None  # the dtype of the array at its address
    operator: str = ""  # set if GNU C has it as an operator, and the header doesn't define it

    @property
    def stores(self) -> bool:
        return self.returns is None and self.family != "prefetch"


def _of(family: str, vector: VectorType, *parameters: DType, returns: DType) -> Primitive:
    return Primitive(family, f"{family}_{vector}", parameters, returns)


def _operators() -> Iterator[Primitive]:
    """Integers wrap. A shift's count must be less than the width, and a divisor must not be 0."""
    dividing = [vector for vector in _NUMBERS if vector.kind != "signed"]
    for family, sign, arity, vectors in (
        ("add", "+", 2, _NUMBERS),
        ("subtract", "-", 2, _NUMBERS),
        ("multiply", "*", 2, _NUMBERS),
        ("divide", "/", 2, dividing),
        ("negate", "-", 1, _NUMBERS),
        ("invert", "~", 1, _INTEGERS),
        ("and", "&", 2, _INTEGERS),
        ("or", "|", 2, _INTEGERS),
        ("xor", "^", 2, _INTEGERS),
        ("shift_left", "<<", 2, _INTEGERS),
        ("shift_right", ">>", 2, _INTEGERS),
    ):
        for v in vectors:
            yield Primitive(family, f"{family}_{v}", (v,) * arity, v, operator=sign)
    for source in _NUMBERS:
        for v in (v for v in _NUMBERS if v.bits == source.bits and v is not source):
            yield Primitive("bitcast", f"{v}_bits_of_{source}", (source,), v, operator=f"({v})")


def _lane_wise() -> Iterator[Primitive]:
    for v in _NUMBERS:
        mask = MASKS[v.bits]
        yield _of("splat", v, v.element, returns=v)
        yield _of("select", v, mask, v, v, returns=v)
        for family in ("less", "less_equal", "equal", "not_equal"):
            yield _of(family, v, v, v, returns=mask)
        # `a < b ? a : b` and `a > b ? a : b`, so a NaN in either gives b.
        yield from (_of(family, v, v, v, returns=v) for family in ("min", "max"))
        if v.kind != "unsigned":
            yield _of("abs", v, v, returns=v)
    for v in _INTEGERS:
        yield _of("iota", v, returns=v)  # 0, 1, 2, ...
    for v in _FLOATS:
        for family in ("sqrt", "floor", "ceil", "trunc", "round"):  # `round` takes ties to even
            yield _of(family, v, v, returns=v)
        yield _of("copysign", v, v, v, returns=v)
        yield _of("mul_add", v, v, v, v, returns=v)  # rounds once only with feature("FMA")
        # These are quick only with feature("AVX512"), and mean what its instructions do.
        yield _of("scale", v, v, v, returns=v)  # vscalef: a * 2**floor(b)
        yield _of("exponent", v, v, returns=v)  # vgetexp: floor(log2(abs(a)))
        yield _of("mantissa", v, v, returns=v)  # vgetmant: in [1, 2), and NaN if a < 0
        # The entry that the low bits pick, from a table of 128 bytes.
        yield Primitive("lookup", f"lookup_{v}", (_TYPES[f"u{v.bits}"],), v, v.element)
    for half in ("float16", "bfloat16"):
        yield _of(f"round_to_{half}", _TYPES["f32"], _TYPES["f32"], returns=_TYPES["f32"])


def _masks() -> Iterator[Primitive]:
    for m in MASKS.values():
        yield _of("splat", m, BOOL, returns=m)
        yield _of("first", m, INT64, returns=m)  # of a count
        yield _of("not", m, m, returns=m)
        yield from (_of(family, m, m, m, returns=m) for family in ("and", "or", "xor"))
        yield _of("any", m, m, returns=BOOL)
        yield _of("first_lane", m, m, returns=INT64)  # that is set; some lane must be


def _conversions() -> Iterator[Primitive]:
    """Floats are truncated. One that the integer can't hold gives any value."""
    for number, whole in (("f32", "i32"), ("f32", "u32"), ("f64", "i64"), ("f64", "u64")):
        for to, source in ((_TYPES[number], _TYPES[whole]), (_TYPES[whole], _TYPES[number])):
            yield Primitive("convert", f"{to}_from_{source}", (source,), to)
    widening = ("f64 f32", "f64 i32", "f64 u32", "i64 i32", "u64 u32", "m64 m32")
    for to, source in (map(_TYPES.__getitem__, pair.split()) for pair in widening):
        for half in ("low", "high"):
            yield Primitive(f"widen_{half}", f"{to}_from_{half}_{source}", (source,), to)
    narrowing = ("f32 f64", "f32 i64", "f32 u64", "i32 f64", "u32 f64", "i32 i64", "m32 m64")
    for to, source in (map(_TYPES.__getitem__, pair.split()) for pair in narrowing):
        yield Primitive("narrow", f"{to}_from_{source}", (source, source), to)  # low, then high


def _horizontal() -> Iterator[Primitive]:
    for v in _NUMBERS:
        # `total` adds the halves of what is left, in the lanes' type. The others pass NaN on.
        for family in ("total", "least", "greatest"):
            yield _of(family, v, v, returns=v.element)
        yield _of("lane", v, v, INT64, returns=v.element)


def memory_name(family: str, memory: DType, vector: VectorType) -> str:
    """The dtype is named only where it isn't the lanes' own."""
    is_plain = memory is vector.element or memory.kind == "complex"
    return f"{family}_{vector}" if is_plain else f"{family}_{memory}_{vector}"


def _accesses(memory: DType, v: VectorType) -> Iterator[Primitive]:
    """Narrow elements widen as they load, and wrap or round as they store. Any byte but 0 is true.

    Lanes store in order, so the last of two that meet wins.
    """
    mask = MASKS[v.bits]
    indices = (_TYPES["i64"],) * (64 // v.bits)
    forms: dict[tuple[str, str], tuple[DType, ...]] = {
        ("load", "store"): (),
        ("load_first", "store_first"): (INT64,),
        ("load_if", "store_if"): (mask,),
    }
    if v.bits >= 32:
        forms["load_strided", "store_strided"] = (INT64, mask)  # the stride is in elements
        forms["gather", "scatter"] = (*indices, mask)
    for (load, store), where in forms.items():
        yield Primitive(load, memory_name(load, memory, v), where, v, memory)
        yield Primitive(store, memory_name(store, memory, v), (v, *where), None, memory)


def _memory() -> Iterator[Primitive]:
    narrow = {
        "i16": ("int8",),
        "u16": ("uint8",),
        "i32": ("int8", "int16"),
        "u32": ("uint8", "uint16"),
        "f32": ("float16", "bfloat16"),
    }
    for name, v in _TYPES.items():
        for memory in (v.element, *map(DTYPES.__getitem__, narrow.get(name, ()))):
            yield from _accesses(memory, v)
    for v in _FLOATS:
        pairs = DTYPES[f"complex{2 * v.bits}"]
        for form, where in (("", ()), ("_first", (INT64,))):
            for family in (f"load{form}_real", f"load{form}_imag"):
                yield Primitive(family, f"{family}_{v}", where, v, pairs)
            family = f"store{form}_complex"
            yield Primitive(family, f"{family}_{v}", (v, v, *where), None, pairs)


# Asks early for the `nbytes` that lie 1 KiB beyond an address, in an array of any dtype.
PREFETCH = Primitive("prefetch", "opsmith_prefetch", (INT64,), None)
# Each transposes a square in place. Its rows are vectors, a given number of elements apart.
TRANSPOSE = {
    v.element: Primitive("transpose", f"opsmith_transpose_{v}", (INT64,), None, v.element)
    for v in _FLOATS
}
# These are the same on every target, and are written by hand.
HANDWRITTEN = (PREFETCH, *TRANSPOSE.values())


@cache
def primitives() -> dict[str, Primitive]:
    groups = (_operators, _lane_wise, _masks, _conversions, _horizontal, _memory)
    generated = (each for group in groups for each in group())
    return {each.name: each for each in (*generated, *HANDWRITTEN)}


def address(array: Array, index: Expr) -> Expr:
    """The first argument of a primitive that touches memory. It may lie outside the array."""
    return node("address", (index,), INT64, array)


def apply(name: str, *args: Expr) -> Expr:
    primitive = primitives()[name]
    return node("primitive", args, primitive.returns or BOOL, primitive)
