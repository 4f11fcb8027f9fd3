"""Makes sure that a built library runs the shared libraries that it was linked with.

The dynamic loader keeps one library of each name, for as long as the process lives. Asked for a
rebuilt one, or for one of that name in another folder, it silently gives the one that it has."""

import marshal
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .elf import read_dynamic_names
from .errors import BuildError
from .fingerprints import fingerprint

_RTLD_DI_LINKMAP = 2
_DELETED = " (deleted)"

# By soname, for the libraries that the loader holds: what each was when it was first seen there.
_fingerprints_at_load: dict[str, str] = {}
# Those that were loaded from the very file that a build linked. They stand in for no other.
_loaded_by_a_build: set[str] = set()


class SharedLibrary(NamedTuple):
    soname: str
    path: str
    # Whether the user chose this very file. If not, the copy that came with Python or with one of
    # its packages may stand in for it, as is usual for libz or libstdc++.
    is_chosen: bool


def find_shared_libraries(linked: Iterable[str], folders: Sequence[str]) -> list[SharedLibrary]:
    """Those among the `linked` files, and all that they need from the user's `folders`."""
    chosen = set(map(os.path.realpath, folders))
    pending = [(path, os.path.realpath(os.path.dirname(path)) in chosen) for path in linked]
    found: dict[str, SharedLibrary] = {}
    for path, is_chosen in pending:
        names = read_dynamic_names(path)
        if names and names.soname not in found:
            found[names.soname] = SharedLibrary(names.soname, path, is_chosen)
            needed = (os.path.join(folder, name) for name in names.needed for folder in folders)
            pending += ((each, False) for each in needed if os.path.isfile(each))
    return list(found.values())


def pack_libraries(libraries: Iterable[SharedLibrary]) -> bytes:
    return marshal.dumps(list(map(tuple, libraries)))


def unpack_libraries(packed: bytes) -> list[SharedLibrary]:
    return list(map(SharedLibrary._make, marshal.loads(packed)))


@contextmanager
def loading(libraries: Sequence[SharedLibrary]) -> Iterator[None]:
    """Around the load of kernels. Checking first explains what would be an undefined symbol."""
    absent = [library for library in libraries if not _check_if_loaded(library)]
    yield
    for library in absent:
        _check_if_loaded(library)
        if _fingerprints_at_load.get(library.soname) == fingerprint(library.path):
            _loaded_by_a_build.add(library.soname)


def _check_if_loaded(library: SharedLibrary) -> bool:
    """Whether the loader has a library of this name. Raises if that one won't do."""
    mapped = _mapped_file(library.soname)
    if mapped is None:
        return False
    path = mapped.removesuffix(_DELETED)
    is_same_path = path == os.path.realpath(library.path)
    at_load = _fingerprints_at_load.setdefault(library.soname, fingerprint(mapped))
    must_match = library.is_chosen or is_same_path or library.soname in _loaded_by_a_build
    if not must_match or at_load == fingerprint(library.path):
        return True
    import filecmp

    # The fingerprints of two copies of a large file differ.
    if at_load and at_load == fingerprint(mapped) and filecmp.cmp(mapped, library.path, False):
        return True
    other = "an earlier version of it" if is_same_path else f"{path} as '{library.soname}'"
    raise BuildError(
        f"cannot use {library.path}: this process has loaded {other}, and the dynamic loader keeps "
        "one library of each name; start a new process, give the library another name, "
        "or list its C files under `sources`"
    )


def _mapped_file(soname: str) -> str | None:
    """The path of the loaded library of this name, marked if that file has since been replaced."""
    import ctypes

    try:
        handle = ctypes.c_void_p(ctypes.CDLL(soname, os.RTLD_NOLOAD)._handle)
    except OSError:
        return None
    link_map = ctypes.POINTER(ctypes.c_size_t)()
    ctypes.CDLL(None).dlinfo(handle, _RTLD_DI_LINKMAP, ctypes.byref(link_map))
    address = link_map[2]  # l_ld, which points into the library
    with open("/proc/self/maps", "rb") as maps:
        for line in maps:
            start, end = (int(bound, 16) for bound in line.partition(b" ")[0].split(b"-"))
            if start <= address < end:
                return os.fsdecode(line.rstrip(b"\n").split(maxsplit=5)[-1])
    return None
