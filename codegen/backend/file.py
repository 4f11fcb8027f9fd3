"""Assembles the C file of an op's kernels."""

from collections.abc import Iterable, Sequence

from ..ir.functions import functions
from ..model import Library
from ..render.provenance import render_file
from .c_bodies import wrap
from .unit import Unit

_MANY_TESTS = 24  # named bools in one function
# gcc takes about five seconds for a function of this size at -O3, and at -O1.
_MAX_O3_BULK = 5000
_MAX_O1_NODES = 12_000


def _reduced_level(unit: Unit) -> str | None:
    """The optimisation that a kernel must make do with, if it is too large for the usual one."""
    if unit.bulk <= _MAX_O3_BULK:
        return None
    return "O1" if unit.node_count <= _MAX_O1_NODES else "O0"


def _math_headers(c_text: str) -> set[str]:
    """A user's C may call the scalar math functions."""
    return {f.header for f in functions().values() if f"opsmith_{f.name}_{f.dtype}(" in c_text}


def _body_headers(unit: Unit, library: Library) -> Iterable[str]:
    variables = (v for function in unit.c_functions for v in function.variables)
    if any(variable.dtype.kind == "complex" for variable in variables):
        yield "<complex.h>"
    yield from (f'"{header}"' for header in library.extern.headers)


def render_kernels(unit: Unit, loops: Sequence[tuple[str, str]], library: Library) -> str:
    bodies = [wrap(function, name) for function, name in unit.c_functions.items()]
    c_text = "".join(function.body.text for function in unit.c_functions)
    return render_file(
        "kernels.c.j2",
        library,
        symbol=unit.symbol,
        headers=sorted({"opsmith/kernel.h", *unit.headers, *_math_headers(c_text)}),
        has_many_tests=any(piece.count("const bool ") > _MANY_TESTS for piece in unit.pieces),
        has_register_tile=unit.has_register_tile,
        reduced_level=_reduced_level(unit),
        pieces=unit.pieces,
        loops=loops,
        bodies=bodies,
        body_headers=list(_body_headers(unit, library)),
    )
