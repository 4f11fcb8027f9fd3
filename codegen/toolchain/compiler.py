"""Which C compiler to run, and with which flags."""

import os
import shlex
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from . import zig
from .errors import BuildError

# The installed package, or the checkout.
ROOT = Path(__file__).parents[2]
RUNTIME_INCLUDE = ROOT / "runtime" / "include"
GENERATED_INCLUDE = ROOT / "generated" / "include"

# A loop of a few instructions takes a fifth longer if it straddles two cache lines.
_AVX2 = ("-mavx2", "-mfma", "-mf16c", "-falign-loops=64")
_AVX512 = ("-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512")
# Every 64-bit Arm has NEON, so there the baseline is the NEON code.
TARGET_FLAGS = {"baseline": (), "avx2": _AVX2, "avx512": (*_AVX2, *_AVX512)}

LANGUAGE_FLAGS = ("-std=c11", "-D_DEFAULT_SOURCE", "-fPIC")
# C bodies and the runtime vectorise only at this level, so it follows CFLAGS, which often say -O2.
KERNEL_LEVEL = "-O3"
# These are not raised: one asks for them to debug, or to save time in a build with sanitizers.
DEBUG_LEVELS = ("-O0", "-Og", "-O1")
# These follow the user's CFLAGS, because the math functions are wrong without them.
ARITHMETIC_FLAGS = (
    "-fno-fast-math",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-ffp-contract=off",
    "-fwrapv",
)
# Older compilers only warn of these, and the call then gives wrong numbers.
STRICT_FLAGS = (
    "-Werror=implicit-function-declaration",
    "-Werror=incompatible-pointer-types",
    "-Werror=int-conversion",
)
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH")


class Compiler(NamedTuple):
    command: tuple[str, ...]
    cflags: tuple[str, ...]  # what this compiler needs, CPPFLAGS, and then CFLAGS
    ldflags: tuple[str, ...]
    identity: str  # changes when the compiler or the user's flags do; found without running it

    @classmethod
    def from_environment(cls) -> Self:
        command = named_or_system_command() or zig.installed_command() or ("cc",)
        if not _find_program(command[0]):
            advice = (
                "the environment variable CC names it"
                if _words("CC")
                else "install gcc or clang, or run 'pip install ziglang', or name one in CC"
            )
            raise BuildError(f"no C compiler: '{command[0]}' was not found; {advice}")
        cflags, ldflags = _words("CPPFLAGS") + _words("CFLAGS"), _words("LDFLAGS")
        programs = [_describe_program(word) for word in command]
        search_paths = [os.environ.get(name) for name in _SEARCH_PATHS]
        defaults = zig.DEFAULT_FLAGS if zig.is_zig(command) else ()
        identity = repr(([*programs, *defaults], cflags, ldflags, search_paths))
        return cls(command, (*defaults, *cflags), ldflags, identity)

    @property
    def is_debugging(self) -> bool:
        levels = [flag for flag in self.cflags if flag.startswith("-O")]
        return bool(levels) and levels[-1] in DEBUG_LEVELS


def named_or_system_command() -> tuple[str, ...]:
    """CC, or else the first compiler on the PATH. Empty if there is neither."""
    return _words("CC") or tuple(islice(filter(_find_program, ("cc", "gcc", "clang")), 1))


def option_values(command: Iterable[str], option: str) -> list[str]:
    """What a command gives to a linker's option, as in `-Lx`, `-L x` and `-Wl,-L,x`."""
    words = [
        part for word in command for part in (word.split(",") if word[:4] == "-Wl," else [word])
    ]
    pairs = zip(words, [*words[1:], ""])
    return [word.removeprefix(option) or after for word, after in pairs if word.startswith(option)]


def _words(variable: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(os.environ.get(variable, "")))
    except ValueError as error:
        raise BuildError(f"cannot read the environment variable {variable}: {error}") from None


def _find_program(name: str) -> str | None:
    paths = [name] if "/" in name else [os.path.join(folder, name) for folder in os.get_exec_path()]
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def _describe_program(word: str) -> str:
    path = _find_program(word)
    if path is None:
        return word
    status = os.stat(path)
    return f"{os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}"
