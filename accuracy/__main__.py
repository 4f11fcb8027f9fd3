"""Measures the worst errors, rewrites the tables of docs/accuracy.md, and fails past a bound."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from . import report, survey
from .functions import FUNCTIONS, Function
from .targets import Target, every_target

ROOT = Path(__file__).parents[1]
STORED = ROOT / "build/accuracy"
SAMPLES = 100_000


def measure(function: Function, targets: Sequence[Target]) -> report.Record:
    record = {}
    for name, dtype in report.DTYPES.items():
        if function.arity > 1 or name == "float64":
            record[name] = survey.sample(function, dtype, SAMPLES, targets)
        elif name == "float32":
            record[name] = survey.sweep_float32(function, targets)
        else:
            record[name] = survey.sweep_half(function, dtype, targets)
    return record


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m accuracy", description=__doc__)
    parser.add_argument("function", nargs="*", help="measure only these; by default, all")
    parser.add_argument("--resume", action="store_true", help="skip those already measured")
    options = parser.parse_args()
    if unknown := [name for name in options.function if name not in FUNCTIONS]:
        parser.error(f"no function '{unknown[0]}'; there are {', '.join(FUNCTIONS)}")

    paths = {name: STORED / f"{name}.json" for name in FUNCTIONS}
    with every_target() as targets:
        for name in options.function or FUNCTIONS:
            if not (options.resume and paths[name].exists()):
                print(f"measuring {name}", flush=True)
                report.store(measure(FUNCTIONS[name], targets), paths[name])

    records = {name: report.recall(path) for name, path in paths.items() if path.exists()}
    if len(records) == len(FUNCTIONS):
        report.write_tables(records, ROOT / "docs/accuracy.md")
    else:
        print("docs/accuracy.md is left alone until every function has been measured")
    failures = [line for name in records for line in report.failures(name, records[name])]
    print("\n".join(failures) or "every error is within its bound")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
