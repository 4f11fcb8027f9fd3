"""Ends a call that runs too long, as a `while` may on inputs that its author never meant."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def _expire(*_: object) -> None:
    raise TimeoutError


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises `TimeoutError`. Only the main thread gets signals, so others have no limit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGALRM, _expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
