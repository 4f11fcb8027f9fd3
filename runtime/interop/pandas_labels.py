"""Aligns pandas objects. Axes pair by label if they have one role in the call, and only then."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.labels import are_permutations
from opsmith.runtime.interop.planner import Role, outline

LABELLED = (pd.Series, pd.DataFrame)
Axis = tuple[int, int]  # an array's position among the call's, and one of its axes


class Alignment:
    def __init__(self, call: Call, arrays: Sequence[Any]) -> None:
        self.plan = outline(call, [x.ndim for x in arrays])
        self._given = arrays
        self._labels: dict[Hashable, Any] = {}
        # For each array, how each axis that changes is rearranged: see `labels.unalign`.
        self.indexers: list[dict[int, Any]] = [{} for _ in arrays]
        self.arrays = list(arrays)
        for group, axes in self._groups().items():
            labels, indexers = self._join(axes)
            self._labels[group] = labels
            for (position, axis), indexer in zip(axes, indexers):
                if indexer is not None:
                    self.indexers[position][axis] = indexer
                if indexer is not None or not self._index((position, axis)).equals(labels):
                    self.arrays[position] = _take(self.arrays[position], axis, indexer, labels)

    def _index(self, axis: Axis) -> Any:
        return self._given[axis[0]].axes[axis[1]]

    def _groups(self) -> dict[Hashable, list[Axis]]:
        """The axes that pair with one another."""
        by_role: dict[Role, list[Axis]] = defaultdict(list)
        for position, (x, operand) in enumerate(zip(self._given, self.plan.inputs)):
            for axis, role in operand.roles.items() if isinstance(x, LABELLED) else ():
                by_role[role].append((position, axis))
        groups: dict[Hashable, list[Axis]] = {}
        for role, axes in by_role.items():
            rows = self._unrelated_rows(axes)
            groups[role] = [axis for axis in axes if axis not in rows]
            if rows:
                groups[role, "rows"] = rows
        return groups

    def _unrelated_rows(self, axes: Sequence[Axis]) -> list[Axis]:
        """A frame for `m[n, n]` may label its rows and its columns with different things. They
        then stay apart, and any other axis goes with the columns unless it has the rows' labels."""
        squares = [position for position, axis in axes if axis == 0 and (position, 1) in axes]
        unlike = [k for k in squares if not _are_alike(*self._given[k].axes)]
        if not unlike:
            return []
        rows = self._given[unlike[0]].index
        others = (a for a in axes if a[0] not in squares and _are_alike(self._index(a), rows))
        return sorted([*((position, 0) for position in squares), *others])

    def _join(self, axes: Sequence[Axis]) -> tuple[Any, list[Any]]:
        """The union of the axes' labels, and each one's indexer, or None if it needs none."""
        order = list(axes)
        leaders = order
        if not self.plan.call.is_elementwise:
            # The result has no labels to show a new order, so a Series doesn't reorder a frame.
            order.sort(key=lambda axis: -self._given[axis[0]].ndim)
            most = self._given[order[0][0]].ndim
            leaders = [(k, axis) for k, axis in order if self._given[k].ndim == most]
            leaders = [(k, axis) for k, axis in leaders if (k, axis - 1) not in leaders]
        labels, indexers = self._index(order[0]), dict.fromkeys(axes)
        for count, axis in enumerate(order[1:], 1):
            index = self._index(axis)
            if labels.equals(index):
                continue
            labels, earlier, indexers[axis] = _join_two(labels, index, sort=axis in leaders)
            for other in order[:count] if earlier is not None else ():
                old = indexers[other]
                indexers[other] = earlier if old is None else np.append(old, -1)[earlier]
        return labels, list(indexers.values())

    def labels_of(self, role: Role, own: Any) -> Any:
        """The labels of a result's axis, to which a cotangent with these labels must move."""
        rows = self._labels.get((role, "rows"))
        return rows if rows is not None and _are_alike(own, rows) else self._labels.get(role, own)


def _are_alike(left: Any, right: Any) -> bool:
    return bool(left.equals(right)) or are_permutations(left, right)


def _join_two(left: Any, right: Any, sort: bool) -> tuple[Any, Any, Any]:
    """As pandas aligns two indexes. Without `sort`, the labels that only `right` has come last."""
    if sort:
        return tuple(left.join(right, how="outer", return_indexers=True))
    labels, earlier, indexer = left.join(right, how="left", return_indexers=True)
    indexer = np.arange(len(labels)) if indexer is None else indexer
    added = np.setdiff1d(np.arange(len(right)), indexer)
    if not len(added):
        return labels, earlier, indexer
    earlier = np.arange(len(labels)) if earlier is None else earlier
    absent = np.full(len(added), -1)
    return labels.append(right[added]), np.append(earlier, absent), np.append(indexer, added)


def _take(x: Any, axis: int, indexer: Any, labels: Any) -> Any:
    if indexer is not None:
        x = x.set_axis(pd.RangeIndex(x.shape[axis]), axis=axis).reindex(indexer, axis=axis)
    return x.set_axis(labels, axis=axis)
