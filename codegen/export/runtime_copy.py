"""An export's own copy of the runtime and of the headers that its kernels include."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from ..model import Library
from ..render.c_names import prefix
from ..render.provenance import render_file
from ..toolchain.compiler import GENERATED_INCLUDE, ROOT, RUNTIME_INCLUDE, TARGET_FLAGS

_INCLUDE = re.compile(r'^#include "(opsmith/.+)"', re.M)
# A definition that starts a line and isn't static.
_GLOBAL = re.compile(r"^(?!static|extern|typedef|OPSMITH_)\w[\w *]*?\b(opsmith_\w+) ?[(=\[]", re.M)


def runtime_sources() -> dict[str, str]:
    paths = sorted((ROOT / "runtime" / "c").glob("*.[ch]"))
    return {f"runtime/{path.name}": path.read_text(encoding="utf-8") for path in paths}


def headers(library: Library, sources: Iterable[str], has_vector_casts: bool) -> dict[str, str]:
    """Those that the sources need, and one that gives the runtime's symbols a prefix."""
    found: dict[str, str] = {}
    pending = list(sources)
    while pending:
        for name in _INCLUDE.findall(pending.pop()):
            if name not in found:
                found[name] = _header_path(name).read_text(encoding="utf-8")
                pending.append(found[name])
    # Every header that declares a symbol includes this one first.
    first = '#include "opsmith/dtypes.h"\n'
    found["opsmith/abi.h"] = found["opsmith/abi.h"].replace(first, f'{first}#include "names.h"\n')
    for name in ("opsmith/abi.h", "opsmith/opsmith.h"):
        # So that a program can include the library's header by its path, with no -I.
        found[name] = found[name].replace('#include "opsmith/', '#include "')
    return found | {"opsmith/names.h": _names_header(library, has_vector_casts)}


def _header_path(name: str) -> Path:
    generated = GENERATED_INCLUDE / name
    return generated if generated.exists() else RUNTIME_INCLUDE / name


def _names_header(library: Library, has_vector_casts: bool) -> str:
    sources = (text for name, text in runtime_sources().items() if name.endswith(".c"))
    symbols = {symbol for text in sources for symbol in _GLOBAL.findall(text)}
    stem = f"{prefix(library)}_runtime_"
    renamed = {symbol: stem + symbol.removeprefix("opsmith_") for symbol in sorted(symbols)}
    for target, table in itertools.product(TARGET_FLAGS, ("casts", "masked_fills")):
        renamed[f"opsmith_{table}_{target}"] = (
            f"{stem}{table}_{target if has_vector_casts else 'plain'}"
        )
    return render_file("names.h.j2", library, renamed=renamed)
