"""The missing values of pandas' and polars' columns. They travel as a NumPy mask, and become NaN
for a function that would read what lies under it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from opsmith.runtime._core import DType
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.planner import Spec, plan

_MAX_EXACT = 2**53  # beyond it, float64 lacks some integers
_ADVICE = "fill or drop the missing values first"


def to_numpy(name: str, x: Any) -> Any:
    """A column or a frame as a NumPy array, which is masked if it has missing values."""
    if has([x], "polars"):
        from opsmith.runtime.interop import polars_objects

        return polars_objects.to_numpy(name, x)
    from opsmith.runtime.interop import nullable, pandas_dtypes

    return nullable.to_numpy(pandas_dtypes.numeric(name, x))


def with_nan(x: Any) -> Any:
    return np.where(x.mask, np.nan, x.data) if isinstance(x, np.ma.MaskedArray) else x


def _is_inexact(dtype: Any) -> bool:
    return DType(dtype).kind in ("floating", "complex")


def require_nan_to_show(name: str, dtypes: Iterable[Any]) -> None:
    """For the results of a call that read missing values as NaN."""
    if not all(map(_is_inexact, dtypes)):
        raise TypeError(
            f"{name}: there are missing values, which integers and bools can't show; {_ADVICE}"
        )


def _is_large(x: Any) -> Any:
    return (x > _MAX_EXACT) | (x < -_MAX_EXACT)


def would_round(x: Any) -> bool:
    """Whether `with_nan` would make floats of integers that a float may not hold."""
    is_masked_integer = isinstance(x, np.ma.MaskedArray) and x.dtype.kind in "iu"
    return is_masked_integer and bool(_is_large(x.compressed()).any())


def rounding_error(name: str) -> TypeError:
    return TypeError(
        f"{name}: missing values are read as NaN, and so integers as floats, which would round"
        f" those beyond 2**53; {_ADVICE}, or convert to floats"
    )


def apply_to_rows(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """An op on rows, on what `to_numpy` gave. A result of no dimensions is a NumPy scalar."""
    has_missing = any(isinstance(x, np.ma.MaskedArray) for x in arrays)
    results = _apply_with_nan(call, arrays) if has_missing else as_tuple(call(*arrays))
    return tuple(x[()] if isinstance(x, np.ndarray) and not x.ndim else x for x in results)


def _apply_with_nan(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    is_exact = not all(_is_inexact(x.dtype) for x in plan(call, arrays).results)
    floats = list(map(with_nan, arrays))
    try:
        plan(call, [Spec(x.shape, x.dtype) for x in floats])
    except TypeError:
        cause = "there are missing values, and the op takes no floats to read them as NaN"
        raise TypeError(f"{call.name}: {cause}; {_ADVICE}") from None
    results = as_tuple(call(*floats))
    require_nan_to_show(call.name, [x.dtype for x in results])
    if is_exact and _are_rounded(call, arrays, results):
        raise rounding_error(call.name)
    return results


def _are_rounded(call: Call, arrays: Sequence[Any], results: Sequence[Any]) -> bool:
    """Whether the floats may differ from the integers that they stand for."""
    has_large_input = any(map(would_round, arrays))
    if has(results, "dask.array"):
        return has_large_input
    if any(_is_large(x.real).any() for x in results):
        return True
    if not has_large_input:
        return False
    # Large integers do no harm where the result is the same without them, as a sum that is NaN is.
    small = (np.ma.masked_where(_is_large(x.data), x) if would_round(x) else x for x in arrays)
    again = as_tuple(call(*map(with_nan, small)))
    return not all(np.array_equal(a, b, equal_nan=True) for a, b in zip(results, again))
