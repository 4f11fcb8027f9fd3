"""What is measured, and the targets that it must meet."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

OURS = "opsmith"
NUMPY = "NumPy"
TORCH = "torch"
COMPILED = "torch.compile"
NUMBA = "Numba"
FASTMATH = "Numba with fastmath"  # in a race without this contender, NUMBA has fastmath
NUMEXPR = "numexpr"
ONE_THREAD = "one thread"  # our own call again, whatever the race's thread count
COPY = "copy"  # moves as many bytes as the work does: a yardstick, and not a peer
RELEASED = "the release"  # our own call in the first release: a yardstick too
FASTEST = "the fastest peer"

ALL_THREADS = len(os.sched_getaffinity(0))

Call = Callable[[], Any]
Calls = Mapping[str, Call]

MOST_SLOWDOWN = 1.1  # our time over the release's


class UnavailableError(Exception):
    """This machine lacks something that a case needs. The case is skipped, and has not failed."""


class DisagreementError(Exception):
    pass


@dataclass(frozen=True)
class Race:
    """The same work by several contenders. A speed is a peer's time divided by ours."""

    name: str
    prepare: Callable[[], Calls]  # makes the inputs, so that a case not chosen costs nothing
    target: float | None = None  # the least speed against the fastest peer
    threads: int = 1
    outcome: Callable[[Any], Any] = lambda result: result  # what the contenders must agree on
    release_target: float | None = 1 / MOST_SLOWDOWN  # None leaves the release out of the race


@dataclass(frozen=True)
class Gauge:
    """One figure that must stay within a limit."""

    name: str
    read: Callable[[], float]
    unit: str
    limit: float


@dataclass(frozen=True)
class Mean:
    """A target for the geometric mean of a section's speeds."""

    target: float
    against: str = FASTEST
    of: tuple[str, ...] = ()  # how the names of its races start; by default, all of them
    without: str = ""  # how the names of races that it leaves out end


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    note: str
    cases: Sequence[Race | Gauge]
    means: Sequence[Mean] = ()
    by_default: bool = True  # else it runs only when named
    on_avx2: bool = False  # its races run in a process where every library is held to AVX2
    with_jax: bool = False  # they run in a process of their own, the only one with JAX's threads

    @property
    def has_races(self) -> bool:
        """A section has only races, or only gauges."""
        return isinstance(self.cases[0], Race)

    def names_in(self, mean: Mean) -> list[str]:
        names = [case.name for case in self.cases if case.name.startswith(mean.of or "")]
        return [name for name in names if not (mean.without and name.endswith(mean.without))]
