"""Reads the top level of a declaration file."""

import keyword
import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...dtypes import STANDARD_LIBRARY
from ...errors import DeclarationError
from ...model import Constant, Declared, Extern, Library, NativeOp, Op
from .calls import check_calls
from .constants import read_constants
from .limits import MAX_FILE_BYTES, MAX_NAME_LENGTH, MAX_NESTING, too_deep
from .literals import as_python_reads
from .nodes import Entry, Node, Scalar, as_entries, as_scalar, as_scalars, read_tree
from .ops import Keys, read_name, read_op
from .source import Source, decode

_STANDARD_NAME = "opsmith"
_NO_FILE = "<text>"
_KEYS = ("library", "import", "constants", "extern", "ops")
_STANDARD_KEYS = ("dtypes", "groups")
_EXTERN_KEYS = ("headers", "sources", "libraries", "include_dirs", "library_dirs")


def name_from_file(file: str) -> str:
    """A name that Python can import, whatever the file is called."""
    stem = as_python_reads(Path(file).stem)[: MAX_NAME_LENGTH // 2]
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in stem).strip("_")
    if not name.isidentifier():
        return f"ops_{name}".rstrip("_")
    return f"{name}_ops" if keyword.iskeyword(name) or name == _STANDARD_NAME else name


def _read_library_name(keys: Keys, file: str) -> str:
    name = name_from_file(file)
    if "library" in keys:
        name = read_name(as_scalar(keys["library"].value, "`library`"), "a library's name")
    if name == _STANDARD_NAME and "dtypes" not in keys:
        cause = f"the name '{name}' belongs to the standard library"
        raise DeclarationError(keys["library"].value.where, cause)
    for key in _STANDARD_KEYS:
        if key in keys and name != _STANDARD_NAME:
            cause = f"only the standard library has a table of `{key}`"
            raise DeclarationError(keys[key].key.where, cause, "`dtypes` belongs inside each op")
    return name


def _read_extern_item(key: str, scalar: Scalar, folder: Path) -> str:
    text = scalar.text
    if key == "headers":
        text = re.sub(r"^<(.*)>$", r"\1", text)
    if not text or not text.isprintable() or (key == "headers" and '"' in text):
        raise DeclarationError(scalar.where, f"{text!r} is not the name of a file")
    if key == "libraries" and text.startswith("-"):
        cause = f"'{text}' is not the name of a library"
        raise DeclarationError(scalar.where, cause, "for libm, write 'm'")
    if key == "sources" and not os.path.isfile(folder / text):
        cause = f"the source file '{text}' does not exist"
        raise DeclarationError(scalar.where, cause, "paths are relative to the declaration file")
    return text


def _read_extern(entry: Entry, folder: Path) -> Extern:
    lists = {
        key: tuple(_read_extern_item(key, s, folder) for s in as_scalars(items.value, f"`{key}`"))
        for key, items in as_entries(entry.value, "`extern`", _EXTERN_KEYS).items()
    }
    return Extern(**lists, where=entry.key.where)


def _read_ops(node: Node, is_standard: bool) -> dict[str, Op | NativeOp]:
    ops: dict[str, Op | NativeOp] = {}
    for entry in as_entries(node, "`ops`").values():
        op = read_op(entry, is_standard)
        if op.name in ops:
            cause = f"repeated op '{op.name}'; it is also on line {ops[op.name].where.line}"
            raise DeclarationError(op.where, cause)
        ops[op.name] = op
    if not ops:
        raise DeclarationError(node.where, "`ops` is empty")
    return ops


def _rebased(extern: Extern, folder: str) -> Extern:
    """An imported file's, with paths that start where the importing file is."""

    def paths(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(os.path.normpath(os.path.join(folder, name)) for name in names)

    own = (".",) if extern.headers or extern.sources else ()
    folders = {
        "include_dirs": paths((*own, *extern.include_dirs)),
        "library_dirs": paths(extern.library_dirs),
    }
    return replace(
        extern, sources=paths(extern.sources), imports=paths(extern.imports), **folders, where=None
    )


def _merged(first: Extern, second: Extern) -> Extern:
    lists = {
        k: tuple(dict.fromkeys(getattr(first, k) + getattr(second, k)))
        for k in (*_EXTERN_KEYS, "imports")
    }
    return Extern(**lists, where=first.where)


class _Loader:
    def __init__(self) -> None:
        self._open: dict[Path, str] = {}  # the files that are being read, each importing the next
        self._done: dict[Path, Library] = {}

    def _import(self, word: Scalar, file: str, folder: Path) -> Library:
        path, shown = folder / word.text, os.path.join(os.path.dirname(file), word.text)
        if not word.text.isprintable() or not os.path.isfile(path):
            cause = f"the file '{word.text}' does not exist"
            raise DeclarationError(word.where, cause, "paths are relative to the declaration file")
        real = path.resolve()
        if real in self._open:
            cycle = " imports ".join(
                [*list(self._open.values())[list(self._open).index(real) :], shown]
            )
            raise DeclarationError(word.where, f"files cannot import each other: {cycle}")
        if len(self._open) >= MAX_NESTING:
            raise too_deep(word.where)
        if real not in self._done:
            self._done[real] = self.load(decode(_read(path), shown), shown, path.parent)
        return self._done[real]

    def load(self, text: str, file: str, folder: Path) -> Library:
        source, real = Source(text, file), (folder / Path(file).name).resolve()
        root = read_tree(source)
        has_tables = any(key in as_entries(root, "the file") for key in _STANDARD_KEYS)
        keys = as_entries(root, "the file", _KEYS + _STANDARD_KEYS if has_tables else _KEYS)
        name = _read_library_name(keys, file)
        if "ops" not in keys and not (self._open and "constants" in keys):
            raise DeclarationError(
                root.where, "the file has no `ops`", "declare each op below `ops:`"
            )
        extern = _read_extern(keys["extern"], folder) if "extern" in keys else Extern()
        imported: dict[str, Declared | Constant] = {}
        self._open[real] = file
        for word in as_scalars(keys["import"].value, "`import`") if "import" in keys else ():
            other = self._import(word, file, folder)
            extern = _merged(extern, _rebased(other.extern, os.path.dirname(word.text)))
            extern = _merged(extern, Extern(imports=(word.text,)))
            for key, entity in _exported(other).items():
                if imported.setdefault(key, entity) != entity:
                    raise DeclarationError(
                        word.where, f"'{key}' is also in a file that is imported earlier"
                    )
        del self._open[real]
        earlier = {key: each for key, each in imported.items() if isinstance(each, Constant)}
        constants = read_constants(keys["constants"].value, earlier) if "constants" in keys else {}
        ops = _read_ops(keys["ops"].value, name == _STANDARD_NAME) if "ops" in keys else {}
        for key in constants.keys() & ops.keys():
            raise DeclarationError(ops[key].where, f"'{key}' is both an op and a constant")
        standard = None if name == _STANDARD_NAME else load_standard()
        library = Library(
            name, file, folder.absolute(), source.text, ops, extern, standard, constants, imported
        )
        check_calls(library)
        return library


def _exported(library: Library) -> dict[str, Declared | Constant]:
    found: dict[str, Declared | Constant] = {
        **library.constants,
        **{name: Declared(op, library) for name, op in library.ops.items()},
    }
    return {name: entity for name, entity in found.items() if not name.startswith("_")}


def _read(path: str | Path) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def load_text(text: str, file: str = _NO_FILE, folder: Path = Path()) -> Library:
    """`file` is what messages call the text, and its paths start from `folder`."""
    return _Loader().load(text, file, folder)


def load_bytes(content: bytes, file: str | None = None, folder: Path = Path()) -> Library:
    return load_text(decode(content, file or _NO_FILE), file or _NO_FILE, folder)


def load_file(path: str | os.PathLike[str]) -> Library:
    file = os.fspath(path)
    return load_bytes(_read(file), file, Path(file).parent)


@cache
def load_standard() -> Library:
    return load_bytes(STANDARD_LIBRARY.read_bytes(), STANDARD_LIBRARY.name, STANDARD_LIBRARY.parent)
