"""Where a call's rows lie and what shapes its results have, for arrays with no elements yet.

The runtime does this for real arrays. Here a length may be one of torch's symbols, or the NaN of
Dask's unknown chunks."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self, TypeVar

from numpy.lib.array_utils import normalize_axis_tuple

from opsmith.runtime.ecosystem.calls import Call

T = TypeVar("T")
Shape = tuple[Any, ...]

_SIZE_FUNCTIONS: Mapping[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs}


@dataclass(frozen=True)
class Layout:
    """Core dimensions make up a row or a matrix. The others are outer ones, which broadcast."""

    call: Call
    axes: tuple[int, ...] | None  # the call's `axis`; None for all, and for an op that has none
    cores: tuple[tuple[int, ...], ...]  # of each array
    ndims: tuple[int, ...]

    @classmethod
    def of(cls, call: Call, ndims: Sequence[int]) -> Self:
        axes, ranks = _axes(call), [len(dims) for dims in _dims_of_arrays(call)]
        most = max((ndim for ndim, rank in zip(ndims, ranks) if rank), default=0)
        has_row_result = any(result["dims"] for result in call.entry["results"])
        cores = []
        for name, ndim, rank in zip(call.names, ndims, ranks):
            if ndim < rank and "axis_none" not in call.entry["flags"]:
                raise ValueError(f"{call.name}: '{name}' needs {rank} dimensions, but has {ndim}")
            if not rank or "has_axis" not in call.entry["flags"]:
                core = tuple(range(ndim - rank, ndim))
            elif axes is None or (ndim == 1 and (has_row_result or most > 1)):
                core = tuple(range(ndim))
            else:
                core = tuple(sorted(normalize_axis_tuple(axes, ndim, call.name)))
            if rank and has_row_result and len(core) != rank:
                raise ValueError(f"{call.name}: 'axis' must name one axis of '{name}'")
            cores.append(core)
        return cls(call, axes, tuple(cores), tuple(ndims))

    @property
    def row_ndim(self) -> int:
        """Over how many dimensions a row is spread."""
        return max(map(len, self.cores)) if self.axes is None else len(self.axes)

    @property
    def keeps_dims(self) -> bool:
        return "has_keepdims" in self.call.entry["flags"] and bool(
            self.call.options.get("keepdims")
        )

    def on_last_axes(self) -> Call:
        """The call for arrays whose core dimensions have been moved to the end. It keeps none."""
        call = self.call.with_options(keepdims=False) if self.keeps_dims else self.call
        if "has_axis" not in call.entry["flags"]:
            return call
        return call.with_options(axis=-1 if self.row_ndim == 1 else (*range(-self.row_ndim, 0),))

    def arrange(self, outer: Sequence[T], core: Sequence[T]) -> tuple[T, ...]:
        """A result's dimensions in their order. `core` may be those that `keepdims` keeps."""
        if self.axes is None or len(core) != len(self.axes):
            return (*outer, *core)
        arranged = list(outer)
        places = normalize_axis_tuple(self.axes, len(outer) + len(core), self.call.name)
        for place, item in zip(sorted(places), core):
            arranged.insert(place, item)
        return tuple(arranged)

    def core_shapes(
        self, shapes: Sequence[Shape], functions: Mapping[str, Any] = _SIZE_FUNCTIONS
    ) -> list[Shape]:
        """The lengths of each result's own row or matrix."""
        entry = self.call.entry
        known = {size: length for size, length in entry["sizes"].items() if length >= 0}
        for dims, core, shape in zip(_dims_of_arrays(self.call), self.cores, shapes):
            lengths = [shape[axis] for axis in core]
            for size, length in zip(dims, [prod(lengths)] if len(dims) == 1 else lengths):
                if _differ(known.setdefault(size, length), length):
                    raise ValueError(f"{entry['name']}: size {size} is {known[size]} and {length}")
        for parameter in entry["parameters"]:
            value = self.call.options.get(parameter["name"], parameter["default"])
            if value is None:
                raise TypeError(f"{entry['name']}: the parameter '{parameter['name']}' is missing")
            known[parameter["name"]] = value
        return [
            tuple(self._length(size, known, functions) for size in result["dims"])
            for result in entry["results"]
        ]

    def _length(self, size: str, known: dict[str, Any], functions: Mapping[str, Any]) -> Any:
        # The loader lets nothing into a size but arithmetic on names and these functions.
        length = known[size] if size in known else eval(size, {"__builtins__": functions}, known)
        if length < 0:
            raise ValueError(f"{self.call.name}: size {size} is negative: {length}")
        return length

    def outer_shape(self, shapes: Sequence[Shape]) -> Shape:
        outer: list[Any] = []
        for core, shape in zip(self.cores, shapes):
            lengths = [length for axis, length in enumerate(shape) if axis not in core]
            outer[:0] = [1] * (len(lengths) - len(outer))
            for axis, length in enumerate(lengths, len(outer) - len(lengths)):
                if outer[axis] == 1:
                    outer[axis] = length
                elif length != 1 and _differ(outer[axis], length):
                    listed = " and ".join(str(tuple(each)) for each in shapes)
                    raise ValueError(f"{self.call.name}: shapes {listed} don't broadcast")
        return tuple(outer)

    def result_shapes(
        self, shapes: Sequence[Shape], functions: Mapping[str, Any] = _SIZE_FUNCTIONS
    ) -> list[Shape]:
        outer = self.outer_shape(shapes)
        kept = (1,) * self.row_ndim if self.keeps_dims else ()
        return [self.arrange(outer, core or kept) for core in self.core_shapes(shapes, functions)]


def _differ(left: Any, right: Any) -> bool:
    return bool(left < right or left > right)  # false for NaN


def _dims_of_arrays(call: Call) -> list[tuple[str, ...]]:
    dims = {operand["name"]: operand["dims"] for operand in call.entry["inputs"]}
    return [dims[name] for name in call.names]


def _axes(call: Call) -> tuple[int, ...] | None:
    if "has_axis" not in call.entry["flags"]:
        return None
    axis = call.options.get("axis", call.entry["default_axis"])
    if axis is not None and not isinstance(axis, tuple | list):
        return (operator.index(axis),)
    if "axis_none" not in call.entry["flags"]:
        raise TypeError(f"{call.name}: 'axis' must be one integer, not None or a tuple")
    return None if axis is None else tuple(map(operator.index, axis))
