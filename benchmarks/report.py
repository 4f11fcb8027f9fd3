"""Writes results as Markdown tables, and as the performance page with its chart."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .model import Gauge, Mean, Race, Section
from .results import Results, is_met, mean_speed, speed

VERDICTS = {True: "met", False: "**missed**", None: ""}
UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
AHEAD, BEHIND = "#2166ac", "#d6604d"

INTRODUCTION = """\
<!-- Written by `make bench BENCH=--publish` from performance.json. Do not edit. -->
# Performance

`make bench` runs opsmith and its peers in one process. It checks that their results agree, then
times them in turns and keeps each one's best time. Every call allocates its result. All libraries
use one thread unless a table says otherwise. 1M is 2^20.

A **speed** is the fastest peer's time divided by ours, so below 1x opsmith loses. A **copy** moves
as many bytes as the work reads and writes, into memory that is already there; it is not a peer.

```sh
make bench                            # everything; needs torch
make bench BENCH="rows math:exp"      # one section, and the cases of another that contain "exp"
make bench BENCH=--list               # the sections
make bench BENCH=--publish            # rewrite this page from the figures taken so far
```
"""


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in UNITS if seconds >= 0.9995 * pair[1]), UNITS[-1])
    return f"{seconds / size:.3g} {unit}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def judgement(case: Race | Gauge, figure: Any) -> list[str]:
    """What was measured, what it must be, and whether it is."""
    verdict = VERDICTS[is_met(case, figure)]
    if isinstance(case, Gauge):
        unit = case.unit if case.unit == "x" else f" {case.unit}"
        return [f"{figure:.1f}{unit}", f"{case.limit:g}{unit}", verdict]
    return [f"{speed(figure):.2f}x", f"{case.target:.2g}x" if case.target else "", verdict]


def _case_table(section: Section, results: Results) -> str:
    measured = list(results.measured(section))
    if isinstance(section.cases[0], Gauge):
        rows = [[case.name, *judgement(case, figure)] for case, figure in measured]
        return _table(["case", "measured", "limit", ""], rows)
    contenders = list(dict.fromkeys(name for _, times in measured for name in times))
    rows = [
        [
            case.name,
            *(duration(times[name]) if name in times else "" for name in contenders),
            *judgement(case, times),
        ]
        for case, times in measured
    ]
    return _table(["case", *contenders, "speed", "target", ""], rows)


def _mean_name(mean: Mean) -> str:
    subject = f" of {' and '.join(mean.of)}" if mean.of else ""
    return f"geometric mean{subject} against {mean.against}"


def mean_rows(section: Section, results: Results) -> Iterator[list[str]]:
    for mean in section.means:
        if value := mean_speed(mean, section, results):
            verdict = VERDICTS[value >= mean.target]
            yield [_mean_name(mean), f"{value:.2f}x", f"{mean.target:g}x", verdict]


def summary(sections: Sequence[Section], results: Results) -> str:
    """How many targets are met, and each one that is not."""
    rows = [
        [section.key, *row]
        for section in sections
        for row in (
            *([case.name, *judgement(case, figure)] for case, figure in results.measured(section)),
            *mean_rows(section, results),
        )
        if row[-1]
    ]
    missed = [row[:-1] for row in rows if row[-1] == VERDICTS[False]]
    count = f"{len(rows) - len(missed)} of {len(rows)} targets are met."
    if not missed:
        return count
    return f"{count} Missed:\n\n{_table(['section', 'case', 'measured', 'target'], missed)}"


def _section_text(section: Section, results: Results) -> str:
    blocks = [f"## {section.title}", f"Section `{section.key}`. {section.note}"]
    if means := list(mean_rows(section, results)):
        blocks.append(_table(["overall", "speed", "target", ""], means))
    return "\n\n".join([*blocks, _case_table(section, results)])


def _draw(sections: Sequence[Section], results: Results, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    raced = [section for section in sections if isinstance(section.cases[0], Race)]
    figure = Figure(figsize=(9, 1.2 + 0.34 * len(raced)), layout="constrained")
    axes = figure.subplots()
    for line, section in enumerate(raced):
        speeds = [speed(times) for _, times in results.measured(section)]
        colors = [AHEAD if value >= 1 else BEHIND for value in speeds]
        axes.scatter(speeds, [line] * len(speeds), c=colors, alpha=0.55, linewidths=0)
        axes.scatter(statistics.geometric_mean(speeds), line, c="black", marker="|", s=260)
    axes.axvline(1, color="gray", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("speed against the fastest peer: a dot for each case, a bar at their mean")
    axes.set_yticks(range(len(raced)), [section.title for section in raced])
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)
    with rc_context({"svg.hashsalt": "opsmith", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def publish(sections: Sequence[Section], results: Results, folder: Path) -> None:
    sections = [section for section in sections if any(results.measured(section))]
    results.save(folder / "performance.json")
    _draw(sections, results, folder / "performance.svg")
    blocks = [
        INTRODUCTION.rstrip(),
        _table(["measured on", ""], [list(pair) for pair in results.machine.items()]),
        "## Summary",
        "![The speed of every case against its fastest peer](performance.svg)",
        summary(sections, results),
        *(_section_text(section, results) for section in sections),
    ]
    (folder / "performance.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
