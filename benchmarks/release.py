"""Builds the first release from the project's history, so that it can run beside today's."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np

import opsmith

from .inputs import ROOT
from .model import UnavailableError
from .results import describe_compiler

COMMIT = "3ea6409"


@cache
def environment() -> dict[str, str]:
    """The variables under which `import opsmith` gives the release."""
    target = opsmith.cpu_target().replace("neon", "baseline")
    folder = ROOT / "build/released" / target
    build(ROOT, COMMIT, target, folder)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "OPSMITH_CACHE_DIR": str(folder / "cache")}


def build(repository: Path, commit: str, target: str, folder: Path) -> None:
    """Makes the package `folder/opsmith`, unless the same tools have made it already."""
    tools = (describe_compiler(), os.environ.get("CFLAGS", ""), sys.version, np.__version__)
    stamp, key = folder / "stamp", "\n".join([commit, target, *tools])
    if stamp.exists() and stamp.read_text() == key:
        return
    archive = _archive(repository, commit)
    print(f"Building the release, {commit}, into {folder}", flush=True)
    stamp.unlink(missing_ok=True)
    source = folder / "source"
    shutil.rmtree(source, ignore_errors=True)
    source.mkdir(parents=True)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    subprocess.run(
        [sys.executable, "-m", "codegen.toolchain.checkout", folder.resolve()],
        cwd=source,
        env=os.environ | {"OPSMITH_TARGETS": target, "OPSMITH_CACHE_DIR": str(folder / "cache")},
        check=True,
    )
    stamp.write_text(key)


def _archive(repository: Path, commit: str) -> bytes:
    command = ["git", "archive", commit]
    try:
        return subprocess.check_output(command, cwd=repository, stderr=subprocess.DEVNULL)
    except (FileNotFoundError, subprocess.CalledProcessError):
        raise UnavailableError(f"no git history here has the release, {commit}") from None
