"""The figures of a run, their file, and how they compare with their targets."""

import json
import os
import platform
import re
import statistics
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import opsmith

from .model import ALL_THREADS, COPY, FASTEST, OURS, RELEASED, Gauge, Mean, Race, Section

Times = Mapping[str, float]


@dataclass
class Results:
    machine: dict[str, str] = field(default_factory=dict)
    # By section and case: a race's seconds by contender, or a gauge's reading.
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text())) if path.exists() else cls()

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def move_to(self, machine: dict[str, str]) -> None:
        """Figures from another machine can't stand in one table with this one's."""
        if machine != self.machine:
            self.machine, self.figures = machine, {}

    def measured(self, section: Section) -> Iterator[tuple[Race | Gauge, Any]]:
        figures = self.figures.get(section.key, {})
        return ((case, figures[case.name]) for case in section.cases if case.name in figures)


def describe_compiler() -> str:
    return subprocess.getoutput(f"{os.environ.get('CC', 'cc')} --version").splitlines()[0]


def describe_cpu() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{models[0] if models else platform.machine()}, {ALL_THREADS} threads"


def describe_machine() -> dict[str, str]:
    packages = ("numpy", "torch", "numba", "numexpr")
    return {
        "CPU": describe_cpu(),
        "CPU target": opsmith.cpu_target(),
        "compiler": describe_compiler(),
        "Python": platform.python_version(),
        "peers": ", ".join(f"{package} {version(package)}" for package in packages),
    }


def peers(times: Times) -> list[str]:
    return [name for name in times if name not in (OURS, COPY, RELEASED)]


def fastest_peer(times: Times) -> str:
    return min(peers(times), key=times.__getitem__)


def speed(times: Times, against: str = FASTEST) -> float:
    return times[fastest_peer(times) if against == FASTEST else against] / times[OURS]


def entered(races: Iterable[Times], peer: str) -> list[Times]:
    return [times for times in races if peer in (FASTEST, *times)]


def overall_speed(races: Iterable[Times], against: str = FASTEST) -> float:
    """The geometric mean over the races in which that peer took part."""
    return statistics.geometric_mean(speed(times, against) for times in entered(races, against))


def is_met(case: Race | Gauge, figure: Any) -> bool | None:
    """None for a race with no target."""
    if isinstance(case, Gauge):
        return bool(figure <= case.limit)
    return None if case.target is None else speed(figure) >= case.target


def is_release_met(case: Race | Gauge, figure: Any) -> bool | None:
    """None where the release did not run."""
    if isinstance(case, Gauge) or case.release_target is None or RELEASED not in figure:
        return None
    return speed(figure, RELEASED) >= case.release_target


def mean_speed(mean: Mean, section: Section, results: Results) -> float | None:
    """None until every race of the mean has run, and if its peer ran in none of them."""
    names = section.names_in(mean)
    figures = results.figures.get(section.key, {})
    if not figures.keys() >= set(names):
        return None
    races = [figures[name] for name in names]
    return overall_speed(races, mean.against) if entered(races, mean.against) else None
