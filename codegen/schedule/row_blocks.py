"""Cuts a loop over rows into blocks, in each of which a row's products become matrix products.

    for r in 0..m:                       for begin in 0..m by height:
        contract: y[r, :] = x[r] @ w         contract r in begin..end: y[r, :] = x[r] @ w

A tall block repays the packing of the matrix better. A short one keeps in the cache what its rows
pass from one product to the next. A few rows, or small matrices, stay with the plain loop.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    compare,
    integer,
    maximum,
    minimum,
    multiply,
    select,
)
from ..ir.contractions import outer_product
from ..ir.footprints import slabs
from ..ir.lengths import clamped, distance, pieces, quotient, rounded_up
from ..ir.nodes import MAX_LENGTH, Array, Expr, symbol
from ..ir.renaming import with_own_scratch
from ..ir.statements import (
    MAX_BLOCK_ROWS,
    ROW_GROUP,
    Block,
    Contract,
    Let,
    Loop,
    Program,
    Range,
    Statement,
)
from ..ir.traversal import contracts, mentions, with_blocks, writes, written_arrays
from ..ir.vectors import thread_count
from ..transforms.row_dependence import RowDependence
from ..transforms.versions import either_version, nested_variables
from .fission import Fission
from .small_products import is_small, lone_product

LEAST_ROWS = 3  # two rows read a matrix twice in less time than it takes to pack it
_MAX_UNPACKED_ELEMENTS = 256  # of a matrix
_SHORTEST_WANTED, _SHORTEST_SHARED = 192, 96  # in rows
# Of what the rows of a block pass on: what should fit the second cache, and the most it may be.
_WANTED_NBYTES, _MOST_NBYTES = 3 * 2**18, 2**24
_ASSUMED_LENGTH = 1024


def _height(loop: Loop, count: Expr, pitches: Mapping[Array, Expr], *, is_shared: bool) -> Expr:
    """A multiple of ROW_GROUP, which cuts the rows into nearly equal blocks."""
    inside, group = writes([loop]), integer(ROW_GROUP)
    lengths = (
        (array, minimum(pitch, integer(_MOST_NBYTES)) if inside.isdisjoint(pitch.free) else None)
        for array, pitch in pitches.items()
    )
    sizes = (
        multiply(length or integer(_ASSUMED_LENGTH), integer(array.dtype.bits // 8))
        for array, length in lengths
    )
    nbytes = maximum(reduce(add, sizes, ZERO), ONE)
    wanted, most = (quotient(integer(limit), nbytes) for limit in (_WANTED_NBYTES, _MOST_NBYTES))
    wanted = clamped(wanted, integer(_SHORTEST_WANTED), integer(MAX_BLOCK_ROWS))
    blocks = pieces(count, maximum(minimum(wanted, most), group))
    if is_shared:
        threads = thread_count()
        has_enough = compare("less_equal", multiply(threads, integer(_SHORTEST_SHARED)), count)
        blocks = select(has_enough, rounded_up(blocks, threads), blocks)
    return clamped(
        rounded_up(pieces(count, maximum(blocks, ONE)), group), group, integer(MAX_BLOCK_ROWS)
    )


def _repays_packing(loop: Loop) -> Expr:
    inside, most = writes([loop]), integer(_MAX_UNPACKED_ELEMENTS + 1)

    def is_large(contract: Contract) -> Expr:
        lengths = [distance(*each[1:], most) for each in (contract.columns, contract.depth)]
        size = multiply(*lengths)
        is_known = (
            inside.isdisjoint(size.free) and not size.arrays and contract.depth.stop is not ONE
        )
        return compare("less_equal", most, size) if is_known else TRUE

    has_rows = compare("less_equal", integer(LEAST_ROWS), distance(loop.start, loop.stop))
    if (lone := lone_product(loop)) and is_small(lone) is not FALSE:
        is_tall = compare("less_equal", integer(_SHORTEST_WANTED), distance(loop.start, loop.stop))
        return algebra.both(has_rows, algebra.either(is_tall, algebra.negation(is_small(lone))))
    return algebra.both(has_rows, algebra.either(*map(is_large, contracts(loop.body))))


def _with_sums_blocked(block: Block, row: Expr) -> Block:
    """A product whose depth is the rows of a block has rows of its own."""
    made: list[Statement] = []
    for statement in block:
        match statement:
            case Loop(body=[Contract() as contract]) if contract.depth.counter is row:
                made += in_blocks(statement, mentions([statement])) or [statement]
            case _:
                made.append(with_blocks(statement, lambda inner: _with_sums_blocked(inner, row)))
    return tuple(made)


def in_blocks(loop: Loop, everywhere: Counter[Array]) -> tuple[Let, Loop] | None:
    """None unless the loop holds a product of a row with a matrix that all its rows share."""
    is_countable = loop.start.span[0] >= 0 and loop.stop.span[1] <= MAX_LENGTH
    if not contracts(loop.body) or outer_product(loop) or not is_countable:
        return None
    dependence = RowDependence(loop, everywhere)
    if not dependence.gains_from_blocks():
        return None
    count, height = (
        distance(loop.start, loop.stop),
        symbol("height", INT64, (ROW_GROUP, MAX_BLOCK_ROWS)),
    )
    blocks = pieces(count, height)
    block = algebra.counter("block", ZERO, blocks)
    begin, end = (symbol(label, INT64, (0, MAX_LENGTH)) for label in ("begin", "end"))
    outer, inner = nested_variables(loop)
    fission = Fission(loop, dependence, Range(loop.counter, begin, end), height)
    body = (
        Let(begin, add(loop.start, multiply(block, height))),
        Let(end, minimum(add(begin, height), loop.stop)),
        *with_own_scratch(_with_sums_blocked(fission.statements(inner), loop.counter)),
    )
    # Where rows add to one total, the blocks fix the order of that sum, and threads must not.
    is_shared = not dependence.accumulated and not loop.carried
    owned = written_arrays(loop.body) - dependence.accumulated
    disjoint = tuple(array for array in mentions(loop.body) if array in owned)
    return (
        Let(height, _height(loop, count, fission.pitches, is_shared=is_shared)),
        Loop(block, ZERO, blocks, body, tuple(outer), where=loop.where, disjoint=disjoint),
    )


def _with_disjoint_arrays(statement: Statement) -> Statement:
    """Once the loops inside it are in blocks, what each iteration touches is hard to prove."""
    if not isinstance(statement, Loop):
        return statement
    owned = dict.fromkeys([*statement.disjoint, *slabs(statement.counter, statement.body)])
    return replace(statement, disjoint=tuple(owned))


def is_blocked(program: Program) -> bool:
    """Whether a program of many rows has lost its loop over single ones."""
    return not any(isinstance(each, Loop) and each.stop is program.count for each in program.body)


def block_rows(program: Program) -> Program:
    everywhere = mentions(program.body)

    def blocked(block: Block) -> Block:
        made: list[Statement] = []
        for old in block:
            statement = (
                with_blocks(_with_disjoint_arrays(old), blocked) if contracts([old]) else old
            )
            found = in_blocks(statement, everywhere) if isinstance(statement, Loop) else None
            if not found or not isinstance(statement, Loop):
                made.append(statement)
            elif program.count is statement.stop:  # the caller has chosen this program already
                made += found
            else:
                branch = either_version(_repays_packing(statement), found[1], statement)
                made.append(replace(branch, chosen=(found[0], *branch.chosen)))
        return tuple(made)

    return replace(program, body=blocked(program.body))
