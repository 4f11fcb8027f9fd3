"""The C functions `<library>_<op>_<dtype>`, on contiguous memory."""

from dataclasses import dataclass

from ..compiled import CompiledOp
from ..dtypes import BOOL, FLOAT64
from ..model import Library, Parameter
from .c_names import argument_names, ascii_name, prefix


@dataclass(frozen=True)
class FlatFunction:
    name: str
    parameters: tuple[str, ...]  # as declared
    arguments: tuple[str, ...]  # of the library's one function that calls a kernel


def declare_parameter(parameter: Parameter, names: dict[str, str]) -> str:
    return f"{'bool' if parameter.dtype is BOOL else parameter.dtype.c} {names[parameter.name]}"


def parameter_values(parameters: tuple[Parameter, ...], names: dict[str, str]) -> str:
    fields = [("real" if p.dtype is FLOAT64 else "integer", names[p.name]) for p in parameters]
    return c_array("opsmith_value", [f"{{.{field} = {name}}}" for field, name in fields])


def c_array(element: str, items: list[str]) -> str:
    return f"({element}[]){{{', '.join(items)}}}" if items else "NULL"


def flat_sizes(
    compiled: CompiledOp, names: dict[str, str], count: str
) -> tuple[list[str], str, str]:
    """The lengths that a flat function takes, and the count and the sizes that it passes on."""
    named = compiled.op.signature.size_names
    sizes = c_array("int64_t", [names[s.name] if s.name in named else "0" for s in compiled.sizes])
    if compiled.is_elementwise:
        return [count], count, sizes
    return [names[name] for name in named], "1", sizes


def flat_functions(compiled: CompiledOp, library: Library) -> tuple[FlatFunction, ...]:
    op, signature = compiled.op, compiled.op.signature
    if op.is_private:
        return ()
    written = [*signature.size_names, *(argument.name for argument in signature.arguments)]
    *spellings, count = argument_names([*written, "count"], library)
    names = dict(zip(written, spellings, strict=True))
    operands = [names[argument.name] for argument in signature.operands]
    lengths, count, sizes = flat_sizes(compiled, names, count)
    arguments = (
        count,
        c_array("const void *", operands),
        sizes,
        parameter_values(signature.parameters, names),
    )
    functions = []
    for index, kernel in enumerate(compiled.kernels):
        if kernel.dtype is None:
            continue
        pointers = [f"{d.c} *{name}" for d, name in zip(kernel.operands, operands, strict=True)]
        parameters = (
            *(f"int64_t {length}" for length in lengths),
            *(
                pointer if declared in signature.updates else f"const {pointer}"
                for declared, pointer in zip(signature.inputs, pointers)
            ),
            *(declare_parameter(p, names) for p in signature.parameters),
            *pointers[len(signature.inputs) :][: len(signature.results)],
        )
        name = f"{prefix(library)}_{ascii_name(op.name)}_{kernel.dtype.name}"
        functions.append(FlatFunction(name, parameters, (str(index), *arguments)))
    return tuple(functions)
