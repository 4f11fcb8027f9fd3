"""The bindings: a decorated `def` for each op, in one module or, by dotted names, in several."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..digests import digest_of
from ..dtypes import DTYPES
from ..model import Library, NativeOp, Op
from .c_files import RenderedOp
from .c_names import internal_symbol
from .calling import kernel_signature, native_signature, spell_in_bindings
from .prose import describe, python_docstring
from .provenance import render_file


@dataclass(frozen=True)
class Module:
    name: str  # empty for the package itself
    ops: dict[str, Op | NativeOp]  # by their names within the module
    submodules: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()

    @property
    def stem(self) -> str:
        return self.name or "__init__"

    @property
    def exports(self) -> list[str]:
        ops = [name for name in self.ops if not name.startswith("_") or name.endswith("__")]
        return [*self.dtypes, *ops, *self.submodules]


@dataclass(frozen=True)
class _Binding:
    decorators: list[str]
    name: str
    signature: str
    docstring: str


def modules_of(library: Library) -> list[Module]:
    members: dict[str, dict[str, Op | NativeOp]] = {"": {}}
    for op in library.ops.values():
        module, _, name = op.name.rpartition(".")
        if library.is_standard or not name.startswith("_"):
            members.setdefault(module, {})[name] = op
    top = members.pop("")
    package = Module("", top, tuple(members), tuple(DTYPES) if library.is_standard else ())
    return [package, *(Module(name, ops) for name, ops in members.items())]


def _bind(
    name: str, op: Op | NativeOp, library: Library, ops: Mapping[str, RenderedOp]
) -> _Binding:
    decorators = [f'method("{op.method}")'] if op.method else []
    decorators += [f'operator("{op.operator}")'] if op.operator else []
    if isinstance(op, Op):
        signature = kernel_signature(op, ops[op.name], spell_in_bindings)
        decorators.append("kernel")
    else:
        signature = native_signature(op)
        where = (Path(op.where.file).name, op.where.line, op.where.column, op.where.text)
        own = f'handwritten("{op.function}")'
        decorators.append(own if library.is_standard else f'native("{op.function}", {where!r})')
    return _Binding(decorators, name, signature, python_docstring(describe(op)))


def _digests(module: Module, library: Library) -> dict[str, str]:
    """A standard op needs none: its name alone says what it is."""
    kernels = {name: op for name, op in module.ops.items() if isinstance(op, Op)}
    return {} if library.is_standard else {n: digest_of(op, library) for n, op in kernels.items()}


def render_bindings(
    library: Library, ops: Mapping[str, RenderedOp], *, is_outline: bool = False
) -> dict[str, str]:
    files, loader = {}, "StandardLibrary" if library.is_standard else "Library"
    for module in modules_of(library):
        bindings = [_bind(name, op, library, ops) for name, op in module.ops.items()]
        signatures = " ".join(binding.signature for binding in bindings)
        files[f"{module.stem}.py"] = render_file(
            "bindings.py.j2",
            library,
            title=".".join(filter(None, [library.name, module.name])),
            module=module,
            loader="PendingLibrary" if is_outline else loader,
            is_outline=is_outline,
            table=internal_symbol(library, "table"),
            uses_math="_math." in signatures,
            uses_dtypes="_dtypes[" in signatures or module.dtypes,
            bindings=bindings,
            digests=_digests(module, library),
            sizes={name: op.size_expressions for name, op in ops.items() if op.size_expressions},
            tables={name: op.tables for name, op in ops.items() if op.tables},
            refusals={name: op.refusals for name, op in ops.items() if op.refusals},
        )
    return files
