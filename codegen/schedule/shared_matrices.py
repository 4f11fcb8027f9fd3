"""Derives the program for many rows that meet the same matrices, as in a dense layer.

    contract: y[:] = x[:] @ w          for r in 0..count:
                                           contract: y[r, :] = x[r, :] @ w

`block_rows` then makes matrix products of it. The kernel chooses this program at the call, if
those inputs are the same for every row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from ..dtypes import INT64
from ..ir.algebra import ZERO, add, counter, maximum, multiply
from ..ir.contractions import matrix_loads
from ..ir.nodes import MAX_SIZE, Array, Expr, symbol
from ..ir.renaming import relocate
from ..ir.statements import Block, Loop, Program
from ..ir.traversal import contracts, reads, writes


@dataclass(frozen=True)
class Batched:
    program: Program
    matrices: frozenset[int]  # the places of the operands that must be the same for every row
    largest: Expr  # the number of elements in the largest of those


def _sources(block: Block, items: set[Expr | Array]) -> set[Expr | Array]:
    """The items, and all that goes into them."""
    steps = [(writes([each]), reads([each])) for each in block]
    known = -1
    while known != len(items):
        known = len(items)
        items = items.union(*(read for written, read in steps if written & items))
    return items


def matrix_inputs(program: Program) -> frozenset[int]:
    """The places of the inputs that go into the matrix of a product."""
    loads = (load for each in contracts(program.body) for load in matrix_loads(each))
    found = _sources(program.body, {array for load in loads for array in load.arrays})
    return frozenset(k for k, a in enumerate(program.operands) if a in found and a.role == "input")


def over_rows(program: Program, lengths: Sequence[Expr]) -> Batched | None:
    """`lengths` has the number of elements of each operand."""
    matrices = matrix_inputs(program)
    # A complex row need not start a whole number of elements after the one before.
    if not matrices or any(array.dtype.kind == "complex" for array in program.operands):
        return None
    own = {a: k for k, a in enumerate(program.operands) if k not in matrices}
    steps = {array: symbol(f"{array.name}_step", INT64) for array in own}
    count = symbol("count", INT64, (0, MAX_SIZE))
    row = counter("row", ZERO, count)
    body = relocate(
        program.body, lambda a, i: (a, add(multiply(row, steps[a]), i) if a in steps else i)
    )
    results = tuple(array for array in own if array.role == "result")
    loop = Loop(row, ZERO, count, body, disjoint=results)
    places = {steps[array]: place for array, place in own.items()}
    largest = reduce(maximum, (lengths[place] for place in sorted(matrices)))
    return Batched(replace(program, body=(loop,), count=count, steps=places), matrices, largest)
