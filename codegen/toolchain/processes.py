"""Runs the programs of the toolchain."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from . import zig
from .errors import BuildError

_MESSAGE_LINES = 12


def run_tool(command: Sequence[str]) -> str:
    """What a quick command of the toolchain prints."""
    with tempfile.TemporaryDirectory() as scratch:
        status, output = Processes(Path(scratch), cache=Path(scratch)).run(command)
    if status:
        raise BuildError(summary(f"'{' '.join(command)}' failed", status, output))
    return output


class Processes:
    """The running compilers, so that an error or Ctrl-C can end them at once."""

    def __init__(self, scratch: Path, cache: Path) -> None:
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[str]] = set()
        self._is_stopped = False
        # Messages are parsed, so they must be in English.
        self._environment = os.environ | {"LC_ALL": "C", "TMPDIR": str(scratch)}
        self._environment |= zig.cache_variables(cache, scratch)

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
                encoding=sys.getfilesystemencoding(),  # the output names files
                errors="surrogateescape",
                process_group=0,  # a compiler starts programs of its own
            )
        except OSError as error:
            raise BuildError(f"cannot run the C compiler '{command[0]}': {error}") from None


def summary(what: str, status: int, output: str) -> str:
    lines = os.fsencode(output).decode(errors="replace").splitlines()
    first = next((index for index, line in enumerate(lines) if "error: " in line), 0)
    if len(lines) > _MESSAGE_LINES:
        lines = lines[first : first + _MESSAGE_LINES]
    return "\n  ".join([f"{what}:", *lines]) if lines else f"{what} (exit status {status})"
