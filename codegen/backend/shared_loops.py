"""Writes a loop that threads may share as a function of its range, which opsmith/shared.h runs."""

from dataclasses import replace

from ..dtypes import INT64
from ..ir.nodes import Array, Expr, symbol, walk
from ..ir.statements import Allocate, Block, Loop
from ..ir.traversal import descend, expressions, writes
from ..templating import render
from .folds import pass_in
from .memory import arrays_in, declare_arrays
from .statements import StatementWriter
from .writer import Writer

_MAX_STACK_NBYTES = 2**13  # on top of the kernel's own


def private_arrays(body: Block) -> set[Array]:
    """Those that belong to a shared loop's function, and not to the kernel's."""
    shared = [each for each in descend(body) if isinstance(each, Loop) and each.shared_work]
    return {each.array for each in descend(shared) if isinstance(each, Allocate)}


def write_shared_loop(statements: StatementWriter, loop: Loop, name: str) -> None:
    assert loop.shared_work
    outer, inner = statements.writer, Writer()
    begin, end = (symbol(label, INT64) for label in ("begin", "end"))
    for each in (begin, end):
        inner.bind(each, inner.name(each.label))
    body = (replace(loop, start=begin, stop=end, shared_work=None),)
    own = {
        begin,
        end,
        *private_arrays((loop,)),
        *(e for e in writes(body) if not isinstance(e, Array)),
    }
    symbols = (expr for expr in walk(expressions(body)) if expr.op == "symbol")
    used: list[Expr | Array] = [*arrays_in(body), *symbols]
    given = [pass_in(item, outer, inner) for item in used if item not in own]
    nested = replace(statements, writer=inner)
    declared = own - private_arrays(loop.body)
    declare_arrays(nested, [a for a in arrays_in(body) if a in declared], _MAX_STACK_NBYTES)
    nested.region(body)
    scratch = list(inner.memory.values())
    text = render("kernel_shared.c.j2", name=name, given=given, scratch=scratch, lines=inner.lines)
    name = statements.unit.add(name, text)
    statements.unit.headers.add("opsmith/shared.h")
    inputs = f"&({name}_inputs){{{', '.join(field.value for field in given)}}}"
    rest = ", ".join(outer.code(each).text for each in (loop.start, loop.stop, loop.shared_work))
    outer.line(f"OPSMITH_TRY(opsmith_share(call, {name}, ({inputs}), {rest}));")
