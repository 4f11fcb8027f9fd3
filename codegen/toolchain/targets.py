"""The CPU targets that a library is built for, and the compiler runs that each needs."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .compiler import TARGET_FLAGS, Compiler
from .driver import Unit, run_tool
from .errors import BuildError


def shipped_targets(compiler: Compiler) -> tuple[str, ...]:
    """Every target of the compiler's architecture, or those that OPSMITH_TARGETS names."""
    is_x86 = run_tool([*compiler.command, "-dumpmachine"]).startswith("x86_64")
    possible = tuple(TARGET_FLAGS) if is_x86 else ("baseline",)
    chosen = os.environ.get("OPSMITH_TARGETS", "").lower().replace(",", " ").split()
    if unknown := [name for name in chosen if name not in possible]:
        raise BuildError(
            f"OPSMITH_TARGETS names '{unknown[0]}', but the targets are {', '.join(possible)}"
        )
    return tuple(name for name in possible if name in chosen or not chosen)


def per_target(sources: Iterable[Path], targets: Sequence[str]) -> list[Unit]:
    return [
        Unit(source, "-O3", (f"-DOPSMITH_TARGET={target}", *TARGET_FLAGS[target]))
        for source in sources
        for target in targets
    ]


def once(sources: Iterable[Path], optimization: str, targets: Sequence[str]) -> list[Unit]:
    """Sources that choose among the targets, and so must know which were built."""
    flags = tuple(f"-DOPSMITH_WITH_{target.upper()}" for target in targets)
    return [Unit(source, optimization, flags) for source in sources]
