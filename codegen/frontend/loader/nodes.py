"""YAML as a tree of text with positions. Nothing is converted, so `no` and `null` stay names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import yaml

from ...errors import DeclarationError, Location, did_you_mean
from .limits import MAX_NESTING, MAX_NODES, too_deep, too_many_nodes
from .source import Source

_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s|#.*)*)*")  # an anchor or a tag before the content
_LETTER = {
    "'": re.compile(r"''|\S"),
    '"': re.compile(r"\\(?:x..|u....|U........|.)|\S", re.DOTALL),
}
_COMMENT = re.compile(r"[ \t]+#")
_FENCE = re.compile(r"^(```|~~~)", re.MULTILINE)
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map"))}


@dataclass(eq=False)
class Node:
    source: Source
    start: int
    size: int = field(default=1, kw_only=True)  # in nodes, with aliases expanded
    height: int = field(default=0, kw_only=True)

    @property
    def where(self) -> Location:
        return self.source.at(self.start)


@dataclass(eq=False)
class Scalar(Node):
    end: int
    text: str
    style: str
    _offsets: list[int] = field(default_factory=list)

    def place_of_letter(self, rank: int) -> Location:
        """Where a character of the text stands, counted from 0 with white space left out.

        Every style of scalar folds or strips white space, and keeps the rest in order.
        """
        found = self._offsets
        if rank >= len(found):  # map little more than is asked for, as a text may be megabytes long
            letters = islice(self._letters(), 4 * rank + 1)
            found = self._offsets = [letter.start() for letter in letters]
        return self.source.at(found[min(rank, len(found) - 1)] if found else self.start)

    @property
    def is_folded(self) -> bool:
        """Whether YAML may have joined some of its lines."""
        return self.style != "|" and self.source.text.find("\n", self.start, self.end) >= 0

    @property
    def is_cut_by_comment(self) -> bool:
        """Whether it has no quotes and ends at a ' #', even one that was meant as part of it."""
        return not self.style and bool(_COMMENT.match(self.source.text, self.end))

    def line_openers(self) -> Iterator[int]:
        """The ranks of the letters that follow a line break of the file, unless it is escaped."""
        for rank, (before, letter) in enumerate(pairwise(self._letters()), 1):
            gap = self.source.text[before.end() : letter.start()]
            if "\n" in gap.replace("\\\n", ""):
                yield rank

    def _letters(self) -> Iterator[re.Match[str]]:
        file = self.source.text
        properties = _PROPERTIES.match(file, self.start, self.end)
        start, end = properties.end() if properties else self.start, self.end
        if self.style in ("|", ">"):
            start = file.find("\n", start, end) + 1 or end
        elif self.style:
            start, end = start + 1, end - 1
        letters = _LETTER.get(self.style, re.compile(r"\S")).finditer(file, start, end)
        return (found for found in letters if not _is_escaped_space(found[0]))


@dataclass(eq=False)
class Items(Node):
    children: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Pairs(Node):
    children: list[Node] = field(default_factory=list)  # keys and values in turn


@dataclass(frozen=True)
class Entry:
    key: Scalar
    value: Node


def _is_escaped_space(written: str) -> bool:
    if len(written) > 2:
        return chr(int(written[2:], 16)).isspace()
    return len(written) == 2 and (written[1] in "tnvfrN_LP" or written[1].isspace())


class _Composer:
    """Builds the tree from the parser's events, with no recursion, and checks its limits."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.roots: list[Node] = []
        self.anchors: dict[str, Node] = {}
        self.open: list[Items | Pairs] = []

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.CollectionEndEvent):
            node = self.open.pop()
            self._attach(node, node.start)
        elif isinstance(event, yaml.AliasEvent):
            start = self._offset(event.start_mark)
            self._attach(self._anchored(str(event.anchor), start), start)
        elif isinstance(event, yaml.NodeEvent):
            self._begin(event)

    def _offset(self, mark: Any) -> int:
        return self.source.offset(mark.line, mark.column)

    def _begin(self, event: Any) -> None:
        start = self._offset(event.start_mark)
        if event.tag not in _PLAIN_TAGS:
            cause = "YAML tags are not supported"
            raise DeclarationError(self.source.at(start), cause, "quote text that starts with '!'")
        node: Scalar | Items | Pairs
        if isinstance(event, yaml.ScalarEvent):
            end = self._offset(event.end_mark)
            node = Scalar(self.source, start, end, event.value, event.style or "")
            self._attach(node, start)
        else:
            kind = Pairs if isinstance(event, yaml.MappingStartEvent) else Items
            node = kind(self.source, start, height=1)
            self.open.append(node)
            if len(self.open) > MAX_NESTING:
                raise too_deep(node.where)
        if event.anchor:
            self.anchors[event.anchor] = node

    def _anchored(self, name: str, start: int) -> Node:
        if name not in self.anchors:
            cause = f"unknown YAML anchor '{name}'{did_you_mean(name, self.anchors)}"
            raise DeclarationError(self.source.at(start), cause, "quote text that starts with '*'")
        if self.anchors[name] in self.open:
            cause = f"the alias '{name}' is inside its own anchor, so it expands"
            raise too_many_nodes(self.source.at(start), cause)
        return self.anchors[name]

    def _attach(self, node: Node, start: int) -> None:
        if not self.open:
            self.roots.append(node)
            return
        parent = self.open[-1]
        parent.children.append(node)
        parent.size += node.size
        parent.height = max(parent.height, node.height + 1)
        if len(self.open) + node.height > MAX_NESTING:
            raise too_deep(self.source.at(start))
        if parent.size > MAX_NODES and not self._holds_all_ops():
            raise too_many_nodes(self.source.at(start), "with its aliases expanded, this grows")

    def _holds_all_ops(self) -> bool:
        """Whether the innermost open node is the file or its `ops`, which may be any size."""
        root = self.open[0]
        if len(self.open) > 2 or not isinstance(self.open[-1], Pairs):
            return False
        key = root.children[-1] if root.children else None
        return len(self.open) == 1 or (isinstance(key, Scalar) and key.text == "ops")


def _yaml_mistake(source: Source, error: yaml.MarkedYAMLError) -> DeclarationError:
    if fence := _FENCE.search(source.text):
        hint = f"keep only the YAML between the {fence[0]} lines"
        return DeclarationError(source.at(fence.start()), "this is a Markdown code fence", hint)
    # An unclosed quote or a missing colon is noticed far from where it began.
    began = error.context_mark if (error.context or "").endswith(("scalar", "key")) else None
    mark = began if began and "escape" not in (error.problem or "") else error.problem_mark
    where = source.at(source.offset(mark.line, mark.column) if mark else 0)
    if "nesting" in (error.problem or ""):  # the scanner runs ahead, into a limit of its own
        return too_deep(where)
    cause = " ".join(filter(None, ["invalid YAML:", error.problem, error.context]))
    hint = "check the indentation; text with ': ', ' #' or several lines goes below a '|'"
    if re.match(r" *\t", where.text) or "tab" in cause:
        hint = "indent with spaces, not tabs"
    elif "\xa0" in source.text:
        line = source.at(source.text.index("\xa0")).line
        hint = f"line {line} has a no-break space (U+00A0), which YAML doesn't read as a space"
    return DeclarationError(where, cause, hint)


def read_tree(source: Source) -> Node:
    composer = _Composer(source)
    try:
        for event in yaml.parse(source.text, yaml.CBaseLoader):
            composer.take(event)
            if len(composer.roots) > 1:
                cause = "the file has a second YAML document"
                raise DeclarationError(composer.roots[1].where, cause, "remove the '---'")
    except yaml.MarkedYAMLError as error:
        raise _yaml_mistake(source, error) from None
    return composer.roots[0] if composer.roots else Pairs(source, 0)


def _mismatch(node: Node, what: str, wanted: str, hint: str = "") -> DeclarationError:
    if isinstance(node, Scalar):
        found = "text" if node.text else "empty"
    else:
        found = "a list" if isinstance(node, Items) else "a map"
    return DeclarationError(node.where, f"{what} must be {wanted}, but is {found}", hint)


def as_scalar(node: Node, what: str) -> Scalar:
    if not isinstance(node, Scalar):
        raise _mismatch(node, what, "text", "quote text that has ': ' or starts with a bracket")
    return node


def as_scalars(node: Node, what: str) -> list[Scalar]:
    """A list of text. One item needs no brackets."""
    if isinstance(node, Items):
        return [as_scalar(child, f"each item of {what}") for child in node.children]
    if isinstance(node, Scalar):
        return [node] if node.text else []
    raise _mismatch(node, what, "a list")


def _written_entries(node: Pairs) -> Iterator[Entry]:
    seen: dict[str, Scalar] = {}
    for written, value in zip(node.children[::2], node.children[1::2], strict=True):
        key = as_scalar(written, "a key")
        if key.text in seen:
            cause = f"repeated key '{key.text}'; it is also on line {seen[key.text].where.line}"
            raise DeclarationError(key.where, cause)
        seen[key.text] = key
        yield Entry(key, value)


def as_entries(node: Node, what: str, known: Collection[str] | None = None) -> dict[str, Entry]:
    """A map by its keys, with what `<<` merges into it."""
    if not isinstance(node, Pairs):
        raise _mismatch(node, what, "a map of `key: value`")
    entries: dict[str, Entry] = {}
    for entry in _written_entries(node):
        if entry.key.text != "<<":
            entries[entry.key.text] = entry
            continue
        for merged in entry.value.children if isinstance(entry.value, Items) else [entry.value]:
            entries = as_entries(merged, "the value of '<<'") | entries
    for name, entry in entries.items():
        if known is not None and name not in known:
            hint = f"the keys are {', '.join(known)}"
            if not name.isidentifier():
                hint = "inside { }, quote text that has a comma"
            cause = f"unknown key '{name}' in {what}{did_you_mean(name, known)}"
            raise DeclarationError(entry.key.where, cause, hint)
    return entries
