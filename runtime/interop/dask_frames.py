"""Dask's Series and DataFrames. Each task calls the op on pandas objects, which do the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dask_expr import expr

from opsmith.runtime.interop import masked, nullable
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.libraries import has, is_masked
from opsmith.runtime.interop.pandas_dtypes import numeric
from opsmith.runtime.interop.planner import Operand, Role, Spec, outline, plan

_FRAMES = (dd.Series, dd.DataFrame)


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    return _elementwise(call, arrays) if call.is_elementwise else _on_rows(call, arrays)


@dataclass(frozen=True)
class _Task:
    """One result of a call, as a function of its lazy arrays."""

    call: Call
    bound: tuple[Any, ...]  # the call's arrays, with None for each that is lazy
    position: int

    def __call__(self, *computed: Any) -> Any:
        rest = iter(computed)
        arrays = (next(rest) if x is None else x for x in self.bound)
        return as_tuple(self.call(*arrays))[self.position]

    def __dask_tokenize__(self) -> object:
        return dask.base.tokenize(self.call, self.bound, self.position)


def _split(call: Call, arrays: Sequence[Any]) -> tuple[list[_Task], list[Any]]:
    """A task for each result, and the arguments that they take."""
    bound = tuple(None if dask.is_dask_collection(x) else x for x in arrays)
    tasks = [_Task(call, bound, position) for position in range(len(call.entry["results"]))]
    return tasks, list(filter(dask.is_dask_collection, arrays))


def _elementwise(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    ndim = max(x.ndim for x in arrays if isinstance(x, (*_FRAMES, pd.DataFrame)))
    if any(x.ndim > ndim for x in arrays):
        raise ValueError(f"{call.name}: an array has more dimensions than the Dask frame")
    long = [k for k, x in enumerate(arrays) if x.ndim == ndim and _runs_along_index(x)]
    stand_ins = [_stand_in(x, k in long, arrays[long[0]]) for k, x in enumerate(arrays)]
    metas = as_tuple(call(*stand_ins))
    partitioned = _partitioned_alike([arrays[k] for k in long])
    cut = dict(zip(long, partitioned or ()))
    tasks, lazy = _split(call, [cut.get(k, _whole(x)) for k, x in enumerate(arrays)])
    # `map_partitions` wants a frame first, and takes its divisions.
    leader = partitioned[0] if partitioned else next(x for x in lazy if isinstance(x, _FRAMES))
    keeps_index = bool(partitioned) and not isinstance(leader, dd.Index)
    return tuple(
        dd.map_partitions(
            _after_first,
            leader,
            task,
            *lazy,
            meta=meta,
            token=call.name,
            transform_divisions=False,
            clear_divisions=not keeps_index,
        )
        for task, meta in zip(tasks, metas)
    )


def _after_first(_: Any, task: _Task, *computed: Any) -> Any:
    return task(*computed)


def _runs_along_index(x: Any) -> bool:
    return isinstance(x, (*_FRAMES, pd.Series, pd.DataFrame)) or x.shape[0] != 1


def _stand_in(x: Any, is_long: bool, frame: Any) -> Any:
    """An array of the same kind and dtypes, with no rows, so that the op runs on no element."""
    if isinstance(x, dd.Series) and not is_long:  # it has a value for each column, as a mean has
        return pd.Series(0, frame.columns).astype(x.dtype)
    if has([x], "dask.dataframe"):
        return x._meta
    if isinstance(x, da.Array):
        shape = (0, *x.shape[1:]) if is_long else x.shape
        return (np.ma.zeros if is_masked(x) else np.zeros)(shape, x.dtype)
    return getattr(x, "iloc", x)[:0] if is_long else x


def _partitioned_alike(arrays: Sequence[Any]) -> list[Any] | None:
    """With each label in the same partition of all, or None if nothing says where the labels are.

    Dask's own ufuncs would pair such partitions by position."""
    first = arrays[0]
    if not all(isinstance(x, _FRAMES) for x in arrays):
        return None
    is_one_table = expr.are_co_aligned(*(x.expr for x in arrays))
    if is_one_table and all(x.divisions == first.divisions for x in arrays):
        return list(arrays)
    if not all(x.known_divisions for x in arrays) or any(isinstance(x, dd.Index) for x in arrays):
        return None
    divisions = sorted({label for x in arrays for label in x.divisions})
    divisions = divisions * 2 if len(divisions) == 1 else divisions
    return [x.repartition(divisions=divisions, force=True) for x in arrays]


def _whole(x: Any) -> Any:
    """In a form that every task gets all of."""
    if isinstance(x, _FRAMES):
        return x.repartition(npartitions=1)
    return dask.delayed(np.asanyarray)(x) if isinstance(x, da.Array) else x


def _on_rows(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    """The results are Dask arrays, as those for pandas are NumPy's."""
    if any(map(is_masked, arrays)):
        masked.refuse_rows(call)
    is_lone = sum(isinstance(x, (*_FRAMES, pd.Series, pd.DataFrame)) for x in arrays) == 1
    planned = plan(call, [_spec(call, x, is_lone) for x in arrays])
    tasks, lazy = _split(call, arrays)
    role = _role_of_partitions(call, arrays, planned.results)
    pieces = [lazy] if role is None else _by_partition(lazy)
    results = []
    for task, result in zip(tasks, planned.results):
        function = dask.delayed(_as_array, pure=True)
        blocks = [
            da.from_delayed(function(task, *piece), result.shape, result.dtype.dtype)
            for piece in pieces
        ]
        axes = [axis for axis, each in result.roles.items() if each == role]
        joined = da.concatenate(blocks, *axes, allow_unknown_chunksizes=True) if axes else blocks[0]
        results.append(joined)
    return tuple(results)


def _as_array(task: _Task, *computed: Any) -> Any:
    return np.asarray(task(*computed))


def _spec(call: Call, x: Any, is_lone: bool) -> Spec:
    """Lengths that alignment may change are unknown, as that of a Dask frame's index is."""
    if not has([x], "dask.dataframe", "pandas"):
        return Spec(x.shape, x.dtype)
    if not x.ndim:
        return Spec((), np.asarray(x._meta).dtype)
    empty = x._meta if isinstance(x, _FRAMES) else getattr(x, "iloc", x)[:0]
    dtype = nullable.to_numpy(numeric(call.name, empty)).dtype
    return Spec((math.nan, *(n if is_lone else math.nan for n in empty.shape[1:])), dtype)


def _role_of_partitions(
    call: Call, arrays: Sequence[Any], results: Sequence[Operand]
) -> Role | None:
    """That of a frame's index, if each partition holds whole rows and needs no other's data."""
    inputs = outline(call, [x.ndim for x in arrays]).inputs
    frames = [k for k, x in enumerate(arrays) if isinstance(x, _FRAMES)]
    if len(frames) != 1:
        return None
    role = inputs[frames[0]].roles[0]
    is_shared = sum(role in x.roles.values() for x in inputs) > 1
    # A missing value would make floats of its own partition's integers only.
    may_differ = nullable.is_nullable(arrays[frames[0]]._meta) and any(
        x.dtype.kind not in ("floating", "complex") for x in results
    )
    return None if role.size is not None or is_shared or may_differ else role


def _by_partition(lazy: Sequence[Any]) -> list[list[Any]]:
    (frame,) = (x for x in lazy if isinstance(x, _FRAMES))
    return [[part if x is frame else x for x in lazy] for part in frame.to_delayed()]
