"""Replaces each contraction by loops: tiles for a block of rows, and sweeps for a single one."""

from collections.abc import Callable
from dataclasses import replace

from ..ir.contractions import as_loops, in_rows
from ..ir.statements import Block, Contract, Program
from ..ir.traversal import with_blocks
from .row_products import row_product
from .shape import NotVectorisable
from .tiles import tiled


def _scheduled(contract: Contract) -> Block:
    try:
        return tiled(contract) if contract.rows else row_product(contract)
    except NotVectorisable:
        if not contract.rows:
            return (as_loops(contract),)
        return (in_rows(contract, _scheduled(replace(contract, rows=None))),)


def _replaced(block: Block, change: Callable[[Contract], Block]) -> Block:
    return tuple(
        made
        for each in block
        for made in (
            change(each)
            if isinstance(each, Contract)
            else [with_blocks(each, lambda inner: _replaced(inner, change))]
        )
    )


def tile(program: Program) -> Program:
    return replace(program, body=_replaced(program.body, _scheduled))


def as_plain_sums(program: Program) -> Program:
    """For a program that is too large for more."""
    return replace(program, body=_replaced(program.body, lambda each: (as_loops(each),)))
