"""What goes into a shared object, and the commands that make it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import zig
from .cache import digest
from .compiler import (
    ARITHMETIC_FLAGS,
    KERNEL_LEVEL,
    LANGUAGE_FLAGS,
    STRICT_FLAGS,
    Compiler,
    option_values,
)
from .includes import IncludeScanner

# With fast math in CFLAGS, the linker would add code that turns on flush-to-zero at load.
_KEEP_FLOATING_POINT_MODE = ("-O2", "-fno-fast-math", "-fno-unsafe-math-optimizations")


@dataclass(frozen=True)
class Unit:
    """One run of the compiler. Its flags name none of our paths, so checkouts share objects."""

    source: Path
    optimization: str
    flags: tuple[str, ...] = ()
    is_extern: bool = False  # the user's own file


@dataclass(frozen=True)
class SharedObject:
    """All that goes into one `.so`.

    Our own sources and headers are part of an object's key, by content. Which other files it
    depends on is known only once it is compiled, so those are stored with it and checked on use.
    """

    label: str
    compiler: Compiler
    units: tuple[Unit, ...]
    include_dirs: tuple[Path, ...]
    system_include_dirs: tuple[Path, ...] = ()
    link_flags: tuple[str, ...] = ()
    extern_include_dirs: tuple[Path, ...] = ()
    extern_library_dirs: tuple[Path, ...] = ()

    @cached_property
    def scanner(self) -> IncludeScanner:
        return IncludeScanner((*self.include_dirs, *self.system_include_dirs))

    def own_files(self, unit: Unit) -> list[str]:
        return [] if unit.is_extern else self.scanner.closure(unit.source)

    @cached_property
    def unit_keys(self) -> dict[Unit, str]:
        sources = {unit.source for unit in self.units if not unit.is_extern}
        contents = {source: self.scanner.digest(source) + source.name for source in sources}
        contents |= {unit.source: str(unit.source) for unit in self.units if unit.is_extern}
        return {
            unit: digest([self.compiler.identity, *self.flags(unit), contents[unit.source]])
            for unit in self.units
        }

    @property
    def key(self) -> str:
        return digest([*self.unit_keys.values(), *self.link_flags])

    def flags(self, unit: Unit) -> tuple[str, ...]:
        defaults = (*LANGUAGE_FLAGS, "-fvisibility=hidden", *STRICT_FLAGS, unit.optimization)
        includes = (f"-I{folder}" for folder in self.extern_include_dirs)
        keeps_level = unit.optimization == KERNEL_LEVEL and not self.compiler.is_debugging
        overrides = (KERNEL_LEVEL, *ARITHMETIC_FLAGS) if keeps_level else ARITHMETIC_FLAGS
        return (*defaults, *includes, *self.compiler.cflags, *overrides, *unit.flags)

    def compile_command(self, unit: Unit, output: Path) -> list[str]:
        includes = [f"-I{folder}" for folder in self.include_dirs]
        includes += [f"-isystem{folder}" for folder in self.system_include_dirs]
        files = ["-c", str(unit.source), "-o", str(output)]
        return [*self.compiler.command, *includes, *self.flags(unit), *files]

    @cached_property
    def _linker(self) -> tuple[str, ...]:
        compiler = self.compiler
        folders = (f"-L{folder}" for folder in self.extern_library_dirs)
        return (*compiler.command, *folders, *compiler.cflags, *compiler.ldflags)

    def link_command(self, objects: Sequence[Path], output: Path) -> list[str]:
        flags = [*_KEEP_FLOATING_POINT_MODE, "-shared"]
        flags += zig.LINK_FLAGS if zig.is_zig(self.compiler.command) else ()
        return [*self._linker, *flags, *map(str, objects), *self.link_flags, "-o", str(output)]

    @property
    def library_dirs(self) -> list[str]:
        """The folders that the user added to the search for libraries."""
        listed = os.environ.get("LIBRARY_PATH")
        folders = [*option_values(self._linker, "-L"), *(listed.split(":") if listed else ())]
        return [folder or "." for folder in folders]

    @property
    def library_names(self) -> list[str]:
        """What the user linked with `-l`."""
        names = option_values((*self._linker, *self.link_flags), "-l")
        return [name for name in names if name != "m"]
