"""A container that went through `numpy.load` and `numpy.savez`, manifest and all.

Its arrays may have been changed, added or dropped on the way, with no change to the manifest. So
the arrays are the truth, and the manifest counts only for those that still have the layout that
`save` gave them. For those it brings back shared tensors, `bfloat16` and unusual names.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from opsmith.runtime._core import dtypes
from opsmith.runtime.container.contents import View, in_order
from opsmith.runtime.container.manifest import RESERVED_PREFIX, Manifest, npy_dtype
from opsmith.runtime.container.npy_files import Header, sort_out


def restore(
    listed: Manifest, arrays: Mapping[int, tuple[str, Header]]
) -> tuple[list[View], dict[str, str]]:
    """What `sort_out` gives, but with the manifest's tensors in place of the unchanged arrays."""
    positions = {f"{name}.npy": position for position, (name, _) in arrays.items()}
    views_in = defaultdict(list)
    for view in listed.views:
        views_in[view.record].append(view)
    others, restored, lost = dict(arrays), [], []
    for record, (member, name) in enumerate(listed.names.items()):
        position, views = positions.get(member), views_in[record]
        if position is not None and _is_unchanged(arrays[position][1], member, name, views):
            restored += [replace(view, record=position) for view in views]
            del others[position]
        else:
            lost += [view.name for view in views if f"{view.name}.npy" != member]
    plain, left_out = sort_out(others)
    taken = {name for name, _ in others.values()}
    places = {view.name: index for index, view in enumerate(listed.views)}
    views = [view for view in restored if view.name not in taken] + plain
    left_out |= {name: "its array was changed or dropped" for name in lost if name not in taken}
    return in_order(views, places), left_out


def _is_unchanged(header: Header, member: str, name: str, views: Sequence[View]) -> bool:
    """Whether the array is the tensor that the record is named after, or bytes under several."""
    layouts = [(npy_dtype(view.dtype), view.shape) for view in views if view.name == name]
    if member.startswith(RESERVED_PREFIX) and len(views) > 1:
        layouts.append((npy_dtype(dtypes["uint8"]), (header.data_nbytes,)))
    return not header.column_major and (header.dtype, header.shape) in layouts
