"""Chooses the inputs that the rows of a gradient share.

A gradient op for one row writes a whole gradient of each input, for each row. That is wasteful for
a table of which a row reads little, and for a matrix, whose gradient over many rows is one product.
A small input is better left alone, because only the op for one row runs rows in SIMD lanes. So is a
series that a recurrence reads whole: sharing it makes GARCH's gradient 8 times slower."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from opsmith.codegen.derivative import Places
from opsmith.runtime.gradient.facts import Shape
from opsmith.runtime.gradient.frames import Dims, Frame

_SMALL = 64  # elements, as OPSMITH_TINY_MATRIX
_TABLE_RATIO = 4  # a table has more than this many elements for each one that a row has of its own


class Uses(NamedTuple):
    """What the op's kernel does with its inputs."""

    matrices: Collection[int]  # those that go into the matrix of a product
    tables: Collection[int]  # those that it only looks values up in
    is_recurrent: bool  # so that its only vectors are rows in step


class Sharing(NamedTuple):
    places: Places = ()
    merged: Dims = frozenset()  # the dimensions of the batch that become the rows


def _count(batch: Shape, dims: Dims) -> int:
    return math.prod(batch[d] for d in dims)


def may_be_shared(x: Frame, batch: Shape) -> bool:
    return x.core_size > _SMALL and bool(x.repeated_in(batch))


def choose_sharing(
    batch: Shape,
    inputs: Mapping[int, Frame],
    results: Sequence[Frame],
    wrt: Collection[int],
    find_uses: Callable[[], Uses],
) -> Sharing:
    repeated = {k: x.repeated_in(batch) for k, x in inputs.items()}
    candidates = [k for k, x in inputs.items() if may_be_shared(x, batch)]
    if not candidates or 0 in batch:
        return Sharing()

    def dwarfs_a_row(k: int) -> bool:
        varying = [x for j, x in inputs.items() if repeated[k] - repeated[j]]
        return inputs[k].core_size > _TABLE_RATIO * sum(x.core_size for x in (*varying, *results))

    def cost(sharing: Sharing, places: Sequence[int]) -> float:
        rows = _count(batch, sharing.merged)
        return sum(inputs[k].core_size / (rows if k in sharing.places else 1) for k in places)

    matrices, tables, is_recurrent = find_uses()
    large = [k for k in candidates if k in matrices or dwarfs_a_row(k)]
    large.sort(key=lambda k: (k in wrt or k in matrices, inputs[k].core_size), reverse=True)
    gains = (k in matrices or (k in wrt and (k in tables or not is_recurrent)) for k in large)
    if not any(gains):
        return Sharing()
    chosen = Sharing((large[0],), repeated[large[0]])
    for k in large[1:]:
        # Either the rows share it or each has its own. Anything else would copy it for each row.
        options = (
            Sharing((*chosen.places, k), chosen.merged & repeated[k]),
            Sharing(chosen.places, chosen.merged - repeated[k]),
        )
        chosen = min((each for each in options if each.merged), key=lambda each: cost(each, large))
    return Sharing(tuple(sorted(chosen.places)), chosen.merged)


def sharing_of(batch: Shape, inputs: Mapping[int, Frame], places: Places) -> Sharing:
    """For an op that is compiled already. Nothing is shared if the call has no such rows."""
    merged = frozenset(d for d, length in enumerate(batch) if length > 1)
    merged = merged.intersection(*(inputs[k].repeated_in(batch) for k in places if k in inputs))
    return Sharing(places, merged) if merged else Sharing()
