"""The C of a library: a kernel file and a describing file for each op, its table and headers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..compiled import CompiledOp
from ..dtypes import DTYPES
from ..errors import DeclarationError
from ..model import Library
from ..size_expressions import SizeExpression
from ..templating import render
from .c_names import ascii_name, internal_symbol, prefix
from .derivative_calls import (
    CArguments,
    DerivativeCalls,
    KernelTypes,
    c_arguments,
    derivative_calls,
    kernel_types,
)
from .descriptors import describe, descriptor_symbol
from .flat import FlatFunction, flat_functions
from .provenance import render_file
from .tensor_calls import TensorFunction, tensor_function


@dataclass(frozen=True)
class RenderedOp:
    """All that the library's other files need of a compiled op. It can cross between processes."""

    name: str
    files: dict[str, str]
    descriptor: str
    functions: tuple[FlatFunction, ...]
    tensor_function: TensorFunction | None
    has_axis: bool
    has_keepdims: bool
    size_expressions: dict[int, SizeExpression]  # by position among the op's sizes
    tables: tuple[int, ...]  # the places of the inputs that it only looks values up in
    kernel_types: KernelTypes
    c_arguments: CArguments | None  # of a public op
    gradients: "tuple[RenderedOp, ...]" = ()
    refusals: dict[str, str] = field(default_factory=dict)  # why it has no gradient, by T


def header_name(library: Library) -> str:
    return "opsmith_ops.h" if library.is_standard else f"{library.name}.h"


def render_op(
    compiled: CompiledOp, library: Library, *, has_flat_functions: bool = True
) -> RenderedOp:
    # A shortcut has its op's operands, and so its sizes.
    variants = [replace(s.op, resolve_sizes=compiled.resolve_sizes) for s in compiled.shortcuts]
    functions = flat_functions(compiled, library) if has_flat_functions else ()
    description = render_file(
        "op.c.j2",
        library,
        name=compiled.op.name,
        resolve_sizes=compiled.resolve_sizes.strip(),
        descriptors=[describe(variant) for variant in (*variants, compiled)],
        op=descriptor_symbol(compiled),
        call=internal_symbol(library, "call"),
        functions=functions,
    )
    stem = ascii_name(compiled.op.name)[:200]
    files = {
        f"c/kernels/{stem}.c": "\n".join(variant.source for variant in (compiled, *variants)),
        f"c/ops/{stem}.c": description,
    }
    return RenderedOp(
        compiled.op.name,
        files,
        descriptor_symbol(compiled),
        functions,
        tensor_function(compiled, library),
        compiled.has_axis,
        compiled.has_keepdims,
        {k: s.expression for k, s in enumerate(compiled.sizes) if s.expression is not None},
        tuple(sorted({place for kernel in compiled.kernels for place in kernel.tables})),
        kernel_types(compiled),
        None if compiled.op.is_private else c_arguments(compiled, library),
    )


def derivatives_of(op: RenderedOp) -> list[DerivativeCalls]:
    """The functions for those first derivatives that have been compiled with a public op."""
    by_kind = {each.name.rpartition(".")[2]: each for each in op.gradients}
    found = []
    for mode in ("vjp", "jvp"):
        if op.c_arguments and mode in by_kind:
            ops = [by_kind[kind].descriptor for kind in (mode, f"rows_{mode}") if kind in by_kind]
            found.append(derivative_calls(op.c_arguments, mode, ops, by_kind[mode].kernel_types))
    return found


def _check_distinct(ops: Sequence[RenderedOp], library: Library) -> None:
    owners: dict[str, str] = {}
    for op in ops:
        for name in (*op.files, op.descriptor, *(function.name for function in op.functions)):
            if owners.setdefault(name, op.name) != op.name:
                cause = f"in C, the ops '{owners[name]}' and '{op.name}' would share '{name}'"
                raise DeclarationError(library.ops[op.name].where, cause, "rename one of them")


def _functions_of(op: RenderedOp) -> list[object]:
    derivatives = (each for calls in derivatives_of(op) for each in (*calls.flat, calls.on_tensors))
    return [*op.functions, op.tensor_function, *derivatives]


def c_context(ops: Sequence[RenderedOp], library: Library) -> dict[str, object]:
    """What the templates of a library's shared C files are given."""
    _check_distinct(ops, library)
    public = [op for op in ops if op.tensor_function]
    roles = (
        "table",
        "call",
        "error",
        "report",
        "apply",
        "bridge",
        "derive_flat",
        "derive",
        "deriver",
    )
    return {
        "name": library.name,
        "prefix": prefix(library),
        **{role: internal_symbol(library, role) for role in roles},
        "descriptors": [op.descriptor for op in ops],
        "ops": [(library.ops[op.name], _functions_of(op), op.descriptor) for op in public],
        "derivatives": [calls for op in public for calls in derivatives_of(op)],
        "has_flat": True,
        "has_tensors": True,
        "functions": [op.tensor_function for op in public],
        "dtypes": list(DTYPES),
        "has_own_runtime": False,
    }


def op_files(ops: Sequence[RenderedOp]) -> dict[str, str]:
    """The ops' own files, and the code that their kernels share."""
    files = {path: text for op in ops for path, text in op.files.items()}
    if any('#include "opsmith/tiles.h"' in text for text in files.values()):
        files["c/kernels/row-tiles.c"] = render("tiles.c.j2")
    return files


def render_c_files(ops: Sequence[RenderedOp], library: Library) -> dict[str, str]:
    context = c_context(ops, library)
    templates = {
        "c/ops/flat-call.c": "flat_call.c.j2",  # no op's name has a hyphen
        "c/ops/tensor-bridge.c": "bridge.c.j2",
        "c/ops/tensor-calls.c": "tensor_calls.c.j2",
        "c/table.c": "table.c.j2",
        f"include/{header_name(library)}": "library.h.j2",
        "cdef.h": "cdef.h.j2",
    }
    if context["derivatives"]:
        templates["c/ops/derivative-bridge.c"] = "derivative_bridge.c.j2"
        templates["c/ops/derivative-calls.c"] = "derivative_calls.c.j2"
    return op_files(ops) | {
        path: render_file(name, library, **context) for path, name in templates.items()
    }
