"""What docstrings and the reference page say of an op, with a user's text kept as text."""

import re
import textwrap
from collections.abc import Iterable

from ..dtypes import DTYPES, GROUPS, DType
from ..model import CBody, Formula, NativeOp, Op

# A span of code stays one, since Markdown shows all within it as it is.
_MARKUP = re.compile(
    r"(?P<code>(?<!`)`[^`\n<]+`(?!`))"
    r"|[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=\d)[.)](?= )",
    re.MULTILINE,
)


def name_dtypes(dtypes: Iterable[DType]) -> str:
    """The dtypes in few words, with a group's name standing for its members."""
    left = set(dtypes)
    words = {name: (dtype,) for name, dtype in DTYPES.items()} | GROUPS
    chosen = []
    for word, members in sorted(words.items(), key=lambda item: -len(item[1])):
        if left.issuperset(members):
            left.difference_update(members)
            chosen.append((list(DTYPES.values()).index(members[0]), word))
    return ", ".join(word for _, word in sorted(chosen))


def bodies_by_dtypes(op: Op) -> dict[str, Formula | CBody]:
    dtypes: dict[Formula | CBody, list[DType]] = {}
    for dtype, body in op.bodies.items():
        dtypes.setdefault(body, []).append(dtype)
    return {name_dtypes(members): body for body, members in dtypes.items()}


def describe(op: Op | NativeOp) -> str:
    paragraphs = [op.doc]
    if isinstance(op, Op):
        declared = f"Declared as {op.name}{op.signature.text}"
        paragraphs.append(f"{declared}\nfor the dtypes: {name_dtypes(op.dtypes)}.")
    if op.examples:
        paragraphs.append("\n    ".join(["Examples:", *(example.text for example in op.examples)]))
    return "\n\n".join(filter(None, paragraphs))


def python_docstring(text: str, indent: int = 4) -> str:
    """The literal, to stand at that indentation."""

    def spell(letter: str) -> str:
        is_plain = letter == "\n" or (letter.isprintable() and letter != "\\")
        return letter if is_plain else repr(letter)[1:-1]

    escaped = re.sub(r'"(?="|\Z)', r'\\"', "".join(map(spell, text)))
    ending = "\n" if "\n" in escaped else ""
    return textwrap.indent(f'"""{escaped}{ending}"""', " " * indent).lstrip()


def markdown_text(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
        return found["code"] or entities.get(found[0], "\\" + found[0])

    lines = ("".join(filter(str.isprintable, line.expandtabs())) for line in text.splitlines())
    return _MARKUP.sub(escape, "\n".join(line.strip() for line in lines))


def markdown_block(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
