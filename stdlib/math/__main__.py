"""Writes the math headers, and the table of their functions, to generated/include/opsmith/math/."""

import argparse
import sys

from codegen.ir.functions import TABLE

from .printing.files import render_files


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m stdlib.math", description=__doc__)
    parser.add_argument("--check", action="store_true", help="exit 1 if a file is stale")
    options = parser.parse_args()
    folder, files = TABLE.parent, render_files()
    present = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*")}
    # Unchanged files are left alone, so that build tools don't see them as new.
    stale = sorted(name for name in {*files, *present} if files.get(name) != present.get(name))
    if options.check:
        for name in stale:
            print(f"stale: {folder / name}", file=sys.stderr)
        return 1 if stale else 0
    folder.mkdir(parents=True, exist_ok=True)
    for name in stale:
        if name in files:
            (folder / name).write_text(files[name], encoding="utf-8")
        else:
            (folder / name).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
