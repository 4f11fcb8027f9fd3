"""Writes passes without reductions as loops that the compiler vectorises."""

from collections.abc import Mapping, Sequence

from ..dtypes import FLOAT64
from ..ir import algebra
from ..ir.algebra import TRUE, Rewriter
from ..ir.cost import has_hard_inputs
from ..ir.functions import fast_path
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.ranges import slope
from ..ir.statements import CallC, Check, Pass, Store, expressions, reads, rewrite_pass
from .statements import StatementWriter, stored_value, write_store
from .writer import Writer


def write_stores(
    writer: Writer, stores: Sequence[Store], staged: Mapping[Array, str] | None = None
) -> None:
    """Stores, after all that they load. `staged` has the elements that stand in for some arrays."""
    several = len(stores) > 1
    values = [stored_value(writer, store, named=several) for store in stores]
    for store, value in zip(stores, values, strict=True):
        if staged and store.array in staged:
            writer.line(f"{staged[store.array]} = {value};")
        else:
            write_store(writer, store, value)


def write_map(statements: StatementWriter, each: Pass, *, may_be_in_place: bool) -> None:
    writer = statements.writer
    length = writer.named(each.length)
    kinds = {type(statement) for statement in each.body}
    may_need_redo = Check in kinds or has_hard_inputs([each])
    loaded = reads([each])
    at_risk = [
        s
        for s in each.stores
        if s.array in loaded or (may_be_in_place and s.array.role == "result")
    ]
    can_stage = all(s.guard is TRUE and slope(s.place, POSITION) == 1 for s in at_risk)
    can_stage &= all(sum(o.array is s.array for o in each.stores) == 1 for s in at_risk)
    if may_need_redo and kinds <= {Check} and can_stage:
        _write_with_redo(statements, each, at_risk)
        return
    if kinds <= {CallC}:
        writer.line("OPSMITH_INDEPENDENT")
    with writer.counting(POSITION, 0, length):
        writer.expect(expressions([each]))
        statements.block(each.body)
        write_stores(writer, each.stores)


def _fast_version(each: Pass) -> tuple[Pass, list[Expr]]:
    """The pass without branches, and the tests for when it cannot be trusted."""
    doubts: list[Expr] = []

    def use_fast_path(expr: Expr) -> Expr:
        paths = fast_path(expr.detail) if expr.op == "call" and POSITION in expr.free else None
        if paths is None:
            return expr
        doubts.append(algebra.call(paths[1], *expr.args))
        return algebra.call(paths[0], *expr.args)

    fast = rewrite_pass(each, Rewriter({}, use_fast_path))
    doubts += (algebra.negation(check.test) for check in fast.body if isinstance(check, Check))
    return fast, doubts


def _stage(writer: Writer, each: Pass, store: Store, begin: str) -> tuple[str, str, str]:
    """A place for a block's results that spares what a redo reads: pointer, buffer and home."""
    array, name = store.array, writer.arrays[store.array]
    buffer = pointer = writer.name(f"{name}_block")
    writer.line(f"{array.dtype.c} {buffer}[OPSMITH_BLOCK];")
    first = algebra.substitute(store.place, {POSITION: algebra.ZERO})
    offset = begin if first is algebra.ZERO else f"({writer.code(first)}) + {begin}"
    loaded = reads([each])
    if array not in loaded:
        inputs = (text for a, text in writer.arrays.items() if a.role == "input" and a in loaded)
        in_place = " || ".join(f"(const void *){name} == {text}" for text in inputs) or "false"
        pointer = writer.name(f"{name}_to")
        writer.line(f"{array.dtype.c} *{pointer} = {in_place} ? {buffer} : {name} + {offset};")
    return pointer, buffer, f"{name} + {offset}"


def _write_with_redo(statements: StatementWriter, each: Pass, at_risk: Sequence[Store]) -> None:
    """Runs a block without branches, and again exactly if an input was hard or a check failed."""
    writer = statements.writer
    fast, doubts = _fast_version(each)
    length = writer.named(each.length)
    begin, end, redo = writer.name("begin"), writer.name("end"), writer.name("redo")
    bits = 64 if any(expr.dtype.real is FLOAT64 for expr in walk(doubts)) else 32
    with writer.block(f"for (int64_t {begin} = 0; {begin} < {length}; {begin} += OPSMITH_BLOCK)"):
        writer.line(
            f"const int64_t {end} = opsmith_minimum_int64({begin} + OPSMITH_BLOCK, {length});"
        )
        stages = {store.array: _stage(writer, each, store, begin) for store in at_risk}

        def staged(index: str) -> dict[Array, str]:
            return {array: f"{stage[0]}[{index} - {begin}]" for array, stage in stages.items()}

        writer.line(f"opsmith_flag{bits} {redo} = 0;")
        writer.line("OPSMITH_INDEPENDENT")
        with writer.counting(POSITION, begin, end) as index:
            writer.expect([*doubts, *expressions(fast.stores)])
            for doubt in doubts:
                writer.line(f"{redo} = opsmith_raise{bits}({redo}, {writer.code(doubt)});")
            write_stores(writer, fast.stores, staged(index))
        is_rare = f"if (OPSMITH_RARELY({redo} != 0))"
        with writer.block(is_rare), writer.counting(POSITION, begin, end) as index:
            writer.expect(expressions([each]))
            statements.block(each.body)
            write_stores(writer, each.stores, staged(index))
        for pointer, buffer, home in stages.values():
            copy = f"opsmith_copy({home}, {buffer}, {end} - {begin}, sizeof *{buffer});"
            if pointer == buffer:
                writer.line(copy)
                continue
            with writer.block(f"if ({pointer} == {buffer})"):
                writer.line(copy)
