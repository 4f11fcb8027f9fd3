"""The text of a declaration file, and positions in it."""

import re
from bisect import bisect_right

from ...errors import DeclarationError, Location
from .limits import MAX_FILE_BYTES

_NOT_IN_YAML = re.compile("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_YAML_BREAK = re.compile("[\n\x85\u2028\u2029]")


def _check_size(nbytes: int, file: str) -> None:
    if nbytes > MAX_FILE_BYTES:
        cause = f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB"
        raise DeclarationError(Location(file, 1, 1), cause, "split it into several libraries")


def decode(content: bytes, file: str) -> str:
    _check_size(len(content), file)
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        before = content[: error.start].decode("utf-8").split("\n")
        where = Location(file, len(before), len(before[-1]) + 1)
        cause = f"the file is not UTF-8 text: it has the byte 0x{content[error.start]:02x} here"
        raise DeclarationError(where, cause, "save it as UTF-8") from None


class Source:
    """A file's text, with no BOM and with every line ended by LF."""

    def __init__(self, text: str, file: str) -> None:
        _check_size(len(text.encode("utf-8", "replace")), file)
        self.file = file
        self.text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        self._lines = self.text.split("\n")
        self._starts = [0, *(end.end() for end in re.finditer("\n", self.text))]
        if stray := _NOT_IN_YAML.search(self.text):
            cause = f"YAML does not allow the character U+{ord(stray[0]):04X}"
            raise DeclarationError(self.at(stray.start()), cause, "save the file as UTF-8 text")
        # YAML also ends a line at three characters that editors show within one.
        self._yaml_starts = [0, *(end.end() for end in _YAML_BREAK.finditer(self.text))]

    def offset(self, yaml_line: int, yaml_column: int) -> int:
        """The index in the text of a mark of the YAML parser, which counts from 0."""
        if yaml_line >= len(self._yaml_starts):
            return len(self.text)
        return self._yaml_starts[yaml_line] + yaml_column

    def line(self, number: int) -> Location:
        """The first character of a line that is not a space."""
        text = self._lines[number - 1]
        return Location(self.file, number, len(text) - len(text.lstrip()) + 1, text)

    def at(self, offset: int) -> Location:
        line = bisect_right(self._starts, offset)
        return Location(self.file, line, offset - self._starts[line - 1] + 1, self._lines[line - 1])
