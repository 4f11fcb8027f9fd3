"""Runs a race: checks that the contenders agree, then times them in turns."""

import itertools
import math
import time
import timeit
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import numba
import numexpr
import numpy as np
import torch

import opsmith

from .child import Child
from .model import COPY, ONE_THREAD, OURS, RELEASED, Call, Calls, DisagreementError, Race
from .results import Times

THREADED = (opsmith, torch, numba, numexpr)

SAMPLE_SECONDS = 0.001  # a short call is repeated for this long
RACE_SECONDS = 0.3
LEAST_ROUNDS = 3
LONG_SECONDS = 5  # a race that has taken this long has one round less
# An idle OpenMP thread spins for a while, on a core that the next contender needs.
SPIN_SECONDS = 0.01

# Wide enough for any order of summation, and far too narrow for a wrong formula.
TOLERANCES = {"float64": 1e-9, "float32": 2e-4, "float16": 2e-3, "bfloat16": 2e-2}
COMPARED_ELEMENTS = 10_000  # of each array that the release gives, since they cross a pipe

Sampler = Callable[[float], float]  # from an estimate of a call's seconds to a measurement

_held: dict[str, Call] = {}  # in the release's process, its call of the present race


def run(race: Race, release: Child | None = None, find: Callable[[], Race] | None = None) -> Times:
    """The seconds that each contender's best call took.

    A race can't be pickled, so the release's process gets it from `find`, which can."""
    with _threads(race.threads):
        calls = race.prepare()
        _check(race, calls)
        samplers: dict[str, Sampler] = {
            name: partial(_sample, call) for name, call in calls.items()
        }
        if release is None or race.release_target is None:
            return _time(samplers, race.threads)
        try:
            _compare(_excerpts(race, calls[OURS]), release.call(_hold, find), RELEASED)
            samplers[RELEASED] = partial(release.call, _sample_held)
            return _time(samplers, race.threads)
        finally:
            release.call(_drop_held)


def _hold(find: Callable[[], Race]) -> list[np.ndarray]:
    race = find()
    _use_threads(race.threads)
    _held[OURS] = race.prepare()[OURS]
    return _excerpts(race, _held[OURS])


def _sample_held(estimate: float) -> float:
    return _sample(_held[OURS], estimate)


def _drop_held() -> None:
    _held.clear()


def _excerpts(race: Race, call: Call) -> list[np.ndarray]:
    arrays = _arrays(race.outcome(call()))
    return [array.flat[:: array.size // COMPARED_ELEMENTS + 1] for array in arrays]


def _time(samplers: Mapping[str, Sampler], threads: int) -> Times:
    best = dict.fromkeys(samplers, math.inf)
    start = time.perf_counter()
    for rounds in itertools.count(1):
        for name, sample in samplers.items():
            if threads > 1:
                _use_threads(1 if name == ONE_THREAD else threads)
                time.sleep(SPIN_SECONDS)
            best[name] = min(best[name], sample(best[name]))
        elapsed = time.perf_counter() - start
        if elapsed > RACE_SECONDS and rounds >= LEAST_ROUNDS - (elapsed > LONG_SECONDS):
            break
    return best


def _use_threads(count: int) -> None:
    for library in THREADED:
        library.set_num_threads(count)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = [library.get_num_threads() for library in THREADED]
    _use_threads(count)
    try:
        yield
    finally:
        for library, old in zip(THREADED, before):
            library.set_num_threads(old)


def _sample(call: Call, estimate: float) -> float:
    """Seconds per call. A short call is sampled twice, as the first wakes threads and caches."""
    number = max(1, round(SAMPLE_SECONDS / estimate))
    repeat = 2 if estimate < 10 * SAMPLE_SECONDS else 1
    return min(timeit.repeat(call, number=number, repeat=repeat)) / number


def _check(race: Race, calls: Calls) -> None:
    ours = list(_arrays(race.outcome(calls[OURS]())))
    for name in calls.keys() - {OURS, COPY}:
        _compare(ours, list(_arrays(race.outcome(calls[name]()))), name)


def _compare(ours: list[np.ndarray], theirs: list[np.ndarray], name: str) -> None:
    if len(ours) != len(theirs) or not all(map(_agree, ours, theirs)):
        raise DisagreementError(f"{OURS} and {name} give different results")


def _arrays(result: Any) -> Iterator[np.ndarray]:
    if isinstance(result, Mapping):
        result = tuple(result.values())
    if isinstance(result, tuple):
        for part in result:
            yield from _arrays(part)
    elif isinstance(result, torch.Tensor):
        yield np.asarray(opsmith.from_dlpack(result.detach()))  # torch's own way lacks bfloat16
    else:
        yield np.asarray(result)


def _agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    if np.array_equal(ours, theirs):
        return True
    tolerance = TOLERANCES.get(ours.dtype.name)
    if tolerance is None:
        return False
    if ours.itemsize == 2:
        ours, theirs = ours.astype(np.float32), theirs.astype(np.float32)
    size = np.abs(theirs)
    return bool(np.all(np.abs(ours - theirs) <= tolerance * (size + size.mean())))
