"""The C that follows from the dtype table alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from ..dtypes import BOOL, DTYPES, FLOAT32, FLOAT64, DType, Kind, can_cast, promote
from ..ir.primitives import memory_name
from ..ir.vectors import MASKS, VECTORS, VectorType
from ..templating import render

FLOAT16 = DTYPES["float16"]
F32, F64 = VECTORS[FLOAT32], VECTORS[FLOAT64]


def render_dtypes_header() -> str:
    dtypes = list(DTYPES.values())
    return render(
        "dtypes.h.j2",
        dtypes=dtypes,
        name_nbytes=1 + max(len(name) for d in dtypes for name in (d.name, d.numpy)),
        kinds=get_args(Kind),
        promotions=[[f"{dtypes.index(promote(a, b)):2}" for b in dtypes] for a in dtypes],
        safe_casts=[[int(can_cast(a, b)) for b in dtypes] for a in dtypes],
    )


@dataclass(frozen=True)
class Cast:
    """One loop, by one of three methods: `copy`, `elements` or `vectors`."""

    source: DType
    target: DType
    method: str
    statements: tuple[str, ...] = ()  # from `x` to `y`, for element `i` or for one step
    lane_bits: int = 0  # of the vectors that it steps by


def _is_cast_of_c(source: DType, target: DType) -> bool:
    """Whether C's own cast gives the right value, and every target has an instruction for it."""
    if source.is_half or target.is_half:
        return False
    if source.is_inexact:
        return not target.is_integer
    return source.bits < 64 or not target.is_inexact


def _element_statements(source: DType, target: DType) -> tuple[str, ...]:
    """Complex numbers are read and written as pairs of their parts."""
    parts = ["x[2 * i]", "x[2 * i + 1]"] if source.kind == "complex" else ["x[i]"]
    if BOOL in (source, target):
        parts = [f"({part} != 0)" for part in parts]
    if target is BOOL:
        return (f"y[i] = {' | '.join(parts)}",)
    real, imag, *_ = (*(f"({target.real.c}){part}" for part in parts), "0")
    if target.kind == "complex":
        return f"y[2 * i] = {real}", f"y[2 * i + 1] = {imag}"
    return (f"y[i] = {real}",)


def _register(dtype: DType) -> VectorType:
    """Whatever is narrower than 32 bits travels in lanes of that width."""
    if dtype is BOOL:
        return MASKS[32]
    if dtype.is_integer and dtype.bits < 32:
        return VECTORS[DTYPES["int32" if dtype.kind == "signed" else "uint32"]]
    return VECTORS[dtype.computed.real]


def _to_half(parts: list[str], source: DType, target: DType) -> str:
    """A float32 that rounds to the half as the source does."""
    register = _register(source)
    if source is BOOL:
        return f"select_f32xN({parts[0]}, splat_f32xN(1), splat_f32xN(0))"
    if register is F32:
        return parts[0]
    if source.is_integer and source.bits < 32:
        return f"f32xN_from_i32xN((i32xN){parts[0]})"
    if source.is_integer and target is FLOAT16:  # which is infinite wherever float32 rounds
        return f"f32xN_from_{register}({', '.join(parts)})"
    if source.is_integer and source.bits == 64:
        parts, register = [f"opsmith_stand_in_for_{register}({part})" for part in parts], F64
    return f"stand_in_for_{register}({', '.join(parts)})"


def _converted(parts: list[str], source: DType, target: DType) -> list[str]:
    """From one or two registers of the source to those of the target."""
    register, wanted = _register(source), _register(target)
    if target.is_half:
        return [_to_half(parts, source, target)]
    if target is BOOL:
        return [f"not_equal_f32xN({parts[0]}, splat_f32xN(0))"]
    if register.bits < wanted.bits:
        parts, register = [f"f64xN_from_{half}_f32xN({parts[0]})" for half in ("low", "high")], F64
    if register is wanted:
        return parts
    function = f"{target if target.is_integer else wanted}_from_{register}"
    if register.bits > wanted.bits:
        return [f"{function}({', '.join(parts)})"]
    return [f"{function}({part})" for part in parts]


def _vector_statements(source: DType, target: DType, lane_bits: int) -> Iterator[str]:
    def places(dtype: DType) -> Iterator[tuple[str, str]]:
        yield "", "count"
        if _register(dtype).bits > lane_bits:
            yield " + OPSMITH_LANES64", "count - OPSMITH_LANES64"

    register, wanted = _register(source), _register(target)
    family = "load_first_real" if source.kind == "complex" else "load_first"
    load, names = memory_name(family, source, register), []
    for name, (place, count) in zip("ab", places(source)):
        names.append(name)
        yield f"const {register} {name} = {load}(x{place}, {count})"
    for value, (place, count) in zip(
        _converted(names, source, target), places(target), strict=True
    ):
        if target.kind == "complex":
            yield f"store_first_complex_{wanted}(y{place}, {value}, ({wanted}){{0}}, {count})"
        else:
            yield f"{memory_name('store_first', target, wanted)}(y{place}, {value}, {count})"


def _plan_cast(source: DType, target: DType) -> Cast:
    if source is target:
        return Cast(source, target, "copy")
    if _is_cast_of_c(source, target):
        return Cast(source, target, "elements", _element_statements(source, target))
    bits = min(_register(source).bits, _register(target).bits)
    return Cast(source, target, "vectors", tuple(_vector_statements(source, target, bits)), bits)


def render_casts() -> str:
    dtypes = list(DTYPES.values())
    return render(
        "casts.c.j2",
        dtypes=dtypes,
        integers=[(dtype, _register(dtype)) for dtype in dtypes if dtype.is_integer],
        casts=[_plan_cast(source, target) for source in dtypes for target in dtypes],
    )
