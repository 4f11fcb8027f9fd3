"""The compile driver: parallel, and incremental through a cache of objects named by content."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .cache import digest, locked, prune, writing_to
from .compiler import ARITHMETIC_FLAGS, LANGUAGE_FLAGS, STRICT_FLAGS, Compiler
from .errors import BuildError, ToolError
from .includes import IncludeScanner
from .progress import Progress

OBJECT_CACHE_NBYTES = 512 << 20
_MESSAGE_LINES = 12
# With fast math in CFLAGS, the linker would add code that turns on flush-to-zero at load.
_KEEP_FLOATING_POINT_MODE = ("-O2", "-fno-fast-math", "-fno-unsafe-math-optimizations")


@dataclass(frozen=True)
class Unit:
    """One run of the compiler. Its flags name no paths, so that checkouts share objects."""

    source: Path
    optimization: str
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class SharedObject:
    """All that goes into one `.so`."""

    label: str
    compiler: Compiler
    units: tuple[Unit, ...]
    include_dirs: tuple[Path, ...]
    system_include_dirs: tuple[Path, ...] = ()
    link_flags: tuple[str, ...] = ()

    @cached_property
    def scanner(self) -> IncludeScanner:
        return IncludeScanner(
            (*self.include_dirs, *self.compiler.include_dirs, *self.system_include_dirs)
        )

    @cached_property
    def unit_keys(self) -> dict[Unit, str]:
        sources = {unit.source for unit in self.units}
        contents = {source: self.scanner.digest(source) + source.name for source in sources}
        return {
            unit: digest([self.compiler.identity, *self.flags(unit), contents[unit.source]])
            for unit in self.units
        }

    @property
    def key(self) -> str:
        return digest([*self.unit_keys.values(), *self.link_flags])

    def flags(self, unit: Unit) -> tuple[str, ...]:
        defaults = (*LANGUAGE_FLAGS, "-fvisibility=hidden", *STRICT_FLAGS, unit.optimization)
        return (*defaults, *self.compiler.cflags, *ARITHMETIC_FLAGS, *unit.flags)

    def compile_command(self, unit: Unit, output: Path) -> list[str]:
        includes = [f"-I{folder}" for folder in self.include_dirs]
        includes += [f"-isystem{folder}" for folder in self.system_include_dirs]
        files = ["-c", str(unit.source), "-o", str(output)]
        return [*self.compiler.command, *includes, *self.flags(unit), *files]

    def link_command(self, objects: Sequence[Path], output: Path) -> list[str]:
        compiler = self.compiler
        flags = [*compiler.cflags, *compiler.ldflags, *_KEEP_FLOATING_POINT_MODE, "-shared"]
        return [*compiler.command, *flags, *map(str, objects), *self.link_flags, "-o", str(output)]


def build_shared_object(shared: SharedObject, output: Path, cache: Path) -> None:
    """Compile what `cache` lacks, and link it all to `output`, which is replaced atomically."""
    with tempfile.TemporaryDirectory(prefix=".objects-", dir=output.parent) as scratch:
        job = _Job(shared, Path(scratch), cache)
        os.replace(job.link(job.compile_all()), output)


def run_tool(command: Sequence[str]) -> str:
    """What a quick command of the toolchain prints."""
    status, output = _Processes().run(command)
    if status:
        raise BuildError(_summary(f"'{' '.join(command)}' failed", status, output))
    return output


class _Processes:
    """The running compilers, so that an error or Ctrl-C can end them at once."""

    def __init__(self, scratch: Path | None = None) -> None:
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[str]] = set()
        self._is_stopped = False
        # Messages are parsed, so they must be in English.
        self._environment = os.environ | {"LC_ALL": "C"}
        if scratch:
            self._environment["TMPDIR"] = str(scratch)

    def run(self, command: Sequence[str]) -> tuple[int, str]:
        with self._lock:
            if self._is_stopped:
                raise CancelledError
            process = self._start(command)
            self._running.add(process)
        try:
            output, _ = process.communicate()
        finally:
            with self._lock:
                self._running.remove(process)
        return process.returncode, output

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for process in self._running:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _start(self, command: Sequence[str]) -> subprocess.Popen[str]:
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=self._environment,
                errors="replace",
                process_group=0,  # a compiler starts programs of its own
            )
        except OSError as error:
            raise BuildError(f"cannot run the C compiler '{command[0]}': {error}") from None


class _Job:
    def __init__(self, shared: SharedObject, scratch: Path, cache: Path) -> None:
        self._shared, self._scratch, self._cache = shared, scratch, cache
        self._processes = _Processes(scratch)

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

    def link(self, objects: Sequence[Path]) -> Path:
        linked, label = self._scratch / "linked.so", self._shared.label
        status, output = self._processes.run(self._shared.link_command(objects, linked))
        if status or not linked.exists():
            raise ToolError(_summary(f"cannot link {label}", status, output), output)
        return linked

    def _provide(self, unit: Unit, output: Path) -> None:
        """An entry is a checksum and then the object, so one cut short is compiled again."""
        entry = self._cache / "objects" / self._shared.unit_keys[unit]
        with writing_to(self._cache):
            entry.parent.mkdir(exist_ok=True)
            with locked(entry) as file:
                checksum, _, code = file.read().partition(b"\n")
                if checksum == digest([code]).encode():
                    output.write_bytes(code)
                    os.utime(file.fileno())
                    return
                code = self._compile(unit, output)
                if self._shared.scanner.has_changed(unit.source):
                    return  # the key no longer describes this object
                file.truncate(0)
                file.write(digest([code]).encode() + b"\n" + code)

    def _compile(self, unit: Unit, output: Path) -> bytes:
        status, printed = self._processes.run(self._shared.compile_command(unit, output))
        if status or not output.exists():
            what = f"'{self._shared.compiler.command[0]}' cannot compile {unit.source.name}"
            raise ToolError(_summary(what, status, printed), printed)
        return output.read_bytes()


def _usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def _summary(what: str, status: int, output: str) -> str:
    lines = output.splitlines()
    first = next((index for index, line in enumerate(lines) if "error: " in line), 0)
    if len(lines) > _MESSAGE_LINES:
        lines = lines[first : first + _MESSAGE_LINES]
    return "\n  ".join([f"{what}:", *lines]) if lines else f"{what} (exit status {status})"
