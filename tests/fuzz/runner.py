"""Checks formulas in child processes, and traces each crash, hang or failed build to its seed."""

import json
import os
import pickle
import signal
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from enum import Flag, auto

from support import children

from .formula import Formula, declaration

SEEDS_PER_LIBRARY = 50
CPU_SECONDS_PER_PROCESS = 180
# The default is what users run. Without optimisation, a stray load stays in, and builds are quick.
OPTIMIZATIONS = ("", "-O0", "-O1", "-O0")

CHILD_CODE = """
    import pickle
    from fuzz.child import check_library
    check_library(*pickle.loads(text))
"""


class Subject(Flag):
    KERNELS = auto()  # compiled, against Python
    PASSES = auto()  # interpreted, against the traced program


@dataclass(frozen=True)
class Failure:
    formula: Formula
    kind: str
    details: str
    step: str

    def __str__(self) -> str:
        flags = cflags(self.formula.seed)
        return (
            f"seed {self.formula.seed}{f' (CFLAGS={flags})' if flags else ''}: {self.kind}\n"
            f"{declaration([self.formula])}in {self.step}\n{self.details}\n"
        )


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.counts.update(other.counts)
        self.failures += other.failures


def libraries(seeds: range) -> list[list[int]]:
    """The seeds that are built together. A seed has the same flags in whatever range it is run."""
    groups: dict[int, list[int]] = {}
    for seed in seeds:
        groups.setdefault(seed // SEEDS_PER_LIBRARY, []).append(seed)
    return list(groups.values())


def cflags(seed: int) -> str:
    optimization = OPTIMIZATIONS[seed // SEEDS_PER_LIBRARY % len(OPTIMIZATIONS)]
    return os.environ.get("CFLAGS", optimization)


def check(formulas: list[Formula], subject: Subject = Subject.KERNELS) -> Report:
    # A cache of its own, so that a long run doesn't fill the user's.
    with tempfile.TemporaryDirectory(prefix="opsmith-fuzz-") as cache:
        return _check(formulas, subject, cache)


def _check(formulas: list[Formula], subject: Subject, cache: str) -> Report:
    report, done = Report(), 0
    while done < len(formulas):
        messages, death = _run_child(formulas, subject, done, cache)
        step, is_built = "the start", False
        for message in messages:
            step, is_built = message.get("step", step), message.get("is_built", is_built)
            if "counts" in message:
                report.counts.update(message["counts"])
                if message["fault"]:
                    report.failures.append(Failure(formulas[done], *message["fault"], step))
                done += 1
        if death and not is_built and len(formulas) > 1:
            middle = len(formulas) // 2
            report.add(_check(formulas[:middle], subject, cache))
            report.add(_check(formulas[middle:], subject, cache))
            if not any(failure.step == step for failure in report.failures):
                others = f"Each half of this library builds:\n{declaration(formulas)}{death[1]}"
                report.failures.append(Failure(formulas[0], death[0], others, step))
            break
        if death:
            report.failures.append(Failure(formulas[min(done, len(formulas) - 1)], *death, step))
            done += 1
    return report


def _run_child(
    formulas: list[Formula], subject: Subject, first: int, cache: str
) -> tuple[list[dict], tuple[str, str] | None]:
    """The child's messages, and the kind and details of its death if it didn't end well."""
    paths = [os.path.dirname(os.path.dirname(__file__)), os.environ.get("PYTHONPATH", "")]
    child = children.start(
        CHILD_CODE,
        pickle.dumps((formulas, subject, first)),
        CPU_SECONDS_PER_PROCESS,
        CFLAGS=cflags(formulas[0].seed),
        OPSMITH_CACHE_DIR=cache,
        OPSMITH_NUM_THREADS=3,
        OPSMITH_VERIFY=1,
        PYTHONPATH=os.pathsep.join(filter(None, paths)),
    )
    output, errors = child.communicate()
    messages = [json.loads(line) for line in output.splitlines()]
    if child.returncode == 0:
        return messages, None
    if child.returncode > 0:
        return messages, ("failed process", errors)
    cause = signal.Signals(-child.returncode)
    is_hang = cause in (signal.SIGPROF, signal.SIGALRM, signal.SIGXCPU)
    return messages, ("hang" if is_hang else f"crash ({cause.name})", errors)
