"""A dict whose changes can be undone. Copying one for each scope would take quadratic time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Scoped(dict[_Key, _Value]):
    """Only assignments are undone. What is deleted stays deleted."""

    def __init__(self) -> None:
        self._replaced: list[tuple[_Key, list[_Value]]] = []

    def __setitem__(self, key: _Key, value: _Value) -> None:
        self._replaced.append((key, [self[key]] if key in self else []))
        super().__setitem__(key, value)

    def mark(self) -> int:
        return len(self._replaced)

    def undo(self, mark: int) -> None:
        while len(self._replaced) > mark:
            key, old = self._replaced.pop()
            if old and key in self:
                super().__setitem__(key, *old)
            else:
                self.pop(key, None)

    @contextmanager
    def scope(self) -> Iterator[None]:
        mark = self.mark()
        yield
        self.undo(mark)
