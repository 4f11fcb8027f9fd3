"""Ops and gradients on xarray's objects."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from opsmith.runtime.interop import xarray_pandas
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.labels import (
    Differentiate,
    Paired,
    align,
    apply_as_ufunc,
    on_labels,
    unalign,
)
from opsmith.runtime.interop.libraries import has, is_masked, types_of
from opsmith.runtime.interop.xarray_dims import Pairing


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    arrays = xarray_pandas.as_data_arrays(call, arrays)
    if call.is_elementwise:
        return apply_as_ufunc(call, call, arrays, types_of("xarray"))
    pairing = Pairing(call, _as_data_arrays(call, arrays))
    positions = range(len(arrays))
    moved = [
        pairing.labelled[k] if k in pairing.labelled else _core_last(pairing, k, arrays[k])
        for k in positions
    ]
    results = xr.apply_ufunc(
        pairing.plan.on_last_axes(),
        *moved,
        input_core_dims=[list(pairing.renames.get(k, {}).values()) for k in positions],
        output_core_dims=pairing.result_cores,
        exclude_dims=pairing.resized,
        dask="allowed",
    )
    ordered = [_in_order(x, pairing.result_dims(k)) for k, x in enumerate(as_tuple(results))]
    has_coordinates = any(isinstance(x, xr.DataArray) for x in arrays)
    return tuple(x if has_coordinates else x.variable for x in ordered)


def _as_data_arrays(call: Call, arrays: Sequence[Any]) -> list[Any]:
    if any(isinstance(x, xr.Dataset) for x in arrays):
        raise TypeError(f"{call.name}: a Dataset has no order of axes; use dataset.map(op)")
    if has(arrays, "pandas"):
        raise TypeError(f"{call.name}.vjp: the result is xarray's, so no cotangent can be pandas'")
    return [xr.DataArray(x) if isinstance(x, xr.Variable) else x for x in arrays]


def _core_last(pairing: Pairing, position: int, x: Any) -> Any:
    """Of an unlabelled array."""
    operand = pairing.plan.inputs[position]
    return x.transpose([*operand.outer, *operand.core])


def _in_order(result: Any, dims: Sequence[Hashable]) -> Any:
    kept = [name for name in dims if name not in result.dims]
    return (result.expand_dims(kept) if kept else result).transpose(*dims)


def vjp(
    call: Call, cotangents: Sequence[Any], arrays: Sequence[Any], differentiate: Differentiate
) -> list[Any]:
    """Each gradient is in the order of its own input's dimensions and labels."""
    arrays, pairing, orders, plain = _pair(call, arrays)
    given = enumerate(_as_data_arrays(call, cotangents))
    moved = [_like_result(pairing, position, x) for position, x in given]
    gradients = differentiate(pairing.plan.on_last_axes(), moved, plain)
    for k, (x, gradient) in enumerate(zip(arrays, gradients)):
        if gradient is None or _holds_integers(x):
            gradients[k] = None
        elif k in orders:
            gradients[k] = _like_input(gradient, orders[k], pairing.labelled[k], x)
        else:
            operand = pairing.plan.inputs[k]
            gradients[k] = gradient.transpose(np.argsort([*operand.outer, *operand.core]))
    return gradients


def paired(call: Call, arrays: Sequence[Any]) -> Paired:
    arrays, pairing, orders, plain = _pair(call, arrays)

    def move(k: int, tangent: Any) -> Any:
        x, moved = arrays[k], _on_own_labels(call, k, tangent, arrays[k])
        if not moved.ndim:
            return moved
        if k not in orders:
            return _core_last(pairing, k, align(call, k, moved, {}, x.shape))
        aligned = pairing.labelled[k]
        moved = align(call, k, moved, _indexers(aligned, x), x.shape)
        return _laid_out(xr.Variable(aligned.dims, moved), orders[k])

    def as_result(position: int, tangent: Any) -> Any:
        result = pairing.results[position]
        if result.sizes:
            return tangent.transpose(np.argsort([*result.outer, *result.core]))
        return np.expand_dims(tangent, result.core)

    integers = [name for name, x in zip(call.names, arrays) if _holds_integers(x)]
    return Paired(pairing.plan.on_last_axes(), plain, integers, move, as_result)


def _pair(
    call: Call, arrays: Sequence[Any]
) -> tuple[Sequence[Any], Pairing, dict[int, list[Hashable]], list[Any]]:
    """Also the order of each labelled array's dimensions in the call, and that call's arrays."""
    arrays = _as_data_arrays(call, xarray_pandas.as_data_arrays(call, arrays))
    pairing = Pairing(call, arrays)
    orders = {k: [*pairing.outer, *names.values()] for k, names in pairing.renames.items()}
    plain = [
        _laid_out(pairing.labelled[k], orders[k]) if k in orders else _core_last(pairing, k, x)
        for k, x in enumerate(arrays)
    ]
    return arrays, pairing, orders, plain


def _holds_integers(x: Any) -> bool:
    """Such an input has no derivative, though NaN may have made floats of it."""
    return x.dtype.kind in ("b", "i", "u")


def _on_own_labels(call: Call, k: int, tangent: Any, x: Any) -> Any:
    """The tangent of the k-th array as NumPy's, in the order of its dimensions and labels."""
    if has([tangent], "pandas") and isinstance(x, xr.DataArray) and tangent.ndim == x.ndim:
        tangent = xr.DataArray(tangent, dims=x.dims)
    (tangent,) = _as_data_arrays(call, [tangent])
    if not (isinstance(tangent, xr.DataArray) and isinstance(x, xr.DataArray) and tangent.ndim):
        return np.asarray(tangent)
    if set(tangent.dims) != set(x.dims):
        cause = f"the tangent has the dimensions {tangent.dims}, but '{call.names[k]}' has {x.dims}"
        raise ValueError(f"{call.name}.jvp: {cause}")
    moved = np.asarray(tangent.transpose(*x.dims))
    for axis, dim in enumerate(x.dims):
        if dim in tangent.indexes and dim in x.indexes:
            own, wanted = tangent.indexes[dim], x.indexes[dim]
            moved = on_labels(call.name, moved, axis, own, wanted, is_tangent=True)
    return moved


def _laid_out(x: Any, dims: Sequence[Hashable]) -> Any:
    """Its data with these dimensions. Those that it lacks have length 1."""
    key = tuple(slice(None) if name in x.dims else None for name in dims)
    return x.transpose(*(name for name in dims if name in x.dims)).data[(*key, ...)]


def _like_input(gradient: Any, dims: Sequence[Hashable], aligned: Any, given: Any) -> Any:
    lacking = [name for name in dims if name not in aligned.dims]
    gradient = xr.Variable(dims, gradient).squeeze(lacking).transpose(*aligned.dims).data
    return unalign(gradient, _indexers(aligned, given), given.shape)


def _indexers(aligned: Any, given: Any) -> dict[int, Any]:
    return {
        axis: given.indexes[old].get_indexer(aligned.indexes[new])
        for axis, (old, new) in enumerate(zip(given.dims, aligned.dims))
        if old in given.indexes and not given.indexes[old].equals(aligned.indexes[new])
    }


def _like_result(pairing: Pairing, position: int, cotangent: Any) -> Any:
    """The cotangent as the call on the last axes takes it."""
    if cotangent is None or is_masked(cotangent) or not np.ndim(cotangent):
        return cotangent
    name, result, dims = (
        pairing.plan.call.name,
        pairing.results[position],
        pairing.result_dims(position),
    )
    if isinstance(cotangent, xr.DataArray):
        if set(cotangent.dims) != set(dims):
            cause = f"the cotangent has the dimensions {cotangent.dims}, but the result has {dims}"
            raise ValueError(f"{name}.vjp: {cause}")
        own, cotangent = cotangent.indexes, np.asanyarray(cotangent.transpose(*dims).data)
        wanted = {dim: x.indexes[dim] for x in pairing.labelled.values() for dim in x.indexes}
        for axis, dim in enumerate(dims):
            if dim in own and dim in wanted and dim not in pairing.resized:
                cotangent = on_labels(name, cotangent, axis, own[dim], wanted[dim])
    cotangent = np.asanyarray(cotangent)
    if cotangent.ndim != len(dims):
        cause = f"the cotangent has shape {cotangent.shape}, but the result has dimensions {dims}"
        raise ValueError(f"{name}.vjp: {cause}")
    if result.sizes:
        return cotangent.transpose([*result.outer, *result.core])
    return cotangent.squeeze(result.core)
