"""Rounds the values of a math function to bfloat16 in a loop of their own, a block at a time.

    map i in 0..n:               for block in 0..(n + 255) // 256:
        y[i] = exp(x[i])             map i in 0..size: unrounded[i] = exp(x[first + i])
                                     map i in 0..size: y[first + i] = unrounded[i]

The rounding is a chain of ten instructions. Behind the function's own chain, they wait in the CPU's
scheduler and keep the next vector out of it.
"""

from dataclasses import replace

from ..dtypes import DTYPES, FLOAT32
from ..ir import algebra
from ..ir.algebra import TRUE, ZERO, Rewriter, add, integer, labelled, load, multiply, subtract
from ..ir.cost import has_expensive_part
from ..ir.nodes import POSITION, Array
from ..ir.statements import Allocate, Block, Loop, Map, Program, Statement, Store

_BLOCK = 256


def _gains(store: Store) -> bool:
    is_rounded = store.array.dtype is DTYPES["bfloat16"] and store.value.dtype is FLOAT32
    is_plain = store.guard is TRUE and store.index is POSITION
    return is_rounded and is_plain and has_expensive_part([store.value])


def _staged(each: Statement) -> Block:
    if not isinstance(each, Map) or each.body or each.reductions or len(each.stores) != 1:
        return (each,)
    (store,) = each.stores
    if not _gains(store):
        return (each,)
    most = integer(_BLOCK)
    blocks = algebra.binary("floor_divide", add(each.length, integer(_BLOCK - 1)), most)
    block = algebra.counter("block", ZERO, blocks)
    first = labelled(multiply(block, most), "first")
    left = algebra.maximum(subtract(each.length, first), ZERO)
    size, place = labelled(algebra.minimum(left, most), "size"), add(first, POSITION)
    unrounded = Array("unrounded", FLOAT32, "scratch", _BLOCK)
    computing = Store(unrounded, POSITION, Rewriter({POSITION: place})(store.value))
    rounding = Store(store.array, place, load(unrounded, POSITION))
    maps = replace(each, length=size, stores=(computing,)), Map(size, stores=(rounding,))
    return Allocate(unrounded, most), Loop(block, ZERO, blocks, maps)


def stage_rounding(program: Program) -> Program:
    """Of an op on elements. In a row, a reduction already comes between the two."""
    if program.count is None or program.steps is not None:
        return program
    return replace(program, body=tuple(made for each in program.body for made in _staged(each)))
