"""The compile driver: parallel, and incremental through a cache of objects named by content."""

import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import dependencies, zig
from .cache import digest, in_use, locked, writing_to
from .errors import BuildError, ToolError
from .externs import library_candidates
from .fingerprints import Fingerprints, digest_fingerprints, fingerprint, pack_paths, unpack_paths
from .plan import SharedObject, Unit
from .processes import Processes, summary
from .progress import Progress
from .pruning import prune
from .shared_libraries import SharedLibrary, find_shared_libraries

OBJECT_CACHE_NBYTES = 512 << 20


class Inputs(NamedTuple):
    """What a shared object was made from, besides our own sources and headers."""

    fingerprints: Fingerprints
    shared_libraries: list[SharedLibrary]


def build_shared_object(shared: SharedObject, output: Path, cache: Path) -> Inputs:
    """Compile what `cache` lacks, and link it all to `output`, which is replaced atomically."""
    with in_use(cache), tempfile.TemporaryDirectory("", ".objects-", output.parent) as scratch:
        job = _Job(shared, Path(scratch), cache)
        linked = Path(scratch, "linked.so")
        libraries = job.link(job.compile_all(), linked)
        os.replace(linked, output)
    return Inputs(job.fingerprints, libraries)


class _Job:
    def __init__(self, shared: SharedObject, scratch: Path, cache_folder: Path) -> None:
        self.fingerprints: Fingerprints = {}
        self._shared, self._scratch, self._cache = shared, scratch, cache_folder
        self._started_ns = scratch.stat().st_ctime_ns  # by the coarse clock that files get
        # Nearly all units include the same headers of the system.
        self._fingerprint = cache(fingerprint)
        self._header_candidates = cache(dependencies.header_candidates)
        self._processes = Processes(scratch, cache_folder)

    def compile_all(self) -> list[Path]:
        units = self._shared.unit_keys
        outputs = {unit: self._scratch / f"{index}.o" for index, unit in enumerate(units)}
        # The largest go first, so that no core is left alone with one at the end.
        order = sorted(units, key=lambda unit: (unit.optimization, unit.source.stat().st_size))
        progress = Progress(self._shared.label, len(order))
        pool = ThreadPoolExecutor(_usable_cpus())
        try:
            pending = {pool.submit(self._provide, unit, outputs[unit]) for unit in reversed(order)}
            while pending:
                done, pending = wait(pending, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
                progress.show(len(order) - len(pending))
        except BaseException:
            self._processes.stop()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            progress.clear()
        prune(self._cache / "objects", OBJECT_CACHE_NBYTES)
        return list(outputs.values())

    def link(self, objects: Sequence[Path], output: Path) -> list[SharedLibrary]:
        shared = self._shared
        command = shared.link_command(objects, output)
        files = self._run_linker(command, output)
        files = [path for path in files if not Path(path).is_relative_to(self._scratch)]
        folders = [*shared.library_dirs, *dict.fromkeys(map(os.path.dirname, files))]
        candidates = library_candidates(shared.library_names, folders)
        asked_for = {os.path.normpath(path) for path in (*candidates, *command)}
        libraries = find_shared_libraries(
            (path for path in files if os.path.normpath(path) in asked_for), shared.library_dirs
        )
        loaded = [library.path for library in libraries]
        # A relative folder means another after a `cd`, but the run path names the first for good.
        paths = (*files, *candidates, *loaded, *map(os.path.abspath, loaded))
        self.fingerprints |= self._fingerprints_as_read([*paths, *_files_of_flags(command)])
        return libraries

    def _run_linker(self, command: Sequence[str], output: Path) -> list[str]:
        """Returns the files that it read. zig has no `--trace`, and an old ld has nothing else."""
        depfile = output.with_suffix(".d")
        is_zig = zig.is_zig(self._shared.compiler.command)
        listing = f"-Wl,--dependency-file={depfile}" if is_zig else dependencies.LIST_LINKED_FILES
        status, printed = self._processes.run([*command, listing])
        files, messages = ([], printed) if is_zig else dependencies.split_linked_files(printed)
        if status or not output.exists():
            what = f"cannot link {self._shared.label}"
            raise ToolError(summary(what, status, messages), messages)
        # zig names a file below the current folder relative to that, however we named it.
        return list(map(os.path.abspath, dependencies.read_depfile(depfile))) if is_zig else files

    def _provide(self, unit: Unit, output: Path) -> None:
        entry = self._cache / "objects" / self._shared.unit_keys[unit]
        with writing_to(self._cache):
            entry.parent.mkdir(exist_ok=True)
            with locked(entry) as file:
                stored = _StoredObject.unpack(file.read())
                fingerprints = {path: self._fingerprint(path) for path in stored.paths}
                if stored.state == digest_fingerprints(fingerprints):
                    output.write_bytes(stored.code)
                    os.utime(file.fileno())
                else:
                    fingerprints = self._fingerprints_as_read(self._compile(unit, output))
                    state, code = digest_fingerprints(fingerprints), output.read_bytes()
                    # After an edit to our own files, the key no longer describes this object.
                    if unit.is_extern or not self._shared.scanner.has_changed(unit.source):
                        file.truncate(0)
                        file.write(_StoredObject(list(fingerprints), state, code).pack())
        self.fingerprints |= fingerprints

    def _compile(self, unit: Unit, output: Path) -> list[str]:
        """Returns the paths that the object depends on, apart from our own files."""
        shared, depfile = self._shared, output.with_suffix(".d")
        listing = [*dependencies.LIST_SEARCH_PATH, "-MD", "-MT", "object", "-MF", str(depfile)]
        command = [*shared.compile_command(unit, output), *listing]
        status, printed = self._processes.run(command)
        search_path, messages = dependencies.split_search_path(printed)
        if status or not output.exists():
            what = f"'{shared.compiler.command[0]}' cannot compile {unit.source.name}"
            raise ToolError(summary(what, status, messages), messages)
        if any(word.startswith(("-include", "-imacros")) for word in command):
            search_path += (".",)
        own_folders = map(str, (*shared.include_dirs, *shared.system_include_dirs))
        known = {os.path.normpath(path) for path in (*shared.own_files(unit), *own_folders)}
        headers, folders = (
            frozenset(path for path in paths if os.path.normpath(path) not in known)
            for paths in (dependencies.read_depfile(depfile), search_path)
        )
        return [*self._header_candidates(headers, folders), *_files_of_flags(command)]

    def _fingerprints_as_read(self, paths: Sequence[str]) -> Fingerprints:
        """For files that a tool has just read. After an edit, we can't tell what it saw."""
        fingerprints = {path: self._fingerprint(path) for path in paths}
        for path in filter(os.path.isfile, paths):
            if self._started_ns < os.stat(path).st_ctime_ns <= time.time_ns():
                raise BuildError(f"{path} changed while {self._shared.label} was being built")
        return fingerprints


class _StoredObject(NamedTuple):
    """An entry of the object cache. It has a checksum, so one cut short is compiled again."""

    paths: list[str]
    state: str  # the digest of their fingerprints
    code: bytes

    def pack(self) -> bytes:
        paths = pack_paths(self.paths)
        content = f"{self.state} {len(paths)} ".encode() + paths + self.code
        return digest([content]).encode() + b"\n" + content

    @classmethod
    def unpack(cls, packed: bytes) -> "_StoredObject":
        checksum, _, content = packed.partition(b"\n")
        if checksum != digest([content]).encode():
            return cls([], "", b"")
        state, nbytes, rest = content.split(b" ", 2)
        return cls(unpack_paths(rest[: int(nbytes)]), state.decode(), rest[int(nbytes) :])


def _files_of_flags(command: Iterable[str]) -> list[str]:
    return [word[1:] for word in command if word.startswith("@")]


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0))
