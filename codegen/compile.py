"""Compiles one op: traces it for each of its dtypes, optimises the programs, and writes their C."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from . import passes
from .cgen.file import headers_for, render_kernels
from .cgen.kernels import write_loop, write_sizes, write_widening_loop
from .cgen.unit import Unit
from .compiled import CompiledOp, Kernel, Shortcut, Size
from .dtypes import FLOAT64, INT64, UINT64, DType
from .errors import DeclarationError
from .formula.names import check_names
from .formula.operators import COMPARISONS
from .formula.tracing import Traced, Tracer
from .ir import properties
from .ir.cost import cost, has_expensive_part, has_hard_inputs
from .ir.nodes import Expr
from .ir.ranges import always_equal
from .ir.statements import Pass, Program, Store, descend, expressions
from .model import Formula, Input, Library, Op, Parameter
from .passes.across import across
from .passes.prune import prune
from .render.c_names import ascii_name, internal_symbol

_LEAST_COST = 0.02  # moving an element takes about this long

Trace = Callable[..., Traced]  # takes `widened`


@dataclass(frozen=True)
class _Variant:
    """An op's kernel for one T."""

    traced: Traced
    kernel: Kernel
    loop: str
    across: str = "NULL"


def _check_names(op: Op, library: Library) -> None:
    signature = op.signature
    arguments: list[Input | Parameter] = [*signature.inputs, *signature.parameters]
    given = [*(argument.name for argument in arguments), *signature.size_names]
    results = [result.name for result in signature.results if signature.results_are_named]
    for body in dict.fromkeys(op.bodies.values()):
        if isinstance(body, Formula):
            check_names(body, given + results, library)


def _rounds_from_float64(program: Program) -> bool:
    stores = (s for s in descend(program.body) if isinstance(s, Store))
    return any(s.array.dtype.is_half and s.value.dtype is FLOAT64 for s in stores)


def _is_cheap(program: Program) -> bool:
    plain = all(isinstance(s, Pass) and not s.body for s in program.body)
    heavy = has_expensive_part(expressions(program.body)) or has_hard_inputs(program.body)
    return plain and not heavy


def _variant(unit: Unit, op: Op, t: DType | None, label: str, trace: Trace) -> _Variant:
    name = f"{unit.stem}_{label}"
    traced = trace(widened=False)
    program = passes.fused(traced.program)
    traced = replace(traced, program=program)
    dtypes = tuple(array.dtype for array in program.operands)
    kernel = Kernel(t, dtypes, round(max(cost(program.body), _LEAST_COST), 2))
    if program.count and t and t.is_half and not _rounds_from_float64(program):
        wide = passes.scheduled(passes.fused(trace(widened=True).program))
        wide_loop = write_loop(unit, f"{name}_wide_loop", wide)
        loop = write_widening_loop(
            unit, f"{name}_loop", wide_loop, dtypes, wide, inline=_is_cheap(wide)
        )
        return _Variant(traced, kernel, loop)
    loop = write_loop(unit, f"{name}_loop", passes.scheduled(program))
    signature = op.signature
    ranks = [len(shape) for shape in traced.shapes]
    # A row with a default, such as a weight, is as a rule shared, and so doesn't lie side by side.
    rows = [declared for declared in signature.inputs if declared.dims]
    fits = rows and max(ranks) == 1 and all(declared.required for declared in rows)
    side_by_side = (
        across(program, [rank == 1 for rank in ranks]) if fits and not op.is_gradient else None
    )
    if side_by_side is None:
        return _Variant(traced, kernel, loop)
    return _Variant(
        traced, kernel, loop, write_loop(unit, f"{name}_across", passes.pruned(side_by_side))
    )


def _variants(
    unit: Unit, op: Op, dtypes: Iterable[DType], trace: Callable[..., Traced]
) -> dict[DType, _Variant]:
    """Half types come last, so that they find the float32 loop that they can share."""
    variants = {}
    for t in sorted(dtypes, key=lambda dtype: dtype.is_half):
        try:
            variants[t] = _variant(unit, op, t, t.name, partial(trace, t))
        except DeclarationError as error:
            if not variants:
                raise
            raise DeclarationError(
                error.where, f"{error.cause} (when T is {t})", error.hint
            ) from None
    return variants


def _sizes(op: Op, traced: Traced) -> tuple[list[Size], list[Expr], tuple[tuple[int, ...], ...]]:
    """The op's sizes, their values, and each operand's places among them."""
    signature = op.signature
    sizes = [Size(name) for name in signature.size_names]
    values = list(traced.program.sizes)
    written = [[""] * len(declared.dims) for declared in signature.inputs]
    written += ([dim.text for dim in declared.dims] for declared in signature.results)

    def place(length: Expr, text: str) -> int:
        found = next((k for k, value in enumerate(values) if always_equal(value, length)), None)
        if found is not None:
            return found
        values.append(length)
        sizes.append(
            Size(str(length.detail), fixed=length.detail)
            if length.is_constant
            else Size(text or "the result's length", computed=True)
        )
        return len(sizes) - 1

    dims = tuple(
        tuple(map(place, shape, [*texts, "", ""]))
        for shape, texts in zip(traced.shapes, written, strict=True)
    )
    return sizes, values, dims


def _resolve_sizes(
    unit: Unit, traced: Traced, sizes: Sequence[Size], values: Sequence[Expr]
) -> str:
    computed = {place: values[place] for place, size in enumerate(sizes) if size.computed}
    body = prune(traced.sizing, frozenset().union(*(size.free for size in computed.values())))
    if not body and not computed:
        return ""
    text = write_sizes(unit, replace(traced.program, body=body), computed)
    includes = (f'#include "{header}"\n' for header in headers_for(text) if "kernel" not in header)
    return "".join(includes) + text


def _require_one_shape(op: Op, variants: Mapping[DType, _Variant]) -> None:
    shapes = {t: [list(map(repr, shape)) for shape in v.traced.shapes] for t, v in variants.items()}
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
    suffix = f"_shortcut{number + 1}"
    unit = Unit(base.symbol + suffix, ascii_name(op.name) + suffix)

    def trace(t: DType, widened: bool) -> Traced:
        return Tracer(op, library, t, widened=widened, literals={place: value}).trace()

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


def compile_op(op: Op, library: Library) -> CompiledOp:
    _check_names(op, library)

    def trace(t: DType, widened: bool) -> Traced:
        return Tracer(op, library, t, widened=widened).trace()

    return compile_traces(op, library, trace)


def compile_traces(op: Op, library: Library, trace: Callable[..., Traced]) -> CompiledOp:
    """`trace` takes T and `widened`."""
    stem = ascii_name(op.name).replace(".", "__")
    unit = Unit(internal_symbol(library, stem), stem)
    variants = _variants(unit, op, op.dtypes, trace)
    _require_one_shape(op, variants)
    ordered = [variants[t] for t in op.dtypes]
    sign = _comparison_sign(op)
    takes_both = INT64 in op.dtypes and UINT64 in op.dtypes
    for left, right in ((INT64, UINT64), (UINT64, INT64)) if sign and takes_both else ():
        mixed = Tracer(op, library, left).trace_comparison(sign, left, right)
        ordered.append(_variant(unit, op, None, f"{left}_{right}", lambda widened, it=mixed: it))
    first = ordered[0].traced
    sizes, values, dims = _sizes(op, first)
    programs = [variant.traced.program for variant in ordered]
    reduces = any(dims) and not any(dims[len(op.signature.inputs) :])
    compiled = CompiledOp(
        op,
        unit.symbol,
        tuple(sizes),
        dims,
        tuple(variant.kernel for variant in ordered),
        render_kernels(unit, [(variant.loop, variant.across) for variant in ordered], library),
        _resolve_sizes(unit, first, sizes, values),
        may_fail=any(map(properties.may_fail, programs)),
        is_comparison=bool(sign),
        is_order_free=reduces
        and all(
            properties.is_order_free(p, [a for a, d in zip(p.operands, dims, strict=True) if d])
            for p in programs
        ),
    )
    shortcuts = (_shortcut(compiled, library, variants, k) for k in range(len(op.shortcuts)))
    return replace(compiled, shortcuts=tuple(shortcuts))
