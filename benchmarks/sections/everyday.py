"""Functions as people write them for NumPy and Numba, under `opsmith.op`."""

from functools import partial
from timeit import repeat
from typing import Any

import numba
import numpy as np

import opsmith

from .. import everyday, first_results
from ..everyday_cases import Case, Function
from ..inputs import MILLION
from ..model import (
    ALL_THREADS,
    FASTMATH,
    NUMBA,
    NUMPY,
    ONE_THREAD,
    OURS,
    Calls,
    Gauge,
    Mean,
    Race,
    Section,
)

_race = partial(Race, release_target=None)


def _in_numba(function: Function, fastmath: bool) -> Function:
    """With the plain functions that it calls, which Numba wants decorated too."""
    used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    helpers = {
        name: _in_numba(f, fastmath) for name, f in used.items() if isinstance(f, type(function))
    }
    copy = type(function)(function.__code__, function.__globals__ | helpers)
    copy.__defaults__ = tuple((function.__kwdefaults__ or {}).values()) or None
    return numba.njit(fastmath=fastmath, error_model="numpy")(copy)


def _batched_in_numba(case: Case, inputs: list[Any], fastmath: bool) -> Function:
    """The loop over the batch is compiled too."""
    names = [f"x{k}" for k in range(len(inputs))]
    batched = case.are_batched(inputs)
    items = [f"{name}[k]" if is_batched else name for name, is_batched in zip(names, batched)]
    call = f"f({', '.join([*items, *map(repr, (case.function.__kwdefaults__ or {}).values())])})"
    scope = {"f": _in_numba(case.function, fastmath)}
    exec(
        f"def run({', '.join(names)}, y):\n for k in range(len(y)): y[k] = {call}\n return y", scope
    )
    run, model = numba.njit(scope["run"]), case.op(*inputs)
    return lambda: run(*inputs, np.empty_like(model))


def _against_numba(case: Case) -> Calls:
    inputs = case.inputs(*case.large)
    peers = {
        NUMBA: _batched_in_numba(case, inputs, False),
        FASTMATH: _batched_in_numba(case, inputs, True),
    }
    return {OURS: partial(case.op, *inputs), **peers}


# These are decorated only when their race runs: the release, which imports this too, has no `op`.
def _blur(image):
    return 0.2 * (
        image[1:-1, 1:-1] + image[:-2, 1:-1] + image[2:, 1:-1] + image[1:-1, :-2] + image[1:-1, 2:]
    )


def _normals(seed, *, count=1):
    return opsmith.random.normal(seed, np.arange(count))


def _sorted_row(x):
    return np.sort(x)


def _bump(counts, places):
    for place in places:
        counts[place] += 1


def _stencil() -> Calls:
    call = partial(opsmith.op("(h,w)")(_blur), np.random.default_rng(0).random((2000, 2000)))
    return {OURS: call, ONE_THREAD: call}


def _draws() -> Calls:
    generator = np.random.default_rng(0)
    return {
        OURS: partial(opsmith.op(types={"seed": "int64"})(_normals), 0, count=MILLION),
        NUMPY: partial(generator.standard_normal, MILLION),
    }


def _update_growth() -> float:
    bump = opsmith.op("(n),(k)", types={"places": "int64"}, updates="counts")(_bump)
    calls = (partial(bump, np.zeros(size), np.arange(8)) for size in (1000, 100 * MILLION))
    small, large = (min(repeat(call, number=1000, repeat=20)) for call in calls)
    return large / small


def _first_results(form: str) -> list[Gauge]:
    cold, cached = first_results.over_numba, first_results.cached_milliseconds
    return [
        Gauge(f"{form}, empty cache, over `guvectorize`'s time", partial(cold, form), "x", 0.66),
        Gauge(f"{form}, cached, after the import", partial(cached, form), "ms", 20),
    ]


_SORT = Case(_sorted_row, "(n)", everyday.series, (200, 1000), False, {})

SECTIONS = [
    Section(
        "functions",
        "Python functions under `opsmith.op`",
        "The functions of `benchmarks/everyday.py`, and the same source under `njit`. float64.",
        [
            _race(name, partial(_against_numba, case), 0.8, outcome=np.nan_to_num)
            for name, case in everyday.CASES.items()
        ],
        [Mean(2)],
    ),
    Section(
        "language",
        "Sorting, random numbers and one large call",
        "Each is a decorated function. float64.",
        [
            _race("sort, rows of 1,000", partial(_against_numba, _SORT), 2),
            _race("random.normal, 1M", _draws, 3, outcome=lambda z: np.abs(z).mean().round(1)),
            _race("a 2,000 x 2,000 stencil", _stencil, 1.5, threads=min(ALL_THREADS, 2)),
        ],
    ),
    Section(
        "first-result",
        "The first result of an op",
        "From a fresh process, with the imports: an RMS norm, at the best of three runs.",
        [
            *_first_results("function"),
            *_first_results("YAML"),
            Gauge("8 updates, in 100M elements over in 1,000", _update_growth, "x", 1.2),
        ],
    ),
]
