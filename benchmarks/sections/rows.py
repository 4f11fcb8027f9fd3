"""Row operations, reductions and sequential loops."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

import opsmith

from .. import row_peers
from ..inputs import FLOATS, MILLION, uniform, user_ops
from ..model import COPY, NUMBA, NUMEXPR, NUMPY, OURS, Calls, Mean, Race, Section
from ..peers import Function, bind, both_torches, plain_copy

SPAN = (-4, 4)
SQUARE = (4096, 4096)

# Each with the number of its inputs that are matrices, and that are single rows.
ROW_OPS: dict[Callable[[], dict[str, Function]], tuple[int, int]] = {
    row_peers.softmax: (1, 0),
    row_peers.layer_norm: (1, 2),
    row_peers.rms_norm: (1, 1),
    row_peers.logsumexp: (1, 0),
    row_peers.cosine_similarity: (2, 0),
}


def row_calls(op: Callable[[], dict[str, Function]], length: int) -> Calls:
    matrix_count, row_count = ROW_OPS[op]
    matrices = uniform((MILLION // length, length), "float32", *[SPAN] * matrix_count)
    functions = {name: function for name, function in op().items() if name != NUMEXPR}
    return bind(functions, [*matrices, *uniform(length, "float32", *[SPAN] * row_count)])


def reduction_calls(name: str, axis: int | None) -> Calls:
    (x,) = uniform(SQUARE, "float32", (0, 1))
    in_torch = getattr(torch, "amax" if name == "max" else name)
    functions = {
        OURS: partial(getattr(opsmith, name), axis=axis),
        NUMPY: partial(getattr(np, name), axis=axis),
        **both_torches(lambda x: in_torch(x) if axis is None else in_torch(x, axis)),
        NUMBA: row_peers.numba_reduction(name, axis),
    }
    return {**bind(functions, [x]), COPY: plain_copy(x.nbytes)}


def cross3_calls(dtype: str) -> Calls:
    def kernel(a: Any, b: Any, c: Any) -> None:
        c[0] = a[1] * b[2] - a[2] * b[1]
        c[1] = a[2] * b[0] - a[0] * b[2]
        c[2] = a[0] * b[1] - a[1] * b[0]

    in_numba = row_peers.guvectorize(kernel, "(n),(n)->(n)", *[f"{dtype}[::1]"] * 3)
    arrays = uniform((MILLION // 3, 3), dtype, SPAN, SPAN)
    return bind({OURS: user_ops().cross3, NUMBA: in_numba}, arrays)


def ewma_calls(dtype: str, length: int, fastmath: bool = False) -> Calls:
    def kernel(x: Any, alpha: Any, y: Any) -> None:
        fastmath  # noqa: B018 - Numba's cache knows a kernel by what it captures, not by its flags
        y[0] = level = x[0]
        for i in range(1, len(x)):
            level += alpha * (x[i] - level)
            y[i] = level

    row, alpha = f"{dtype}[::1]", np.dtype(dtype).type(0.1)
    in_numba = row_peers.guvectorize(kernel, "(n),()->(n)", row, dtype, row, fastmath=fastmath)
    functions = {OURS: partial(user_ops().ewma, alpha=0.1), NUMBA: lambda x: in_numba(x, alpha)}
    return bind(functions, uniform((MILLION // length, length), dtype, SPAN))


SECTIONS = [
    Section(
        "rows",
        "Row operations",
        "1M elements of float32. `cosine_similarity` is a user's op.",
        [
            Race(f"{op.__name__}, rows of {length:,}", partial(row_calls, op, length), 0.95)
            for op in ROW_OPS
            for length in (16, 64, 100, 768, 32_768)
        ],
        [Mean(1.5, without="rows of 64")],
    ),
    Section(
        "reductions",
        "Reductions",
        "A 4096 x 4096 matrix of float32.",
        [
            Race(f"{name}, axis={axis}", partial(reduction_calls, name, axis), 0.9)
            for name in ("sum", "max", "argmax")
            for axis in (0, 1, None)
        ],
    ),
    Section(
        "loops",
        "Short rows and sequential loops",
        "1M elements, against `guvectorize`. With `fastmath`, Numba fuses the multiply and the add "
        "of `ewma`; opsmith rounds both, as the formula is written.",
        [
            *(Race(f"cross3 {dtype}", partial(cross3_calls, dtype), 1.0) for dtype in FLOATS),
            *(
                Race(f"ewma {dtype}, rows of {length:,}", partial(ewma_calls, dtype, length), 1.0)
                for dtype in FLOATS
                for length in (1024, MILLION)
            ),
            *(
                Race(f"ewma {dtype}, against fastmath", partial(ewma_calls, dtype, 1024, True))
                for dtype in FLOATS
            ),
        ],
    ),
]
