"""`make fuzz FUZZ=0:5000` checks a range of seeds, and `FUZZ="17 --shrink"` cuts one down."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from .runner import Report, Subject, check, libraries
from .shrinker import shrink
from .writer import write


def seed_range(text: str) -> range:
    first, _, stop = text.partition(":")
    return range(int(first), int(stop) if stop else int(first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("seeds", type=seed_range, nargs="?", default="0:200", help="N, or N:STOP")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--shrink", action="store_true", help="cut each failing formula down")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--no-compiler", action="store_true", help="only interpret each pass")
    only.add_argument("--no-interpreter", action="store_true", help="only run the compiled ops")
    options = parser.parse_args()
    subject = Subject.PASSES if options.no_compiler else Subject.KERNELS
    if not options.no_interpreter:
        subject |= Subject.PASSES

    def check_seeds(seeds: list[int]) -> Report:
        report = check(list(map(write, seeds)), subject)
        if options.shrink:
            report.failures = [shrink(failure, subject) for failure in report.failures]
        return report

    total = Report()
    with ThreadPoolExecutor(options.jobs) as pool:
        for report in pool.map(check_seeds, libraries(options.seeds)):
            total.add(report)
            for failure in report.failures:
                print(failure, flush=True)

    print(f"{len(options.seeds):11,} formulas, in {sum(os.times()[:4]):.0f} s of CPU time")
    for name, count in sorted(total.counts.items()):
        print(f"{count:11,} {name}")
    failed = [failure.formula.seed for failure in total.failures]
    print(f"{len(failed):11,} failures", *failed)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
