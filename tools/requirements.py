"""Prints the requirements of one extra of pyproject.toml, for `pip install --requirement`."""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
# Hatchling needs `editables` to install the checkout.
BASE = [*PROJECT["dependencies"], *PYPROJECT["build-system"]["requires"], "editables"]
GROUPS = {"base": BASE, **PROJECT["optional-dependencies"]}


def requirements(extra: str) -> Iterator[str]:
    for requirement in GROUPS[extra]:
        if requirement.startswith("opsmith["):
            for other in requirement.removeprefix("opsmith[").removesuffix("]").split(","):
                yield from requirements(other)
        else:
            yield requirement


if __name__ == "__main__":
    print(*requirements(sys.argv[1]), sep="\n")
