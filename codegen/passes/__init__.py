"""Rewrites of the IR that keep its results and make it faster."""

from dataclasses import replace

from ..ir.statements import Program
from .batches import in_batches
from .bounds import hoist_bounds
from .fuse import fuse
from .independent import find_independent
from .lanes import spread_loops
from .prune import prune
from .unswitch import unswitch
from .zeros import shorten_fills


def fused(program: Program) -> Program:
    return replace(program, body=prune(shorten_fills(fuse(prune(program.body)))))


def scheduled(program: Program) -> Program:
    """A fused program, with its loops shaped for the C compiler."""
    body = unswitch(find_independent(hoist_bounds(program.body)))
    program = in_batches(replace(program, body=body))
    return replace(program, body=prune(spread_loops(program.body)))


def pruned(program: Program) -> Program:
    return replace(program, body=prune(program.body))
