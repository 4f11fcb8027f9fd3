"""Compiles one op: traces it for each of its dtypes, optimises the programs, and writes their C."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from .backend.file import render_kernels
from .backend.kernels import (
    write_backed,
    write_batch_choice,
    write_choice,
    write_loop,
    write_sizes,
)
from .backend.unit import Unit
from .compiled import CompiledOp, Kernel, Shortcut, Size
from .dtypes import INT64, UINT64, DType
from .errors import DeclarationError
from .frontend.formula.lost_writes import check_writes
from .frontend.formula.names import check_names
from .frontend.formula.operators import COMPARISONS
from .frontend.formula.tracing import Traced, Tracer
from .ir import properties
from .ir.algebra import ONE
from .ir.bulk import bulk, node_count
from .ir.cost import cost
from .ir.lengths import element_count
from .ir.nodes import Expr, walk
from .ir.ranges import always_equal
from .ir.traversal import contracts
from .model import Dialect, Formula, Input, Library, Op, Parameter
from .pipeline import Lowered, Rows, lower
from .render.c_names import ascii_name, internal_symbol, variant_symbol
from .schedule.threads import shares_loops
from .size_expressions import size_expression
from .transforms.prune import pruned

_LEAST_COST = 0.02  # moving an element takes about this long

Trace = Callable[[DType], Traced]
_Made = TypeVar("_Made")


@dataclass(frozen=True)
class _Variant:
    """An op's kernel for one T."""

    traced: Traced
    kernel: Kernel
    loop: str
    across: str
    runs_rows_in_step: bool
    shares_loops: bool = False


def _check_names(op: Op, library: Library) -> None:
    signature = op.signature
    arguments: list[Input | Parameter] = [*signature.inputs, *signature.parameters]
    given = [*(argument.name for argument in arguments), *signature.size_names]
    results = [result.name for result in signature.results if signature.results_are_named]
    for body in dict.fromkeys(op.bodies.values()):
        if isinstance(body, Formula) and body.dialect is Dialect.YAML:
            check_names(body, given + results, library)
            check_writes(body, signature)


def rows_of(op: Op, traced: Traced) -> Rows | None:
    if traced.program.count:
        return None
    signature, ranks = op.signature, [len(shape) for shape in traced.shapes]
    # A row with a default, such as a weight, is as a rule shared, and so doesn't lie side by side.
    rows = [declared for declared in signature.inputs if declared.dims]
    side_by_side = bool(rows) and max(ranks) == 1 and all(declared.required for declared in rows)
    return Rows(
        [element_count(shape) if shape else ONE for shape in traced.shapes],
        [rank == 1 for rank in ranks],
        # Only a reduction gains from streaming: any other op has a result as large as its row.
        may_stream=max(ranks) == 1
        and not any(ranks[len(signature.inputs) :])
        and not (signature.updates or traced.fallback),
        may_go_across=side_by_side and not traced.fallback,
        may_share_matrices=not op.derivative or op.derivative.wrt is None,
        is_derivative=op.is_derivative,
        is_lean=traced.is_lean or bool(signature.updates),
    )


def _write_loops(unit: Unit, name: str, lowered: Lowered) -> tuple[str, str]:
    """The names of the kernel's `loop` and `across`."""
    diagnosis, in_step, batched = lowered.diagnosis, lowered.in_step, lowered.batched
    second = lowered.fallback or diagnosis
    has_more = second or in_step or batched
    loop = write_loop(unit, f"{name}_{'along' if has_more else 'loop'}", lowered.along)
    if batched:
        together = write_loop(unit, f"{name}_batched", batched.program)
        choice = f"{name}_{'chosen' if second or in_step else 'loop'}"
        loop = write_batch_choice(unit, choice, loop, together, batched)
    if second:
        role = "diagnosis" if second is diagnosis else "fallback"
        other = write_loop(unit, f"{name}_{role}", second, is_rare=second is not diagnosis)
        backed = f"{name}_{'checked' if in_step else 'loop'}"
        loop = write_backed(unit, backed, loop, other, role, lowered.along)
    if in_step:
        tiled = write_loop(unit, f"{name}_in_step", in_step.program, is_tiled=True)
        loop = write_choice(unit, f"{name}_loop", loop, tiled, in_step)
    return loop, write_loop(unit, f"{name}_across", lowered.across) if lowered.across else "NULL"


Only = tuple[DType, ...] | None


def _variant(unit: Unit, op: Op, t: DType | None, label: str, traced: Traced) -> _Variant:
    lowered = lower(traced.program, rows_of(op, traced), fallback=traced.fallback)
    body = lowered.fused.body
    unit.bulk, unit.node_count = max(unit.bulk, bulk(body)), max(unit.node_count, node_count(body))
    unit.has_register_tile |= bool(contracts(body))
    dtypes = tuple(array.dtype for array in traced.program.operands)
    matrices = lowered.batched.matrices if lowered.batched else frozenset()
    work, tables = round(max(cost(body), _LEAST_COST), 2), properties.tables(lowered.fused)
    kernel = Kernel(t, dtypes, work, lowered.streamed, matrices, tables)
    in_step = bool(lowered.in_step and lowered.in_step.is_recurrent)
    loops = _write_loops(unit, f"{unit.stem}_{label}", lowered)
    return _Variant(
        replace(traced, program=lowered.fused), kernel, *loops, in_step, shares_loops(lowered.along)
    )


def _left_out(t: DType, traced: Traced) -> _Variant:
    """A kernel that its op's table describes, and has no loop for."""
    program = replace(traced.program, body=pruned(traced.program.body))
    kernel = Kernel(t, tuple(array.dtype for array in program.operands), _LEAST_COST)
    return _Variant(replace(traced, program=program), kernel, "NULL", "NULL", False)


def _for_each_t(dtypes: Iterable[DType], make: Callable[[DType], _Made]) -> dict[DType, _Made]:
    """Half types come last, so that a mistake is reported for a type that people think in."""
    made: dict[DType, _Made] = {}
    for t in sorted(dtypes, key=lambda dtype: dtype.is_half):
        try:
            made[t] = make(t)
        except DeclarationError as error:
            if not made:
                raise
            raise DeclarationError(
                error.where, f"{error.cause} (when T is {t})", error.hint
            ) from None
    return made


def _variants(
    unit: Unit, op: Op, dtypes: Iterable[DType], trace: Trace, only: Only = None
) -> dict[DType, _Variant]:
    def make(t: DType) -> _Variant:
        return (
            _variant(unit, op, t, t.name, trace(t))
            if only is None or t in only
            else _left_out(t, trace(t))
        )

    return _for_each_t(dtypes, make)


def _sizes(op: Op, traced: Traced) -> tuple[list[Size], list[Expr], tuple[tuple[int, ...], ...]]:
    """The op's sizes, their values, and each operand's places among them."""
    signature = op.signature
    sizes = [Size(name) for name in signature.size_names]
    values = list(traced.program.sizes)
    names = dict(zip(values, signature.size_names))
    names.update(zip(traced.program.parameters, (p.name for p in signature.parameters)))
    written = [[""] * len(declared.dims) for declared in signature.inputs]
    written += ([dim.text for dim in declared.dims] for declared in signature.results)
    written += ([] for _ in signature.updates)

    def place(length: Expr, text: str) -> int:
        found = next((k for k, value in enumerate(values) if always_equal(value, length)), None)
        if found is not None:
            return found
        values.append(length)
        sizes.append(
            Size(str(length.detail), fixed=length.detail)
            if length.is_constant
            else Size(text or "the result's length", expression=size_expression(length, names))
        )
        return len(sizes) - 1

    dims = tuple(
        tuple(map(place, shape, [*texts, *[""] * len(shape)]))
        for shape, texts in zip(traced.shapes, written, strict=True)
    )
    return sizes, values, dims


def _resolve_sizes(traced: Traced, sizes: Sequence[Size], values: Sequence[Expr]) -> str:
    computed = {place: values[place] for place, size in enumerate(sizes) if size.computed}
    body = pruned(traced.sizing, frozenset().union(*(size.free for size in computed.values())))
    if not body and not computed:
        return ""
    return write_sizes(replace(traced.program, body=body), computed)


def _structure(shape: Sequence[Expr]) -> list[object]:
    """Equal for shapes that differ only in the identity of their symbols."""
    numbers = {expr: number for number, expr in enumerate(walk(shape))}
    parts = [(e.op, *map(numbers.get, e.args)) if e.args else repr(e) for e in numbers]
    return [*parts, *map(numbers.get, shape)]


def _require_one_shape(op: Op, traces: Mapping[DType, Traced]) -> None:
    shapes = {t: list(map(_structure, traced.shapes)) for t, traced in traces.items()}
    first = next(iter(shapes))
    for t, shape in shapes.items():
        if shape != shapes[first]:
            cause = f"the result has one shape for {first}, and another for {t}"
            raise DeclarationError(op.bodies[t].where, cause)


def _shortcut(
    base: CompiledOp, library: Library, variants: Mapping[DType, _Variant], number: int
) -> Shortcut:
    op = base.op
    name, value = op.shortcuts[number]
    place = [declared.name for declared in op.signature.inputs].index(name)
    variant, stem = f"shortcut{number + 1}", ascii_name(op.name)
    unit = Unit(variant_symbol(library, variant, stem), f"{stem}_{variant}")

    def trace(t: DType) -> Traced:
        return Tracer(op, library, t, literals={place: value}).trace()

    def can_hold(t: DType) -> bool:
        dtype = variants[t].kernel.operands[place]
        return dtype.is_inexact or (value == int(value) and 0 <= value <= dtype.limits[1])

    # Both lie in one file, so the other dtypes can name the op's own loops.
    cheaper = {**variants, **_variants(unit, op, filter(can_hold, op.dtypes), trace)}
    ordered = [cheaper[t] for t in op.dtypes]
    source = render_kernels(unit, [(v.loop, v.across) for v in ordered], library)
    kernels = tuple(variant.kernel for variant in ordered)
    return Shortcut(place, value, replace(base, symbol=unit.symbol, kernels=kernels, source=source))


def _comparison_sign(op: Op) -> str:
    """The sign, if the op does nothing but compare its first input with its second."""
    signature, (body, *other_bodies) = op.signature, dict.fromkeys(op.bodies.values())
    plain = [i.name for i in signature.inputs if i.type == "T" and i.required and not i.dims]
    has_more = signature.parameters or signature.has_dtype or signature.results_are_named
    if has_more or other_bodies or not isinstance(body, Formula):
        return ""
    if not len(plain) == len(signature.inputs) == 2 or signature.results[0].type is not None:
        return ""
    match body.statements:
        case [ast.Return(ast.Compare(ast.Name(), [_], [ast.Name()]) as test)]:
            text = ast.unparse(test)
            return next((s for s in COMPARISONS if text == f" {s} ".join(plain)), "")
    return ""


def compile_op(op: Op, library: Library, only: Only = None) -> CompiledOp:
    """With `only`, the other dtypes are checked and described, but get no loops."""
    _check_names(op, library)

    def trace(t: DType) -> Traced:
        return Tracer(op, library, t).trace()

    return compile_traces(op, library, trace, only)


def check_op(op: Op, library: Library) -> None:
    """Finds the mistakes in an op's formulas, without the cost of writing its C."""
    _check_names(op, library)
    _require_one_shape(op, _for_each_t(op.dtypes, lambda t: Tracer(op, library, t).trace()))


def compile_traces(op: Op, library: Library, trace: Trace, only: Only = None) -> CompiledOp:
    stem, _, variant = ascii_name(op.name).partition(".")
    unit = Unit(internal_symbol(library, stem), stem)
    if variant:
        unit = Unit(variant_symbol(library, variant, stem), f"{stem}__{variant}")
    variants = _variants(unit, op, op.dtypes, trace, only)
    _require_one_shape(op, {t: variant.traced for t, variant in variants.items()})
    ordered = [variants[t] for t in op.dtypes]
    sign = _comparison_sign(op)
    takes_both = INT64 in op.dtypes and UINT64 in op.dtypes
    for left, right in ((INT64, UINT64), (UINT64, INT64)) if sign and takes_both else ():
        mixed = Tracer(op, library, left).trace_comparison(sign, left, right)
        ordered.append(_variant(unit, op, None, f"{left}_{right}", mixed))
    first = ordered[0].traced
    sizes, values, dims = _sizes(op, first)
    programs = [variant.traced.program for variant in ordered]
    # Only an elementwise result may lie over an input, which a fallback would need again.
    fallible = [
        v.traced.fallback if v.traced.fallback and any(dims) else v.traced.program for v in ordered
    ]
    reduces = max(map(len, dims)) == 1 and not any(dims[len(op.signature.inputs) :])
    compiled = CompiledOp(
        op,
        unit.symbol,
        tuple(sizes),
        dims,
        tuple(variant.kernel for variant in ordered),
        render_kernels(unit, [(variant.loop, variant.across) for variant in ordered], library),
        _resolve_sizes(first, sizes, values),
        may_fail=any(map(properties.may_fail, fallible)),
        is_comparison=bool(sign),
        runs_rows_in_step=any(variant.runs_rows_in_step for variant in ordered),
        shares_loops=any(variant.shares_loops for variant in ordered),
        is_order_free=reduces
        and all(
            properties.is_order_free(p, [a for a, d in zip(p.operands, dims, strict=True) if d])
            for p in programs
        ),
    )
    shortcuts = (_shortcut(compiled, library, variants, k) for k in range(len(op.shortcuts)))
    return replace(compiled, shortcuts=tuple(shortcuts))
