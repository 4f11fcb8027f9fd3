"""The gradient of a row times a matrix: another such product for the row, and an outer product for
the matrix. The schedule turns the outer products of many rows into one matrix product."""

from collections.abc import Iterator, Mapping

from ...ir import algebra
from ...ir.algebra import ONE, TRUE, ZERO, Rewriter, add, counter, load, multiply
from ...ir.contractions import whole
from ...ir.footprints import covers_once
from ...ir.nodes import POSITION, Array, Expr, symbol
from ...ir.statements import Contract, Loop, Range, Statement, Store


def _only_if(test: Expr, value: Expr) -> Expr:
    return algebra.select(test, value, algebra.constant(0, value.dtype))


def _row_and_matrix(contract: Contract) -> list[Expr]:
    return sorted(contract.term.args, key=lambda factor: POSITION in factor.free)


def is_plain_product(contract: Contract) -> bool:
    """Whether its term is a row's load times a matrix's, and neither reads an element twice."""
    if contract.term.op != "multiply":
        return False
    factors, lengths = _row_and_matrix(contract), {contract.depth.counter: contract.depth.stop}
    if POSITION in factors[0].free or any(f.op != "load" or f.args[1] is not TRUE for f in factors):
        return False
    axes = lengths, lengths | {POSITION: contract.columns.stop}
    return all(covers_once(factor.args[0], own) for factor, own in zip(factors, axes, strict=True))


def _adding(
    adjoint: Array, index: Expr, columns: Expr, depth: Range, term: Expr, is_live: Expr = TRUE
) -> Contract:
    total = symbol("total", term.dtype)
    store = Store(adjoint, index, add(load(adjoint, index), _only_if(is_live, total)))
    return Contract(whole(POSITION, columns), depth, term, total, (store,))


def reversed_product(
    contract: Contract, d_total: Expr, is_live: Expr, adjoints: Mapping[Array, Array]
) -> Iterator[Statement]:
    """`d_total` is a row. Unless it `is_live` it is all zeros, and adds nothing even to a NaN."""
    row, matrix = _row_and_matrix(contract)
    (step, _, depth), width = contract.depth, contract.columns.stop
    column = counter("column", ZERO, width)
    swapped = Rewriter({POSITION: column, step: POSITION})
    if adjoint := adjoints.get(row.detail):
        term = swapped(multiply(d_total, matrix))
        yield _adding(adjoint, swapped(row.args[0]), depth, whole(column, width), term, is_live)
    if adjoint := adjoints.get(matrix.detail):
        index, term = matrix.args[0], multiply(_only_if(is_live, row), d_total)
        outer, lengths = step, (depth, width)
        if algebra.stride(index, POSITION) is not ONE:  # so that the vectors are contiguous
            outer, lengths, index, term = column, (width, depth), swapped(index), swapped(term)
        inner = _adding(adjoint, index, lengths[1], whole(counter("k", ZERO, ONE), ONE), term)
        yield Loop(outer, ZERO, lengths[0], (inner,), disjoint=(adjoint,))
