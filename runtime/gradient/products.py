"""Runs the gradient of rows that share a matrix, so that the matrix's gradient is one product."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from opsmith.runtime import _core
from opsmith.runtime._core import Op, Tensor
from opsmith.runtime.gradient.facts import Operand, Shape, facts_of
from opsmith.runtime.gradient.sums import Layout, run_summed, summed_to


def _leading(shape: Shape, rank: int, ndim: int) -> Shape:
    """The dimensions that broadcast, with ones in front of them to make `ndim`."""
    return ((1,) * (ndim + rank - len(shape)) + shape)[:ndim]


def run_as_product(
    gradient: Op,
    of_rows: Op,
    operands: Mapping[str, Operand],
    parameters: Mapping[str, Any],
    wanted: Sequence[Layout | None],
) -> list[Tensor | None] | None:
    """As `run_summed` of `gradient`. None unless the last dimensions are rows that share matrices.

    `of_rows` takes the same operands, with one more dimension in each that is not such a matrix.
    """
    one, many = facts_of(gradient), facts_of(of_rows)
    index, layouts, _ = gradient._plan(**operands, **parameters)
    shape = layouts[0][0][: len(layouts[0][0]) - one.result_ranks[0]]
    dtypes = one.entry["kernels"][index][1]
    given = [
        (name, x if isinstance(x, Tensor) else _core.asarray(x, dtype=dtype), rank, rank == other)
        for name, dtype, rank, other in zip(one.inputs, dtypes, one.input_ranks, many.input_ranks)
        if (x := operands.get(name)) is not None
    ]
    matrices = [_leading(x.shape, rank, len(shape)) for _, x, rank, is_matrix in given if is_matrix]
    cut = max((d + 1 for own in matrices for d, n in enumerate(own) if n != 1), default=0)
    rows = (*shape[:cut], math.prod(shape[cut:]))
    if rows[-1] < 2 or not math.prod(rows):
        return None

    def regrouped(own: Shape, rank: int, is_matrix: bool) -> Shape:
        leading = _leading(own, rank, len(shape))[:cut] if is_matrix else rows
        return (*leading, *own[len(own) - rank :])

    def operand(x: Tensor, rank: int, is_matrix: bool) -> Tensor:
        whole = x if is_matrix else _core.broadcast_to(x, (*shape, *x.shape[x.ndim - rank :]))
        return _core.reshape(whole, regrouped(x.shape, rank, is_matrix))

    results = [
        (layout, rank, rank == other)
        for layout, rank, other in zip(wanted, one.result_ranks, many.result_ranks)
    ]
    grouped = {name: operand(x, rank, is_matrix) for name, x, rank, is_matrix in given}
    asked = [
        layout and (regrouped(layout[0], rank, is_matrix), dtype)
        for (layout, rank, is_matrix), (_, dtype) in zip(results, layouts)
    ]

    def restored(x: Tensor, own: Shape, rank: int, is_matrix: bool) -> Tensor:
        whole = own if is_matrix else (*shape, *own[len(own) - rank :])
        return summed_to(_core.reshape(x, whole), own)

    found = run_summed(of_rows, grouped, parameters, asked)
    return [
        restored(x, layout[0], rank, is_matrix) if x is not None and layout else None
        for x, (layout, rank, is_matrix) in zip(found, results)
    ]
