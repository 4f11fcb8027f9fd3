"""Writes the files that publish a run: the two pages, the chart and the figures."""

import os
from collections.abc import Sequence
from pathlib import Path

from . import chart, overview, report
from .model import Section
from .results import Results

PROVENANCE = "Written by `make bench BENCH=--publish` from benchmarks/results.json. Do not edit."


def publish(sections: Sequence[Section], results: Results, root: Path) -> None:
    sections = [section for section in sections if any(results.measured(section))]
    results.save(root / "benchmarks/results.json")
    chart.draw(sections, results, root / "docs/performance.svg")
    pages = {"docs/performance.md": overview.page, "benchmarks/results.md": report.page}
    apart = sorted({*root.glob("benchmarks/*.md")} - {root / path for path in pages})
    links = ", ".join(f"[{page.stem}](../benchmarks/{page.name})" for page in apart)
    ending = f"\nMeasured apart, each on the machine that it names: {links}.\n" if apart else ""
    for path, page in pages.items():
        text = f"<!-- {PROVENANCE} -->\n{page(sections, results)}\n{ending}"
        (root / path).write_text(text, encoding="utf-8")


def publish_apart(sections: Sequence[Section], results: Results, source: Path, page: Path) -> None:
    """For figures from another machine than the rest, which can't stand in their tables."""
    sections = [section for section in sections if any(results.measured(section))]
    command = f'make bench BENCH="--publish --results {source} --page {page}"'
    body = report.page(sections, results, os.path.relpath(source, page.parent))
    text = f"<!-- Written by `{command}`. Do not edit. -->\n{body}\n"
    page.write_text(text, encoding="utf-8")
