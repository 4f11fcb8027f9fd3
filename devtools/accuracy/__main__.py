"""Measures the worst errors, rewrites the tables of docs/accuracy.md, and fails past a bound."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from . import report, survey
from .functions import FUNCTIONS
from .headers import has_header, header_targets
from .targets import Target, every_target

ROOT = Path(__file__).parents[2]
STORED = ROOT / "build/accuracy"


def stored(name: str, quick: bool) -> Path:
    return STORED / f"{name}{'.quick' if quick else ''}.json"


def measure(name: str, options: argparse.Namespace, targets: Sequence[Target]) -> None:
    path = stored(name, options.quick)
    if not (options.resume and (path.exists() or stored(name, quick=False).exists())):
        print(f"measuring {name}", flush=True)
        count = survey.QUICK_SAMPLES if options.quick else survey.SAMPLES
        record = survey.every_dtype(FUNCTIONS[name], count, targets, sweep=not options.quick)
        stored(name, quick=False).unlink(missing_ok=True)  # it may be of older code
        report.store(record, path)
        print(report.summary(record), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m devtools.accuracy", description=__doc__)
    parser.add_argument("function", nargs="*", help="measure only these; by default, all")
    parser.add_argument("--resume", action="store_true", help="skip those already measured")
    parser.add_argument("--quick", action="store_true", help="small samples, and no 2^32 sweep")
    parser.add_argument("--headers", action="store_true", help="compile the math headers alone")
    options = parser.parse_args()
    if unknown := [name for name in options.function if name not in FUNCTIONS]:
        parser.error(f"no function '{unknown[0]}'; there are {', '.join(FUNCTIONS)}")

    with nullcontext(header_targets()) if options.headers else every_target() as targets:
        for name in options.function or FUNCTIONS:
            if options.headers and not has_header(name):
                print(f"skipping {name}, which only the library has")
            else:
                measure(name, options, targets)

    quick = {name for name in FUNCTIONS if not stored(name, quick=False).exists()}
    paths = {name: stored(name, name in quick) for name in FUNCTIONS}
    records = {name: report.recall(path) for name, path in paths.items() if path.exists()}
    if len(records) == len(FUNCTIONS):
        report.write_tables(records, quick, ROOT / "docs/accuracy.md")
    else:
        print("docs/accuracy.md is left alone until every function has been measured")
    failures = [line for name in records for line in report.failures(name, records[name])]
    print("\n".join(failures) or "every error is within its bound")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
