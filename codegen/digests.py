"""A hash of what an op's declaration means, by which torch knows the op in any process.

It covers the signature, the dtypes, the bodies and `grad`, and all of the user's own that these
use. It leaves out comments, layout, docs, examples, the file and the file's other ops."""

import ast
import dataclasses
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import lru_cache

from .dtypes import DType
from .frontend.syntax import assigned_names, nodes_of
from .model import CBody, Constant, Declared, Dialect, Formula, Function, Library, Op
from .toolchain.cache import digest
from .toolchain.externs import Externs

_DIGITS = 16
_WITHOUT_MEANING = {"where", "text", "doc", "examples"}
_C_COMMENT_OR_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[-+&|<>]+|\S)""", re.DOTALL
)


def digest_of(op: Op, library: Library) -> str:
    return digest(_Reading(op, library).words())[:_DIGITS]


def _syntax(root: ast.AST) -> Iterator[str]:
    """Not `ast.dump`, which recurses, and whose empty fields differ between versions of Python."""
    for node in ast.walk(root):
        yield type(node).__name__
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                yield from [f"{field}[{len(value)}]"] if value else []
            elif value is not None:
                yield field if isinstance(value, ast.AST) else f"{field}={value!r}"


def _without_comments(source: bytes) -> bytes:
    is_binary = b"\0" in source
    return source if is_binary else b" ".join(filter(None, _C_COMMENT_OR_TOKEN.findall(source)))


@lru_cache(maxsize=16)  # many ops may read one large table
def _constant(constant: Constant) -> str:
    return digest(map(repr, (constant.values, constant.shape, constant.dtype)))


def _externs(library: Library) -> Iterator[str | bytes]:
    extern = library.extern
    yield from (*extern.headers, *extern.libraries)
    lists = extern.headers, extern.sources, extern.libraries
    files = Externs(library.folder, *lists, extern.include_dirs, extern.library_dirs).read_files()
    yield from map(_without_comments, files.values())


def _mentioned(formula: Formula, op: Op, library: Library) -> dict[str, object]:
    """What a formula of YAML names in its file. The standard library is part of the language."""
    nodes, signature = nodes_of(formula.statements), op.signature
    variables = {*signature.defaults, *signature.size_names, *assigned_names(formula.statements)}
    called = {getattr(node.func, "id", None) for node in nodes if isinstance(node, ast.Call)}
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - (variables - called)
    found = {
        name: library.ops.get(name) or library.constants.get(name) or library.imported.get(name)
        for name in names
    }
    return {name: entity for name, entity in found.items() if entity}


class _Reading:
    """Spells each op and function once, and a use of it as its number, since uses form cycles."""

    def __init__(self, op: Op, library: Library) -> None:
        self._op, self._library = op, library  # whose names the present formula sees
        self._numbers: dict[Op | Function, int] = {op: 0}
        self._found: list[tuple[Op | Function, Library]] = [(op, library)]
        self._formulas: dict[Formula, str] = {}

    def words(self) -> Iterator[str | bytes]:
        for entity, self._library in self._found:  # noqa: B020
            self._op = entity if isinstance(entity, Op) else self._op
            yield from self._fields(entity)

    def _number(self, entity: Op | Function, library: Library) -> str:
        if entity not in self._numbers:
            self._numbers[entity] = len(self._found)
            self._found.append((entity, library))
        return f"#{self._numbers[entity]}"

    def _fields(self, value: object) -> Iterator[str | bytes]:
        """A field at its default is left out, so that adding one to the model renames no op."""
        assert dataclasses.is_dataclass(value)
        yield type(value).__name__
        for field in dataclasses.fields(value):
            held = getattr(value, field.name)
            is_default = repr(field.default) == repr(held) if _is_plain(held) else held in ((), {})
            if field.name not in _WITHOUT_MEANING and not is_default:
                yield field.name
                yield from self._spelled(held)

    def _spelled(self, value: object) -> Iterator[str | bytes]:
        match value:
            case Declared(op, library) if library.is_standard or not isinstance(op, Op):
                yield op.name
            case Declared(Op() as op, library):
                yield self._number(op, library)
            case Op() | Function():
                yield self._number(value, self._library)
            case Formula():
                if value not in self._formulas:  # an op has the same one for most of its dtypes
                    self._formulas[value] = digest(self._formula(value))
                yield self._formulas[value]
            case CBody(text):
                yield _without_comments(text.encode())
                yield from _externs(self._library)
            case Constant():
                yield _constant(value)
            case ast.AST():
                yield from _syntax(value)
            case Mapping():
                yield from self._spelled(tuple(sorted(value.items(), key=lambda x: repr(x[0]))))
            case frozenset():
                yield from self._spelled(tuple(sorted(value)))
            case tuple():
                yield f"({len(value)})"
                for part in value:
                    yield from self._spelled(part)
            case _:
                yield from [repr(value)] if _is_plain(value) else self._fields(value)

    def _formula(self, formula: Formula) -> Iterator[str | bytes]:
        # The loader leaves a `pass` for a docstring.
        yield from self._spelled(tuple(s for s in formula.statements if type(s) is not ast.Pass))
        is_yaml = formula.dialect is Dialect.YAML and not formula.scope
        yield formula.dialect.name
        scope = _mentioned(formula, self._op, self._library) if is_yaml else formula.scope
        yield from self._spelled(scope)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float | complex | DType | Enum | None)
