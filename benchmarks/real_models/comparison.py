"""What a model's comparison gives, and how its two sides are timed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch

import opsmith

from ..model import ALL_THREADS
from ..report import VERDICTS, duration

HEADER = ["work", "threads", "opsmith", "`transformers`", "speed", "target", ""]
ROUNDS = 3

Timer = Callable[[], float]  # does the work once, and gives its seconds


class MismatchError(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    work: str
    threads: int
    ours: float
    theirs: float
    target: float | None = None  # the least speed on one thread

    def row(self) -> list[str]:
        speed = self.theirs / self.ours
        cells = [self.work, str(self.threads), duration(self.ours), duration(self.theirs)]
        if self.target is None or self.threads > 1:
            return [*cells, f"{speed:.2f}x", "", ""]
        return [*cells, f"{speed:.2f}x", f"{self.target:g}x", VERDICTS[speed >= self.target]]


@dataclass(frozen=True)
class Comparison:
    agreement: str  # a sentence that says how closely the results agree
    timings: list[Timing]


def thread_counts() -> Iterator[int]:
    """Puts both libraries on one thread, and then on all."""
    for count in sorted({1, ALL_THREADS}):
        opsmith.set_num_threads(count)
        torch.set_num_threads(count)
        yield count


def best_in_turns(ours: Timer, theirs: Timer) -> tuple[float, float]:
    our_times, their_times = zip(*((ours(), theirs()) for _ in range(ROUNDS)))
    return min(our_times), min(their_times)
