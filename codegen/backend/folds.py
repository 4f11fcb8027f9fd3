"""Writes a `Fold` as a function that reduces one block, which opsmith/fold.h runs and merges."""

from dataclasses import dataclass

from ..ir.nodes import Array, Expr, walk
from ..ir.statements import Fold
from ..ir.traversal import expressions, stores_in, writes
from ..templating import render
from .operations import c_type
from .statements import StatementWriter
from .writer import Writer


@dataclass(frozen=True)
class _Field:
    type: str
    name: str
    value: str


def _captured(fold: Fold) -> list[Expr | Array]:
    """What its body uses from outside, in a fixed order."""
    own = {item for item in writes([fold]) if isinstance(item, Expr)}
    used = list(walk([*expressions(fold.body), *(total.partial for total in fold.totals)]))
    arrays = [expr.detail for expr in used if isinstance(expr.detail, Array)]
    arrays += (store.array for store in stores_in(fold.body))
    return [*dict.fromkeys(arrays), *(e for e in used if e.op == "symbol" and e not in own)]


def pass_in(item: Expr | Array, outer: Writer, inner: Writer) -> _Field:
    if isinstance(item, Array):
        name = inner.arrays[item] = inner.name(item.name)
        const = "const " if item.role in ("input", "table") else ""
        return _Field(f"{const}{item.dtype.c} *", name, outer.arrays[item])
    name = inner.name(item.label)
    inner.bind(item, name)
    return _Field(f"{c_type(item.dtype)} ", name, outer.code(item).text)


def _merge_lines(fold: Fold, names: list[str]) -> list[str]:
    writer = Writer()
    for total, name in zip(fold.totals, names, strict=True):
        writer.bind(total.earlier, f"total->{name}")
        writer.bind(total.later, f"other->{name}")
    merged = [total.merged for total in fold.totals]
    writer.expect(merged)
    values = list(map(writer.named if len(merged) > 1 else writer.code, merged))
    return writer.lines + [f"total->{n} = {v};" for n, v in zip(names, values, strict=True)]


def write_fold(statements: StatementWriter, fold: Fold, name: str) -> None:
    outer, inner, fields = statements.writer, Writer(), Writer()
    inner.bind(fold.begin, inner.name("begin"))
    inner.bind(fold.end, inner.name("end"))
    given = [pass_in(item, outer, inner) for item in _captured(fold)]
    partials = [total.partial for total in fold.totals]
    StatementWriter(inner, statements.unit).region(fold.body, partials)
    totals = [
        _Field(
            f"{c_type(t.symbol.dtype)} ", fields.name(t.symbol.label), inner.code(t.partial).text
        )
        for t in fold.totals
    ]
    streamed = [array for array in fold.streamed if array in inner.arrays]
    text = render(
        "kernel_fold.c.j2",
        name=name,
        given=given,
        totals=totals,
        lines=inner.lines,
        merge_lines=_merge_lines(fold, [total.name for total in totals]),
        work=fold.work,
        is_inlined=fold.is_inlined,
        rows=[(statements.operands.index(array), inner.arrays[array]) for array in streamed],
    )
    name = statements.unit.add(name, text)
    length, values = outer.code(fold.length), ", ".join(field.value for field in given) or "0"
    found = outer.name("found")
    outer.line(f"{name}_totals {found};")
    outer.line(f"OPSMITH_TRY({name}_run(call, ({name}_inputs){{{values}}}, {length}, &{found}));")
    for total, field in zip(fold.totals, totals, strict=True):
        outer.bind(total.symbol, f"{found}.{field.name}")
