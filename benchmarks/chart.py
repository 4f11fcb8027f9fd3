"""Draws the speed of every race against its fastest peer."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from .model import Section
from .results import Results, speed

AHEAD, BEHIND = "#2166ac", "#d6604d"


def draw(sections: Sequence[Section], results: Results, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    raced = [section for section in sections if section.has_races]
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
