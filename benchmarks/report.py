"""Writes results beside their targets, for the terminal and for benchmarks/results.md."""

from collections.abc import Iterator, Sequence
from typing import Any

from .model import RELEASED, Gauge, Mean, Race, Section
from .results import Results, is_met, is_release_met, mean_speed, speed

VERDICTS = {True: "met", False: "**missed**", None: ""}
UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))

INTRODUCTION = """\
# Benchmark results

Every case, with the target that we set for it. [Performance](../docs/performance.md) sums them up \
and gives the method, and [{figures}]({figures}) has the figures unrounded.

A **speed** is the fastest peer's time divided by ours, so below 1x opsmith loses. A **copy** \
moves as many bytes as the work reads and writes, into memory that is already there; it uses one \
thread, and is not a peer. A blank time is a case that the peer can't express. 1M is 2^20.

**The release** is opsmith's first, and is not a peer either. The first run builds it from the git \
history into `build/released`, and without that history it is left out. No case may take over 10% \
longer than it does there.

```sh
make bench                            # every section that need not be named; needs torch
make bench BENCH="rows math:exp"      # one section, and the cases of another that contain "exp"
make bench BENCH="--no-release rows"  # quicker, without the release
make bench BENCH=--list               # the sections
make bench BENCH="demo library"       # the sections that must be named
make bench BENCH=--publish            # rewrite both pages from the figures taken so far
```

Figures gather in `build/bench.json`. Add `--results benchmarks/results.json` to renew some of the \
published ones instead, or to publish them again. A run drops the figures of any other machine. \
To keep both, give the new ones a results file of their own, and publish it with `--page`."""


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in UNITS if seconds >= 0.9995 * pair[1]), UNITS[-1])
    return f"{seconds / size:.3g} {unit}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def machine_table(results: Results) -> str:
    return table(["measured on", ""], list(results.machine.items()))


def judgement(case: Race | Gauge, figure: Any) -> list[str]:
    """What was measured, what it must be, and whether it is."""
    verdict = VERDICTS[is_met(case, figure)]
    if isinstance(case, Gauge):
        unit = case.unit if case.unit == "x" else f" {case.unit}"
        return [f"{figure:.{2 if case.limit % 1 else 1}f}{unit}", f"{case.limit:g}{unit}", verdict]
    target = f"{round(case.target, 2):g}x" if case.target else ""
    return [f"{speed(figure):.2f}x", target, verdict]


def release_judgement(case: Race | Gauge, figure: Any) -> list[str]:
    """The same against the release, or blanks."""
    met = is_release_met(case, figure)
    if met is None or isinstance(case, Gauge):
        return ["", "", ""]
    return [f"{speed(figure, RELEASED):.2f}x", f"{case.release_target:.2g}x", VERDICTS[met]]


def _case_table(section: Section, results: Results) -> str:
    measured = list(results.measured(section))
    if not section.has_races:
        rows = [[case.name, *judgement(case, figure)] for case, figure in measured]
        return table(["case", "measured", "limit", ""], rows)
    contenders = list(dict.fromkeys(name for _, times in measured for name in times))
    rows = [
        [
            case.name,
            *(duration(times[name]) if name in times else "" for name in contenders),
            *judgement(case, times),
        ]
        for case, times in measured
    ]
    header = ["case", *contenders, "speed", "target", ""]
    if RELEASED in contenders:
        header += [f"against {RELEASED}", "target", ""]
        rows = [[*row, *release_judgement(*race)] for row, race in zip(rows, measured)]
    return table(header, rows)


def _mean_name(mean: Mean) -> str:
    subject = f" of {' and '.join(mean.of)}" if mean.of else ""
    exception = f", without {mean.without}" if mean.without else ""
    return f"geometric mean{subject} against {mean.against}{exception}"


def mean_rows(section: Section, results: Results) -> Iterator[list[str]]:
    for mean in section.means:
        if value := mean_speed(mean, section, results):
            verdict = VERDICTS[value >= mean.target]
            yield [_mean_name(mean), f"{value:.2f}x", f"{mean.target:g}x", verdict]


def _target_rows(section: Section, results: Results) -> Iterator[list[str]]:
    for case, figure in results.measured(section):
        yield [case.name, *judgement(case, figure)]
        yield [f"{case.name}, against {RELEASED}", *release_judgement(case, figure)]
    yield from mean_rows(section, results)


def summary(sections: Sequence[Section], results: Results) -> str:
    """How many targets are met, and each one that is not."""
    rows = [
        [section.key, *row]
        for section in sections
        for row in _target_rows(section, results)
        if row[-1]
    ]
    missed = [row[:-1] for row in rows if row[-1] == VERDICTS[False]]
    count = f"{len(rows) - len(missed)} of {len(rows)} targets are met."
    if not missed:
        return count
    return f"{count} Missed:\n\n{table(['section', 'case', 'measured', 'target'], missed)}"


def _section_text(section: Section, results: Results) -> str:
    blocks = [f"## {section.title}", f"Section `{section.key}`. {section.note}"]
    if means := list(mean_rows(section, results)):
        blocks.append(table(["overall", "speed", "target", ""], means))
    return "\n\n".join([*blocks, _case_table(section, results)])


def page(sections: Sequence[Section], results: Results, figures: str = "results.json") -> str:
    blocks = [
        INTRODUCTION.format(figures=figures),
        machine_table(results),
        "## Summary",
        summary(sections, results),
        *(_section_text(section, results) for section in sections),
    ]
    return "\n\n".join(blocks)
