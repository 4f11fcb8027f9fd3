"""Python text inside a YAML scalar: it is parsed here, and knows where in the file it stands."""

import ast
import re
import textwrap
import warnings
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from ..errors import DeclarationError, Location
from .limits import MAX_NESTING, MAX_NODES, too_deep, too_long_a_chain, too_many_nodes
from .nodes import Scalar

_STRING_OR_COMMENT = r"""#.*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_BRACKET = re.compile(rf"{_STRING_OR_COMMENT}|[][(){{}}]")
_WORD = re.compile(r"\w[\w.]*|[-+*/%@&|^~<>=!]{1,3}|\(\)|\[|\{|\.\.\.")  # about a node each


def _count_letters(text: str) -> int:
    return len("".join(text.split()))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A stretch of a scalar's text, whose white space may have been changed."""

    scalar: Scalar
    text: str
    letters_before: int = 0  # characters of the scalar, other than white space

    @classmethod
    def of(cls, scalar: Scalar) -> Self:
        return cls(scalar, textwrap.dedent(re.sub(r"\r\n?", "\n", scalar.text)).strip())

    @cached_property
    def _letter_indices(self) -> list[int]:
        return [found.start() for found in re.finditer(r"\S", self.text)]

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @property
    def where(self) -> Location:
        return self.at(0)

    def at(self, index: int) -> Location:
        """The place of the first character from `index` on that is not white space."""
        # Mapping a huge text would take longer than refusing it may.
        if index and len(self.text) < MAX_NODES * 8:
            rank = bisect_left(self._letter_indices, index)
        else:
            rank = _count_letters(self.text[:index])
        return self.scalar.place_of_letter(max(self.letters_before + rank, 0))

    def locate(self, node: ast.AST) -> Location:
        line, nbytes = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        start = self.line_starts[min(line, len(self.line_starts)) - 1]
        before = self.text[start : start + nbytes].encode()[:nbytes].decode(errors="ignore")
        return self.at(start + len(before))

    def mistake(self, node: ast.AST, cause: str, hint: str = "") -> DeclarationError:
        return DeclarationError(self.locate(node), cause, hint)

    def cut(self, start: int, end: int | None = None) -> "Excerpt":
        before = self.letters_before + _count_letters(self.text[:start])
        return Excerpt(self.scalar, self.text[start:end].strip(), before)

    def wrapped(self, prefix: str, suffix: str) -> "Excerpt":
        """The text inside more Python, which takes no place in the file."""
        before = self.letters_before - _count_letters(prefix)
        return Excerpt(self.scalar, prefix + self.text + suffix, before)

    def on_one_line(self) -> "Excerpt":
        return Excerpt(self.scalar, " ".join(self.text.split()), self.letters_before)

    def parse(self, what: str) -> list[ast.stmt]:
        self.check_limits(what)
        if "\0" in self.text:
            raise DeclarationError(self.at(self.text.index("\0")), f"{what} has a NUL character")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text).body
        except SyntaxError as error:
            raise self._syntax_mistake(error, what) from None
        except (RecursionError, MemoryError):  # how Python's parser reports its own depth limits
            raise too_long_a_chain(self.where) from None

    def parse_expression(self, what: str) -> ast.expr:
        match self.parse(what):
            case [ast.Expr(value)]:
                return value
        raise DeclarationError(self.where, f"expected {what} here")

    def check_limits(self, what: str) -> None:
        """Refuse, unparsed, what would keep the parser busy or leaves no trace in its tree."""
        if len(self.text) <= MAX_NESTING:
            return
        depth = 0
        for found in islice(_BRACKET.finditer(self.text), 2 * MAX_NODES):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if depth > MAX_NESTING:
                raise too_deep(self.at(found.start()))
        if len(self.text) > MAX_NODES:
            words = _WORD.finditer(re.sub(_STRING_OR_COMMENT, "", self.text))
            if next(islice(words, MAX_NODES, None), None):
                raise too_many_nodes(self.where, f"{what} is")

    def _syntax_mistake(self, error: SyntaxError, what: str) -> DeclarationError:
        line = min(max(error.lineno or 1, 1), len(self.line_starts))
        start = self.line_starts[line - 1]
        end = [*self.line_starts, len(self.text) + 1][line] - 1
        index = min(start + (error.offset or end - start + 1) - 1, end)
        where = self.at(max(min(index, end - 1), start))
        if "too many" in error.msg:
            return too_deep(where)
        hint = ""
        if re.search(r"\blambda\b", self.text[start:end]):
            hint = "a keyword of Python, such as 'lambda', can't be a name"
        elif self.scalar.style != "|" and "\n" in self.scalar.written:
            hint = "YAML joins these lines into one; to keep them apart, write '|' after the colon"
        cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        cause = cause.removeprefix("invalid syntax").strip(". ")
        return DeclarationError(where, f"invalid syntax in {what}{cause and ': '}{cause}", hint)
