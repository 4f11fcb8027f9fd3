"""Writes the body of a math function, for a template to put between its braces."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..ir.nodes import Expr, walk
from ..ir.statements import Block, Let
from ..ir.traversal import expressions
from .operations import c_type, constant
from .writer import Writer


@dataclass(frozen=True)
class Written:
    parameters: list[tuple[str, str]]  # each one's type and name
    tables: list[tuple[str, str, list[str]]]  # the type, name and entries of each that it reads
    lines: list[str]
    results: list[str]


def write_function(parameters: Sequence[Expr], block: Block, results: Sequence[Expr]) -> Written:
    writer = Writer()
    names = [writer.name(parameter.label) for parameter in parameters]
    for parameter, name in zip(parameters, names, strict=True):
        writer.bind(parameter, name)
    roots = [*expressions(block), *results]
    tables = dict.fromkeys(expr.detail for expr in walk(roots) if expr.op == "address")
    writer.arrays.update((table, writer.name(table.name)) for table in tables)
    writer.expect(roots)
    for statement in block:
        assert isinstance(statement, Let)
        writer.bind(statement.symbol, writer.named(statement.value, statement.symbol.label).text)
    return Written(
        [(c_type(each.dtype), name) for each, name in zip(parameters, names, strict=True)],
        [
            (t.dtype.c, writer.arrays[t], [constant(value, t.dtype).text for value in t.values])
            for t in tables
        ],
        writer.lines,
        [writer.code(result).text for result in results],
    )
