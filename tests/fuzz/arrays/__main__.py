"""Checks a range of seeds, in a child process so that a crash ends only its own seed."""

import argparse
import os
import signal
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np

from ..__main__ import seed_range
from .checks import Verdict, check, shrunk
from .writer import Writer

_SECONDS_PER_SEED = 120


def _check_seed(seed: int, shrinks: bool) -> Verdict:
    signal.alarm(_SECONDS_PER_SEED)
    np.set_printoptions(threshold=40, edgeitems=2, linewidth=100)
    written = Writer(seed).write()
    verdict = check(written)
    if shrinks and verdict.word == "wrong":
        verdict = check(written := shrunk(written))
    if verdict.word == "wrong":
        return verdict._replace(details=f"{written.front_end}\n{written.body}\n{verdict.details}")
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz.arrays", description=__doc__)
    parser.add_argument("seeds", type=seed_range, help="N, or N:STOP")
    parser.add_argument("--shrink", action="store_true", help="cut each failing op down")
    options = parser.parse_args()
    os.environ.setdefault("OPSMITH_VERIFY", "1")
    verdicts, calls, child = Counter[str](), Counter[str](), ProcessPoolExecutor(1)
    for seed in options.seeds:
        try:
            verdict = child.submit(_check_seed, seed, options.shrink).result()
        except BrokenProcessPool:
            verdict, child = Verdict("wrong", "it crashed or hung"), ProcessPoolExecutor(1)
        except KeyboardInterrupt:
            break
        verdicts[verdict.word] += 1
        calls.update(verdict.calls)
        if verdict.details:
            print(f"seed {seed}, {verdict.word}: {verdict.details}\n", flush=True)
    child.shutdown()
    print(f"ops: {dict(verdicts)}\ncalls: {dict(calls)}")
    return bool(verdicts["wrong"])


if __name__ == "__main__":
    sys.exit(main())
