"""Runs a gradient op, and sums its results along the dimensions in which inputs broadcast."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op, Tensor
from opsmith.runtime.gradient.facts import Operand, Shape, facts_of
from opsmith.runtime.library import standard

Layout = tuple[Shape, DType]
Chunk = tuple[slice, ...]

# The elements of a result that are made at a time, to be summed while they are in the cache.
_CHUNK_SIZE = 2**18
_ALL = slice(None)


def _chunks(shape: Shape, row_size: int) -> Iterator[Chunk]:
    """Splits a shape into blocks of whole rows."""
    room, steps = max(_CHUNK_SIZE // row_size, 1), []
    for length in reversed(shape):
        steps.append(min(length, room))
        room //= steps[-1]
    pairs = zip(shape, reversed(steps))
    return product(*([slice(k, k + step) for k in range(0, n, step)] for n, step in pairs))


def _part(x: Tensor, rank: int, chunk: Chunk) -> Tensor:
    own = chunk[len(chunk) + rank - x.ndim :]
    return x[tuple([_ALL if length == 1 else part for length, part in zip(x.shape, own)])]


def summed_to(x: Tensor, shape: Shape) -> Tensor:
    if x.shape == shape:
        return x
    padded = (1,) * (x.ndim - len(shape)) + shape
    axes = tuple([axis for axis, length in enumerate(x.shape) if length != padded[axis]])
    return _core.reshape(standard.sum(x, axis=axes) if axes else x, shape)


def _several(results: Tensor | tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return results if isinstance(results, tuple) else (results,)


def run_summed(
    op: Op,
    operands: Mapping[str, Operand],
    parameters: Mapping[str, Any],
    wanted: Sequence[Layout | None],
) -> list[Tensor | None]:
    """Each result that is wanted, summed to its shape, in its dtype or a wider one."""
    _, layouts, _ = op._plan(**operands, **parameters)
    size = max([math.prod(shape) for shape, _ in layouts])
    if size > _CHUNK_SIZE and layouts != tuple(wanted):
        return _run_in_chunks(op, operands, parameters, wanted, [shape for shape, _ in layouts])
    results = _several(op(**operands, **parameters))
    return [summed_to(x, layout[0]) if layout else None for x, layout in zip(results, wanted)]


def _run_in_chunks(
    op: Op,
    operands: Mapping[str, Operand],
    parameters: Mapping[str, Any],
    wanted: Sequence[Layout | None],
    shapes: Sequence[Shape],
) -> list[Tensor | None]:
    """No result that is summed, rounded or dropped ever exists at its full size."""
    facts = facts_of(op)
    ndim = len(shapes[0]) - facts.result_ranks[0]
    whole: dict[int, Tensor] = {}
    totals: dict[int, Tensor] = {}
    for position, layout in enumerate(wanted):
        if layout and math.prod(layout[0]) == math.prod(shapes[position]):
            whole[position] = _core.empty(shapes[position], dtype=layout[1])
        elif layout:
            totals[position] = _core.zeros(layout[0], dtype=_core.dtypes["float64"])
    given = [
        (name, operands.get(name), rank) for name, rank in zip(facts.inputs, facts.input_ranks)
    ]
    split = [(name, x, rank) for name, x, rank in given if isinstance(x, Tensor) and x.ndim > rank]
    arguments = {**operands, **parameters}
    row_size = max(math.prod(shape[ndim:]) for shape in shapes)
    for chunk in _chunks(shapes[0][:ndim], row_size):
        arguments.update({name: _part(x, rank, chunk) for name, x, rank in split})
        out = tuple([whole[k][chunk] if k in whole else None for k in range(len(shapes))])
        results = _several(op(**arguments, out=out))
        for position, total in totals.items():
            target = _part(total, facts.result_ranks[position], chunk)
            standard.add(target, summed_to(results[position], target.shape), out=target)
    found = whole | totals
    return [summed_to(found[k], layout[0]) if layout else None for k, layout in enumerate(wanted)]
