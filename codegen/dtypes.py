"""The dtype table of ops.yaml, and NumPy 2's rules for promotion and safe casts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

STANDARD_LIBRARY = Path(__file__).parent.parent / "ops.yaml"

Kind = Literal["bool", "signed", "unsigned", "floating", "complex"]


@dataclass(frozen=True, eq=False)
class DType:
    """One row of the table. There is one instance of each, so they compare by identity."""

    name: str
    c: str
    compute: str
    kind: Kind
    bits: int
    numpy: str
    dlpack: int
    significand: int = 0

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return named, (self.name,)

    @property
    def is_integer(self) -> bool:
        return self.kind in ("signed", "unsigned")

    @property
    def is_inexact(self) -> bool:
        return self.kind in ("floating", "complex")

    @property
    def is_half(self) -> bool:
        """Whether it is only stored, and computes in a wider type."""
        return self.compute != self.name

    @property
    def computed(self) -> "DType":
        return DTYPES[self.compute]

    @property
    def real(self) -> "DType":
        """The type of a complex number's parts; any other type is its own."""
        return DTYPES[f"float{self.bits // 2}"] if self.kind == "complex" else self

    @property
    def accumulated(self) -> "DType":
        """The type of a sum: integers and bools widen to 64 bits."""
        return self if self.is_inexact else UINT64 if self.kind == "unsigned" else INT64

    @property
    def max_exponent(self) -> int:
        """The power of two at which a float overflows."""
        return 1 << (self.real.bits - self.significand - 1)

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer type or bool."""
        if self.kind == "signed":
            return -(2 ** (self.bits - 1)), 2 ** (self.bits - 1) - 1
        return 0, 1 if self.kind == "bool" else 2**self.bits - 1


def _read_tables() -> tuple[dict[str, DType], dict[str, tuple[DType, ...]]]:
    # The ops are many, and are read later by the loader that knows their positions.
    head = STANDARD_LIBRARY.read_text(encoding="utf-8-sig").partition("\nops:")[0]
    tables = yaml.safe_load(head)
    dtypes = {name: DType(name, **row) for name, row in tables["dtypes"].items()}
    groups: dict[str, tuple[DType, ...]] = {}
    for name, members in tables["groups"].items():
        groups[name] = tuple(d for word in members for d in groups.get(word) or [dtypes[word]])
    return dtypes, groups


DTYPES, GROUPS = _read_tables()
BOOL, INT64, UINT64 = DTYPES["bool"], DTYPES["int64"], DTYPES["uint64"]
FLOAT32, FLOAT64, COMPLEX128 = DTYPES["float32"], DTYPES["float64"], DTYPES["complex128"]

# What Python, C and NumPy call them, for hints. Where a group may stand, it is the likelier.
DTYPE_SYNONYMS = {
    **dict.fromkeys(("float", "double"), "float64"),
    **dict.fromkeys(("int", "long"), "int64"),
    "half": "float16",
    "single": "float32",
}
GROUP_SYNONYMS = DTYPE_SYNONYMS | {"float": "floating", "int": "integer", "uint": "unsigned"}


def named(name: str) -> DType:
    return DTYPES[name]


@cache
def can_cast(source: DType, target: DType) -> bool:
    """NumPy's safe cast, which also counts 64-bit integers as fitting float64."""
    if source is target or source.kind == "bool":
        return True
    if source.is_integer and target.is_integer:
        return target.limits[0] <= source.limits[0] and source.limits[1] <= target.limits[1]
    if source.is_integer and target.is_inexact:
        return source.bits <= target.significand or target.real is FLOAT64
    if source.kind == "complex" and target.kind != "complex":
        return False
    return target.is_inexact and not target.is_half and source.real.bits <= target.real.bits


def smallest_holding(sources: Iterable[DType], choices: Iterable[DType]) -> DType | None:
    """The narrowest of the choices to which every source casts safely."""
    held = list(sources)
    fits = [choice for choice in choices if all(can_cast(source, choice) for source in held)]
    return min(fits, key=lambda d: (d.kind == "complex", d.is_inexact, d.bits), default=None)


@cache
def promote(*dtypes: DType) -> DType:
    """Give it all the dtypes at once: promoting pair by pair depends on their order."""
    # Bool comes first in the table, so it wins its tie with the other 8-bit types.
    return smallest_holding(dtypes, DTYPES.values()) or COMPLEX128


def choose_listed(promoted: DType, listed: Sequence[DType]) -> DType | None:
    """The T that an op with these dtypes runs in, for inputs that promote to `promoted`."""
    if promoted in listed:
        return promoted
    if not promoted.is_inexact and FLOAT64 in listed and not any(d.is_integer for d in listed):
        return FLOAT64
    return smallest_holding([promoted], listed)
