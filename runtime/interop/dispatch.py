"""Calls in which an argument belongs to another array library.

No library is imported here: one that the user hasn't imported has made no argument."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from opsmith.runtime._core import DType, Op, Tensor, asarray
from opsmith.runtime.interop import deferral, masked, missing, overrides
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.libraries import has, types_of
from opsmith.runtime.library import standard

# From the outermost in: each may hold those after it, and calls the op again on them.
_WRAPPERS = ("xarray", "dask.dataframe", "dask.array", "pandas", "polars")


def call(op: Op, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Called by an op when an argument is not a tensor, a plain NumPy array, a number or a list."""
    has_torch = sys.modules.get("torch")
    quick = _torch_calls().apply_eagerly(op, args, kwargs) if has_torch else NotImplemented
    if quick is not NotImplemented:
        return quick
    outs = as_tuple(kwargs.get("out"))
    if any(map(overrides.is_override, (*args, *kwargs.values(), *outs))):
        return deferral.apply(op, args, kwargs)
    if has((*args, *kwargs.values(), *outs), "jax") and _jax_calls().takes(op, args, kwargs):
        return _jax_calls().apply(op, args, kwargs)
    if has_torch and _torch_calls().has_tensor(op, args, kwargs):
        return _torch_calls().apply(op, args, kwargs)
    pending, arrays = Call.split(op, args, kwargs)
    has_out = kwargs.get("out") is not None
    if has(arrays, "dask.dataframe") and not _stay_lazy(arrays, has_out):
        arrays = [x.compute() if has([x], "dask.dataframe") else x for x in arrays]
        return pending.invoke(op, arrays, out=kwargs.get("out"))
    library = next((name for name in (*_WRAPPERS, "numpy.ma") if has(arrays, name)), None)
    if library == "polars" and all(map(_is_plain_to_polars, arrays)):
        library = "numpy.ma" if has(arrays, "numpy.ma") else None
    if library and pending.entry["updates"]:
        raise TypeError(f"{op.__name__} changes its inputs, so it takes no arrays of {library}")
    has_plain_out = any(isinstance(out, np.ndarray) for out in outs)
    if has(outs, *_WRAPPERS) or (library == "dask.array" and has_plain_out):
        raise TypeError(f"{op.__name__}: out= can't be used with lazy or labelled results")
    if library is None and not has(outs, "numpy.ma"):
        return op._call_direct(*args, **kwargs)
    if library != "polars":
        arrays = [missing.to_numpy(op.__name__, x) if has([x], "polars") else x for x in arrays]
    results = _apply(library, pending, with_shapes(arrays))
    if library == "polars" and _gives_tensors(arrays):
        results = tuple(x if has([x], "polars") else asarray(x) for x in results)
    if has_out:
        results = tuple(_deliver(op, result, out) for result, out in zip(results, outs))
    return op._results(results)


def _is_plain_to_polars(x: Any) -> bool:
    """Whether it is neither an expression nor a Series with nulls."""
    return not has([x], "polars") or (hasattr(x, "dtype") and not x.has_nulls())


def _gives_tensors(arrays: Sequence[Any]) -> bool:
    """The rule for the results of a direct call, which a mask overrides."""
    has_numpy = any(isinstance(x, np.ndarray | np.generic) for x in arrays)
    has_tensor = any(isinstance(x, Tensor) for x in arrays)
    return not has(arrays, "numpy.ma") and (has_tensor or not has_numpy)


def _stay_lazy(arrays: Sequence[Any], has_out: bool) -> bool:
    """Whether Dask's frames among these can give a lazy result. Its scalars alone do not."""
    has_frame = any(has([x], "dask.dataframe") and x.ndim for x in arrays)
    return has_frame and not has_out and not has(arrays, "xarray")


def with_shapes(arrays: Sequence[Any]) -> list[Any]:
    """Lists, tensors and buffers as NumPy arrays, which every wrapper can hold."""
    known = (np.ndarray, *(kind for name in _WRAPPERS for kind in types_of(name)))
    return [x if isinstance(x, known) else np.asarray(asarray(x)) for x in arrays]


def astype(x: Any, dtype: DType, copy: bool, out: Any) -> Any:
    """Called by `astype` on another library's array, whose kind a kernel op knows how to keep."""
    name = str(getattr(x, "dtype", "")).removeprefix("torch.")
    if not copy and out is None and name == dtype.name:
        return x
    return standard._astype(x, dtype=dtype, out=out)


def resolve_torch(x: Any, may_copy: bool) -> Any:
    """Called before the memory of a torch tensor is read, by anything but a kernel op."""
    if not has([x], "torch"):
        return x
    from opsmith.runtime.interop import torch_transforms

    return torch_transforms.readable(x, may_copy)


def read_columns(x: Any, dtype: DType | None, may_copy: bool) -> Any:
    """Called before anything but a kernel op reads an object that may have missing values."""
    if not has([x], "pandas", "polars"):
        return x
    values = missing.to_numpy("cast", x)
    if dtype is not None and isinstance(values, np.ma.MaskedArray):
        missing.require_nan_to_show("cast", [dtype])
    return missing.with_nan(values) if may_copy else x


@cache
def _torch_calls() -> Any:
    from opsmith.runtime.interop import torch_calls

    return torch_calls


@cache
def _jax_calls() -> Any:
    from opsmith.runtime.interop import jax_calls

    return jax_calls


def _apply(library: str | None, pending: Call, arrays: list[Any]) -> tuple[Any, ...]:
    if has(arrays, "numpy.ma"):
        masked.refuse_rows(pending)
    if library == "xarray":
        from opsmith.runtime.interop import xarray_objects

        return xarray_objects.apply(pending, arrays)
    if library == "dask.dataframe":
        from opsmith.runtime.interop import dask_frames

        return dask_frames.apply(pending, arrays)
    if library == "polars":
        from opsmith.runtime.interop import polars_objects

        return polars_objects.apply(pending, arrays)
    if has(arrays, "pandas"):
        from opsmith.runtime.interop import pandas_objects

        if library == "pandas" and pending.is_elementwise:
            return pandas_objects.apply(pending, arrays)
        return pandas_objects.apply_without_labels(pending, arrays)
    if library == "dask.array":
        from opsmith.runtime.interop import dask_arrays

        return dask_arrays.apply(pending, arrays)
    return masked.apply(pending, arrays) if library else as_tuple(pending(*arrays))


def _deliver(op: Op, result: Any, out: Any) -> Any:
    if out is None:
        return result
    takes_mask = isinstance(out, np.ma.MaskedArray)
    if has([result], "pandas", "polars"):
        result = missing.to_numpy(op.__name__, result)
        shows_nan = not takes_mask and np.asarray(asarray(out)).dtype.kind in "fc"
        result = missing.with_nan(result) if shows_nan else result
    if isinstance(result, np.ma.MaskedArray) and not takes_mask:
        raise TypeError(f"{op.__name__}: 'out' must be a masked array, or the mask would be lost")
    if np.shape(out) != result.shape:
        raise ValueError(f"{op.__name__}: 'out' has shape {np.shape(out)}, not {result.shape}")
    np.copyto(np.asarray(asarray(out, copy=False)), np.asarray(result), casting="same_kind")
    if takes_mask:
        out.mask = np.ma.getmaskarray(result)
    return out
