"""The text of each file in generated/include/opsmith/math/."""

import importlib
import inspect
import json
import pkgutil
from pathlib import Path

from codegen.ir.functions import TABLE
from codegen.templating import render

from ..language.definitions import DEFINITIONS, HANDWRITTEN
from .forms import Forms, LaneWiseFallback, forms_of

_PACKAGE = __name__.rsplit(".", 2)[0]


def _import_families() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent.parent)]):
        if not (module.ispkg or module.name.startswith("_")):
            importlib.import_module(f"{_PACKAGE}.{module.name}")


def _header(family: str, functions: list[list[Forms]]) -> str:
    variants = (variant for each in functions for forms in each for variant in forms.variants)
    pieces = (piece for variant in variants for piece in variant.pieces)
    includes = {piece.scalar.header for piece in pieces if isinstance(piece, LaneWiseFallback)}
    return render(
        "math.h.j2",
        family=family,
        includes=sorted(includes | {'"opsmith/vector.h"'}),
        functions=[(inspect.getdoc(each[0].definition.body) or "", each) for each in functions],
    )


def _table(every: list[Forms]) -> str:
    """The fields of each `codegen.ir.functions.Function`, one to a line."""
    rows = [
        {
            "name": forms.definition.name,
            "dtype": forms.dtype.name,
            "returns": forms.returns.name,
            "arity": len(forms.parameters),
            "header": f"opsmith/math/{forms.definition.family}.h",
            "is_inline": True,
            "cost": forms.cost,
            "vector_forms": forms.vector_names,
        }
        for forms in every
    ]
    rows += [
        vars(each) | {"dtype": each.dtype.name, "returns": each.returns.name, "vector_forms": []}
        for each in HANDWRITTEN
    ]
    return "[\n" + ",\n".join(sorted(map(json.dumps, rows))) + "\n]\n"


def render_files() -> dict[str, str]:
    _import_families()
    families: dict[str, list[list[Forms]]] = {}
    for definition in DEFINITIONS:
        forms = [forms_of(definition, dtype) for dtype in definition.dtypes]
        families.setdefault(definition.family, []).append(forms)
    every = [forms for family in families.values() for function in family for forms in function]
    headers = {f"{name}.h": _header(name, family) for name, family in families.items()}
    return headers | {TABLE.name: _table(every)}
