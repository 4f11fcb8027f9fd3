"""The Jinja environment, and the escapers that keep a user's text from becoming code."""

import re
from functools import cache
from pathlib import Path

import jinja2
from jinja2.runtime import Macro

TEMPLATES = Path(__file__).parent.parent / "templates"


def c_string(text: str) -> str:
    """A C string literal, quotes included, that holds the text as UTF-8."""

    def spell(byte: int) -> str:
        if chr(byte) in '"\\?':  # two question marks could start a trigraph
            return "\\" + chr(byte)
        return chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"

    return '"' + "".join(map(spell, text.encode("utf-8", "replace"))) + '"'


def c_comment(text: str) -> str:
    """The text on one line, safe to put between `/* ` and ` */`."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    environment.filters.update(c_string=c_string, c_comment=c_comment)
    return environment


def render(template_name: str, **context: object) -> str:
    return _environment().get_template(template_name).render(context, template=template_name)


def macros(template_name: str) -> dict[str, Macro]:
    exported = vars(_environment().get_template(template_name).module)
    return {name: value for name, value in exported.items() if isinstance(value, Macro)}
