"""Lays out a checkout as the package `build/dev/opsmith`, for editable installs and mypy.

Run as `python -m codegen.toolchain.checkout`. Sources are links, so an edit to Python is seen at
once; compiled files lie among them, and never in the source folders."""

import argparse
import compileall
import os
import sys
from pathlib import Path

from .cache import cache_folder
from .compiler import ROOT, Compiler
from .errors import BuildError
from .standard import compile_kernels, compile_standard
from .targets import shipped_targets

DEV_FOLDER = ROOT / "build" / "dev"
# Nothing is compiled into these.
LINKED_WHOLE = ("codegen", "devtools", "ops.yaml", "stdlib", "templates")
# Files of runtime/ that are installed one level up.
TOP_LEVEL = {"__init__.py": ROOT / "runtime/toplevel.py", "py.typed": ROOT / "runtime/py.typed"}


def link_sources(package: Path) -> None:
    links = {package / name: ROOT / name for name in LINKED_WHOLE}
    links |= {package / name: source for name, source in TOP_LEVEL.items()}
    for name in ("generated", "runtime"):
        sources = set((ROOT / name).iterdir()) - {*TOP_LEVEL.values(), ROOT / name / "__pycache__"}
        links |= {package / name / source.name: source for source in sources}
        (package / name).mkdir(parents=True, exist_ok=True)
        for stale in (package / name).iterdir():
            if stale.is_symlink() and stale not in links:
                stale.unlink()
    for link, source in links.items():
        if not link.is_symlink():
            link.symlink_to(os.path.relpath(source, link.parent))


def write_bytecode(package: Path) -> None:
    """As pip does; without it, PYTHONDONTWRITEBYTECODE makes every import three times as slow."""
    for folder, _, _ in os.walk(package, followlinks=True):
        compileall.compile_dir(folder, maxlevels=0, quiet=2)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m codegen.toolchain.checkout")
    parser.add_argument("folder", nargs="?", type=Path, default=DEV_FOLDER)
    parser.add_argument("--kernels", action="store_true", help="only these, which need no package")
    options = parser.parse_args()
    package = options.folder.absolute() / "opsmith"
    link_sources(package)
    try:
        if options.kernels:
            compiler = Compiler.from_environment()
            compile_kernels(package, cache_folder(), compiler, shipped_targets(compiler))
        else:
            compile_standard(package, cache_folder())
            write_bytecode(package)
    except BuildError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
