"""Pairs xarray objects for a call: which named dimension is which size, and what results' are."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, NamedTuple

import xarray as xr
from numpy.exceptions import AxisError

from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.labels import are_permutations
from opsmith.runtime.interop.planner import Plan, Role, outline

Names = list[Hashable]


class _Dim(NamedTuple):
    """A core dimension. One name under two roles is two dimensions, which don't align."""

    role: Role
    name: Hashable


class Pairing:
    """Takes DataArrays and unlabelled arrays. The latter keep their places, and have no names."""

    def __init__(self, call: Call, arrays: Sequence[Any]) -> None:
        self.labelled = {k: x for k, x in enumerate(arrays) if isinstance(x, xr.DataArray)}
        self.plan = _outline(call, arrays)
        found = _find_cores(self.plan, self.labelled)
        own = {k: [x for x in self.labelled[k].dims if x not in core] for k, core in found.items()}
        self.outer: Names = list(dict.fromkeys(name for names in own.values() for name in names))
        dims = self._identify(found)
        names = self._name_apart(dims)
        # For each labelled array, the new name of each core dimension, in the declared order.
        self.renames = {k: {x: names[dim] for x, dim in zip(found[k], dims[k])} for k in found}
        self.result_cores, self.resized = self._name_result_cores(dims, names)
        renamed = [_renamed(x, self.renames[k]) for k, x in self.labelled.items()]
        join = xr.get_options()["arithmetic_join"]
        aligned = xr.align(*renamed, join=join, copy=False) if len(renamed) > 1 else renamed
        self.labelled = dict(zip(self.labelled, aligned))
        self._kept = max(found.values(), key=len)
        # Outer dimensions broadcast by name, so results may have more than any input.
        ndims = [len(x.shape) for x in self.plan.inputs]
        for k in self.labelled:
            ndims[k] = len(self.outer) + len(self.plan.inputs[k].core)
        self.results = outline(call, ndims).results

    def result_dims(self, position: int) -> tuple[Hashable, ...]:
        result = self.results[position]
        core = self.result_cores[position] if result.sizes else self._kept[: len(result.core)]
        return result.arrange(self.outer, core)

    def _identify(self, cores: dict[int, Names]) -> dict[int, list[_Dim]]:
        """Dimensions of one size pair by label under different names too, if they share labels."""
        dims = {k: list(map(_Dim, self.plan.inputs[k].core_roles, cores[k])) for k in cores}
        indexed: dict[Role, list[tuple[int, int]]] = defaultdict(list)
        for k in dims:
            for position, dim in enumerate(dims[k]):
                if dim.name in self.labelled[k].indexes:
                    indexed[dim.role].append((k, position))
        for role, ((first, first_place), *others) in indexed.items():
            leader = dims[first][first_place]
            labels = self.labelled[first].indexes[leader.name]
            is_square = any(self.plan.inputs[k].core_roles.count(role) > 1 for k in dims)
            for k, position in others:
                x, name = self.labelled[k], dims[k][position].name
                index = x.indexes[name]
                if not is_square and overlap(index, labels):
                    dims[k][position] = leader
                elif is_square and not index.equals(labels) and are_permutations(index, labels):
                    # A matrix can't have one name twice, so `align` can't do this.
                    self.labelled[k] = x.isel({name: index.get_indexer(labels)})
        return dims

    def _name_apart(self, dims: dict[int, list[_Dim]]) -> dict[_Dim, Hashable]:
        """Outer dimensions keep their names, and after them those that a result has."""
        declared = self.plan.call.entry["results"]
        fallbacks: dict[int | None, str] = {}
        for result in declared:
            for position, size in enumerate(result["dims"]):
                fallbacks.setdefault(size, f"{result['name']}_dim{position}")
        distinct = dict.fromkeys(dim for core in dims.values() for dim in core)
        given = {name for x in self.labelled.values() for name in (*x.dims, *x.coords)}
        names: dict[_Dim, Hashable] = {}
        for dim in sorted(distinct, key=lambda dim: dim.role.size not in fallbacks):
            taken = {*self.outer, *names.values()}
            stem = fallbacks.get(dim.role.size, str(dim.name))
            names[dim] = _unused(stem, taken | given) if dim.name in taken else dim.name
        return names

    def _name_result_cores(
        self, dims: dict[int, list[_Dim]], names: dict[_Dim, Hashable]
    ) -> tuple[list[Names], set[Hashable]]:
        """The names of each result's core dimensions, and those whose labels no longer hold."""
        by_size: dict[int | None, Hashable] = {}
        for own in dims.values():
            by_size = {dim.role.size: names[dim] for dim in own} | by_size
        sizes = {size for result in self.plan.results for size in result.sizes}
        resized = set()
        # A row that only changes its length, as in a moving average, keeps its name.
        is_renamed = any(dim.name != name for dim, name in names.items())
        if len(by_size) == len(sizes) == 1 and sizes != by_size.keys() and not is_renamed:
            resized = set(by_size.values())
            by_size = dict(zip(sizes, resized))
        taken = {*self.outer, *names.values()}
        result_cores = []
        for result in self.plan.call.entry["results"]:
            core: Names = []
            for position, size in enumerate(result["dims"]):
                is_new = size not in by_size or by_size[size] in core
                new = _unused(f"{result['name']}_dim{position}", taken)
                core.append(new if is_new else by_size[size])
            result_cores.append(core)
        return result_cores, resized


def _outline(call: Call, arrays: Sequence[Any]) -> Plan:
    """An input whose row is found by name may have too few dimensions for `axis`. It is then
    planned as that row alone."""
    ndims = [x.ndim for x in arrays]
    sizes = {x["name"]: x["dims"] for x in call.entry["inputs"]}
    rows = {
        k: (sizes[name], set(x.dims))
        for k, (name, x) in enumerate(zip(call.names, arrays))
        if len(sizes[name]) == 1 and isinstance(x, xr.DataArray)
    }
    try:
        return outline(call, ndims)
    except AxisError:
        for k, (size, dims) in rows.items():
            if any(size == other and dims < more for other, more in rows.values()):
                ndims[k] = min(ndims[k], 1)
        return outline(call, ndims)


def _find_cores(plan: Plan, arrays: dict[int, Any]) -> dict[int, Names]:
    """Position gives the first input of each size its dimension. Others go by its name, if they
    have it. With no `axis` in the call, an input of one dimension comes first."""
    is_lone = {k: len(plan.inputs[k].shape) == 1 for k in arrays}
    has_axis = "axis" in plan.call.options
    cores: dict[int, Names] = {}
    known: dict[Role, Hashable] = {}
    for k in sorted(arrays, key=lambda k: is_lone[k] if has_axis else not is_lone[k]):
        dims, operand = arrays[k].dims, plan.inputs[k]
        by_place = [dims[axis] for axis in operand.core]
        by_name = [known.get(role) for role in operand.core_roles]
        if len(operand.sizes) == 2 and not _goes_by_position(plan, arrays, k):
            spare = [name for name in dims if name not in by_name]
            by_name = [x if x in dims else spare.pop() for x in reversed(by_name)][::-1]
        elif len(operand.sizes) == 2:
            by_name = by_place
        is_found = len(set(by_name) & set(dims)) == len(by_place)
        cores[k] = by_name if is_found else by_place
        known = dict(zip(operand.core_roles, cores[k])) | known
    _refuse_crossed(plan, arrays, cores)
    return {k: cores[k] for k in arrays}


def _goes_by_position(plan: Plan, arrays: dict[int, Any], matrix: int) -> bool:
    """Whether a matrix's names can't tell its sizes apart: it is declared square, or has xarray's
    default names, or is one of two factors that both have the dimensions (i, j)."""
    dims, sizes = arrays[matrix].dims, plan.inputs[matrix].sizes
    return (
        sizes[0] == sizes[1]
        or dims == tuple(f"dim_{axis}" for axis in range(len(dims)))
        or any(x.dims == dims and plan.inputs[k].sizes != sizes for k, x in arrays.items())
    )


def _refuse_crossed(plan: Plan, arrays: dict[int, Any], cores: dict[int, Names]) -> None:
    for k, core in cores.items():
        for j, other in cores.items():
            outer = set(arrays[j].dims) - set(other)
            crossed = [name for name in core if name in outer]
            if crossed and plan.inputs[k].sizes == plan.inputs[j].sizes:
                call = plan.call
                raise ValueError(
                    f"{call.name}: '{call.names[k]}' runs along {crossed[0]!r}, but"
                    f" '{call.names[j]}', which has that dimension too, along {tuple(other)}"
                )


def overlap(left: Any, right: Any) -> bool:
    return bool(left.nlevels == right.nlevels and left.isin(right).any())


def _unused(stem: str, taken: set[Hashable]) -> str:
    return next(name for extra in count() if (name := stem + "_" * extra) not in taken)


def _renamed(x: Any, names: dict[Hashable, Hashable]) -> Any:
    """Other coordinates along a renamed dimension go, since their names may clash as well."""
    changed = {old: new for old, new in names.items() if old != new}
    if not changed:
        return x
    indexes = {
        new: x.indexes[old].to_flat_index() for old, new in changed.items() if old in x.indexes
    }
    along = [name for name, values in x.coords.items() if changed.keys() & set(values.dims)]
    bare = x.drop_vars(along).drop_vars(changed.values(), errors="ignore").rename(changed)
    return bare.assign_coords({new: (new, index) for new, index in indexes.items()})
