"""A call of an op as data, so that another library can put it off or repeat it on pieces."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from opsmith.runtime._core import Op
from opsmith.runtime.library import entry_of, home_of

if TYPE_CHECKING:
    from opsmith.runtime._core import _Entry


def is_weak(value: object) -> bool:
    """Whether an input is a Python number or None, and so has no shape or dtype of its own."""
    is_number = isinstance(value, (int, float, complex)) and not isinstance(value, np.generic)
    return is_number or value is None


def as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, tuple) else (results,)


@dataclass(frozen=True)
class Call:
    """An op with all but its arrays. It pickles, and calling it on arrays runs the op."""

    op: Op
    names: tuple[str, ...]  # of the inputs that are arrays
    options: Mapping[str, Any]  # every other argument but `out`, numbers among the inputs too

    @classmethod
    def split(
        cls, op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> tuple[Self, list[Any]]:
        """The call and its arrays, from arguments whose names the op has checked."""
        names = [operand["name"] for operand in entry_of(op)["inputs"]]
        given = {**dict(zip(names, args)), **kwargs}
        given.pop("out", None)
        arrays = {name: given.pop(name) for name in names if not is_weak(given.get(name))}
        return cls(op, tuple(arrays), given), list(arrays.values())

    @property
    def entry(self) -> "_Entry":
        return entry_of(self.op)

    @property
    def name(self) -> str:
        return self.entry["name"]

    @property
    def is_elementwise(self) -> bool:
        return not self.entry["sizes"]

    def with_options(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})

    def invoke(self, function: Callable[..., Any], arrays: Sequence[Any], **more: Any) -> Any:
        """Call a function that takes the op's arguments."""
        given = {**self.options, **dict(zip(self.names, arrays)), **more}
        leading = self.entry["inputs"][: self.entry["positional_only_count"]]
        args = [given.pop(operand["name"]) for operand in leading if operand["name"] in given]
        return function(*args, **given)

    def __call__(self, *arrays: Any) -> Any:
        return self.invoke(self.op, arrays)

    def __dask_tokenize__(self) -> object:
        return home_of(self.op), self.name, self.names, self._settings()

    def _settings(self) -> str:
        plain = {
            name: value.item() if getattr(value, "shape", None) == () else value
            for name, value in self.options.items()
        }
        return repr(sorted(plain.items()))
