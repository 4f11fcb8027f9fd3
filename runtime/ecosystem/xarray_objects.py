"""xarray's objects. For an op on rows, `axis` picks a dimension's name for `apply_ufunc`."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from opsmith.runtime.ecosystem.calls import Call, as_tuple
from opsmith.runtime.ecosystem.labelled import apply_elementwise
from opsmith.runtime.ecosystem.layout import Layout

Names = list[Hashable]


def apply(call: Call, arrays: Sequence[Any], types: tuple[Any, ...]) -> tuple[Any, ...]:
    if call.is_elementwise:
        return apply_elementwise(call, arrays, types)
    if any(isinstance(array, xr.Dataset) for array in arrays):
        raise TypeError(f"{call.name}: a Dataset has no order of axes; use dataset.map(op)")
    layout = Layout.of(call, [array.ndim for array in arrays])
    cores = [
        [array.dims[axis] for axis in core] if isinstance(array, types) else []
        for array, core in zip(arrays, layout.cores)
    ]
    moved = [
        array if isinstance(array, types) else np.moveaxis(array, core, range(-len(core), 0))
        for array, core in zip(arrays, layout.cores)
    ]
    result_cores, resized = _name_result_cores(call, cores)
    results = xr.apply_ufunc(
        layout.on_last_axes(),
        *moved,
        input_core_dims=cores,
        output_core_dims=result_cores,
        exclude_dims=resized,
        join=xr.get_options()["arithmetic_join"],
        dask="allowed",
    )
    kept = max(cores, key=len) if layout.keeps_dims else []
    return tuple(
        _in_order(layout, result, core, kept)
        for result, core in zip(as_tuple(results), result_cores)
    )


def _name_result_cores(call: Call, cores: Sequence[Names]) -> tuple[list[Names], set[Hashable]]:
    """The names of each result's core dimensions, and those whose labels no longer hold."""
    dims = {operand["name"]: operand["dims"] for operand in call.entry["inputs"]}
    names: dict[str, Hashable] = {}
    for name, core in zip(call.names, cores):
        names = dict(zip(dims[name], core)) | names
    wanted = [result["dims"] for result in call.entry["results"]]
    sizes = {size for result in wanted for size in result}
    resized = set()
    # A row that only changes its length, as in a moving average, keeps its name.
    if len(names) == len(sizes) == 1 and sizes != names.keys():
        resized = set(names.values())
        names = dict(zip(sizes, resized))
    result_cores = []
    for result in call.entry["results"]:
        core = []
        for index, size in enumerate(result["dims"]):
            is_new = size not in names or names[size] in core
            core.append(f"{result['name']}_dim{index}" if is_new else names[size])
        result_cores.append(core)
    return result_cores, resized


def _in_order(layout: Layout, result: Any, core: Names, kept: Names) -> Any:
    outer = result.dims[: result.ndim - len(core)]
    if kept:
        is_variable = isinstance(result, xr.Variable)
        result = result.set_dims((*kept, *outer)) if is_variable else result.expand_dims(kept)
    return result.transpose(*layout.arrange(outer, core or kept))
