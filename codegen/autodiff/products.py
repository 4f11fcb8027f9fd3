"""The gradient of a row times a matrix: another such product for the row, and an outer product for
the matrix. The schedule turns the outer products of many rows into one matrix product."""

from collections.abc import Iterator, Mapping

from ..ir import algebra
from ..ir.algebra import ONE, TRUE, ZERO, Rewriter, add, counter, load
from ..ir.contractions import whole
from ..ir.footprints import covers_once
from ..ir.nodes import POSITION, Array, Expr, symbol
from ..ir.statements import Contract, Loop, Range, Statement, Store
from .scaling import scale


def _row_and_matrix(contract: Contract) -> list[Expr]:
    return sorted(contract.term.args, key=lambda factor: POSITION in factor.free)


def is_plain_product(contract: Contract) -> bool:
    """Whether its term is a row's load times a matrix's, and neither reads an element twice."""
    if contract.term.op not in ("multiply", "scale"):
        return False
    factors, lengths = _row_and_matrix(contract), {contract.depth.counter: contract.depth.stop}
    if POSITION in factors[0].free or any(f.op != "load" or f.args[1] is not TRUE for f in factors):
        return False
    axes = lengths, lengths | {POSITION: contract.columns.stop}
    return all(covers_once(factor.args[0], own) for factor, own in zip(factors, axes, strict=True))


def _adding(adjoint: Array, index: Expr, columns: Expr, depth: Range, term: Expr) -> Contract:
    total = symbol("total", term.dtype)
    store = Store(adjoint, index, add(load(adjoint, index), total))
    return Contract(whole(POSITION, columns), depth, term, total, (store,))


def reversed_product(
    contract: Contract, d_total: Expr, adjoints: Mapping[Array, Array]
) -> Iterator[Statement]:
    """`d_total` is a row."""
    row, matrix = _row_and_matrix(contract)
    (step, _, depth), width = contract.depth, contract.columns.stop
    column = counter("column", ZERO, width)
    swapped = Rewriter({POSITION: column, step: POSITION})
    if adjoint := adjoints.get(row.detail):
        term = swapped(scale(d_total, matrix))
        yield _adding(adjoint, swapped(row.args[0]), depth, whole(column, width), term)
    if adjoint := adjoints.get(matrix.detail):
        index, term = matrix.args[0], scale(row, d_total)
        outer, lengths = step, (depth, width)
        if algebra.stride(index, POSITION) is not ONE:  # so that the vectors are contiguous
            outer, lengths, index, term = column, (width, depth), swapped(index), swapped(term)
        inner = _adding(adjoint, index, lengths[1], whole(counter("k", ZERO, ONE), ONE), term)
        yield Loop(outer, ZERO, lengths[0], (inner,), disjoint=(adjoint,))
