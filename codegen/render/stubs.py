"""Type stubs. A kernel op is an object of its own class, so that it can have `vjp` and `ufunc`."""

import ast
import builtins
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..model import Library, NativeOp, Op
from .c_files import RenderedOp
from .calling import Argument, arguments_of, native_definition
from .prose import describe, python_docstring
from .provenance import render_file
from .python_files import Module, modules_of

_ANY = "_typing.Any"
# What the inputs are, and what the result then is.
_OVERLOADS = (
    ("_hints.TensorLike", "_hints.Tensor"),
    ("_hints.ArrayLike", "_hints.Array"),
    ("_hints.Operand", _ANY),
)


@dataclass(frozen=True)
class _Kernel:
    name: str
    docstring: str
    fields: list[str]  # of the named tuple, if it returns one
    overloads: list[str]


def _builtin(name: str, hidden: Collection[str]) -> str:
    return f"_builtins.{name}" if name in hidden else name


def _fields(op: Op) -> list[str]:
    names = [result.name for result in op.signature.results]
    return names if len(names) > 1 and not any(name.startswith("_") for name in names) else []


def _call_signature(
    op: Op, arguments: Sequence[Argument], operand: str, result: str, hidden: Collection[str]
) -> str:
    whole, many = _builtin("int", hidden), _builtin("tuple", hidden)
    count = len(op.signature.results)
    out = result if count == 1 else f"{many}[{', '.join([f'{result} | None'] * count) or '()'}]"
    types = {
        "input": operand,
        "optional input": f"{operand} | None",
        "out": f"{out} | None",
        "dtype": "_hints.DTypeLike | None",
        "axes": f"{whole} | {many}[{whole}, ...] | None",
    }
    own = "self"
    while any(argument.name == own for argument in arguments):
        own += "_"
    written = [own]
    for argument in arguments:
        annotation = types.get(argument.role) or _builtin(argument.role, hidden)
        typed = f"{argument.name}: {annotation}{'' if argument.required else ' = ...'}"
        written.append(argument.name if argument.role == "mark" else typed)
    if count > 1:
        result = f"_{op.name}_results[{result}]" if _fields(op) else f"{many}[{result}, ...]"
    return f"({', '.join(written)}) -> {result if count else None}"


def _kernel(op: Op, rendered: RenderedOp, hidden: Collection[str]) -> _Kernel:
    arguments = list(arguments_of(op, rendered))
    overloads = [_call_signature(op, arguments, *types, hidden) for types in _OVERLOADS]
    return _Kernel(op.name, python_docstring(describe(op)), _fields(op), overloads)


def _checkable(annotation: ast.expr | None, hidden: Collection[str]) -> ast.expr:
    """The annotation, if a stub can tell what it means without the author's imports."""
    parts = list(ast.walk(annotation)) if annotation else []
    names = [part for part in parts if isinstance(part, ast.Name)]
    if not annotation or not all(n.id == "Tensor" or hasattr(builtins, n.id) for n in names):
        return ast.Name(_ANY)
    for name in names:
        name.id = "_hints.Tensor" if name.id == "Tensor" else _builtin(name.id, hidden)
    return annotation


def _native(name: str, op: NativeOp, library: Library, hidden: Collection[str]) -> str:
    if library.is_standard:
        return f"{name} = {op.function}"
    definition = native_definition(op)
    arguments = definition.args
    arguments.defaults = [ast.Constant(...) for _ in arguments.defaults]
    arguments.kw_defaults = [default and ast.Constant(...) for default in arguments.kw_defaults]
    for argument in [node for node in ast.walk(arguments) if isinstance(node, ast.arg)]:
        argument.annotation = _checkable(argument.annotation, hidden)
    result = ast.unparse(_checkable(definition.returns, hidden))
    return f"def {name}({ast.unparse(arguments)}) -> {result}: ..."


def _imports(ops: Collection[Op | NativeOp]) -> list[str]:
    return sorted({op.function.rpartition(".")[0] for op in ops if isinstance(op, NativeOp)})


def _render_module(module: Module, library: Library, ops: Mapping[str, RenderedOp]) -> str:
    hidden = set(module.exports)
    public = {name: op for name, op in module.ops.items() if name in hidden}
    return render_file(
        "stub.pyi.j2",
        library,
        module=module,
        imports=_imports(public.values()) if library.is_standard else [],
        kernels=[_kernel(op, ops[op.name], hidden) for op in public.values() if isinstance(op, Op)],
        natives=[
            _native(name, op, library, hidden)
            for name, op in public.items()
            if isinstance(op, NativeOp)
        ],
    )


def _method(op: Op | NativeOp, ops: Mapping[str, RenderedOp], hidden: Collection[str]) -> str:
    if isinstance(op, NativeOp):
        return f"{op.method} = {op.function}"
    arguments = list(arguments_of(op, ops[op.name]))[1:]
    signature = _call_signature(op, arguments, "_hints.Operand", "_hints.Tensor", hidden)
    return f"def {op.method}{signature}: ..."


def render_stubs(library: Library, ops: Mapping[str, RenderedOp]) -> dict[str, str]:
    files = {f"{m.stem}.pyi": _render_module(m, library, ops) for m in modules_of(library)}
    if library.is_standard:
        methods = {op.method: op for op in library.ops.values() if op.method}
        files["methods.pyi"] = render_file(
            "methods.pyi.j2",
            library,
            imports=_imports(methods.values()),
            methods=[_method(op, ops, methods) for op in methods.values()],
        )
    return files
