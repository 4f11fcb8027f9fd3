"""Compares an op with the same text run by Python."""

import re
import tempfile
import traceback
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import opsmith

from .cases import BATCH, OUT_OF_RANGE, SMALL, USUAL, WITH_NAN, Case
from .declarations import Written
from .oracle import are_close, by_python, rests_on_rounding, results_and_update

# NumPy stretches a length that happens to be 1, where an op raises.
_NOT_STRETCHED = re.compile(r"(unequal|two) lengths: (1 and \d+|\d+ and 1)\b")
# Python raises these where an op gives what IEEE 754 or a cast does.
_ARITHMETIC = re.compile("float NaN|float infinity|in cast|by zero|sum to zero")


class Verdict(NamedTuple):
    word: str  # right, refused or wrong
    details: str = ""
    calls: tuple[str, ...] = ()  # how each one ended


class Mismatch(Exception):
    pass


def _by_op(op, inputs: list[np.ndarray], c: int) -> list[np.ndarray] | Exception:
    try:
        return results_and_update(op, inputs, c)
    except opsmith.DeclarationError:
        raise
    except (ValueError, IndexError, TypeError) as error:
        return error


def _difference(found, wanted) -> str:
    if isinstance(found, list) and isinstance(wanted, list):
        for place, (ours, theirs) in enumerate(zip(found, wanted, strict=True)):
            # `t` and `j` may be of a wider kind on a path that is not taken.
            if not are_close(ours, theirs) or (place > 1 and ours.dtype.kind != theirs.dtype.kind):
                return f"result {place} is {ours!r}, and in Python {theirs!r}"
        return ""
    if isinstance(found, list) or isinstance(wanted, list):
        found, wanted = ("values" if isinstance(x, list) else repr(x) for x in (found, wanted))
    elif isinstance(found, IndexError) == isinstance(wanted, IndexError):
        return ""
    return f"it gives {found!r}, and Python {wanted!r}"


def _is_of_no_elements(error: Exception) -> bool:
    """Some functions of NumPy and SciPy fail inside on an empty array, where an op gives NaN."""
    names = {frame.name for frame in traceback.extract_tb(error.__traceback__)}
    is_empty = re.search("size 0|zero-size|is empty", str(error))
    return bool(is_empty and names & {"_ureduce", "interp", "softmax", "log_softmax"})


def _compare(op, written: Written, case: Case) -> str:
    """What kind of call this was."""
    text, inputs = written.function, case.inputs()
    found, wanted = _by_op(op, inputs, case.c), by_python(text, inputs, case.c)
    difference = _difference(found, wanted)
    if not difference:
        return "equal" if isinstance(found, list) else f"both raise {type(found).__name__}"
    if isinstance(found, ValueError) and _NOT_STRETCHED.search(str(found)):
        return "not stretched"
    if isinstance(found, ValueError) and "is a single value in this call" in str(found):
        return "single on one path"
    if isinstance(wanted, Exception) and _ARITHMETIC.search(str(wanted)):
        return "undecided"
    if isinstance(wanted, Exception) and _is_of_no_elements(wanted):
        return "undecided"
    # With several faults in one statement, either may come first.
    if case in SMALL and isinstance(found, Exception) and isinstance(wanted, Exception):
        return "both raise"
    if rests_on_rounding(text, inputs, case.c):
        return "undecided"
    raise Mismatch(f"in {case}, {difference}")


def _compare_batch(op) -> None:
    """One call on many rows must give what a call on each does."""
    each = {case: _by_op(op, case.inputs(), case.c) for case in BATCH}
    each = {case: results for case, results in each.items() if isinstance(results, list)}
    if each:
        inputs = [np.stack(rows) for rows in zip(*(case.inputs() for case in each))]
        wanted = [np.stack(rows) for rows in zip(*each.values())]
        if difference := _difference(_by_op(op, inputs, BATCH[0].c), wanted):
            raise Mismatch(f"in a batch, {difference}")


def check(written: Written) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        try:
            op = written.declared(Path(folder))
            cases = (*USUAL, *BATCH[:2], *OUT_OF_RANGE, *WITH_NAN, *SMALL)
            calls = tuple(_compare(op, written, case) for case in cases)
            _compare_batch(op)
        except opsmith.DeclarationError as refusal:
            return Verdict("refused", str(refusal))
        except Mismatch as mismatch:
            return Verdict("wrong", str(mismatch))
        except Exception:
            return Verdict("wrong", traceback.format_exc(limit=-4))
    return Verdict("right", "", calls)


def shrunk(written: Written) -> Written:
    """Without the statements that a wrong op doesn't need in order to be wrong."""
    for statement in reversed(written.statements):
        shorter = replace(
            written,
            statements=tuple(each for each in written.statements if each is not statement),
            variables=tuple(
                name for name in written.variables if not statement.startswith(f"{name} = (")
            ),
        )
        runs = isinstance(by_python(shorter.function, USUAL[0].inputs(), USUAL[0].c), list)
        if runs and check(shorter).word == "wrong":
            written = shorter
    return written
