"""`zig cc`, the clang that pip can install as the package `ziglang`."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

CACHE_FOLDER = "zig-cache"

# These undo what zig adds to clang's defaults. They come first, so the user's flags override them.
DEFAULT_FLAGS = (
    "-mcpu=baseline",  # or every target would use all of this CPU's instructions
    "-g0",
    "-fomit-frame-pointer",
    "-fno-sanitize=undefined",
    "-UNDEBUG",
    "-Wno-date-time",
)
# zig's own runtime crashes in a division of complex long doubles, and brings its own `sin` and
# `fmod` in place of the C library's. NumPy needs libgcc_s too, so every machine has that.
LINK_FLAGS = ("-rtlib=none", "-l:libgcc_s.so.1")


def installed_command() -> tuple[str, ...]:
    """Empty without the package. `python -m ziglang` would start Python for each file."""
    spec = find_spec("ziglang")
    return (os.path.join(os.path.dirname(spec.origin), "zig"), "cc") if spec and spec.origin else ()


def is_zig(command: Sequence[str]) -> bool:
    """As in `zig cc`, `python -m ziglang cc` and a script called `zig-cc`."""
    return any("zig" in os.path.basename(word) for word in command if not word.startswith("-"))


def cache_variables(cache: Path, scratch: Path) -> dict[str, str]:
    """zig would keep every object in the home folder. Only its stubs of glibc are worth keeping."""
    return {
        "ZIG_GLOBAL_CACHE_DIR": os.environ.get("ZIG_GLOBAL_CACHE_DIR") or str(cache / CACHE_FOLDER),
        "ZIG_LOCAL_CACHE_DIR": str(scratch / CACHE_FOLDER),
    }
