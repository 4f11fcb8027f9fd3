"""Room for recursion over formulas that are deeper than Python allows by default."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Value = TypeVar("_Value")
_FRAMES = 50_000
_STACK_NBYTES = 256 << 20
_lock = threading.Lock()


def with_room_to_recurse(work: Callable[[], _Value]) -> _Value:
    """The limits are the whole process's, so they are raised only for work that needs it."""
    try:
        return work()
    except RecursionError:
        pass
    with _lock:
        frames, nbytes = sys.getrecursionlimit(), threading.stack_size(_STACK_NBYTES)
        sys.setrecursionlimit(max(frames, _FRAMES))
        try:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(work).result()
        finally:
            sys.setrecursionlimit(frames)
            threading.stack_size(nbytes)
