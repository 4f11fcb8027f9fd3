"""Chooses how a kernel keeps the promise of `scaling.py`.

Where the work is about that of reading the operands, each product tests for zeros. Tests would
double the time of a long loop, and rule out a register tile. Such a kernel computes plainly and
then fails if a derivative is NaN, and a second kernel, with the tests, runs in its place.
"""

from collections.abc import Mapping
from dataclasses import replace

from ..ir.algebra import Rewriter, compare, load
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.statements import Check, Contract, Loop, Map, Program
from ..ir.traversal import descend, expressions, rewrite
from .scaling import PLAIN, carefully, plainly


def with_plain_arithmetic(
    program: Program, derivatives: Mapping[Array, Expr], *, has_tables: bool
) -> tuple[Program, Program | None]:
    """The program, and maybe the one to run if that fails.

    `derivatives` has the lengths of the results to search for a NaN. The gradient of a table is too
    large for that, when only a few lookups add to it."""
    statements = list(descend(program.body))
    careful = replace(program, body=rewrite(program.body, Rewriter({}, carefully)))
    heavy = [
        s for s in statements if isinstance(s, Contract) or (isinstance(s, Loop) and not has_tables)
    ]
    if not any(expr.op in PLAIN for expr in walk(expressions(heavy))):
        return careful, None
    checks = []
    for array, length in derivatives.items():
        element = load(array, POSITION)
        checks.append(Map(length, (Check(compare("equal", element, element), "value", "a NaN"),)))
    return replace(program, body=(*rewrite(program.body, Rewriter({}, plainly)), *checks)), careful
