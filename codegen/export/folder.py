"""Writes an export into a folder that may hold an earlier one, and the user's own files too."""

from collections.abc import Mapping
from pathlib import Path

from ..toolchain.errors import BuildError

_LIST_FILE = ".opsmith-export"


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    listing = folder / _LIST_FILE
    earlier = set(listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ())
    changed = [name for name, data in files.items() if not _holds(folder / name, data)]
    for name in changed:
        if name not in earlier and (folder / name).exists():
            raise BuildError(f"{folder / name} was not written by opsmith, and would be lost")
    folder.mkdir(parents=True, exist_ok=True)
    for name in earlier - set(files):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    listing.write_text("".join(f"{name}\n" for name in sorted(files)), encoding="utf-8")
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(files[name])


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data
