"""Replaces each contraction by loops: tiles for a block of rows, and sweeps for a single one."""

from dataclasses import replace

from ..ir.algebra import both, negation
from ..ir.contractions import as_loops, in_rows
from ..ir.statements import Block, Contract, If, Loop, Program, Statement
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


def _plain(block: Block) -> Block:
    return tuple(as_loops(s) if isinstance(s, Contract) else with_blocks(s, _plain) for s in block)


def as_plain_sums(program: Program) -> Program:
    """For a program that is too large for more."""
    return replace(program, body=_plain(program.body))
