"""A declaration away from its folder: in a pickle, or in a shipped package."""

import os
from collections.abc import Mapping
from pathlib import Path

from .cache import cache_folder, digest, locked, writing_to
from .entries import Declaration
from .errors import BuildError
from .externs import Externs

ARCHIVE_FILE = "_declaration.zip"
_PYTHON = b"python"  # the comment on a declaration that is made of decorated functions


def _common_folder(folder: Path, files: Mapping[Path, bytes]) -> str:
    return os.path.commonpath([os.path.normpath(path) for path in (folder, *files)])


def with_files(declaration: Declaration, files: Mapping[Path, bytes]) -> Declaration:
    """The declaration in a folder of the cache, where the files that it needs lie as they did."""
    if not files:
        return declaration
    cache, base = cache_folder(), _common_folder(declaration.folder, files)
    named = {os.path.relpath(path, base): data for path, data in files.items()}
    root = cache / "sources" / digest([*named, *named.values()])
    folder = root / os.path.relpath(declaration.folder, base)
    with writing_to(cache):
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in named.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with locked(root / name) as file:
                if file.read() != data:
                    file.truncate(0)
                    file.write(data)
    return declaration._replace(folder=folder)


def write_archive(declaration: Declaration, externs: Externs, package: Path) -> None:
    """The declaration comes first. One file keeps tools such as auditwheel off its libraries."""
    import zipfile

    folder = externs.folder.resolve()
    files = externs.local._replace(folder=folder).read_files()
    base = _common_folder(folder, files)
    own = zipfile.ZipInfo(os.path.relpath(folder / Path(declaration.file or "").name, base))
    own.comment = _PYTHON if declaration.is_python else b""
    others = {os.path.relpath(path, base): data for path, data in files.items()}
    with zipfile.ZipFile(package / ARCHIVE_FILE, "w") as archive:
        archive.writestr(own, declaration.data, zipfile.ZIP_DEFLATED)
        for name, data in sorted(others.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def read_archive(package: str) -> Declaration | None:
    import zipfile
    import zlib

    path, root = Path(package, ARCHIVE_FILE), Path("/")
    try:
        with zipfile.ZipFile(path) as archive:
            own, *others = archive.infolist()
            data = archive.read(own)
            files = {root / each.filename: archive.read(each) for each in others}
    except FileNotFoundError:
        return None
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise BuildError(f"cannot read {path}: {error}") from None
    file = root / own.filename
    return with_files(Declaration(data, file.name, file.parent, own.comment == _PYTHON), files)
