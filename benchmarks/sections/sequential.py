"""Loops as people write them for Numba."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba

from .. import sequential_peers
from ..inputs import FLOATS, MILLION, lone_op, positive_definite, prices_and_signals, uniform
from ..model import FASTMATH, NUMBA, OURS, Calls, Mean, Race, Section
from ..peers import Function, bind

SPAN = (-1, 1)
LEAST_SPEED = 0.9
SERIES = {"1,024 rows": (1024, 1024), "one row": (1, MILLION)}

Arrays = Callable[[], list[Any]]


@cache
def in_numba(name: str, fastmath: bool) -> Function:
    """Not cached on disk, where Numba would not tell the two settings apart."""
    return numba.njit(fastmath=fastmath, error_model="numpy")(getattr(sequential_peers, name))


def loop_calls(name: str, make: Arrays, **parameters: Any) -> Calls:
    arrays = make()
    functions = {
        OURS: lone_op(name, arrays[0].dtype.name),
        NUMBA: in_numba(name, False),
        FASTMATH: in_numba(name, True),
    }
    return bind({who: partial(each, **parameters) for who, each in functions.items()}, arrays)


def loop_race(name: str, detail: str, make: Arrays, **parameters: Any) -> Race:
    return Race(f"{name}, {detail}", partial(loop_calls, name, make, **parameters), LEAST_SPEED)


def drawn(dtype: str, *shapes: tuple[int, ...]) -> Arrays:
    # Arrays of one shape must differ, so each takes a draw of its own.
    return lambda: [uniform(shape, dtype, *[SPAN] * (i + 1))[i] for i, shape in enumerate(shapes)]


SECTIONS = [
    Section(
        "sequential",
        "Loops written as for Numba",
        "The same statements in `benchmarks/ops.yaml` and under `njit`. float64, unless stated. "
        "Series have 1M elements in all, and windows 20. `d=3` and `k=4` come only with the call.",
        [
            *(
                loop_race(name, detail, drawn("float64", shape), window=20)
                for name in ("rolling_mean", "rolling_max")
                for detail, shape in SERIES.items()
            ),
            *(
                loop_race("backtest", detail, partial(prices_and_signals, shape), stop=0.05)
                for detail, shape in SERIES.items()
            ),
            loop_race("time_warp", "256 pairs of 64", drawn("float64", (256, 64), (256, 64))),
            loop_race("time_warp", "one pair of 1,000", drawn("float64", (1, 1000), (1, 1000))),
            loop_race("filter5", "1,024 images, float32", drawn("float32", (1024, 32, 32), (5, 5))),
            loop_race("filter5", "one image, float32", drawn("float32", (1, 1024, 1024), (5, 5))),
            loop_race("distances", "4,096 sets of 16", drawn("float64", *[(4096, 16, 3)] * 2)),
            loop_race("distances", "one set of 1,000", drawn("float64", *[(1, 1000, 3)] * 2)),
            loop_race("cholesky", "65,536 of 4 x 4", partial(positive_definite, 65_536, 4)),
        ],
        [Mean(1.5)],
    ),
    Section(
        "recurrence",
        "A recurrence through tanh",
        "`s = tanh(x[i] + 0.5 * s)` along the last axis of a matrix.",
        [
            Race(
                f"{dtype}, {rows:,} x {length:,}",
                partial(loop_calls, "recurrence", drawn(dtype, (rows, length))),
                release_target=10,
            )
            for dtype in FLOATS
            for rows, length in ((256, 1000), (4096, 64))
        ],
    ),
]
