"""The C functions `<library>_<op>_tensor`, which take what the Python function takes."""

from dataclasses import dataclass

from ..compiled import CompiledOp
from ..model import Library
from .c_names import argument_names, ascii_name, prefix
from .descriptors import descriptor_symbol
from .flat import c_array, declare_parameter, parameter_values

GAINED = ("axis", "axes", "axis_count", "keepdims", "dtype", "options")


@dataclass(frozen=True)
class TensorFunction:
    name: str
    descriptor: str
    parameters: tuple[str, ...]  # as declared
    inputs: str
    options: dict[str, str]  # fields of opsmith_options
    results: str


def gained_arguments(
    compiled: CompiledOp, names: dict[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The declarations of the arguments that the op gains, and the options that they set."""
    axis, axes, count, keepdims, dtype, _ = (names[name] for name in GAINED)
    declared: list[str] = []
    options: dict[str, str] = {}
    if compiled.has_axis and compiled.op.signature.axis is None:
        declared += f"const int64_t *{axes}", f"int32_t {count}"
        options |= {
            "axis_kind": f"opsmith_kind_of_axes({axes}, {count})",
            "axis": f"{axes} && {count} == 1 ? {axes}[0] : 0",
            "axes": axes,
            "axis_count": count,
        }
    elif compiled.has_axis:
        declared.append(f"int64_t {axis}")
        options |= {"axis_kind": "OPSMITH_AXIS_SINGLE", "axis": axis}
    if compiled.op.signature.has_dtype:
        declared.append(f"int {dtype}")
        options |= {"has_dtype": f"{dtype} != OPSMITH_DTYPE_COUNT", "dtype": dtype}
    if compiled.has_keepdims:
        declared.append(f"bool {keepdims}")
        options["keepdims"] = keepdims
    return declared, options


def tensor_function(compiled: CompiledOp, library: Library) -> TensorFunction | None:
    op, signature = compiled.op, compiled.op.signature
    if op.is_private:
        return None
    written = [argument.name for argument in signature.arguments]
    spellings = argument_names([*written, *GAINED], library)
    names = dict(zip(written, spellings))
    gained, options = gained_arguments(compiled, dict(zip(GAINED, spellings[len(written) :])))
    inputs = [names[argument.name] for argument in signature.inputs]
    results = [names[result.name] for result in signature.results]
    parameters = (
        *(f"const opsmith_tensor *{name}" for name in inputs),
        *(declare_parameter(parameter, names) for parameter in signature.parameters),
        *gained,
        *(f"opsmith_tensor **{name}" for name in results),
    )
    return TensorFunction(
        f"{prefix(library)}_{ascii_name(op.name)}_tensor",
        descriptor_symbol(compiled),
        parameters,
        c_array("const opsmith_tensor *", inputs),
        {"parameters": parameter_values(signature.parameters, names), **options},
        c_array("opsmith_tensor **", results),
    )
