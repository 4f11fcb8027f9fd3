"""An op's entry in its library's table, as the fields of opsmith/abi.h."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..compiled import CompiledOp
from ..dtypes import FLOAT64, DType
from ..model import Input, Number, Parameter, Result
from ..templating import c_string


@dataclass(frozen=True)
class Descriptor:
    """The C initializers of one `opsmith_op`."""

    symbol: str
    fields: dict[str, object]
    arrays: dict[tuple[str, str], list[str]]  # by element type and field


def descriptor_symbol(compiled: CompiledOp) -> str:
    return f"{compiled.symbol}_op"


def _enum(dtype: DType | None) -> str:
    return f"OPSMITH_{dtype.name.upper()}" if dtype else "OPSMITH_DTYPE_COUNT"


def _real(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    sign = "-" if math.copysign(1, value) < 0 else ""
    return sign + ('__builtin_nan("")' if math.isnan(value) else "__builtin_inf()")


def _value(value: Number | None) -> str:
    if isinstance(value, float):
        return f"{{.real = {_real(value)}}}"
    if value is None:
        return "{0}"
    wrapped = (int(value) + 2**63) % 2**64 - 2**63  # a uint64 keeps its bits
    return f"{{.integer = {'INT64_MIN' if wrapped == -(2**63) else wrapped}}}"


def _operand(argument: Input | Result, dims: tuple[int, ...], is_t: bool) -> str:
    has_own_typing = argument.type in ("dtype", "truth", "lower", "upper")
    typing = "T" if is_t else str(argument.type).upper() if has_own_typing else "OTHER"
    fallback, value = "REQUIRED", None
    if isinstance(argument, Input) and not argument.required:
        value = argument.default
        fallback = f"DEFAULT_{'NONE' if value is None else type(value).__name__.upper()}"
    positions = ", ".join(map(str, dims[:2])) or "0"
    return (
        f"{{{c_string(argument.name)}, OPSMITH_TYPED_{typing}, {len(dims)}, {{{positions}}}, "
        f"OPSMITH_{fallback}, {_value(value)}}}"
    )


def _operands(compiled: CompiledOp) -> list[str]:
    signature = compiled.op.signature
    rows = []
    for position, argument in enumerate(signature.operands):
        # With no entry in `types` a result is T, unless the body makes it a bool.
        is_t = argument.type == "T" or (
            argument.type is None
            and (
                signature.has_dtype
                or all(kernel.operands[position] is kernel.dtype for kernel in compiled.kernels)
            )
        )
        rows.append(_operand(argument, compiled.dims[position], is_t))
    return rows


def _parameter(parameter: Parameter) -> str:
    required = "true" if parameter.default is None else "false"
    value = parameter.default
    value = float(value) if value is not None and parameter.dtype is FLOAT64 else value
    return f"{{{c_string(parameter.name)}, {_enum(parameter.dtype)}, {required}, {_value(value)}}}"


def _sizes(compiled: CompiledOp) -> list[str]:
    rows = []
    for size in compiled.sizes:
        mark = "OPSMITH_SIZE_COMPUTED" if size.computed else "OPSMITH_SIZE_FROM_INPUT"
        rows.append(f"{{{c_string(size.name)}, {mark if size.fixed is None else size.fixed}}}")
    return rows


def _kernels(compiled: CompiledOp) -> list[str]:
    return [
        f"{{{_enum(kernel.dtype)}, (const uint8_t[]){{{', '.join(map(_enum, kernel.operands))}}}, "
        f"{float(f'{kernel.cost:.3g}')}f}}"
        for kernel in compiled.kernels
    ]


def _masks(places: Iterable[frozenset[int]]) -> list[str]:
    masks = [sum(1 << place for place in each) for each in places]
    return list(map(hex, masks)) if any(masks) else []


def _streamable(compiled: CompiledOp) -> list[str]:
    return _masks(kernel.streamable for kernel in compiled.kernels)


def _matrices(compiled: CompiledOp) -> list[str]:
    return _masks(kernel.matrices for kernel in compiled.kernels)


def _all_dims(compiled: CompiledOp) -> list[str]:
    rows = [f"{{{{{', '.join(map(str, dims)) or 0}}}}}" for dims in compiled.dims]
    return rows if max(map(len, compiled.dims)) > 2 else []


def _shortcuts(compiled: CompiledOp) -> list[str]:
    return [
        f"{{{shortcut.input}, {_real(shortcut.value)}, &{descriptor_symbol(shortcut.op)}}}"
        for shortcut in compiled.shortcuts
    ]


def _flags(compiled: CompiledOp) -> str:
    signature = compiled.op.signature
    flags = {
        "HAS_AXIS": compiled.has_axis,
        "HAS_KEEPDIMS": compiled.has_keepdims,
        "AXIS_NONE": compiled.has_axis and signature.axis is None,
        "HAS_DTYPE": signature.has_dtype,
        "NEEDS_DTYPE": signature.needs_dtype,
        "MAY_FAIL": compiled.may_fail,
        "COMPARISON": compiled.is_comparison,
        "ORDER_FREE": compiled.is_order_free,
        "ROWS_IN_STEP": compiled.runs_rows_in_step,
        "SHARES_LOOPS": compiled.shares_loops,
        "STREAMS": _streamable(compiled),
        "HIGH_RANKS": _all_dims(compiled),
        "UPDATES": signature.updates,
        "SHARES_MATRICES": _matrices(compiled),
    }
    return " | ".join(f"OPSMITH_{name}" for name, is_set in flags.items() if is_set)


def describe(compiled: CompiledOp) -> Descriptor:
    signature = compiled.op.signature
    fields = {
        "name": c_string(compiled.op.name),
        "flags": _flags(compiled),
        "input_count": len(signature.inputs),
        "result_count": len(signature.results) + len(signature.updates),
        "update_count": len(signature.updates),
        "parameter_count": len(signature.parameters),
        "size_count": len(compiled.sizes),
        "kernel_count": len(compiled.kernels),
        "shortcut_count": len(compiled.shortcuts),
        "positional_only_count": signature.positional_only_count,
        "default_axis": compiled.has_axis and signature.axis,
        "default_dtype": _enum(signature.default_dtype),
        "resolve_sizes": compiled.resolve_sizes and "resolve_sizes",
    }
    arrays = {
        ("opsmith_operand", "operands"): _operands(compiled),
        ("opsmith_parameter", "parameters"): list(map(_parameter, signature.parameters)),
        ("opsmith_size", "sizes"): _sizes(compiled),
        ("opsmith_kernel", "kernels"): _kernels(compiled),
        ("opsmith_shortcut", "shortcuts"): _shortcuts(compiled),
        ("uint64_t", "streamable"): _streamable(compiled),
        ("opsmith_core", "cores"): _all_dims(compiled),
        ("int32_t", "updated"): [str(signature.inputs.index(each)) for each in signature.updates],
        ("uint64_t", "matrices"): _matrices(compiled),
    }
    return Descriptor(
        compiled.symbol,
        {name: value for name, value in fields.items() if value},  # C zeroes the rest
        {key: rows for key, rows in arrays.items() if rows},
    )
