"""The C functions `<library>_<op>_<dtype>_vjp` and `<library>_<op>_tensor_vjp`, and those of `jvp`.

The mode comes last because every other function ends in a dtype or in `tensor`. So an op that is
called `f_vjp` can't take the name of the gradient of `f`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..compiled import CompiledOp
from ..model import Library
from .c_names import argument_names, ascii_name, prefix
from .descriptors import descriptor_symbol
from .flat import c_array, declare_parameter, flat_sizes, parameter_values
from .tensor_calls import GAINED, gained_arguments

KernelTypes = dict[str, tuple[str, ...]]  # the C type of each operand, by the name of T


@dataclass(frozen=True)
class DerivativeFunction:
    name: str
    parameters: tuple[str, ...]  # as declared
    arguments: tuple[str, ...]  # of the library's one function for its kind, after the first


@dataclass(frozen=True)
class DerivativeCalls:
    """The functions of one op in one mode."""

    mode: str
    symbol: str  # of its `opsmith_derivative`
    descriptors: tuple[str, ...]  # the ops that this names
    fields: tuple[str, ...]
    flat: tuple[DerivativeFunction, ...]
    on_tensors: DerivativeFunction


@dataclass(frozen=True)
class CArguments:
    """An op's arguments, as its derivatives' functions spell them."""

    stem: str
    descriptor: str
    lengths: tuple[str, ...]
    count: str
    sizes: str
    inputs: tuple[str, ...]
    # The names of the derivatives of those that are floats for some T, by their places.
    of_inputs: dict[int, str]
    of_results: dict[int, str]
    parameters: tuple[str, ...]  # as declared
    parameter_values: str
    gained: tuple[str, ...]  # as declared
    options: dict[str, str]


def kernel_types(compiled: CompiledOp) -> KernelTypes:
    return {k.dtype.name: tuple(d.c for d in k.operands) for k in compiled.kernels if k.dtype}


def c_arguments(compiled: CompiledOp, library: Library) -> CArguments:
    signature = compiled.op.signature
    written = [*signature.size_names, *(argument.name for argument in signature.arguments)]
    derived = [f"d_{operand.name}" for operand in signature.operands]
    spellings = argument_names([*written, "count", *GAINED, *derived], library)
    names, (count, *rest) = dict(zip(written, spellings)), spellings[len(written) :]
    gained, options = gained_arguments(compiled, dict(zip(GAINED, rest)))
    floats = {
        slot: name
        for slot, name in enumerate(rest[len(GAINED) :])
        if any(kernel.operands[slot].kind == "floating" for kernel in compiled.kernels)
    }
    first_result = len(signature.inputs)
    lengths, count, sizes = flat_sizes(compiled, names, count)
    return CArguments(
        f"{prefix(library)}_{ascii_name(compiled.op.name)}",
        descriptor_symbol(compiled),
        tuple(f"int64_t {length}" for length in lengths),
        count,
        sizes,
        tuple(names[declared.name] for declared in signature.inputs),
        {slot: name for slot, name in floats.items() if slot < first_result},
        {slot - first_result: name for slot, name in floats.items() if slot >= first_result},
        tuple(declare_parameter(parameter, names) for parameter in signature.parameters),
        parameter_values(signature.parameters, names),
        tuple(gained),
        options,
    )


def _mask(places: Mapping[int, str]) -> str:
    return hex(sum(1 << place for place in places))


def derivative_calls(
    own: CArguments, mode: str, descriptors: Sequence[str], types: KernelTypes
) -> DerivativeCalls:
    """`descriptors` are those of the derivative op, and of any for many rows."""
    is_reverse = mode == "vjp"
    sides = list(own.of_results.values()), list(own.of_inputs.values())
    seeds, results = sides if is_reverse else reversed(sides)
    operands = [*seeds, *own.inputs, *results] if is_reverse else [*own.inputs, *seeds, *results]
    flat = []
    for index, (t, c_types) in enumerate(types.items()):
        pointers = {name: f"{c} *{name}" for name, c in zip(operands, c_types, strict=True)}
        parameters = (
            *own.lengths,
            *(f"const {pointers[name]}" for name in (*seeds, *own.inputs)),
            *own.parameters,
            *(pointers[name] for name in results),
        )
        data = c_array("const void *", operands)
        arguments = (str(index), own.count, data, own.sizes, own.parameter_values)
        flat.append(DerivativeFunction(f"{own.stem}_{t}_{mode}", parameters, arguments))
    options = {"parameters": own.parameter_values, **own.options}
    on_tensors = DerivativeFunction(
        f"{own.stem}_tensor_{mode}",
        (
            *(f"const opsmith_tensor *{name}" for name in (*seeds, *own.inputs)),
            *own.parameters,
            *own.gained,
            *(f"opsmith_tensor **{name}" for name in results),
        ),
        (
            c_array("const opsmith_tensor *", [*seeds, *own.inputs]),
            f"&(opsmith_options){{{', '.join(f'.{k} = {v}' for k, v in options.items())}}}",
            c_array("opsmith_tensor **", results),
        ),
    )
    ops = (own.descriptor, *descriptors)
    addresses = [*(f"&{op}" for op in ops), "NULL"][:3]
    fields = (*addresses, _mask(own.of_inputs), _mask(own.of_results), str(is_reverse).lower())
    return DerivativeCalls(mode, f"{descriptors[0]}_calls", ops, fields, tuple(flat), on_tensors)
