"""Which files the compiler and the linker read, by their own account, and where else they looked.

Only they can tell: a macro may name a header, and a script in CC may add a folder to the search."""

import os
import re
from collections.abc import Collection
from pathlib import Path

LIST_SEARCH_PATH = ("-Xpreprocessor", "-v")
LIST_LINKED_FILES = "-Wl,--trace"

_END_OF_SEARCH_PATH = "End of search list.\n"
_SEARCHED_FOLDER = re.compile(r'^(?:ignoring nonexistent directory "(.*)"| (\S.*))$', re.M)
_MAKE_WORD = re.compile(r"(?:\\[ \t]|\S)+")
_HAS_INCLUDE = re.compile(rb'__has_include\w*\s*\(\s*["<]([^">\n\0]+)[">]')


def split_search_path(printed: str) -> tuple[tuple[str, ...], str]:
    """The folders that `LIST_SEARCH_PATH` printed, and the compiler's other messages."""
    listing, _, messages = printed.rpartition(_END_OF_SEARCH_PATH)
    return tuple(absent or found for absent, found in _SEARCHED_FOLDER.findall(listing)), messages


def read_depfile(depfile: Path) -> list[str]:
    """The prerequisites of the make rule that `-MD` or `--dependency-file` wrote."""
    rule = os.fsdecode(depfile.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = _MAKE_WORD.findall(rule.partition(": ")[2])
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words]


def header_candidates(headers: Collection[str], search_path: Collection[str]) -> set[str]:
    """The headers, and each place where a new file could take the place of one of them."""
    # gcc resolves the links in the path of a system header.
    roots = {Path(root) for folder in search_path for root in (folder, os.path.realpath(folder))}
    paths = list(map(Path, headers))
    names = {path.relative_to(root) for path in paths for root in roots.intersection(path.parents)}
    for path in filter(Path.is_file, paths):
        names.update(Path(os.fsdecode(name)) for name in _HAS_INCLUDE.findall(path.read_bytes()))
    # `#include "name"` first looks beside the file that says it.
    folders = {*map(Path, search_path), *(path.parent for path in paths)}
    return {*headers, *(_first_absent(folder, name) for folder in folders for name in names)}


def _first_absent(folder: Path, name: Path) -> str:
    """`folder/name`, or an absent folder on the way, which stands for all the paths below it."""
    path = os.fspath(folder)
    for part in name.parts:
        if not os.path.isdir(path):
            break
        path = os.path.join(path, part)
    return path


def split_linked_files(printed: str) -> tuple[list[str], str]:
    """The files that `LIST_LINKED_FILES` printed, and the linker's other messages."""
    files, messages = [], []
    for line in printed.splitlines():
        # Besides a plain path, linkers write `archive(member)`, `(archive)member` or `-lx (path)`.
        forms = (line, line.rpartition("(")[0], line.partition("(")[2].rpartition(")")[0])
        if path := next(filter(os.path.isfile, forms), None):
            files.append(path)
        else:
            messages.append(line)
    return list(dict.fromkeys(files)), "\n".join(messages)
