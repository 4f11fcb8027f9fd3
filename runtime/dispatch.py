"""Calls in which an argument belongs to another array library."""

from typing import Any

from opsmith.runtime._core import Op


def call(op: Op, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Called by an op when an input or `out` is not a tensor, plain NumPy array, number or list."""
    return op._call_direct(*args, **kwargs)
