"""Ops on polars' expressions, and on its Series that have nulls, which are missing values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from opsmith.runtime.interop import missing
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.planner import Spec, outline, plan


def to_numpy(name: str, x: Any) -> Any:
    """Masked if it has nulls, for which polars would make floats of integers."""
    if isinstance(x, pl.Expr):
        raise TypeError(f"{name}: a polars expression has no elements to read yet")
    is_number = x.dtype.is_integer() or x.dtype.is_float() or x.dtype == pl.Boolean
    if not (is_number and x.has_nulls()):
        return x.to_numpy()
    return np.ma.MaskedArray(x.fill_null(strategy="zero").to_numpy(), x.is_null().to_numpy())


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    if any(isinstance(x, pl.Expr) for x in arrays):
        return _expressions(call, arrays)
    keeps_mask = has(arrays, "numpy.ma")
    arrays = _as_numpy(call, arrays)
    is_test = call.is_elementwise and all(
        x.dtype.name == "bool" for x in plan(call, arrays).results
    )
    if is_test and not keeps_mask and not any(map(missing.would_round, arrays)):
        return as_tuple(call(*map(missing.with_nan, arrays)))  # `isnan` is how one finds the nulls
    return _compute(call, arrays, keeps_mask)


def _as_numpy(call: Call, arrays: Sequence[Any]) -> list[Any]:
    return [to_numpy(call.name, x) if isinstance(x, pl.Series) else x for x in arrays]


def _compute(call: Call, plain: Sequence[Any], keeps_mask: bool) -> tuple[Any, ...]:
    return as_tuple(call(*plain)) if keeps_mask else missing.apply_to_rows(call, plain)


def _series(name: str, result: Any) -> Any:
    values = np.atleast_1d(np.ma.getdata(result))
    if values.dtype.kind == "c":
        raise TypeError("polars has no complex numbers")
    series = pl.Series(name, values.astype("f4") if values.dtype.name == "bfloat16" else values)
    return series.set(pl.Series(result.mask), None) if np.ma.is_masked(result) else series


def _is_column(x: Any) -> bool:
    return isinstance(x, pl.Expr | pl.Series)


def _expressions(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    if call.is_elementwise:  # polars may call the op on any piece of the rows
        arrays = [pl.Series(x) if type(x) is np.ndarray and x.ndim == 1 else x for x in arrays]
    columns = [pl.lit(x) if isinstance(x, pl.Series) else x for x in arrays if _is_column(x)]
    bound = tuple(None if _is_column(x) else x for x in arrays)
    results = outline(call, [1 if x is None else x.ndim for x in bound]).results
    if any(len(x.shape) > 1 for x in results):
        raise ValueError(f"{call.name}: a polars expression can't give more than one dimension")
    return tuple(
        _mapped(_Batch(call, bound, position), columns, is_scalar=not result.shape)
        for position, result in enumerate(results)
    )


def _mapped(batch: "_Batch", columns: Sequence[Any], is_scalar: bool) -> Any:
    options = {"is_elementwise": batch.call.is_elementwise, "returns_scalar": is_scalar}
    if not any(x.meta.has_multiple_outputs() for x in columns):
        # polars would find the dtype by a run on made-up values, which may fail an `assert`.
        dtype = pl.dtype_of(pl.map_batches(columns, batch.empty))
        return pl.map_batches(columns, batch.compute, dtype, **options)
    if len(columns) > 1:
        cause = "an expression of several columns must be the call's only one"
        raise ValueError(f"{batch.call.name}: {cause}")
    return columns[0].map_batches(lambda column: batch.compute([column]), **options)


@dataclass(frozen=True)
class _Batch:
    """One result of a call, as a function of its columns."""

    call: Call
    bound: tuple[Any, ...]  # the call's arrays, with None for each column
    position: int

    def _arrays(self, columns: Sequence[Any]) -> list[Any]:
        rest = iter(columns)
        return [next(rest) if x is None else x for x in self.bound]

    def empty(self, columns: Sequence[Any]) -> Any:
        """No elements, of the result's dtype."""
        specs = [Spec((np.nan,), x.clear().to_numpy().dtype) for x in columns]
        try:
            dtype = plan(self.call, self._arrays(specs)).results[self.position].dtype
        except TypeError:  # polars would hide the cause, so `compute` is left to raise it
            return columns[0].clear()
        return _series(columns[0].name, np.empty(0, dtype))

    def compute(self, columns: Sequence[Any]) -> Any:
        plain = _as_numpy(self.call, self._arrays(columns))
        results = _compute(self.call, plain, keeps_mask=self.call.is_elementwise)
        result = _series(columns[0].name, results[self.position])
        dtype = self.empty(columns).dtype
        # An op on rows reads nulls as NaN, which makes floats of its integers.
        has_nan_for_null = result.dtype.is_float() and not dtype.is_float()
        return (result.fill_nan(None) if has_nan_for_null else result).cast(dtype)
