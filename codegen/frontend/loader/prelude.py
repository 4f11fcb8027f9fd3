"""The functions of the language that are written in it, in stdlib/formulas.

A function is bare unless its file is one of `_MODULES`. One that starts with `_` is for its own
file. `@cores(2, 0)` gives the ranks of its first arguments, whose further dimensions broadcast.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from functools import cache

from ...dtypes import STANDARD_LIBRARY
from ...model import Dialect, Entity, Function
from .formulas import PythonText
from .functions import function_of, read_body

FOLDER = STANDARD_LIBRARY.parent / "stdlib/formulas"
_MODULES = ("linalg", "math", "python", "random", "special")
# Parsing only what is called keeps a first build quick.
_DEFINITION = re.compile(r"^(?:@.*\n)*def (\w+)\(.*\n(?:[ )].*\n|\n)*", re.MULTILINE)


@cache
def _definitions() -> dict[tuple[str, str], tuple[str, int]]:
    """The text of each, and its first line, by its file and name."""
    found = {}
    for path in sorted(FOLDER.glob("*.formula")):
        text = path.read_text("utf-8")
        for each in _DEFINITION.finditer(text):
            found[path.stem, each[1]] = each[0], text.count("\n", 0, each.start()) + 1
    return found


@cache
def prelude_names() -> dict[str, tuple[str, str]]:
    public = ((file, name) for file, name in _definitions() if not name.startswith("_"))
    return {f"{file}.{name}" if file in _MODULES else name: (file, name) for file, name in public}


class _Private(Mapping[str, Entity]):
    def __init__(self, file: str) -> None:
        self._file = file
        self._names = [name for own, name in _definitions() if own == file and name.startswith("_")]

    def __getitem__(self, name: str) -> Function:
        if name not in self._names:
            raise KeyError(name)
        return _read(self._file, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@cache
def _read(file: str, name: str) -> Function:
    source, line = _definitions()[file, name]
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    text = PythonText(source, f"{file}.formula", line)
    cores = [
        ast.literal_eval(rank)
        for each in definition.decorator_list
        for rank in getattr(each, "args", ())
    ]
    return function_of(
        name, definition, read_body(definition, text, Dialect.PRELUDE, _Private(file)), cores=cores
    )


def prelude_function(name: str) -> Function | None:
    return _read(*prelude_names()[name]) if name in prelude_names() else None
