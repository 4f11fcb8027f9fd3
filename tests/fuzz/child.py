"""What runs in a child process: it builds one library, and checks each of its ops.

It prints a line of JSON before each step, so that the parent knows what a crash interrupted.
"""

import json
import signal
import sys
import traceback
from collections import Counter

from support.children import IS_SANITIZED

import opsmith

from .checks import Checker, Mismatch
from .formula import Formula, declaration
from .gradients import check_gradient
from .passes import check_passes
from .runner import Subject

CPU_SECONDS_PER_STEP = 100 if IS_SANITIZED else 20
# For a deadlock, which uses no CPU time.
WALL_SECONDS_PER_STEP = 600


def _report(**message) -> None:
    print(json.dumps(message), flush=True)


def _announce(step: str) -> None:
    """Neither signal has a handler, so each ends the process, even inside a kernel."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_PER_STEP)
    signal.alarm(WALL_SECONDS_PER_STEP)
    _report(step=step)


def _build(formulas: list[Formula]):
    _announce("the build")
    try:
        return opsmith.build(text=declaration(formulas)).__recipe__.build(is_whole=True)
    except (opsmith.DeclarationError, opsmith.BuildError) as error:
        sys.exit(f"{type(error).__name__}: {error}")


def _check_kernels(formula: Formula, library, counts: Counter[str]) -> None:
    checker = Checker(formula, getattr(library, formula.name), _announce)
    checker.counts = counts
    checker.check_values()
    if formula.has_gradient:
        check_gradient(checker)


def check_library(formulas: list[Formula], subject: Subject, first: int) -> None:
    """Checks the formulas from `first` on. The passes come first, as they tell more of a fault."""
    library = _build(formulas) if Subject.KERNELS in subject else None
    _report(is_built=True)
    for formula in formulas[first:]:
        counts, fault = Counter(), None
        try:
            if Subject.PASSES in subject:
                check_passes(formula, _announce, counts)
            if Subject.KERNELS in subject:
                _check_kernels(formula, library, counts)
        except Mismatch as mismatch:
            fault = mismatch.args
        except Exception as error:
            fault = (type(error).__name__, traceback.format_exc(limit=-4))
        _report(counts=counts, fault=fault)
