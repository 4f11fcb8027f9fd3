"""Shortens the sweeps of a row along the result of a product, as those of attention are.

masks.py finds the positions that can be skipped, and running_max.py cuts the rest into blocks.
"""

from collections import Counter
from dataclasses import replace
from functools import partial

from ..ir.nodes import Array
from ..ir.statements import Block, Contract, Program, Statement
from ..ir.traversal import mentions, with_blocks
from .masks import Window, find_window
from .running_max import find_softmax, with_running_max
from .sweeps import restricted, sweep_along


def _within(block: Block, window: Window) -> Block:
    swept, ends = window.sweep.statements, (window.first.symbol, window.last.symbol)
    made: list[Statement] = [
        restricted(each, swept[each], *ends, window.length) if each in swept else each
        for each in block
    ]
    start = block.index(next(iter(swept)))
    return (*made[:start], window.first, window.last, *made[start:])


def _shortened(block: Block, everywhere: Counter[Array]) -> Block:
    block = tuple(with_blocks(each, partial(_shortened, everywhere=everywhere)) for each in block)
    lengths = dict.fromkeys(each.depth.stop for each in block if isinstance(each, Contract))
    window = find_window(block, everywhere) if lengths else None
    for length in [window.length] if window else lengths:
        sweep = sweep_along(block, length, everywhere)
        bounds = (window.first, window.last) if window else ()
        found = sweep and find_softmax(sweep, length)
        if made := found and with_running_max(block, found, bounds):
            return made
    return _within(block, window) if window else block


def shorten_sweeps(program: Program) -> Program:
    return replace(program, body=_shortened(program.body, mentions(program.body)))
