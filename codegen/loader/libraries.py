"""Reads the top level of a declaration file."""

import keyword
import os
import re
from functools import cache
from pathlib import Path

from ..dtypes import STANDARD_LIBRARY
from ..errors import DeclarationError
from ..model import Extern, Library, NativeOp, Op
from .calls import check_calls
from .limits import MAX_FILE_BYTES, MAX_NAME_LENGTH
from .literals import as_python_reads
from .nodes import Entry, Node, Scalar, as_entries, as_scalar, as_scalars, read_tree
from .ops import Keys, read_name, read_op
from .source import Source, decode

_STANDARD_NAME = "opsmith"
_NO_FILE = "<text>"
_KEYS = ("library", "extern", "ops")
_STANDARD_KEYS = ("dtypes", "groups")
_EXTERN_KEYS = ("headers", "sources", "libraries", "include_dirs", "library_dirs")


def _name_from_file(file: str) -> str:
    """A name that Python can import, whatever the file is called."""
    stem = as_python_reads(Path(file).stem)[: MAX_NAME_LENGTH // 2]
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in stem).strip("_")
    if not name.isidentifier():
        return f"ops_{name}".rstrip("_")
    return f"{name}_ops" if keyword.iskeyword(name) or name == _STANDARD_NAME else name


def _read_library_name(keys: Keys, file: str) -> str:
    name = _name_from_file(file)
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


def load_text(text: str, file: str = _NO_FILE, folder: Path = Path()) -> Library:
    """`file` is what messages call the text, and `extern` paths start from `folder`."""
    source = Source(text, file)
    root = read_tree(source)
    has_tables = any(key in as_entries(root, "the file") for key in _STANDARD_KEYS)
    keys = as_entries(root, "the file", _KEYS + _STANDARD_KEYS if has_tables else _KEYS)
    name = _read_library_name(keys, file)
    if "ops" not in keys:
        raise DeclarationError(root.where, "the file has no `ops`", "declare each op below `ops:`")
    extern = _read_extern(keys["extern"], folder) if "extern" in keys else Extern()
    ops = _read_ops(keys["ops"].value, name == _STANDARD_NAME)
    standard = None if name == _STANDARD_NAME else load_standard()
    library = Library(name, file, folder.absolute(), source.text, ops, extern, standard)
    check_calls(library)
    return library


def load_bytes(content: bytes, file: str | None = None, folder: Path = Path()) -> Library:
    return load_text(decode(content, file or _NO_FILE), file or _NO_FILE, folder)


def load_file(path: str | os.PathLike[str]) -> Library:
    file = os.fspath(path)
    with open(file, "rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    return load_bytes(content, file, Path(file).parent)


@cache
def load_standard() -> Library:
    return load_bytes(STANDARD_LIBRARY.read_bytes(), STANDARD_LIBRARY.name, STANDARD_LIBRARY.parent)
