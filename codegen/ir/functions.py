"""The functions of the math headers, which `builtin.<name>` calls."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..dtypes import BOOL, DTYPES, DType

_INCLUDE = Path(__file__).parent.parent.parent / "runtime" / "include"
_DEFINITION = re.compile(
    rf"^OPSMITH_(INLINE|OUTLINE) ([\w ]+?)\s+opsmith_(\w+)_({'|'.join(DTYPES)})\(([^)]*)\)", re.M
)


@dataclass(frozen=True)
class Function:
    name: str
    dtype: DType  # of every argument
    returns: DType
    arity: int
    header: str
    is_inline: bool


@cache
def functions() -> dict[tuple[str, DType], Function]:
    by_c_type = {dtype.c: dtype for dtype in DTYPES.values() if not dtype.is_half} | {"bool": BOOL}
    return {
        (name, DTYPES[dtype]): Function(
            name,
            DTYPES[dtype],
            by_c_type[returns],
            parameters.count(",") + 1,
            f"opsmith/math/{header.name}",
            linkage == "INLINE",
        )
        for header in sorted((_INCLUDE / "opsmith" / "math").glob("*.h"))
        for linkage, returns, name, dtype, parameters in _DEFINITION.findall(
            header.read_text(encoding="utf-8")
        )
        if returns in by_c_type
    }


def fast_path(function: Function) -> tuple[Function, Function] | None:
    """For a function with rare hard inputs: its branch-free part, and the test for those inputs."""
    fast = functions().get((f"{function.name}_fast", function.dtype))
    return (fast, functions()[f"{function.name}_is_hard", function.dtype]) if fast else None
