"""Packs a part of a factor into dense memory, with whatever arithmetic the factor has.

A factor that is contiguous along the other axis is stored a square at a time, and each square is
then transposed where it lies.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..ir import algebra
from ..ir.algebra import ONE, ZERO, add, counter, multiply, subtract
from ..ir.contractions import strided_loads
from ..ir.nodes import POSITION, Array, Expr
from ..ir.primitives import TRANSPOSE, address, apply
from ..ir.statements import Block, Loop, Run, Statement
from ..ir.vectors import lane_count
from .strips import Body, Strip, strips


class Axis(NamedTuple):
    """The factor's `counter` takes `length` values from `first` on."""

    counter: Expr
    first: Expr
    length: Expr


def _vector_stores(body: Body, strip: Strip, at: Callable[[Expr], Expr]) -> Block:
    """They are of whole vectors. `at` gives the address for a vector's first position."""
    lanes, (value,) = body.run(strip.shape, strip.first, strip.count), body.values
    parts, offsets = lanes.registers.of(value), strip.shape.offsets(value.dtype.bits)
    places = (at(add(strip.first, offset)) for offset in offsets)
    stores = (Run(apply(f"store_{p.dtype}", place, p)) for place, p in zip(places, parts))
    return (*lanes.registers.statements, *stores)


def _along(factor: Expr, fixed: Axis, place: Expr, moving: Axis) -> Body:
    at = {fixed.counter: add(fixed.first, place), moving.counter: add(POSITION, moving.first)}
    return Body((), [algebra.substitute(factor, at)])


def _copied(factor: Expr, rows: Axis, columns: Axis, target: Array, pitch: Expr) -> Loop:
    row = counter("row", ZERO, rows.length)
    body = _along(factor, rows, row, columns)
    loops = (
        strip.around(
            _vector_stores(body, strip, lambda j: address(target, add(multiply(row, pitch), j)))
        )
        for strip in strips(body.shape, ZERO, columns.length, has_unmasked_part=True)
    )
    return Loop(row, ZERO, rows.length, tuple(loops))


def _transposed(factor: Expr, rows: Axis, columns: Axis, target: Array, pitch: Expr) -> Loop:
    side = lane_count(factor.dtype.bits)
    left, line = counter("left", ZERO, columns.length), counter("line", ZERO, side)
    # Past the last column, that one is read again.
    column = algebra.minimum(add(left, line), subtract(columns.length, ONE))
    body = _along(factor, columns, column, rows)

    def at(row: Expr) -> Expr:
        return address(target, add(multiply(row, pitch), left))

    def squares(strip: Strip) -> Iterator[Statement]:
        yield Loop(line, ZERO, side, _vector_stores(body, strip, lambda top: at(add(top, line))))
        for offset in strip.shape.offsets(factor.dtype.bits):
            yield Run(apply(TRANSPOSE[factor.dtype].name, at(add(strip.first, offset)), pitch))

    parts = strips(body.shape, ZERO, rows.length, has_unmasked_part=True)
    return Loop(left, ZERO, columns.length, tuple(s.around(squares(s)) for s in parts), step=side)


def packed(factor: Expr, rows: Axis, columns: Axis, target: Array, pitch: Expr) -> Loop:
    """The target needs room for both lengths rounded up to a multiple of 16."""
    is_transposed = strided_loads(factor, columns.counter) > strided_loads(factor, rows.counter)
    loop = (_transposed if is_transposed else _copied)(factor, rows, columns, target, pitch)
    return replace(loop, is_counted=True)
