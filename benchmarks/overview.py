"""Writes docs/performance.md, which sums up each section in a row."""

import re
from collections.abc import Sequence

from .model import RELEASED, Section
from .report import judgement, machine_table, table
from .results import Results, entered, fastest_peer, overall_speed, peers, speed

FULL_PAGE = "../benchmarks/results.md"
CLEAR_LOSS = 0.1  # the share by which our time exceeds the peer's, for a loss to be listed
NAMED_CASES = 3  # in one cell; the rest are counted

INTRODUCTION = f"""\
# Performance

A **speed** is a peer's time divided by ours, so below 1x opsmith loses. This page sums up each \
kind of work; [the full results]({FULL_PAGE}) have the time of every case.

![The speed of every case against its fastest peer](performance.svg)"""

SPEEDS = """\
## Speed by kind of work

Each speed is a geometric mean. The first takes whichever peer is fastest in each case. The others \
take one peer, over the cases that it can express. "The release" is opsmith's first, which is no \
peer."""

METHOD = f"""\
## Method

`make bench` runs opsmith and its peers in one process. It checks that their results agree, then \
times them in turns and keeps each one's best time. The release takes its turns in a second \
process. Every call allocates its result. All libraries use one thread unless a row says \
otherwise. 1M is 2^20. [The full results]({FULL_PAGE}) say how to run a part of it."""


def page(sections: Sequence[Section], results: Results) -> str:
    raced = [section for section in sections if section.has_races]
    gauged = [section for section in sections if not section.has_races]
    blocks = [
        INTRODUCTION,
        SPEEDS,
        table(
            ["work", "against the fastest", "against each", "cases"],
            [_speed_row(section, results) for section in raced],
        ),
        "## Where opsmith loses",
        _losses(raced, results),
        "## Memory, start-up and growth",
        table(
            ["cost", "largest figures", "what is measured"],
            [_cost_row(section, results) for section in gauged],
        ),
        METHOD,
        machine_table(results),
    ]
    return "\n\n".join(blocks)


def _speed_row(section: Section, results: Results) -> list[str]:
    races = [times for _, times in results.measured(section)]
    names = dict.fromkeys(name for times in races for name in peers(times))
    if entered(races, RELEASED):
        names[RELEASED] = None
    each = ", ".join(f"{overall_speed(races, name):.2f}x {name}" for name in names)
    return [_link(section), f"**{overall_speed(races):.2f}x**", each, section.note]


def _losses(sections: Sequence[Section], results: Results) -> str:
    speeds: list[float] = []
    rows = []
    listed = 0
    for section in sections:
        races = sorted(results.measured(section), key=lambda race: speed(race[1]))
        speeds += (speed(times) for _, times in races)
        lost = [
            f"{case.name}: {speed(times):.2f}x {fastest_peer(times)}"
            for case, times in races
            if 1 / speed(times) > 1 + CLEAR_LOSS
        ]
        if lost:
            listed += len(lost)
            rows.append([_link(section), f"{len(lost)} of {len(races)}", _first_few(lost)])
    count = (
        f"opsmith is slower than the fastest peer in {sum(value < 1 for value in speeds)} of "
        f"{len(speeds)} cases, and takes over {CLEAR_LOSS:.0%} longer in {listed}"
    )
    return f"{count}:\n\n{table(['work', 'cases', 'worst first'], rows)}" if rows else f"{count}."


def _cost_row(section: Section, results: Results) -> list[str]:
    gauges = sorted(results.measured(section), key=lambda gauge: gauge[1], reverse=True)
    readings = [f"{case.name}: {judgement(case, figure)[0]}" for case, figure in gauges]
    return [_link(section), _first_few(readings), section.note]


def _first_few(cases: Sequence[str]) -> str:
    named, rest = cases[:NAMED_CASES], cases[NAMED_CASES:]
    return "; ".join([*named, f"{len(rest)} more"] if rest else named)


def _link(section: Section) -> str:
    anchor = re.sub(r"[^\w -]", "", section.title.lower()).replace(" ", "-")
    return f"[{section.title}]({FULL_PAGE}#{anchor})"
