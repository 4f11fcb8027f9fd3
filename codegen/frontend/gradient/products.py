"""The gradient of a row times a matrix: another such product for the row, and an outer product for
the matrix. The schedule turns the outer products of many rows into one matrix product."""

from collections.abc import Iterator, Mapping

from ...ir import algebra
from ...ir.algebra import ONE, ZERO, Rewriter, add, counter, load, multiply
from ...ir.contractions import whole
from ...ir.nodes import POSITION, Array, Expr, symbol
from ...ir.statements import Contract, Loop, Range, Statement, Store


def _adding(adjoint: Array, index: Expr, columns: Expr, depth: Range, term: Expr) -> Contract:
    total = symbol("total", term.dtype)
    store = Store(adjoint, index, add(load(adjoint, index), total))
    return Contract(whole(POSITION, columns), depth, term, total, (store,))


def reversed_product(
    contract: Contract, d_total: Expr, adjoints: Mapping[Array, Array]
) -> Iterator[Statement]:
    """`d_total` is a row. The term is a product of two loads, as the front end makes it here."""
    row, matrix = sorted(contract.term.args, key=lambda factor: POSITION in factor.free)
    (step, _, depth), width = contract.depth, contract.columns.stop
    column = counter("column", ZERO, width)
    swapped = Rewriter({POSITION: column, step: POSITION})
    if adjoint := adjoints.get(row.detail):
        term = swapped(multiply(d_total, matrix))
        yield _adding(adjoint, swapped(row.args[0]), depth, whole(column, width), term)
    if adjoint := adjoints.get(matrix.detail):
        index, term = matrix.args[0], multiply(row, d_total)
        outer, lengths = step, (depth, width)
        if algebra.stride(index, POSITION) is not ONE:  # so that the vectors are contiguous
            outer, lengths, index, term = column, (width, depth), swapped(index), swapped(term)
        inner = _adding(adjoint, index, lengths[1], whole(counter("k", ZERO, ONE), ONE), term)
        yield Loop(outer, ZERO, lengths[0], (inner,), disjoint=(adjoint,))
