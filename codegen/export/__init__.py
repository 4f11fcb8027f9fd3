"""`opsmith export`: a folder of C that builds with make and a C compiler alone."""

from collections.abc import Sequence
from pathlib import Path

from ..model import Library
from ..shipped_names import check_shipped_name
from .files import exported_files
from .folder import write_folder
from .selection import select_ops

__all__ = ["export_library"]


def export_library(
    library: Library, folder: Path, only: Sequence[str] | None, dtypes: Sequence[str] | None
) -> None:
    check_shipped_name(library)
    write_folder(exported_files(library, select_ops(library, only, dtypes)), folder)
