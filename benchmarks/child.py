"""A second Python with an environment of its own, which runs functions when it is asked to."""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .model import UnavailableError

Result = TypeVar("Result")


class ChildError(Exception):
    pass


class Child:
    """It sleeps between calls, and ends when this process does."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", f"from {__name__} import serve; serve()"],
            cwd=Path(__file__).parents[1],
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """The function travels by name, so it must be one of a module."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            result: Result
            result, error = pickle.load(replies)
        except (BrokenPipeError, EOFError):
            raise ChildError(f"the child ended with status {self._process.wait()}") from None
        if error:
            raise error
        return result

    def close(self) -> None:
        self._process.communicate()


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    while sys.stdin.buffer.peek():
        function, arguments = pickle.load(sys.stdin.buffer)
        reply: tuple[Any, Exception | None]
        try:
            reply = function(*arguments), None
        except UnavailableError as error:
            reply = None, error
        except Exception:
            reply = None, ChildError(traceback.format_exc(-3))
        pickle.dump(reply, replies)
        replies.flush()
