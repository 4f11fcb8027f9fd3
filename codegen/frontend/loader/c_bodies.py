"""Reads a `c` body, and refuses one that YAML has changed on its way to the compiler."""

import re
from dataclasses import replace

from ...errors import DeclarationError
from ...model import CBody
from .comments import c_comments, ends_inside_c_text
from .excerpt import CUT_BY_COMMENT, Excerpt
from .nodes import Scalar

_DIRECTIVE = re.compile(r"\s*#(define|undef|if|ifdef|ifndef)\b")


def _check_lines_above(scalar: Scalar) -> None:
    """Between `c:` and text that is not below a `|` or a `>`, a directive is a YAML comment."""
    source, place = scalar.source, scalar.where
    if scalar.style in ("|", ">") or place.text[: place.column - 1].strip():
        return
    while place.line > 1:
        place = source.line(place.line - 1)
        if _DIRECTIVE.match(place.text):
            cause = "YAML reads this line of the preprocessor as a comment"
            raise DeclarationError(place, cause, "write '|' after the colon")
        if place.text.strip()[:1] not in ("", "#"):
            return


def read_c_body(scalar: Scalar) -> CBody:
    excerpt = Excerpt.of(scalar)
    if not excerpt.text:
        raise DeclarationError(scalar.where, "the C body is empty")
    _check_lines_above(scalar)
    excerpt.check_comments(c_comments)
    if scalar.is_cut_by_comment and ends_inside_c_text(excerpt.text):
        cause = "the C body ends here, inside a string or a comment"
        raise DeclarationError(scalar.source.at(scalar.end), cause, CUT_BY_COMMENT)
    lines = []
    for start, line in zip(excerpt.line_starts, excerpt.text.split("\n"), strict=True):
        first = excerpt.at(start)
        indent = len(line) - len(line.lstrip())
        lines.append(replace(first, column=max(first.column - indent, 1)))
    return CBody(excerpt.text, excerpt.where, tuple(lines))
