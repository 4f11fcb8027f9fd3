"""The library on each CPU target. It picks one as it loads, so each runs in its own process."""

import ctypes
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

import numpy as np

from .functions import Array, Function

BLOCK_LENGTH = 1 << 16  # stays in cache, and within one binade
RUN_LENGTH = 1 << 22  # what a worker computes at a time
LOWER_TARGETS = {"avx512": ["avx2", "baseline"], "avx2": ["baseline"]}

_STEPS = np.arange(RUN_LENGTH, dtype=np.uint32)
_shared_results: Array  # in a worker


def consecutive_floats(start: int, count: int) -> Array:
    """The float32 values whose bits count up from `start`."""
    return (_STEPS[:count] + np.uint32(start)).view(np.float32)


class Target(Protocol):
    name: str

    def call(self, function: Function, arguments: Sequence[Array]) -> Array: ...

    def call_on_block(self, function: Function, x: Array) -> Array:
        """For a sweep, which gives its blocks in order. The result is valid until the next call."""


class LibraryTarget:
    def __init__(self, setting: str | None) -> None:
        context = multiprocessing.get_context("spawn")
        memory = context.RawArray(ctypes.c_float, RUN_LENGTH)
        self._results: Array = np.ctypeslib.as_array(memory)
        self._worker = ProcessPoolExecutor(1, context, _start, (setting, memory))
        self.name = self._worker.submit(_target_name).result()

    def call(self, function: Function, arguments: Sequence[Array]) -> Array:
        return self._worker.submit(_call, function.name, arguments).result()

    def call_on_block(self, function: Function, x: Array) -> Array:
        start = int(x.view(np.uint32)[0])
        offset = start % RUN_LENGTH
        if not offset:
            self._worker.submit(_call_on_run, function.name, start).result()
        return self._results[offset : offset + BLOCK_LENGTH]

    def close(self) -> None:
        self._worker.shutdown()


@contextmanager
def every_target() -> Iterator[list[LibraryTarget]]:
    """Those that were built and that this CPU can run, best first."""
    with ExitStack() as stack:
        targets = [LibraryTarget(None)]
        stack.callback(targets[0].close)
        for name in _built_below(targets[0].name):
            targets.append(LibraryTarget(name))
            stack.callback(targets[-1].close)
        yield targets


def _built_below(best: str) -> list[str]:
    chosen = os.environ.get("OPSMITH_TARGETS", "").lower()
    return [name for name in LOWER_TARGETS.get(best, []) if name in chosen or not chosen]


def _start(setting: str | None, memory: Any) -> None:
    global _shared_results
    _shared_results = np.ctypeslib.as_array(memory)
    os.environ["OPSMITH_NUM_THREADS"] = "1"
    if setting:
        os.environ["OPSMITH_CPU"] = setting


def _target_name() -> str:
    import opsmith

    return str(opsmith.cpu_target())


def _call(op: str, arguments: Sequence[Array], out: Array | None = None) -> Array:
    import opsmith

    result: Array = getattr(opsmith, op)(*arguments, out=out)
    return result


def _call_on_run(op: str, start: int) -> None:
    _call(op, [consecutive_floats(start, RUN_LENGTH)], _shared_results)
