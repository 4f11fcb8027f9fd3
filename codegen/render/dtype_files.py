"""The C that follows from the dtype table alone."""

from dataclasses import dataclass
from typing import get_args

from ..dtypes import BOOL, DTYPES, FLOAT32, FLOAT64, DType, Kind, can_cast, promote
from ..templating import render

FLOAT16, BFLOAT16 = DTYPES["float16"], DTYPES["bfloat16"]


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
    """One loop, by one of four methods: `copy`, `block`, `staged` or `loop`."""

    source: DType
    target: DType
    method: str
    statements: tuple[str, ...] = ()  # for each `i`, from `x` to `y`
    steps: tuple[str, ...] = ()  # functions that each convert a block


def _converted(value: str, source: DType, target: DType) -> str:
    """C for one real number of `source` as one of `target`."""
    if source is BOOL:
        value, source = f"({value} != 0)", DTYPES["uint8"]
    if source is BFLOAT16:
        value, source = f"opsmith_widen_bfloat16({value})", FLOAT32
    if source is target:
        return value
    if target is BOOL:
        return f"{value} != 0"
    if target is BFLOAT16:
        if can_cast(source, FLOAT32):
            return f"opsmith_bfloat16_from_float32({value})"
        return f"opsmith_bfloat16_from_{source}({value})"
    if source.is_inexact and target.is_integer:
        return f"opsmith_{target}_from_{source}({value})"
    if source.is_integer and source.bits == 64 and target.is_inexact:
        return f"{target}_from_{source}({value})"
    return f"({target.c}){value}"


def _statements(source: DType, target: DType) -> tuple[str, ...]:
    """Complex numbers are read and written as pairs of their parts."""
    parts = ["x[2 * i]", "x[2 * i + 1]"] if source.kind == "complex" else ["x[i]"]
    values = [_converted(part, source.real, target.real) for part in parts]
    if target.kind == "complex":
        return f"y[2 * i] = {values[0]}", f"y[2 * i + 1] = {[*values, '0'][1]}"
    if target is BOOL and source.kind == "complex":
        return (f"y[i] = ({values[0]}) | ({values[1]})",)
    return (f"y[i] = {values[0]}",)


def _plan_cast(source: DType, target: DType) -> Cast:
    if source is target:
        return Cast(source, target, "copy")
    if FLOAT16 not in (source, target):
        return Cast(source, target, "loop", _statements(source, target))
    if FLOAT32 in (source, target):
        direction = "widen" if source is FLOAT16 else "narrow"
        return Cast(source, target, "block", steps=(f"opsmith_{direction}_block_float16",))
    # The hardware converts float16 only to and from float32. An integer that float32 rounds is
    # infinite in float16 anyway, but a float64 would be rounded twice.
    first = f"{source}_to_stand_in" if source.real is FLOAT64 else f"{source}_to_float32"
    return Cast(source, target, "staged", steps=(first, f"float32_to_{target}"))


def render_casts() -> str:
    dtypes = list(DTYPES.values())
    casts = [_plan_cast(source, target) for source in dtypes for target in dtypes]
    # A staged cast calls others, so it follows them.
    return render("casts.c.j2", dtypes=dtypes, casts=sorted(casts, key=lambda c: len(c.steps) > 1))
