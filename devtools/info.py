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
    return f"{cache} ({size_text(cache_nbytes(cache))})"


def _or_why_not(describe: Callable[[], str]) -> str:
    """A machine that only runs shipped libraries needs neither a compiler nor a cache."""
    try:
        return describe()
    except (opsmith.BuildError, OSError) as error:
        return f"unusable: {error}"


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
