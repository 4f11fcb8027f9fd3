"""Replaces each contraction by loops: tiles for a block of rows, and sweeps for a single one."""

from dataclasses import replace
from functools import partial

from ..ir.algebra import ONE, ZERO, add, both, cast, constant, load, negation, substitute
from ..ir.contractions import as_loops, column_stores, in_rows, is_along_depth
from ..ir.lengths import distance
from ..ir.nodes import POSITION, new_scratch
from ..ir.statements import Allocate, Block, Contract, If, Loop, Map, Program, Statement, Store
from ..ir.traversal import with_blocks
from .row_products import row_product
from .shape import NotVectorisable
from .small_products import is_best_scalar, is_small, lone_product, several_rows_at_once
from .tiles import tiled


def _scheduled(contract: Contract) -> Block:
    try:
        return tiled(contract) if contract.rows else row_product(contract)
    except NotVectorisable:
        if not contract.rows:
            return (as_loops(contract),)
        return (in_rows(contract, _scheduled(replace(contract, rows=None))),)


def _small_or_not(loop: Loop, contract: Contract) -> Block:
    plain = replace(loop, body=_scheduled(contract))
    gains = both(is_small(contract), negation(is_best_scalar(contract)))
    try:
        return (If(gains, (several_rows_at_once(loop, contract),), (plain,)),)
    except NotVectorisable:
        return (plain,)


def _tiled(block: Block) -> Block:
    made: list[Statement] = []
    for statement in block:
        if isinstance(statement, Contract):
            made += _scheduled(statement)
        elif isinstance(statement, Loop) and (contract := lone_product(statement)):
            made += _small_or_not(statement, contract)
        else:
            made.append(with_blocks(statement, _tiled))
    return tuple(made)


def tile(program: Program) -> Program:
    return replace(program, body=_tiled(program.body))


def _by_rows_of_the_matrix(contract: Contract) -> Block:
    """The totals of all columns grow together, so that the matrix is read in order."""
    (_, first, last), (step, start, stop) = contract.columns, contract.depth
    length, term = distance(first, last), cast(contract.term, contract.total.dtype)
    term = substitute(term, {POSITION: add(POSITION, first)})
    if start is ZERO and stop is ONE:
        return (column_stores(contract, first, length, substitute(term, {step: ZERO})),)
    totals = new_scratch("totals", term.dtype, length.span[1])
    total = load(totals, POSITION)
    return (
        Allocate(totals, length),
        Map(length, stores=(Store(totals, POSITION, constant(0, term.dtype)),)),
        Loop(
            step, start, stop, (Map(length, stores=(Store(totals, POSITION, add(total, term)),)),)
        ),
        column_stores(contract, first, length, total),
    )


def _plain(block: Block, *, keeps_sums: bool) -> Block:
    made: list[Statement] = []
    for statement in block:
        if not isinstance(statement, Contract):
            made.append(with_blocks(statement, partial(_plain, keeps_sums=keeps_sums)))
        elif (
            statement.rows
            or is_along_depth(statement)
            or (keeps_sums and statement.depth.stop is not ONE)
        ):
            made.append(as_loops(statement))
        else:
            made += _by_rows_of_the_matrix(statement)
    return tuple(made)


def as_plain_sums(program: Program) -> Program:
    """For rows in step, and for a program that is too large for more."""
    return replace(program, body=_plain(program.body, keeps_sums=True))


def as_plain_maps(program: Program) -> Program:
    """For a program that seldom runs."""
    return replace(program, body=_plain(program.body, keeps_sums=False))
