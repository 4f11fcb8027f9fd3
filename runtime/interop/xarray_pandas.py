"""Makes DataArrays of the pandas objects in a call that has xarray's too."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from opsmith.runtime.interop import nullable
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.libraries import has, types_of
from opsmith.runtime.interop.pandas_dtypes import numeric
from opsmith.runtime.interop.planner import outline
from opsmith.runtime.interop.xarray_dims import overlap


def as_data_arrays(call: Call, arrays: Sequence[Any]) -> list[Any]:
    """An axis is the dimension that has its name, or else the one that it meets by position."""
    if not has(arrays, "pandas"):
        return list(arrays)
    others = [x for x in arrays if has([x], "xarray")]
    indexes = {dim: getattr(x, "indexes", {}).get(dim) for x in others[::-1] for dim in x.dims}
    converted = list(arrays)
    for k, x in enumerate(arrays):
        if isinstance(x, types_of("pandas")):
            x = numeric(call.name, x)
            axes = getattr(x, "axes", [pd.RangeIndex(len(x))])
            dims = [index.name for index in axes]
            if not all(dim in indexes for dim in dims) or len(set(dims)) < len(dims):
                dims = _dims_by_position(call, arrays, k, dims)
            labels = {d: (d, i) for d, i in zip(dims, axes) if _pairs_by_label(i, d, indexes)}
            converted[k] = xr.DataArray(_data(call, x), labels, dims, getattr(x, "name", None))
    return converted


def _dims_by_position(
    call: Call, arrays: Sequence[Any], position: int, names: Sequence[Hashable]
) -> list[Hashable]:
    if any(isinstance(x, xr.Dataset) for x in arrays):
        raise TypeError(
            f"{call.name}: a Dataset has no order of axes, so a pandas object beside it needs"
            " an index that is named after one of its dimensions"
        )
    inputs = outline(call, [x.ndim for x in arrays]).inputs
    named = [(x, operand) for x, operand in zip(arrays, inputs) if has([x], "xarray")]
    named.sort(key=lambda pair: pair[0].ndim)  # the one with the most dimensions has the last word
    by_role = {role: x.dims[axis] for x, operand in named for axis, role in operand.roles.items()}
    dims: list[Hashable] = []
    for axis, role in inputs[position].roles.items():
        choices = (by_role.get(role), names[axis], f"{call.names[position]}_dim{axis}")
        dims.append(next(dim for dim in choices if dim is not None and dim not in dims))
    return dims


def _pairs_by_label(index: Any, dim: Hashable, indexes: dict[Hashable, Any]) -> bool:
    """pandas' default index is no labels, and neither is one that has none of the dimension's."""
    if isinstance(index, pd.RangeIndex) and index.name is None and index.start == 0:
        return False
    return index.nlevels == 1 if indexes.get(dim) is None else overlap(index, indexes[dim])


def _data(call: Call, x: Any) -> Any:
    if not nullable.has_missing(x):
        return nullable.to_numpy(x)
    if x.ndim > 1:
        raise TypeError(
            f"{call.name}: xarray can't hold the missing values of a nullable frame;"
            " fill them or convert to floats first"
        )
    return getattr(x, "array", x)
