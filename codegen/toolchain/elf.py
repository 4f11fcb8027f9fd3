"""Reads the names by which the dynamic loader knows a shared library and those that it needs."""

import os
import struct
from pathlib import Path
from typing import NamedTuple

_MAGIC = b"\x7fELF\x02\x01"  # 64 bits and little-endian, as on every CPU that we support
_SHT_DYNAMIC, _DT_NEEDED, _DT_SONAME = 6, 1, 14
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size and linked section


class DynamicNames(NamedTuple):
    soname: str  # the file's name, if it declares none
    needed: list[str]


def read_dynamic_names(path: str | Path) -> DynamicNames | None:
    """None for any other kind of file, such as an archive or a linker script."""
    with open(path, "rb") as file:

        def read(offset: int, nbytes: int) -> bytes:
            file.seek(offset)
            return file.read(nbytes)

        if file.read(len(_MAGIC)) != _MAGIC:
            return None
        try:
            start, count = struct.unpack("<40xQ12xH", read(0, 62))
            sections = list(_SECTION.iter_unpack(read(start, count * _SECTION.size)))
            _, offset, nbytes, link = next(each for each in sections if each[0] == _SHT_DYNAMIC)
            entries = list(struct.iter_unpack("<qQ", read(offset, nbytes)))
            strings = read(*sections[link][1:3])
        except (struct.error, StopIteration, IndexError):
            return None  # if it is damaged, the linker says so

    def names(wanted: int) -> list[str]:
        starts = (value for tag, value in entries if tag == wanted)
        return [os.fsdecode(strings[start:].partition(b"\0")[0]) for start in starts]

    return DynamicNames([*names(_DT_SONAME), os.path.basename(path)][0], names(_DT_NEEDED))
