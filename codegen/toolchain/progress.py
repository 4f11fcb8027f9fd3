"""One line on a terminal that counts the files of a long build."""

import sys
import time

_QUIET_SECONDS = 1.0


class Progress:
    def __init__(self, label: str, total: int) -> None:
        self._label, self._total = label, total
        self._started = time.monotonic()
        self._is_shown = False

    def show(self, done: int) -> None:
        seconds = time.monotonic() - self._started
        if seconds > _QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
            self._is_shown = True
            line = f"compiling {self._label}: {done}/{self._total} files, {seconds:.0f} s"
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
