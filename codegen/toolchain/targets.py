"""The CPU targets that a library is built for, and the compiler runs that each needs."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from .compiler import GENERATED_INCLUDE, KERNEL_LEVEL, RUNTIME_INCLUDE, TARGET_FLAGS, Compiler
from .errors import BuildError
from .plan import Unit
from .processes import run_tool

_PRINT_TARGET = """
#include <stdio.h>
#include "opsmith/cpu.h"
int main(void) { return puts(opsmith_target_name(opsmith_detect_target())) < 0; }
"""


def shipped_targets(compiler: Compiler) -> tuple[str, ...]:
    """Every target of the compiler's architecture, or those that OPSMITH_TARGETS names."""
    is_x86 = run_tool([*compiler.command, "-dumpmachine"]).startswith("x86_64")
    possible = tuple(TARGET_FLAGS) if is_x86 else ("baseline",)
    chosen = os.environ.get("OPSMITH_TARGETS", "").lower().replace(",", " ").split()
    chosen = [native_target(compiler) if name == "native" else name for name in chosen]
    if unknown := [name for name in chosen if name not in possible]:
        raise BuildError(
            f"OPSMITH_TARGETS names '{unknown[0]}', but the targets are {', '.join(possible)}, "
            "and 'native' for this CPU's"
        )
    return tuple(name for name in possible if name in chosen or not chosen)


def native_target(compiler: Compiler) -> str:
    """The one that the runtime, which may not be compiled yet, will choose on this machine."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "target.c"), os.path.join(folder, "target")
        source.write_text(_PRINT_TARGET)
        includes = (f"-I{RUNTIME_INCLUDE}", f"-I{GENERATED_INCLUDE}")
        run_tool([*compiler.command, *includes, str(source), "-o", program])
        return run_tool([program]).strip().replace("neon", "baseline")


def per_target(sources: Iterable[Path], targets: Sequence[str]) -> list[Unit]:
    return [
        Unit(source, KERNEL_LEVEL, (f"-DOPSMITH_TARGET={target}", *TARGET_FLAGS[target]))
        for source in sources
        for target in targets
    ]


def once(sources: Iterable[Path], optimization: str, targets: Sequence[str]) -> list[Unit]:
    """Sources that choose among the targets, and so must know which were built."""
    flags = tuple(f"-DOPSMITH_WITH_{target.upper()}" for target in targets)
    return [Unit(source, optimization, flags) for source in sources]
