"""The named tuples in which an op returns several results."""

from collections import namedtuple
from functools import cache
from typing import Any


@cache
def tuple_type(op_name: str, fields: tuple[str, ...]) -> Any:
    """One class for each op name and list of fields, which pickles without its op."""

    def reduce(self: tuple[Any, ...]) -> tuple[Any, ...]:
        return restore, (op_name, fields, tuple(self))

    name = f"{op_name.replace('.', '_')}_result"
    cls: Any = namedtuple(name, fields, rename=True, module="opsmith")  # type: ignore[misc]
    cls.__reduce__ = reduce  # type: ignore[method-assign, assignment]
    return cls


def restore(op_name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return tuple_type(op_name, fields)(*values)
