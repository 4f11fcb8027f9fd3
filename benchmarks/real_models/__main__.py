"""Runs the models of examples/ beside transformers. It fails if their results differ."""

import argparse
import sys

import torch
import transformers

import opsmith

from ..inputs import ROOT
from ..report import table
from ..results import describe_cpu
from . import minilm, page, smollm
from .comparison import HEADER, MismatchError

MODELS = {"smollm": smollm.compare, "minilm": minilm.compare}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_models", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=MODELS, help="run one model")
    choice.add_argument("--publish", action="store_true", help="also write docs/model.md")
    arguments = parser.parse_args()
    transformers.logging.disable_progress_bar()
    comparisons = []
    for name in [arguments.only] if arguments.only else MODELS:
        print(f"Comparing {name} with transformers", file=sys.stderr)
        try:
            comparisons.append(MODELS[name]())
        except MismatchError as error:
            sys.exit(str(error))
    blocks = [
        " ".join(comparison.agreement for comparison in comparisons),
        table(HEADER, [timing.row() for each in comparisons for timing in each.timings]),
        f"Measured on {describe_cpu()}, with the CPU target {opsmith.cpu_target()}, "
        f"torch {torch.__version__} and transformers {transformers.__version__}.",
    ]
    figures = "\n\n".join(blocks)
    print(figures)
    if arguments.publish:
        page.publish(figures, ROOT / "docs/model.md")


if __name__ == "__main__":
    main()
