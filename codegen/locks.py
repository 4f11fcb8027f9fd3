"""Locks between the threads of one process."""

import os
import threading


class ThreadLock:
    """Reentrant, and free again in a forked child, where the thread that held it is gone."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        os.register_at_fork(after_in_child=self._forget_other_threads)

    def _forget_other_threads(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


# The generator shares its expressions and the parsed standard library between builds, so one thread
# runs it at a time. The C compiler runs outside this lock. All our parsing of Python is under it
# too: Python 3.11 may raise SystemError when two threads build syntax trees at once.
generator_lock = ThreadLock()
