"""What `--only` and `--dtypes` leave of a library."""

from collections.abc import Sequence
from dataclasses import replace

from ..dtypes import DTYPES, GROUP_SYNONYMS, GROUPS, DType
from ..errors import did_you_mean
from ..model import Library, Op
from ..toolchain.errors import BuildError


def select_ops(
    library: Library, only: Sequence[str] | None, dtypes: Sequence[str] | None
) -> list[Op]:
    public = {
        op.name: op for op in library.ops.values() if isinstance(op, Op) and not op.is_private
    }
    for name in only or ():
        if name in library.ops and name not in public:
            raise BuildError(f"'{name}' is private or native, so it has no C function to export")
        if name not in public:
            raise BuildError(f"{library.file} has no op '{name}'{did_you_mean(name, public)}")
    wanted = {dtype for name in dtypes or DTYPES for dtype in _dtypes_named(name)}
    selected = []
    for op in (op for op in public.values() if only is None or op.name in only):
        if bodies := {dtype: body for dtype, body in op.bodies.items() if dtype in wanted}:
            selected.append(replace(op, bodies=bodies))
        elif only:
            taken = ", ".join(dtype.name for dtype in op.dtypes)
            raise BuildError(f"'{op.name}' has none of those dtypes; it takes {taken}")
    if not selected:
        suffix = f" that takes {' or '.join(dtypes)}" if dtypes else ""
        raise BuildError(f"{library.file} has no public kernel op{suffix}")
    return selected


def _dtypes_named(name: str) -> tuple[DType, ...]:
    known = GROUPS | {dtype.name: (dtype,) for dtype in DTYPES.values()}
    if name not in known:
        raise BuildError(f"unknown dtype '{name}'{did_you_mean(name, known, GROUP_SYNONYMS)}")
    return known[name]
