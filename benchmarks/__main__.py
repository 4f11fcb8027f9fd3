"""Times opsmith beside its peers. New figures join those that the results file already has."""

import argparse
import sys
import time
import traceback
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from . import report
from .inputs import ROOT
from .model import Race, Section, UnavailableError
from .publishing import publish, publish_apart
from .results import Results, describe_machine
from .runner import Runner

ROW = "  {:42}{:>10}{:>8} {:7}{:>8}{:>7} {:7}{}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "chosen", nargs="*", metavar="SECTION[:TEXT]", help="only its cases that contain TEXT"
    )
    parser.add_argument("--results", type=Path, default=ROOT / "build/bench.json", metavar="FILE")
    parser.add_argument("--no-release", action="store_true", help="leave the first release out")
    parser.add_argument(
        "--page",
        type=Path,
        metavar="FILE",
        help="with --publish: write only the full results, here",
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="name the sections")
    instead.add_argument(
        "--publish",
        action="store_true",
        help="run nothing; write docs/performance.md and benchmarks/results.md",
    )
    return parser.parse_args()


def choose(sections: Sequence[Section], choice: str) -> Section:
    """A part of a section keeps a mean only with all its races, lest old figures mix with new."""
    key, _, text = choice.lower().partition(":")
    for section in sections:
        cases = [case for case in section.cases if text in case.name.lower()]
        if section.key == key and cases:
            names = {case.name for case in cases}
            means = tuple(m for m in section.means if names.issuperset(section.names_in(m)))
            return replace(section, cases=cases, means=means) if text else section
    sys.exit(f"no case matches '{choice}'; --list names the sections")


def run_section(section: Section, runner: Runner, results: Results) -> int:
    """Gives the number of cases that failed. They lose their old figure, as skipped ones do."""
    print(f"\n{section.title}. {section.note}")
    if section.has_races:
        print_row("", "peers", "target", "", "release", "target")
    figures = results.figures.setdefault(section.key, {})
    start = time.perf_counter()
    failures = 0
    skipped: Counter[str] = Counter()
    for case in section.cases:
        figures.pop(case.name, None)
        try:
            figure = figures[case.name] = runner.measure(section, case)
        except UnavailableError as reason:
            skipped[str(reason)] += 1
            continue
        except Exception:
            print(f"  {case.name} failed:\n{traceback.format_exc(-3)}", file=sys.stderr)
            failures += 1
            continue
        times = figure.items() if isinstance(case, Race) else ()
        details = ", ".join(f"{name} {report.duration(seconds)}" for name, seconds in times)
        judgements = [*report.judgement(case, figure), *report.release_judgement(case, figure)]
        print_row(case.name, *judgements, details)
    for row in report.mean_rows(section, results):
        print_row(*row)
    for cause, count in skipped.items():
        print(f"  {count} skipped: {cause}")
    print(f"  ({time.perf_counter() - start:.0f} s)")
    return failures


def print_row(*cells: str) -> None:
    padded = [*(cell.strip("*") for cell in cells), *[""] * ROW.count("{")]
    print(ROW.format(*padded).rstrip(), flush=True)


def main() -> int:
    arguments = parse_arguments()
    # The processes that probes run in import this module, and must not pay for the peers.
    from .sections import SECTIONS

    results = Results.load(arguments.results)
    if arguments.list:
        print(*(f"{section.key:18}{section.title}" for section in SECTIONS), sep="\n")
        return 0
    if arguments.publish:
        if not results.figures:
            sys.exit(f"{arguments.results} has no figures; run the benchmark first")
        if arguments.page:
            publish_apart(SECTIONS, results, arguments.results, arguments.page)
        else:
            publish(SECTIONS, results, ROOT)
        return 0
    choices = arguments.chosen or [section.key for section in SECTIONS if section.by_default]
    plan = [choose(SECTIONS, choice) for choice in choices]
    results.move_to(describe_machine())
    failures = 0
    with closing(Runner(with_release=not arguments.no_release)) as runner:
        for section in plan:
            failures += run_section(section, runner, results)
            results.save(arguments.results)
    print(f"\n{report.summary(plan, results)}")
    if failures:
        print(f"{failures} cases failed and have no figure.", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
