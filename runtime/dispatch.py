"""Calls in which an argument belongs to another array library, and calls that torch traces.

No library is imported here: one that the user hasn't imported has made no argument."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from opsmith.runtime._core import DType, Op, asarray, bind_call
from opsmith.runtime.library import standard

if TYPE_CHECKING:
    from opsmith.runtime.ecosystem.calls import Call

# From the outermost wrapper in: each may hold those after it, and calls the op again on them.
_CLASSES = {
    "xarray": ("DataArray", "Dataset", "Variable"),
    "dask.array": ("Array",),
    "pandas": ("Series", "DataFrame", "Index", "api.extensions.ExtensionArray"),
    "numpy.ma": ("MaskedArray",),
}

_call_in_c = Op.__call__


def call(op: Op, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Called by an op when an input or `out` is not a tensor, plain NumPy array, number or list."""
    if sys.modules.get("torch") and _torch_calls().has_tensor(op, args, kwargs):
        return _torch_calls().apply(op, args, kwargs)
    from opsmith.runtime.ecosystem.calls import Call, as_tuple

    pending, arrays = Call.split(op, args, kwargs)
    outs = as_tuple(kwargs.get("out"))
    types = {library: _types_of(library) for library in _CLASSES if sys.modules.get(library)}
    library = next((name for name in types if _has(arrays, types[name])), None)
    wrappers = tuple(kind for name in types if name != "numpy.ma" for kind in types[name])
    if _has(outs, wrappers) or (library == "dask.array" and _has(outs, (np.ndarray,))):
        raise TypeError(f"{op.__name__}: out= can't be used with lazy or labelled results")
    if library is None and not _has(outs, types.get("numpy.ma", ())):
        return op._call_direct(*args, **kwargs)
    known = (*wrappers, np.ndarray)
    arrays = [x if isinstance(x, known) else np.asarray(asarray(x)) for x in arrays]
    results = _apply(library, types, pending, arrays)
    if kwargs.get("out") is not None:
        results = tuple(_deliver(op, result, out) for result, out in zip(results, outs))
    return op._results(results)


def astype(x: Any, dtype: DType, copy: bool, out: Any) -> Any:
    """Called by `astype` on another library's array, whose kind a kernel op knows how to keep."""
    name = str(getattr(x, "dtype", "")).removeprefix("torch.")
    if not copy and out is None and name == dtype.name:
        return x
    return standard._astype(x, dtype=dtype, out=out)


@cache
def _torch_calls() -> Any:
    from opsmith.runtime.ecosystem import torch_calls

    return torch_calls


def _types_of(library: str) -> tuple[type, ...]:
    # A module that another thread is still importing may lack them, and has no instances yet.
    found: list[Any] = []
    for path in _CLASSES[library]:
        found.append(sys.modules[library])
        for name in path.split("."):
            found[-1] = getattr(found[-1], name, None)
    return tuple(kind for kind in found if kind)


def _has(values: Sequence[Any], types: tuple[type, ...]) -> bool:
    return any(isinstance(value, types) for value in values)


def _apply(
    library: str | None, types: dict[str, tuple[type, ...]], pending: "Call", arrays: list[Any]
) -> tuple[Any, ...]:
    from opsmith.runtime.ecosystem import calls, labelled, masked

    if _has(arrays, types.get("numpy.ma", ())):
        masked.refuse_rows(pending)
    if library == "xarray":
        from opsmith.runtime.ecosystem import xarray_objects

        return xarray_objects.apply(pending, arrays, types[library])
    if library == "dask.array":
        from opsmith.runtime.ecosystem import dask_arrays

        return dask_arrays.apply(pending, arrays)
    if library == "pandas":
        return labelled.apply_to_pandas(pending, arrays, types[library])
    return masked.apply(pending, arrays) if library else calls.as_tuple(pending(*arrays))


def _deliver(op: Op, result: Any, out: Any) -> Any:
    if out is None:
        return result
    takes_mask = isinstance(out, np.ma.MaskedArray)
    if isinstance(result, np.ma.MaskedArray) and not takes_mask:
        raise TypeError(f"{op.__name__}: 'out' must be a masked array, or the mask would be lost")
    if np.shape(out) != result.shape:
        raise ValueError(f"{op.__name__}: 'out' has shape {np.shape(out)}, not {result.shape}")
    np.copyto(np.asarray(asarray(out, copy=False)), np.asarray(result), casting="same_kind")
    if takes_mask:
        out.mask = np.ma.getmaskarray(result)
    return out


def _call_in_python(op: Op, /, *args: Any, **kwargs: Any) -> Any:
    """What `torch.compile` reads in place of the C function, which it can't trace."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.compiler.is_dynamo_compiling():
        from opsmith.runtime.ecosystem import torch_calls

        if torch_calls.has_tensor(op, args, kwargs):
            return torch_calls.apply(op, args, kwargs)
    return _call_in_c(op, *args, **kwargs)


def _torch_op(op: Op) -> Any:
    """The op as an operator of `torch.library`."""
    from opsmith.runtime.ecosystem import torch_library

    return torch_library.operator_of(op)


bind_call(_call_in_python)
Op.torch_op = property(_torch_op)  # type: ignore[assignment, method-assign]
