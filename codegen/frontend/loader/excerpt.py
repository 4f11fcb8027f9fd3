"""Python text inside a YAML scalar: it is parsed here, and knows where in the file it stands."""

import ast
import re
import textwrap
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Self

from ...errors import DeclarationError, Location
from .comments import FOLD, Comment, python_comments
from .limits import MAX_NESTING, MAX_NODES, too_deep, too_long_a_chain, too_many_nodes
from .nodes import Scalar

_STRING_OR_COMMENT = r"""#.*|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_BRACKET = re.compile(rf"{_STRING_OR_COMMENT}|[][(){{}}]")
_WORD = re.compile(r"\w[\w.]*|[-+*/%@&|^~<>=!]{1,3}|\(\)|\[|\{|\.\.\.")  # about a node each
_KEEP_LINES = "to keep the lines apart, write '|' after the colon and the text below it"
CUT_BY_COMMENT = "YAML ends text without quotes at ' #'; to keep that, put the text below a '|'"


def _count_letters(text: str) -> int:
    return len("".join(text.split()))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A stretch of a scalar's text, whose white space may have been changed."""

    scalar: Scalar
    text: str
    letters_before: int = 0  # characters of the scalar, other than white space
    skipped: tuple[tuple[int, int], ...] = ()  # each comment taken out: its rank, and its letters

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
        rank = max(self.letters_before + rank, 0)
        return self.scalar.place_of_letter(rank + sum(n for at, n in self.skipped if at <= rank))

    def locate(self, node: ast.AST) -> Location:
        line, nbytes = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        start = self.line_starts[min(line, len(self.line_starts)) - 1]
        before = self.text[start : start + nbytes].encode()[:nbytes].decode(errors="ignore")
        return self.at(start + len(before))

    def mistake(self, node: ast.AST, cause: str, hint: str = "") -> DeclarationError:
        return DeclarationError(self.locate(node), cause, hint)

    def cut(self, start: int, end: int | None = None) -> "Excerpt":
        before = self.letters_before + _count_letters(self.text[:start])
        return replace(self, text=self.text[start:end].strip(), letters_before=before)

    def wrapped(self, prefix: str, suffix: str) -> "Excerpt":
        """The text inside more Python, which takes no place in the file."""
        before = self.letters_before - _count_letters(prefix)
        return replace(self, text=prefix + self.text + suffix, letters_before=before)

    def _with_folds(self) -> str:
        """The text of a whole scalar, with a mark wherever YAML has joined two lines."""
        if not self.scalar.is_folded or not re.search("#|//", self.text):
            return self.text
        marked = list(self.text)
        for rank in self.scalar.line_openers():
            for before, index in pairwise(self._letter_indices[rank - 1 : rank + 1]):
                if index > before + 1 and "\n" not in self.text[before:index]:
                    marked[index - 1] = FOLD
        return "".join(marked)

    def check_comments(self, find: Callable[[str], Iterator[Comment]] = python_comments) -> None:
        """Refuses a body in which a comment hides code. To guess could change a result unseen."""
        for comment in find(self._with_folds()):
            if comment.loses_code:
                cause = "YAML joins this line to the one above, so a '#' or '//' swallows code"
                raise DeclarationError(self.at(comment.end), cause, _KEEP_LINES)

    def on_one_line(self) -> "Excerpt":
        """A whole scalar without its comments, each of which ends with its line in the file."""
        kept, skipped, position, rank = [], [], 0, 0
        for start, end, _ in python_comments(self._with_folds()):
            kept.append(self.text[position:start])
            rank, position = rank + _count_letters(kept[-1]), end
            skipped.append((rank, _count_letters(self.text[start:end])))
        words = " ".join([*kept, self.text[position:]]).split()
        return Excerpt(self.scalar, " ".join(words), skipped=tuple(skipped))

    def continues_on_a_new_line(self, statement: ast.stmt) -> bool:
        """Whether the statement starts with a sign, as the rest of the line above would."""
        return statement.lineno > 1 and self._line(statement.lineno).lstrip()[:1] in ("+", "-")

    def _line(self, number: int) -> str:
        return self.text[self.line_starts[number - 1] :].partition("\n")[0]

    @property
    def yaml_hint(self) -> str:
        """What YAML has done to the text that its author may not expect."""
        if self.scalar.is_folded:
            return f"YAML joins these lines into one; {_KEEP_LINES}"
        return CUT_BY_COMMENT if self.scalar.is_cut_by_comment else ""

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
        hint = self.yaml_hint
        if re.search(r"\blambda\b", self.text[start:end]):
            hint = "a keyword of Python, such as 'lambda', can't be a name"
        cause = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        cause = cause.removeprefix("invalid syntax").strip(". ")
        return DeclarationError(where, f"invalid syntax in {what}{cause and ': '}{cause}", hint)
