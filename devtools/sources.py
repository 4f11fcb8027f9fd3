"""The ops of a file that a command is given, whether that is YAML or Python."""

import runpy
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from opsmith.codegen.errors import DeclarationError, Location
from opsmith.codegen.model import Library
from opsmith.codegen.toolchain.entries import Declaration
from opsmith.codegen.toolchain.new_entry import load_declaration
from opsmith.runtime import _core
from opsmith.runtime.decorator import declaration_of


@dataclass(frozen=True)
class Source:
    declaration: Declaration
    library: Library
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # of decorated ops


def _decorated_ops(file: str) -> dict[str, Any]:
    """Runs the file as an import would, and takes the ops that it gives public names."""
    path = Path(file)
    sys.path.insert(0, str(path.parent))
    try:
        members = runpy.run_path(file, run_name=path.stem)
    finally:
        sys.path.remove(str(path.parent))
    return {
        name: member
        for name, member in members.items()
        if isinstance(member, _core.Op)
        and hasattr(member, "py_func")
        and member.py_func.__module__ == path.stem
        and not name.startswith("_")
    }


def read_source(file: str) -> Source:
    if Path(file).suffix.lower() != ".py":
        declaration = Declaration.from_file(file)
        return Source(declaration, load_declaration(declaration))
    ops = _decorated_ops(file)
    if not ops:
        hint = "decorate a function with @opsmith.op, at the top level"
        raise DeclarationError(Location(file, 1, 1), "the file has no public op", hint)
    documents = [op._library.document | {"name": name} for name, op in ops.items()]
    declaration = declaration_of(documents, file, Path(file).stem)
    library = replace(load_declaration(declaration), folder=Path(file).parent.resolve())
    return Source(declaration, library, {name: op.py_func for name, op in ops.items()})
