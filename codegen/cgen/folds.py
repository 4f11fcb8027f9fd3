"""Writes passes with reductions.

A long one becomes a function that reduces one block in independent lanes, and `opsmith_fold`
merges the blocks in a tree that the length alone fixes.
"""

from collections.abc import Collection, Sequence

from ..ir.accumulators import Accumulator
from ..ir.nodes import POSITION, Array, Expr
from ..ir.statements import Pass
from ..templating import render
from .fold_block import BlockFunction, Variable, new_state, update
from .statements import StatementWriter
from .writer import Writer

_MAX_SHORT_LENGTH = 16
_MAX_SHORT_INTEGER_LENGTH = 64  # the compiler may reorder those itself


def _write_in_order(writer: Writer, each: Pass) -> None:
    old: list[Expr] = []
    new: list[Expr] = []
    for reduction in each.reductions:
        accumulator = Accumulator(reduction.kind, reduction.value.dtype)
        state = new_state(accumulator, reduction.symbol.label)
        for part, first in zip(state, accumulator.start(), strict=True):
            writer.bind(part, writer.define(part, writer.code(first), const=False).text)
        writer.bind(reduction.symbol, writer.code(state[-1]).text)
        old += state
        new += accumulator.take(state, reduction.value, POSITION)
    with writer.counting(POSITION, 0, writer.named(each.length)):
        update(writer, old, new, each.stores)


def _merge_lines(each: Pass, totals: Sequence[Sequence[Variable]]) -> list[str]:
    writer = Writer()
    for reduction, parts in zip(each.reductions, totals, strict=True):
        accumulator = Accumulator(reduction.kind, reduction.value.dtype)
        ours, theirs = new_state(accumulator, "total"), new_state(accumulator, "other")
        for part, one, other in zip(parts, ours, theirs, strict=True):
            writer.bind(one, f"total->{part.name}")
            writer.bind(other, f"other->{part.name}")
        update(writer, ours, accumulator.merge(ours, theirs))
    return writer.lines


def write_fold(
    statements: StatementWriter, each: Pass, name: str, unread: Collection[Array]
) -> None:
    writer = statements.writer
    is_exact = not any(reduction.value.dtype.is_inexact for reduction in each.reductions)
    if each.length.span[1] <= (_MAX_SHORT_INTEGER_LENGTH if is_exact else _MAX_SHORT_LENGTH):
        _write_in_order(writer, each)
        return
    function = BlockFunction(each, writer, unread)
    text = render(
        "kernel_fold.c.j2",
        name=name,
        given=function.given,
        totals=[part for parts in function.totals for part in parts],
        lines=function.lines,
        merge_lines=_merge_lines(each, function.totals),
    )
    name = statements.unit.add(name, text)
    length, given, found = writer.code(each.length), writer.name("inputs"), writer.name("found")
    values = ", ".join(variable.value for variable in function.given) or "0"
    writer.line(f"const {name}_inputs {given} = {{{values}}};")
    writer.line(f"{name}_totals {found};")
    writer.line(f"opsmith_fold(call, {name}, {name}_merge,")
    writer.line(f"    &{given}, {length}, &{found}, sizeof {found});")
    for reduction, parts in zip(each.reductions, function.totals, strict=True):
        total = writer.define(reduction.symbol, f"{found}.{parts[-1].name}")
        writer.bind(reduction.symbol, total.text)
