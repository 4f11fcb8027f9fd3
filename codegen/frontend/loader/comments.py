"""Finds comments that take more than their line, because YAML has joined the lines.

Every style of scalar but `|` folds a line break into a space. A comment then runs on over the
following lines. That is right if they are the rest of its sentence, as when a YAML writer wraps
long text, and loses code otherwise.

The texts here have FOLD in place of each space that was a line break in the file.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

FOLD = "\r"

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_PYTHON = re.compile(rf"{_STRING}|(?P<comment>#[^\n]*)")
_C = re.compile(
    rf"{_STRING}|/\*.*?(?:\*/|\Z)|(?P<comment>//[^\n]*|(?<![^\n\r])[ \t]*#[^\n]*)", re.DOTALL
)
_KEYWORDS = {
    *("and", "or", "not", "is", "in", "if", "elif", "else", "for", "while", "do"),
    *("assert", "return", "break", "continue"),
}
_LIKE_A_STATEMENT = re.compile(
    r"^[\w, ]*?\w(\[.*\])? *[-+*/]?= |^(for|if|while|switch) *\(|[;{}]$|^#"
)


class Comment(NamedTuple):
    """`end` is where the author meant it to end."""

    start: int
    end: int
    loses_code: bool


def _is_prose(line: str, is_last: bool) -> bool:
    """Words side by side are no code, and nor is one word alone at the end of a paragraph."""
    line = re.sub(rf"(?<!\w){_STRING}", "''", line)
    if _LIKE_A_STATEMENT.search(line):
        return False
    if lone := re.fullmatch(r"([^\W\d][\w'-]*)(?:\)?[.!?:])?", line):
        return is_last and lone[1] not in _KEYWORDS
    pairs = re.findall(r"\b(\w+)[:.]? +(?=(\w+))", line)
    return any(map(_KEYWORDS.isdisjoint, pairs))


def _continues_macro(first: str, previous: str, line: str) -> bool:
    is_joined = previous.endswith(tuple("+-*/,(")) or line.startswith(tuple("+-*/,()"))
    return bool(re.match(r"# *define\b", first)) and is_joined and not line.endswith(tuple(";{}"))


def _comment(found: re.Match[str], is_c: bool) -> Comment:
    lines = found[0].split(FOLD)
    first, end = lines[0].strip(), found.start() + len(lines[0])
    own_comment = r"//.*|/\*.*?(\*/|$)" if is_c else r"#.*"
    for count, (previous, line) in enumerate(pairwise(lines), 2):
        code = re.sub(rf"((?<!\w){_STRING})|{own_comment}", r"\1", line).strip()
        if is_c and first.startswith("#"):
            belongs = _continues_macro(first, previous.strip(), code)
        else:
            belongs = _is_prose(code, is_last=count == len(lines))
        if code and not belongs:
            return Comment(found.start(), end, loses_code=True)
        end += len(FOLD) + len(line)
    return Comment(found.start(), end, loses_code=False)


def python_comments(text: str) -> Iterator[Comment]:
    position = 0
    while found := _PYTHON.search(text, position):
        position = found.end()
        if found["comment"]:
            yield (comment := _comment(found, is_c=False))
            position = comment.end


def c_comments(text: str) -> Iterator[Comment]:
    """The `//` comments, and the preprocessor's lines, which also end only at a line break."""
    for found in _C.finditer(text):
        if found[0].lstrip().startswith("#") and text.endswith(FOLD, 0, found.start()):
            yield Comment(found.start(), found.start(), loses_code=True)  # no longer a directive
        elif found["comment"]:
            yield _comment(found, is_c=True)


def ends_inside_c_text(text: str) -> bool:
    """Whether a string or a `/*` comment is still open at the end."""
    rest = _C.sub(lambda found: "" if _is_closed(found[0]) else '"', text)
    return '"' in rest


def _is_closed(token: str) -> bool:
    return not token.startswith("/*") or token.endswith("*/")
