"""Products with a matrix so small that it is read where it lies, and nothing is worth packing."""

from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, add, cast, compare, constant, integer
from ..ir.contractions import column_stores, is_along_depth, matrix_loads, plus_term
from ..ir.cost import has_expensive_part
from ..ir.lengths import distance
from ..ir.nodes import POSITION, Expr, symbol
from ..ir.statements import Block, Carried, Contract, Loop, Map, Program, Store
from ..ir.traversal import contracts, expressions, rewrite, rewrite_contract, writes
from .sequential import iteration
from .vectorise import vectorise_stores

_MAX_LENGTH = integer(32)
_MAX_TINY_LENGTH = integer(8)
_MAX_SCALAR_COLUMNS = integer(3)
_ROWS_AT_ONCE = 4  # so that a multiply need not wait for the one before it


def is_small(contract: Contract) -> Expr:
    lengths = (distance(*each[1:]) for each in (contract.columns, contract.depth))
    tests = (compare("less_equal", length, _MAX_LENGTH) for length in lengths)
    return FALSE if is_along_depth(contract) else algebra.both(*tests)


def is_best_scalar(contract: Contract) -> Expr:
    """Whether its vectors would be nearly empty, and their masks cost more than they save."""
    columns, depth = (distance(*each[1:]) for each in (contract.columns, contract.depth))
    is_narrow = (
        TRUE if is_along_depth(contract) else compare("less_equal", columns, _MAX_SCALAR_COLUMNS)
    )
    return algebra.both(is_narrow, compare("less_equal", depth, _MAX_TINY_LENGTH))


def scalar_product(contract: Contract) -> Block:
    """For one that `is_best_scalar`."""
    column, (step, start, stop) = algebra.counter("column", *contract.columns[1:]), contract.depth
    total, final = (symbol("total", contract.term.dtype) for _ in range(2))
    carried = Carried(total, constant(0, total.dtype), add(total, contract.term), final)
    each = column_stores(contract, ZERO, ZERO, cast(final, contract.total.dtype))
    body = (Loop(step, start, stop, (), (carried,), is_counted=True), *iteration(each)[0])
    return (Loop(column, *contract.columns[1:], rewrite(body, Rewriter({POSITION: column}))),)


def all_are_tiny(program: Program) -> Expr:
    """A test on the call's sizes. It is FALSE for a program that is better served in other ways."""
    found = contracts(program.body)
    lengths = [distance(*each[1:]) for c in found for each in (c.columns, c.depth)]
    is_known = all(length.free <= program.sizes.keys() for length in lengths)
    if not is_known or not any(map(is_along_depth, found)):
        return FALSE
    return algebra.both(*(compare("less_equal", each, _MAX_TINY_LENGTH) for each in lengths))


def in_registers(*rows: Contract) -> Block:
    """Each vector of columns goes down the whole matrix, for all of these rows."""
    _, first, last = rows[0].columns
    carried, stores, length = [], list[Store](), distance(first, last, _MAX_LENGTH)
    for row in rows:
        total, final = (symbol("total", row.term.dtype) for _ in range(2))
        term = algebra.substitute(row.term, {POSITION: add(POSITION, first)})
        carried.append(Carried(total, constant(0, total.dtype), plus_term(total, term), final))
        stores += column_stores(row, first, length, cast(final, row.total.dtype)).stores
    summing = Loop(*rows[0].depth, (), tuple(carried), is_counted=True)
    return vectorise_stores(Map(length, (summing,), tuple(stores)), copies=1)


def lone_product(loop: Loop) -> Contract | None:
    """The loop's only statement, if that is a plain product of each row with one matrix."""
    match loop:
        case Loop(body=[Contract(rows=None) as contract], carried=()) if loop.leave is FALSE:
            fixed = (*matrix_loads(contract), *contract.columns[1:], *contract.depth[1:])
            is_plain = contract.depth.stop is not ONE and not has_expensive_part(
                expressions([contract])
            )
            is_independent = writes(contract.stores) <= set(loop.disjoint)
            if is_plain and is_independent and all(loop.counter not in each.free for each in fixed):
                return contract
    return None


def several_rows_at_once(loop: Loop, contract: Contract) -> Loop:
    """Past the last row, that one is done again: all its values are known before any is stored."""
    last = algebra.subtract(loop.stop, ONE)
    rows = (algebra.minimum(add(loop.counter, integer(k)), last) for k in range(_ROWS_AT_ONCE))
    copies = (rewrite_contract(contract, Rewriter({loop.counter: row})) for row in rows)
    return replace(loop, body=in_registers(*copies), step=integer(_ROWS_AT_ONCE), shared_work=None)
