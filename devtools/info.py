"""`opsmith info`: what a report of a fault needs to say about the installation."""

import os
import platform
import shlex
import sys
import sysconfig
from collections.abc import Callable

import numpy as np

import opsmith
from opsmith.codegen import __version__
from opsmith.codegen.toolchain.cache import cache_folder
from opsmith.codegen.toolchain.compiler import Compiler
from opsmith.codegen.toolchain.processes import run_tool
from opsmith.codegen.toolchain.pruning import cache_nbytes, size_text


def _python() -> str:
    kind = " free-threaded" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    return f"{platform.python_version()}{kind} ({sys.executable}), with NumPy {np.__version__}"


def _compiler() -> str:
    command = Compiler.from_environment().command
    version = run_tool([*command, "--version"]).partition("\n")[0]
    return f"{shlex.join(command)}: {version}"


def _cache() -> str:
    cache = cache_folder()
    nearest = next(path for path in (cache, *cache.parents) if os.path.lexists(path))
    can_write = nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
    note = "" if can_write else f"; no build can write there, for {nearest} is no writable folder"
    return f"{cache} ({size_text(cache_nbytes(cache))}){note}"


def _or_why_not(describe: Callable[[], str]) -> str:
    """A machine that only runs shipped libraries needs neither a compiler nor a cache."""
    try:
        return describe()
    except (opsmith.BuildError, OSError) as error:
        return "unusable: " + " ".join(str(error).split())


def describe_installation() -> str:
    rows = {
        "opsmith": f"{__version__} ({os.path.dirname(opsmith.__file__)})",
        "Python": _python(),
        "CPU target": opsmith.cpu_target(),
        "threads": opsmith.get_num_threads(),
        "compiler": _or_why_not(_compiler),
        "cache": _or_why_not(_cache),
    }
    return "\n".join(f"{name:<12}{value}" for name, value in rows.items())
