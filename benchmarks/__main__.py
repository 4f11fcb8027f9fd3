"""Times opsmith beside its peers. New figures join those that the results file already has."""

import argparse
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import report
from .inputs import ROOT
from .model import Gauge, Race, Section
from .results import Results, describe_machine


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "chosen", nargs="*", metavar="SECTION[:TEXT]", help="only its cases that contain TEXT"
    )
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench.json", metavar="FILE")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="name the sections")
    instead.add_argument("--publish", action="store_true", help="write docs/performance.md")
    return parser.parse_args()


def choose(sections: Sequence[Section], choice: str) -> tuple[Section, list[Race | Gauge]]:
    key, _, text = choice.lower().partition(":")
    for section in sections:
        cases = [case for case in section.cases if text in case.name.lower()]
        if section.key == key and cases:
            return section, cases
    sys.exit(f"no case matches '{choice}'; --list names the sections")


def measure(case: Race | Gauge) -> Any:
    from . import timing

    return case.read() if isinstance(case, Gauge) else timing.run(case)


def run_section(section: Section, cases: Sequence[Race | Gauge], results: Results) -> int:
    """Gives the number of cases that failed, which lose their old figure too."""
    print(f"\n{section.title}. {section.note}")
    figures = results.figures.setdefault(section.key, {})
    start = time.perf_counter()
    for case in cases:
        figures.pop(case.name, None)
        try:
            figure = figures[case.name] = measure(case)
        except Exception:
            print(f"  {case.name} failed:\n{traceback.format_exc(-3)}", file=sys.stderr)
            continue
        times = figure.items() if isinstance(case, Race) else ()
        details = ", ".join(f"{name} {report.duration(seconds)}" for name, seconds in times)
        print_row([case.name, *report.judgement(case, figure)], details)
    for row in report.mean_rows(section, results):
        print_row(row)
    print(f"  ({time.perf_counter() - start:.0f} s)")
    return sum(case.name not in figures for case in cases)


def print_row(row: Sequence[str], details: str = "") -> None:
    name, measured, target, verdict = row
    print(f"  {name:36}{measured:>10}{target:>9} {verdict.strip('*'):7}{details}", flush=True)


def main() -> int:
    arguments = parse_arguments()
    # The processes that probes run in import this module, and must not pay for the peers.
    from .sections import SECTIONS

    results = Results.load(arguments.results)
    if arguments.list:
        print(*(f"{section.key:14}{section.title}" for section in SECTIONS), sep="\n")
        return 0
    if arguments.publish:
        if not results.figures:
            sys.exit(f"{arguments.results} has no figures; run the benchmark first")
        report.publish(SECTIONS, results, ROOT / "docs")
        return 0
    choices = arguments.chosen or [section.key for section in SECTIONS if section.by_default]
    plan = [choose(SECTIONS, choice) for choice in choices]
    results.move_to(describe_machine())
    failures = 0
    for section, cases in plan:
        failures += run_section(section, cases, results)
        results.save(arguments.results)
    print(f"\n{report.summary(SECTIONS, results)}")
    if failures:
        print(f"{failures} cases failed and have no figure.", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
