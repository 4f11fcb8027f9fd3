"""When an operator of Tensor is left to the other operand, by NumPy's rules and through NumPy."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from opsmith.runtime._core import Tensor, dtypes
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.overrides import is_override

_ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_COMPARISONS = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"}


def is_for_numpy(other: Any) -> bool:
    """Whether the operand has rules of its own, or elements that only NumPy knows, as dates are."""
    if is_override(other):
        return True
    if isinstance(other, np.ndarray | np.generic):
        return other.dtype.name not in dtypes
    if has([other], "pandas", "xarray", "dask.array", "dask.dataframe"):
        is_frame = has([other], "pandas", "dask.dataframe") and other.ndim == 2
        held = other.dtypes if is_frame else [getattr(other, "dtype", None)]
        return any(getattr(dtype, "kind", None) in ("m", "M") for dtype in held)
    if hasattr(type(other), "__array_ufunc__"):
        return type(other).__array_ufunc__ is None
    # The rule from before `__array_ufunc__`. An array's own priority is 0.
    priority = getattr(other, "__array_priority__", None)
    return isinstance(priority, int | float) and priority > 0 and not has([other], "torch")


def apply_in_numpy(symbol: str, left: Any, right: Any, is_in_place: bool) -> Any:
    """What the operator gives with a NumPy view in place of the tensor."""
    other = right if isinstance(left, Tensor) else left
    if getattr(type(other), "__array_ufunc__", True) is None and not is_in_place:
        return NotImplemented
    views = [x.__array__() if isinstance(x, Tensor) else x for x in (left, right)]
    result = _function(symbol, is_in_place)(*views)
    return left if result is views[0] else result


def _function(symbol: str, is_in_place: bool) -> Callable[[Any, Any], Any]:
    if symbol == "divmod":
        return divmod
    name = _COMPARISONS.get(symbol) or "i" * is_in_place + _ARITHMETIC[symbol]
    function: Callable[[Any, Any], Any] = getattr(operator, f"__{name}__")
    return function
