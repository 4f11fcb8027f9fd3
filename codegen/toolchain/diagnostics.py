"""Finds, in what the compiler or the linker printed, the mistake in the declaration file."""

import re
from pathlib import Path

from ..errors import DeclarationError, Location, did_you_mean
from ..model import CBody, Library, Op

_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (?:fatal )?(error|note): (.*?)(?: \[-W.*\])?$", re.M)
_GUESS = re.compile(r"(.*?'(\w+)'.*); did you mean '(\w+)'\?")
_NO_HEADER = re.compile(r"error: (?:(.+): No such file|'(.+)' file not found)")
_NO_LIBRARY = re.compile(r'(?:cannot find -l|unable to find [\w ]*library (?:-l|"))([^\s:"]+)')
_NO_SYMBOL = re.compile(r"undefined (?:reference to|symbol:) [`']?(\w+)")


def mistake_behind(library: Library, output: str) -> DeclarationError | None:
    """None if the fault lies elsewhere, as in an extern source or in the compiler's setup."""
    return _in_c_body(library, output) or _in_extern(library, output)


def _without_a_wild_guess(message: str) -> str:
    """A compiler suggests the nearest name in scope, whatever it means: `yn` for `ln`."""
    guess = _GUESS.fullmatch(message)
    return guess[1] + did_you_mean(guess[2], [guess[3]]) if guess else message


def _in_c_body(library: Library, output: str) -> DeclarationError | None:
    """The first error, if `#line` puts it, or the use of the macro that holds it, in the YAML."""
    lines = re.split(r"\r\n?|\n", library.text)
    cause = None
    for file, line, column, kind, message in _DIAGNOSTIC.findall(output):
        if kind == "error":
            if cause:
                break
            cause = _without_a_wild_guess(message)
        if cause and Path(file).name == Path(library.file).name and int(line) <= len(lines):
            where = Location(library.file, int(line), int(column), lines[int(line) - 1])
            return DeclarationError(where, cause)
    return None


def _in_extern(library: Library, output: str) -> DeclarationError | None:
    extern = library.extern
    if symbol := _NO_SYMBOL.search(output):
        where = _use_of(symbol[1], library) or extern.where
        hint = "under `extern`, add its file to `sources` or its library to `libraries`"
        return DeclarationError(where, f"nothing defines '{symbol[1]}'", hint) if where else None
    for pattern, kind, names, folders in (
        (_NO_HEADER, "header", extern.headers, "include_dirs"),
        (_NO_LIBRARY, "library", extern.libraries, "library_dirs"),
    ):
        found = pattern.search(output)
        if extern.where and found and (name := found[found.lastindex or 0]) in names:
            hint = f"add its folder to `{folders}`, relative to the declaration file"
            return DeclarationError(extern.where, f"the {kind} '{name}' was not found", hint)
    return None


def _use_of(symbol: str, library: Library) -> Location | None:
    ops = (op for op in library.ops.values() if isinstance(op, Op))
    bodies = (body for op in ops for body in op.bodies.values() if isinstance(body, CBody))
    for body in bodies:
        for text, start in zip(body.text.split("\n"), body.lines):
            if use := re.search(rf"\b{symbol}\b", text):
                return Location(start.file, start.line, start.column + use.start(), start.text)
    return None
