"""Prints the requirements of one extra of pyproject.toml, for `pip install --requirement`."""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
GROUPS = {"base": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}


def requirements(extra: str) -> Iterator[str]:
    for requirement in GROUPS[extra]:
        if requirement.startswith("opsmith["):
            for other in requirement.removeprefix("opsmith[").removesuffix("]").split(","):
                yield from requirements(other)
        else:
            yield requirement


if __name__ == "__main__":
    print(*requirements(sys.argv[1]), sep="\n")
