"""Assembles the C file of an op's kernels."""

from collections.abc import Iterable, Sequence

from ..ir.functions import functions
from ..model import Library
from ..render.provenance import render_file
from .c_bodies import wrap
from .unit import Unit

# A header is included, and so rebuilt for, only by the kernels that mention one of these.
_HELPERS = {
    "opsmith/convert.h": ("opsmith_widen_", "_from_"),
    "opsmith/fold.h": ("opsmith_fold(",),
    "opsmith/tape.h": ("opsmith_extend(",),
    "opsmith/widened.h": ("opsmith_run_widened(",),
}


_MANY_TESTS = 24  # named bools in one function


def headers_for(text: str) -> list[str]:
    helpers = (header for header, marks in _HELPERS.items() if any(m in text for m in marks))
    math = (f.header for f in functions().values() if f"opsmith_{f.name}_{f.dtype}(" in text)
    return sorted({"opsmith/kernel.h", *helpers, *math})


def _body_headers(unit: Unit, library: Library) -> Iterable[str]:
    variables = (v for function in unit.c_functions for v in function.variables)
    if any(variable.dtype.kind == "complex" for variable in variables):
        yield "<complex.h>"
    yield from (f'"{header}"' for header in library.extern.headers)


def render_kernels(unit: Unit, loops: Sequence[tuple[str, str]], library: Library) -> str:
    bodies = [wrap(function, name) for function, name in unit.c_functions.items()]
    texts = [*unit.pieces, *(function.body.text for function in unit.c_functions)]
    return render_file(
        "kernels.c.j2",
        library,
        symbol=unit.symbol,
        headers=headers_for("".join(texts)),
        has_many_tests=any(piece.count("const bool ") > _MANY_TESTS for piece in unit.pieces),
        pieces=unit.pieces,
        loops=loops,
        bodies=bodies,
        body_headers=list(_body_headers(unit, library)),
    )
