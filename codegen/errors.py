"""How a mistake in a declaration is reported."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .typos import intended_name


@dataclass(frozen=True)
class Location:
    """A place in a YAML file, counted from 1, with the text of its line."""

    file: str
    line: int
    column: int
    text: str = ""


def _point_at(where: Location, width: int = 300) -> tuple[str, str]:
    """The line, cut to a readable width, and a caret to print below it."""
    start = max(where.column - 1 - width // 2, 0) if len(where.text) > width else 0
    lead = "..." if start else ""
    shown = where.text[start : start + width]
    tail = "..." if start + width < len(where.text) else ""
    before = lead + shown[: where.column - 1 - start]
    return lead + shown + tail, "".join(c if c == "\t" else " " for c in before) + "^"


class DeclarationError(Exception):
    """A mistake in a declaration file: where it is, what is wrong, and what to try."""

    def __init__(self, where: Location, cause: str, hint: str = "") -> None:
        super().__init__(where, cause, hint)
        self.where, self.cause, self.hint = where, cause, hint

    def __str__(self) -> str:
        where = self.where
        lines = [f"{where.file}:{where.line}:{where.column}: {self.cause}"]
        if where.text:
            lines += [f"  {line}" for line in _point_at(where)]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)


def did_you_mean(name: str, known: Collection[str], synonyms: Mapping[str, str] = {}) -> str:
    """The end of a message that names the same thing rightly, or nothing.

    `synonyms` maps other libraries' words to those of exactly the same meaning here, and
    to "" if their meaning varies.
    """
    meant = synonyms[name] if name in synonyms else intended_name(name, known)
    return f"; did you mean '{meant}'?" if meant in known else ""


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


class UsageError(Exception):
    """A command was asked for something that its file doesn't have."""
