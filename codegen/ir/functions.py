"""The functions of the math headers, which `builtin.<name>` calls."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..dtypes import DTYPES, DType

# `python -m stdlib.math` writes it.
TABLE = Path(__file__).parents[2] / "generated/include/opsmith/math/functions.json"


@dataclass(frozen=True)
class Function:
    name: str
    dtype: DType  # of every argument
    returns: DType
    arity: int
    header: str
    is_inline: bool
    cost: int = 25  # about how many instructions it takes
    # The C functions that do a vector of it; none if it is scalar only. A complex argument is two
    # vectors, and a complex result has a function for each part.
    vector_forms: tuple[str, ...] = ()


@cache
def functions() -> dict[tuple[str, DType], Function]:
    found = {}
    for row in json.loads(TABLE.read_text(encoding="utf-8")):
        types = {field: DTYPES[row[field]] for field in ("dtype", "returns")}
        function = Function(**row | types | {"vector_forms": tuple(row["vector_forms"])})
        found[function.name, function.dtype] = function
    return found
