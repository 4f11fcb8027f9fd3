"""Lays out a checkout as the package `build/dev/opsmith`, for editable installs and mypy.

Run as `python -m codegen.toolchain.checkout`. Sources are links, so an edit to Python is seen at
once; compiled files lie among them, and never in the source folders."""

import compileall
import os
import sys
from pathlib import Path

from .cache import cache_folder
from .compiler import ROOT
from .errors import BuildError
from .standard import compile_standard

DEV_FOLDER = ROOT / "build" / "dev"
# Files of runtime/ that are installed one level up.
TOP_LEVEL = {"__init__.py": ROOT / "runtime/toplevel.py", "py.typed": ROOT / "runtime/py.typed"}


def link_sources(package: Path) -> None:
    links = {package / name: ROOT / name for name in ("codegen", "ops.yaml", "templates")}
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
    package = Path(sys.argv[1] if sys.argv[1:] else DEV_FOLDER).absolute() / "opsmith"
    link_sources(package)
    try:
        compile_standard(package, cache_folder())
    except BuildError as error:
        sys.exit(str(error))
    write_bytecode(package)


if __name__ == "__main__":
    main()
